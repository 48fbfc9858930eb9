"""Rolls."""

from collections.abc import Sequence
from copy import replace
from typing import NamedTuple, Self

from db.database import UnitOfWork
from db.mapping import RowMapper
from db.models import Roll, RollHeader, Session

_MAPPER = RowMapper(
    Roll,
    "rolls",
    "r",
    computed={
        "is_session_open": "(SELECT ended_at IS NULL FROM sessions WHERE id = r.session_id)",
        "group_message_id": "(SELECT message_id FROM rolls WHERE id = r.group_id)",
    },
    not_updated={
        "published_revision", "channel_id", "message_id", "digest", "uses_buttons",
        "reaction_count", "expected_reaction_count",
    },
)  # fmt: skip
HEADER_MAPPER = RowMapper(RollHeader, "rolls", "r")
_MAX_ID = 2**63 - 1


class RollFilter(NamedTuple):
    """Selects some of a table's rolls. Ids increase, so a session's rolls are an id range."""

    table_id: int
    after_id: int = 0
    before_id: int | None = None
    character_id: int | None = None
    player_id: int | None = None

    @classmethod
    def from_session(cls, session: Session) -> Self:
        return cls(session.table_id, session.id, session.ended_at)


async def _select_rolls(db: UnitOfWork, clauses: str, parameters: object) -> list[Roll]:
    rows = await db.fetch_rows(f"{_MAPPER.select_sql} {clauses}", parameters)
    return [Roll(*row) for row in rows]


async def find_roll(db: UnitOfWork, guild_id: int, roll_id: int) -> Roll | None:
    rolls = await _select_rolls(db, "WHERE id = ? AND server_id = ?", (roll_id, guild_id))
    return rolls[0] if rolls else None


async def list_call_rolls(db: UnitOfWork, call_id: int) -> list[Roll]:
    return await _select_rolls(db, "WHERE call_id = ? ORDER BY id", (call_id,))


async def list_group_rolls(db: UnitOfWork, group_id: int) -> list[Roll]:
    return await _select_rolls(db, "WHERE group_id = ? ORDER BY id", (group_id,))


async def list_rolls(
    db: UnitOfWork, roll_filter: RollFilter, limit: int = -1, *, newest_first: bool = True
) -> list[Roll]:
    return await _select_rolls(db, *_build_clauses(roll_filter, limit, newest_first))


async def list_headers(
    db: UnitOfWork, roll_filter: RollFilter, limit: int = -1
) -> list[RollHeader]:
    """List the newest first."""
    clauses, parameters = _build_clauses(roll_filter, limit)
    rows = await db.fetch_rows(f"{HEADER_MAPPER.select_sql} {clauses}", parameters)
    return [RollHeader(*row) for row in rows]


async def list_audience_ids(db: UnitOfWork, roll_filter: RollFilter) -> list[int]:
    clauses, parameters = _build_clauses(roll_filter)
    rows = await db.fetch_rows(f"SELECT DISTINCT audience_id FROM rolls {clauses}", parameters)
    return [audience_id for (audience_id,) in rows]


def insert_roll(db: UnitOfWork, roll: Roll) -> None:
    db.add_write(*_MAPPER.build_insert(roll))
    db.stale_messages.append(roll.key)


def update_roll(db: UnitOfWork, roll: Roll) -> Roll:
    """Store `roll` under a new revision, apart from the fields that `db.messages` writes."""
    roll = replace(roll, revision=db.generate_id())
    db.add_write(*_MAPPER.build_update(roll))
    db.stale_messages.append(roll.key)
    return roll


def group_rolls(db: UnitOfWork, members: Sequence[Roll]) -> list[Roll]:
    """Make new rolls share the first one's card. The rest then have nothing to publish."""
    first, *rest = members
    grouped = [
        replace(first, group_id=first.id),
        *(replace(roll, group_id=first.id, published_revision=roll.revision) for roll in rest),
    ]
    for roll in grouped:
        sql = "UPDATE rolls SET group_id = ?, shown = ? WHERE id = ?"
        db.add_write(sql, (roll.group_id, roll.published_revision, roll.id))
    rest_ids = {roll.id for roll in rest}
    db.stale_messages[:] = [key for key in db.stale_messages if key.id not in rest_ids]
    return grouped


def _build_clauses(
    roll_filter: RollFilter, limit: int = -1, newest_first: bool = True
) -> tuple[str, dict[str, object]]:
    condition = "table_id = :table_id AND id > :after_id AND id < :before_id"
    index = "rolls_by_table"  # without INDEXED BY, SQLite 3.54 picks this one for every filter
    if roll_filter.player_id:
        condition += " AND player_id = :player_id"
        index = "rolls_by_player"
    if roll_filter.character_id:
        condition += " AND character_id = :character_id"
        index = "rolls_by_character"
    order = "DESC" if newest_first else "ASC"
    clauses = f"INDEXED BY {index} WHERE {condition} ORDER BY id {order} LIMIT :limit"
    bounds = {"before_id": roll_filter.before_id or _MAX_ID, "limit": limit}
    return clauses, roll_filter._asdict() | bounds
