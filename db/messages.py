"""The state of public messages: which are stale, and what was last published of each."""

from collections.abc import Sequence
from typing import assert_never

from msgspec import json

from db.database import Database, UnitOfWork
from db.mapping import RowMapper
from db.models import Call, MessageKey, MessageKind, Notice, Roll

_NOTICE_MAPPER = RowMapper(Notice, "notices", "n")
_CALLS_WITH_GUILD = "calls c JOIN tables t ON t.id = c.table_id"


def mark_stale(db: UnitOfWork, keys: Sequence[MessageKey]) -> None:
    """Record in this transaction that the cards of `keys`, all of one kind, need a redraw."""
    if keys:
        kind = keys[0].kind
        sql = f"""
            UPDATE {kind} SET revision = max(revision + 1, ?)
                {", warning = ''" if kind is MessageKind.ROLL else ""}
            WHERE id IN (SELECT value FROM json_each(?))
        """
        db.add_write(sql, (db.generate_id(), json.encode([key.id for key in keys]).decode()))
        db.stale_messages += keys


def insert_notice(db: UnitOfWork, notice: Notice) -> None:
    db.add_write(*_NOTICE_MAPPER.build_insert(notice))
    db.stale_messages.append(notice.key)


async def find_notice(db: UnitOfWork, notice_id: int) -> Notice | None:
    rows = await db.fetch_rows(f"{_NOTICE_MAPPER.select_sql} WHERE id = ?", (notice_id,))
    return Notice(*rows[0]) if rows else None


async def find_card(db: UnitOfWork, message_id: int) -> MessageKey | None:
    sql = f"""
        SELECT 'rolls', id, server_id, channel_id FROM rolls WHERE message_id = :id
        UNION ALL
        SELECT 'calls', c.id, server_id, channel_id FROM {_CALLS_WITH_GUILD} WHERE message_id = :id
    """
    return next(iter(await _select_keys(db, sql, message_id)), None)


async def list_stale_messages(db: UnitOfWork, before_id: int) -> list[MessageKey]:
    sql = f"""
        SELECT 'rolls', id, server_id, channel_id FROM rolls INDEXED BY unseen_rolls
        WHERE shown < revision AND revision > 0 AND id < :id
        UNION ALL
        SELECT 'rolls', id, server_id, channel_id FROM rolls INDEXED BY rolls_missing_reactions
        WHERE reactions < expected_reactions AND id < :id
        UNION ALL
        SELECT 'calls', c.id, server_id, channel_id FROM {_CALLS_WITH_GUILD}
        WHERE shown < revision AND c.id < :id
        UNION ALL
        SELECT 'notices', id, server_id, channel_id FROM notices WHERE id < :id
    """
    return await _select_keys(db, sql, before_id)


def mark_published(database: Database, record: Roll | Call | Notice) -> None:
    enqueue_write = database.writer.enqueue_write
    match record:
        case Roll():
            enqueue_write(
                "UPDATE rolls SET shown = max(shown, ?), message_id = ?, digest = ?, buttons = ?,"
                " expected_reactions = ? WHERE id = ? AND channel_id = ?",
                (
                    record.revision, record.message_id, record.digest, record.uses_buttons,
                    record.expected_reaction_count, record.id, record.channel_id,
                ),
            )  # fmt: skip
        case Call():
            enqueue_write(
                "UPDATE calls SET shown = max(shown, ?), message_id = ?, digest = ? WHERE id = ?",
                (record.revision, record.message_id, record.digest, record.id),
            )
        case Notice():
            enqueue_write("DELETE FROM notices WHERE id = ?", (record.id,))
        case _:
            assert_never(record)


def keep_prices_outdated(database: Database, roll: Roll) -> None:
    """Before an abandoned revision is marked as published: its card still shows the old prices."""
    database.writer.enqueue_write(
        "UPDATE rolls SET repriced = max(repriced, ?) WHERE id = ? AND shown < repriced",
        (roll.revision + 1, roll.id),
    )


def mark_call_outdated(database: Database, key: MessageKey) -> None:
    database.writer.enqueue_write(
        "UPDATE calls SET revision = revision + 1 WHERE id = ?", (key.id,)
    )


def set_reaction_count(database: Database, roll_id: int, count: int) -> None:
    database.writer.enqueue_write("UPDATE rolls SET reactions = ? WHERE id = ?", (count, roll_id))


def switch_to_buttons(db: UnitOfWork, key: MessageKey) -> None:
    db.add_write("UPDATE rolls SET buttons = 1, expected_reactions = 0 WHERE id = ?", (key.id,))
    mark_stale(db, [key])


def move_card(db: UnitOfWork, roll: Roll) -> None:
    """Detach a roll from its card, so that a new one is sent to `roll.channel_id`."""
    db.add_write(
        "UPDATE rolls SET channel_id = ?, message_id = NULL, buttons = 1, expected_reactions = 0"
        " WHERE id = ?",
        (roll.channel_id, roll.id),
    )


async def _select_keys(db: UnitOfWork, sql: str, id_parameter: int) -> list[MessageKey]:
    rows = await db.fetch_rows(sql, {"id": id_parameter})
    return [MessageKey(MessageKind(kind), *ids) for kind, *ids in rows]
