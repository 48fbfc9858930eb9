"""Exporting and erasing everything stored about one user or guild."""

from typing import Any

from db.database import UnitOfWork
from db.models import RollHeader
from db.rolls import HEADER_MAPPER

_OWNED_CHARACTER = "character_id IN (SELECT id FROM characters WHERE owner_id = :id)"
# By section of the export: its columns, and its FROM clause.
_USER_REFERENCES = {
    "characters": ("id server_id owner_name name sheet", "characters WHERE owner_id = :id"),
    "bindings": ("table_id character_id bound retired", f"roster WHERE {_OWNED_CHARACTER}"),
    "rolls": (
        "id server_id table_id channel_id message_id character_id name result note secret void"
        " created_at",
        "rolls WHERE proxy_id = :id OR player_id = :id",
    ),
    "ledger": (
        "id table_id character_id roll_id kind name amount sheet_before sheet_after created_at",
        f"ledger WHERE actor_id = :id OR {_OWNED_CHARACTER}",
    ),
    "counters": (
        "id table_id character_id name value maximum refill removed replaced_by created_at",
        f"counters WHERE {_OWNED_CHARACTER} OR (actor_id = :id AND character_id IS NULL)",
    ),
    "gm_of_tables": ("table_id excluded", "gms WHERE holder_id = :id AND NOT is_role"),
    "calls_made": ("id table_id channel_id system roll note steps", "calls WHERE caller_id = :id"),
    "called_in": (
        "call_id name audience_id open_to_all",
        "called JOIN calls ON calls.id = call_id WHERE holder_id = :id AND NOT is_role",
    ),
}
_PERSONAL_TABLE = {
    "personal_table": ("rules", "tables WHERE id = :id"),
    "personal_sessions": ("id number title ended_at", "sessions WHERE table_id = :id"),
}
_DELETE_GUILD = "DELETE FROM tables WHERE server_id = :id"
_DELETE_USER = (
    _DELETE_GUILD,  # the personal table
    # A card of several owners' rolls passes to the first roll that is kept.
    """
    UPDATE rolls SET group_id = first_id, message_id = iif(id = first_id, card_id, NULL)
    FROM (
        SELECT l.id AS erased_id, l.message_id AS card_id, min(m.id) AS first_id
        FROM rolls l JOIN rolls m ON m.group_id = l.id AND m.player_id != :id
        WHERE l.player_id = :id GROUP BY l.id
    )
    WHERE group_id = erased_id AND player_id != :id
    """,
    "DELETE FROM rolls WHERE player_id = :id",
    "DELETE FROM characters WHERE owner_id = :id",
    "DELETE FROM gms WHERE holder_id = :id AND NOT is_role",
    "DELETE FROM called WHERE holder_id = :id AND NOT is_role",
    "DELETE FROM notices WHERE actor_id = :id",
    # Rows that belong to other users are kept, anonymized.
    "UPDATE rolls SET proxy_id = 0, proxy_name = 'a GM', note = '' WHERE proxy_id = :id",
    "UPDATE ledger SET actor_id = 0 WHERE actor_id = :id",
    "UPDATE counters SET actor_id = 0 WHERE actor_id = :id",
    "UPDATE calls SET caller_id = 0, note = '' WHERE caller_id = :id",
)

_GUILD_TABLE = "table_id IN (SELECT id FROM tables WHERE server_id = :id)"
# By the noun that reports them: the FROM clause of the rows that an erasure deletes or anonymizes.
_ERASED_GUILD_ROWS = {
    "table": "tables WHERE server_id = :id",
    "character": "characters WHERE server_id = :id",
    "session": f"sessions WHERE {_GUILD_TABLE}",
    "roll": f"rolls WHERE {_GUILD_TABLE}",
    "call": f"calls WHERE {_GUILD_TABLE}",
}
_ERASED_USER_ROWS = {
    "character": "characters WHERE owner_id = :id",
    "roll": "rolls WHERE player_id = :id",
    "proxy roll attribution": "rolls WHERE proxy_id = :id",
    "ledger attribution": "ledger WHERE actor_id = :id",
    "counter attribution": "counters WHERE actor_id = :id",
    "GM assignment": "gms WHERE holder_id = :id AND NOT is_role",
    "call attribution": "calls WHERE caller_id = :id",
    "call target": "called WHERE holder_id = :id AND NOT is_role",
}


async def export_user_data(db: UnitOfWork, user_id: int) -> dict[str, list[dict[str, Any]]]:
    sections = {}
    for section, (column_list, source) in (_USER_REFERENCES | _PERSONAL_TABLE).items():
        columns = column_list.split()
        rows = await db.fetch_rows(f"SELECT {', '.join(columns)} FROM {source}", {"id": user_id})
        sections[section] = [dict(zip(columns, row, strict=True)) for row in rows]
    return sections


async def list_roll_headers(db: UnitOfWork, user_id: int) -> list[RollHeader]:
    sql = f"{HEADER_MAPPER.select_sql} WHERE proxy_id = :id OR player_id = :id"
    return [RollHeader(*row) for row in await db.fetch_rows(sql, {"id": user_id})]


async def count_user_rows(db: UnitOfWork, user_id: int) -> dict[str, int]:
    """Return the nonzero row counts by noun. The personal table is counted as a guild."""
    return await _count_rows(db, _ERASED_USER_ROWS, user_id)


async def count_guild_rows(db: UnitOfWork, guild_id: int) -> dict[str, int]:
    return await _count_rows(db, _ERASED_GUILD_ROWS, guild_id)


async def _count_rows(db: UnitOfWork, sources: dict[str, str], subject_id: int) -> dict[str, int]:
    counts = {
        noun: len(await db.fetch_rows(f"SELECT 1 FROM {source}", {"id": subject_id}))
        for noun, source in sources.items()
    }
    return {noun: count for noun, count in counts.items() if count}


def delete_user_data(db: UnitOfWork, user_id: int) -> None:
    db.is_erasure = True
    for sql in _DELETE_USER:
        db.add_write(sql, {"id": user_id})


def delete_guild_data(db: UnitOfWork, guild_id: int) -> None:
    db.is_erasure = True
    db.add_write(_DELETE_GUILD, {"id": guild_id})
