"""Calls for rolls, and their targets."""

from collections.abc import Iterable

from db.database import UnitOfWork
from db.mapping import RowMapper
from db.models import Call, CallTarget, Session, UserOrRole

_MAPPER = RowMapper(
    Call, "calls", "c", computed={"guild_id": "(SELECT server_id FROM tables WHERE id = table_id)"}
)
_TARGET_COLUMNS = "holder_id, is_role, character_id, name, npc, answer_id"


async def find_call(db: UnitOfWork, call_id: int) -> Call | None:
    rows = await db.fetch_rows(f"{_MAPPER.select_sql} WHERE id = ?", (call_id,))
    return Call(*rows[0]) if rows else None


async def list_unclosed_calls(db: UnitOfWork, session: Session) -> list[Call]:
    sql = f"{_MAPPER.select_sql} WHERE table_id = ? AND session_id = ? AND NOT closed ORDER BY id"
    return [Call(*row) for row in await db.fetch_rows(sql, (session.table_id, session.id))]


async def list_targets(db: UnitOfWork, call: Call) -> list[CallTarget]:
    sql = f"SELECT {_TARGET_COLUMNS} FROM called WHERE call_id = ? ORDER BY holder_id, character_id"
    rows = await db.fetch_rows(sql, (call.id,))
    return [CallTarget(UserOrRole(*row[:2]), *row[2:]) for row in rows]


def insert_call(db: UnitOfWork, call: Call, targets: Iterable[CallTarget]) -> None:
    db.add_write(*_MAPPER.build_insert(call))
    for target in targets:
        sql = f"INSERT INTO called (call_id, {_TARGET_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?)"
        db.add_write(sql, (call.id, *target.user_or_role, *target[1:]))
    db.stale_messages.append(call.key)


def set_role_answer(db: UnitOfWork, call: Call, role: CallTarget, roll_id: int) -> None:
    sql = "UPDATE called SET answer_id = ? WHERE call_id = ? AND holder_id = ?"
    db.add_write(sql, (roll_id, call.id, role.user_or_role.id))


def delete_target(db: UnitOfWork, call: Call, target: CallTarget) -> None:
    sql = "DELETE FROM called WHERE call_id = ? AND holder_id = ? AND character_id = ?"
    db.add_write(sql, (call.id, target.user_or_role.id, target.character_id))


def mark_pinged(db: UnitOfWork, call: Call) -> None:
    db.add_write("UPDATE calls SET pinged = 1 WHERE id = ?", (call.id,))


def close_call(db: UnitOfWork, call: Call) -> None:
    db.add_write("UPDATE calls SET closed = 1 WHERE id = ?", (call.id,))
