"""Game tables, with their channels and GMs."""

from msgspec import json

from db import sessions
from db.database import Row, UnitOfWork
from db.models import ChannelScope, GameTable, Session, UserOrRole

COLUMNS = f"""
    t.id, t.server_id, t.name, t.rules,
    (SELECT json_group_array(json_array(holder_id, is_role, excluded)) FROM gms
     WHERE table_id = t.id),
    EXISTS (SELECT 1 FROM calls WHERE table_id = t.id AND session_id = s.id AND NOT closed),
    {sessions.MAPPER.columns}
"""
COLUMN_COUNT = 6 + sessions.MAPPER.column_count
SOURCE = "tables t JOIN sessions s ON s.table_id = t.id AND s.ended_at IS NULL"
SCOPE_CONDITION = """
    t.id = coalesce(
        (SELECT table_id FROM channels WHERE server_id = :guild_id AND id = :channel_id),
        (SELECT table_id FROM channels WHERE server_id = :guild_id AND id = :category_id),
        :guild_id
    )
"""
_decode_gms = json.Decoder(list[tuple[int, bool, bool]], strict=False).decode


def decode_table(row: Row) -> GameTable:
    table_id, guild_id, name, rules, gms, has_calls, *session = row[:COLUMN_COUNT]
    gm_rows = _decode_gms(gms)
    listed = tuple(UserOrRole(id_, is_role) for id_, is_role, excluded in gm_rows if not excluded)
    excluded_ids = tuple(id_ for id_, _, excluded in gm_rows if excluded)
    return GameTable(
        table_id, guild_id, name, rules, listed, Session(*session), excluded_ids, bool(has_calls)
    )


async def _select_tables(db: UnitOfWork, condition: str, parameters: object) -> list[GameTable]:
    rows = await db.fetch_rows(f"SELECT {COLUMNS} FROM {SOURCE} WHERE {condition}", parameters)
    return list(map(decode_table, rows))


async def find_table(db: UnitOfWork, scope: ChannelScope) -> GameTable | None:
    tables = await _select_tables(db, SCOPE_CONDITION, scope._asdict())
    return tables[0] if tables else None


async def find_table_by_id(db: UnitOfWork, guild_id: int, table_id: int) -> GameTable | None:
    tables = await _select_tables(db, "t.id = ? AND t.server_id = ?", (table_id, guild_id))
    return tables[0] if tables else None


async def list_tables(db: UnitOfWork, guild_id: int) -> list[GameTable]:
    return await _select_tables(db, "t.server_id = ?", (guild_id,))


async def get_channel_assignments(db: UnitOfWork, guild_id: int) -> dict[int, int]:
    """Map each assigned channel or category to its table's id."""
    rows = await db.fetch_rows("SELECT id, table_id FROM channels WHERE server_id = ?", (guild_id,))
    return {row[0]: row[1] for row in rows}


def insert_table(db: UnitOfWork, table: GameTable) -> None:
    values = (table.id, table.guild_id, table.name, table.rules)
    db.add_write("INSERT INTO tables VALUES (?, ?, ?, ?)", values)


def update_rules(db: UnitOfWork, table: GameTable) -> None:
    db.add_write("UPDATE tables SET rules = ? WHERE id = ?", (table.rules, table.id))


def delete_table(db: UnitOfWork, table: GameTable) -> None:
    db.add_write("DELETE FROM tables WHERE id = ?", (table.id,))


def assign_channel(db: UnitOfWork, table: GameTable, channel_id: int) -> None:
    db.add_write("REPLACE INTO channels VALUES (?, ?, ?)", (table.guild_id, channel_id, table.id))


def unassign_channel(db: UnitOfWork, guild_id: int, channel_id: int) -> None:
    db.add_write("DELETE FROM channels WHERE server_id = ? AND id = ?", (guild_id, channel_id))


def upsert_gm(db: UnitOfWork, table: GameTable, gm: UserOrRole, *, excluded: bool = False) -> None:
    db.add_write("REPLACE INTO gms VALUES (?, ?, ?, ?)", (table.id, *gm, excluded))


def delete_gm(db: UnitOfWork, table: GameTable, gm: UserOrRole) -> None:
    db.add_write("DELETE FROM gms WHERE table_id = ? AND holder_id = ?", (table.id, gm.id))
