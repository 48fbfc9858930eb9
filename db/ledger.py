"""The ledger. A character's balances are the sheet minus the entries of the current periods."""

from collections.abc import Iterable, Sequence

from msgspec import json

from bot.engine.balances import Spend
from db.database import UnitOfWork
from db.mapping import RowMapper
from db.models import LedgerEntry, Roll, RollHeader, RollSpend, Session
from db.rolls import HEADER_MAPPER

_MAPPER = RowMapper(LedgerEntry, "ledger", "l")
_CHANGE_PERIOD = "UPDATE ledger SET period_id = ? WHERE character_id = ? AND period_id = ?"


async def _select_entries(db: UnitOfWork, condition: str, parameters: object) -> list[LedgerEntry]:
    rows = await db.fetch_rows(f"{_MAPPER.select_sql} WHERE {condition}", parameters)
    return [LedgerEntry(*row) for row in rows]


async def list_roll_entries(db: UnitOfWork, roll: Roll) -> list[LedgerEntry]:
    return await _select_entries(db, "roll_id = ? ORDER BY id", (roll.id,))


async def list_sheet_change_entries(db: UnitOfWork, entry: LedgerEntry) -> list[LedgerEntry]:
    """List the entries, one for each table, of the sheet change that `entry` belongs to."""
    parameters = (entry.character_id, entry.period_id)
    return await _select_entries(db, "character_id = ? AND period_id = ?", parameters)


async def list_session_entries(db: UnitOfWork, ended: Session) -> list[LedgerEntry]:
    parameters = (ended.table_id, ended.id, ended.ended_at)
    return await _select_entries(db, "table_id = ? AND id > ? AND id < ? ORDER BY id", parameters)


async def list_spends(
    db: UnitOfWork, character_id: int, period_ids: Sequence[int]
) -> list[RollSpend]:
    sql = f"""
        SELECT l.id, l.kind, l.name, l.amount, {HEADER_MAPPER.columns}
        FROM ledger l JOIN rolls r ON r.id = l.roll_id
        WHERE l.character_id = ? AND l.period_id IN (SELECT value FROM json_each(?))
    """
    rows = await db.fetch_rows(sql, (character_id, json.encode(period_ids).decode()))
    return [RollSpend(row[0], Spend(*row[1:4]), RollHeader(*row[4:])) for row in rows]


async def list_undoable_entries(
    db: UnitOfWork, session: Session, limit: int, actor_id: int | None, character_id: int | None
) -> list[LedgerEntry]:
    """List the open session's entries, newest first, optionally of one actor or character."""
    condition = f"""
        table_id = :table AND id > :session AND kind IN ('burn', 'trait', 'sheet')
        {"AND actor_id = :actor" if actor_id else ""}
        AND character_id = coalesce(:character, character_id)
        ORDER BY id DESC LIMIT :limit
    """
    parameters = {
        "table": session.table_id,
        "session": session.id,
        "actor": actor_id,
        "character": character_id,
        "limit": limit,
    }
    return await _select_entries(db, condition, parameters)


def insert_entry(db: UnitOfWork, entry: LedgerEntry) -> None:
    db.add_write(*_MAPPER.build_insert(entry))


def delete_entries(db: UnitOfWork, entries: Iterable[LedgerEntry]) -> None:
    for entry in entries:
        db.add_write("DELETE FROM ledger WHERE id = ?", (entry.id,))


def consume_forward(db: UnitOfWork, roll: Roll) -> None:
    """Move the character's pending Forward to `roll`'s own period, where it no longer counts."""
    db.add_write(_CHANGE_PERIOD, (roll.id, roll.character_id, roll.table_id))


def refund_forward(db: UnitOfWork, roll: Roll) -> None:
    db.add_write(_CHANGE_PERIOD, (roll.table_id, roll.character_id, roll.id))
