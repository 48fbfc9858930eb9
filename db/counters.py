"""Counters. A change adds a version and marks the last as replaced, so undo is a deletion."""

import time
from typing import NamedTuple

from msgspec import Struct, field, json

from bot.engine.counters import Counter, Refill
from bot.engine.text import make_name_key
from db.database import UnitOfWork
from db.mapping import RowMapper
from db.models import Session

# A refill writes nothing, so undoing a session's end restores the values too.
SELECT_CURRENT = """
    SELECT json_group_array(json_array(
        k.name,
        CASE WHEN k.period_id IS NULL OR EXISTS (
            SELECT 1 FROM sessions p WHERE p.table_id = k.table_id AND p.ended_at IS NULL
                AND k.period_id IN (p.id, p.scene_id, p.chapter_id)
        ) THEN k.value ELSE k.maximum END,
        k.maximum,
        k.refill
    ) ORDER BY k.name_key)
    FROM counters k WHERE k.replaced_by IS NULL AND NOT k.removed
"""
_decode_rows = json.Decoder(list[tuple[str, int, int | None, Refill]]).decode


class CounterOwner(NamedTuple):
    """Exactly one is set."""

    character_id: int | None = None
    table_id: int | None = None


class CounterVersion(Struct, frozen=True):
    id: int
    character_id: int | None
    owner_table_id: int | None
    change_id: int
    table_id: int
    actor_id: int
    name: str
    name_key: str
    value: int
    maximum: int | None
    refill: str
    period_id: int | None
    is_removed: bool = field(name="removed")
    description: str  # of the change, as plain text. "" if it cannot be undone by itself
    replaced_by: int | None = None
    created_at: int = field(default_factory=lambda: int(time.time()))

    @property
    def owner(self) -> CounterOwner:
        return CounterOwner(self.character_id, self.owner_table_id)


class CounterAction(NamedTuple):
    """The action that changes one or more counters."""

    change_id: int
    session: Session
    actor_id: int
    description: str = ""


_MAPPER = RowMapper(CounterVersion, "counters", "k")


def decode_counters(rows_json: str) -> tuple[Counter, ...]:
    return tuple(Counter(*row) for row in _decode_rows(rows_json))


async def list_table_counters(db: UnitOfWork, table_id: int) -> tuple[Counter, ...]:
    [(rows_json,)] = await db.fetch_rows(f"{SELECT_CURRENT} AND k.owner_table_id = ?", (table_id,))
    return decode_counters(rows_json)


async def list_undoable_versions(
    db: UnitOfWork, session: Session, limit: int, actor_id: int | None, character_id: int | None
) -> list[CounterVersion]:
    """List the open session's changes, newest first, optionally of one actor or character."""
    sql = f"""
        {_MAPPER.select_sql} WHERE table_id = :table AND id > :session AND description != ''
            AND actor_id = coalesce(:actor, actor_id)
            AND (:character IS NULL OR character_id = :character)
        ORDER BY id DESC LIMIT :limit
    """
    parameters = {
        "table": session.table_id, "session": session.id, "actor": actor_id,
        "character": character_id, "limit": limit,
    }  # fmt: skip
    return [CounterVersion(*row) for row in await db.fetch_rows(sql, parameters)]


async def is_superseded(db: UnitOfWork, owner: CounterOwner, change_id: int) -> bool:
    """Return whether a counter that `change_id` changed has changed again since."""
    sql = (
        f"SELECT 1 FROM counters WHERE {_match_owner(owner)} AND change_id = ? AND replaced_by > ?"
    )
    return bool(await db.fetch_rows(sql, (_get_id(owner), change_id, change_id)))


def insert_version(
    db: UnitOfWork,
    owner: CounterOwner,
    action: CounterAction,
    counter: Counter,
    *,
    is_removed: bool,
) -> None:
    session, name_key = action.session, make_name_key(counter.name)
    db.add_write(
        f"UPDATE counters SET replaced_by = ? WHERE {_match_owner(owner)}"
        " AND replaced_by IS NULL AND name_key = ?",
        (action.change_id, _get_id(owner), name_key),
    )
    version = CounterVersion(
        db.generate_id(), *owner, action.change_id, session.table_id, action.actor_id, counter.name,
        name_key, counter.value, counter.maximum, counter.refill.value,
        _get_period_ids(session).get(counter.refill), is_removed, action.description,
    )  # fmt: skip
    db.add_write(*_MAPPER.build_insert(version))


def revert_change(db: UnitOfWork, owner: CounterOwner, change_id: int) -> None:
    condition, parameters = _match_owner(owner), (_get_id(owner), change_id)
    db.add_write(
        f"DELETE FROM counters WHERE {condition} AND replaced_by IS NULL AND change_id = ?",
        parameters,
    )
    db.add_write(
        f"UPDATE counters SET replaced_by = NULL WHERE {condition} AND replaced_by = ?", parameters
    )


def move_periods(db: UnitOfWork, old: Session, new: Session) -> None:
    """Make the counters that were last changed at a deleted table refill with another table."""
    for refill, old_period_id in _get_period_ids(old).items():
        db.add_write(
            "UPDATE counters SET value = iif(period_id = ?, value, maximum), period_id = ?,"
            " table_id = ?, description = '' WHERE table_id = ? AND refill = ?",
            (old_period_id, _get_period_ids(new)[refill], new.table_id, old.table_id, refill.value),
        )


def clear_descriptions(db: UnitOfWork, character_id: int) -> None:
    """Make a character's earlier changes impossible to undo."""
    db.add_write("UPDATE counters SET description = '' WHERE character_id = ?", (character_id,))


def _get_period_ids(session: Session) -> dict[Refill, int]:
    return {
        Refill.SCENE: session.scene_id,
        Refill.SESSION: session.id,
        Refill.CHAPTER: session.chapter_id,
    }


def _match_owner(owner: CounterOwner) -> str:
    return "character_id = ?" if owner.character_id else "owner_table_id = ?"


def _get_id(owner: CounterOwner) -> int | None:
    return owner.character_id or owner.table_id
