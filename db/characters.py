"""Characters, and their state at each game table."""

from collections.abc import Collection
from typing import NamedTuple

from msgspec import json, structs

from bot.engine.balances import Balances, Spend
from bot.engine.text import make_name_key
from db import counters, tables
from db.database import Row, UnitOfWork
from db.mapping import RowMapper
from db.models import ChannelScope, Character, CharacterState, CharacterSummary, GameTable

_SUMMARY_COLUMNS = """
    c.id, c.name, c.system, c.owner_id, c.owner_name, c.improvised, r.bound, coalesce(r.npc, c.npc),
    r.retired
"""
_LATEST_ROLL = """
    SELECT id FROM rolls INDEXED BY rolls_by_character
    WHERE character_id = c.id AND table_id = t.id AND id > s.id
"""
_STATE_COLUMNS = f"""
    {RowMapper(Character, "characters", "c").columns},
    (SELECT json_group_array(json_array(l.kind, l.name, l.amount)) FROM ledger l
     WHERE l.character_id = c.id AND l.period_id IN (s.id, s.scene_id, s.chapter_id, t.id)),
    r.bound, coalesce(r.npc, c.npc), coalesce(({_LATEST_ROLL} ORDER BY id DESC LIMIT 1), 0),
    ({counters.SELECT_CURRENT} AND k.character_id = c.id)
"""
_SELECT_CHANGED_IDS = """
    SELECT character_id FROM ledger WHERE table_id = :table AND id > :session
    UNION ALL SELECT character_id FROM counters WHERE table_id = :table AND id > :session
"""
_JOIN_ROSTER = "LEFT JOIN roster r ON r.table_id = t.id AND r.character_id = c.id"
_FROM_OWNED = (
    "FROM characters WHERE server_id = :guild_id AND owner_id = :user AND system = :system"
)
_SELECT_TABLE_AND_BOUND_CHARACTER = f"""
    SELECT {tables.COLUMNS}, {_STATE_COLUMNS},
        CASE WHEN c.id IS NULL THEN EXISTS (SELECT 1 {_FROM_OWNED}) END
    FROM {tables.SOURCE}
    LEFT JOIN roster r
        ON r.table_id = t.id AND r.owner_id = :user AND r.system = :system AND r.bound
    LEFT JOIN characters c ON c.id = r.character_id
    WHERE {tables.SCOPE_CONDITION}
"""
_SELECT_TABLE_AND_CHARACTER = f"""
    SELECT {tables.COLUMNS}, {_STATE_COLUMNS} FROM {tables.SOURCE}
    LEFT JOIN characters c ON c.id = ? AND c.server_id = t.server_id
    {_JOIN_ROSTER} WHERE t.id = ?
"""
_decode_spends = json.Decoder(tuple[Spend, ...]).decode


class Participation(NamedTuple):
    """A character's part in one table's open session."""

    table_id: int
    session_id: int
    is_npc: bool
    notice_channel_id: int | None  # None until the table has seen the owner roll
    public_audience_id: int | None  # that channel's, if it was public


def _decode_state(row: Row) -> CharacterState | None:
    """Return None if there is no character, or its sheet is damaged."""
    *columns, spends, is_bound, is_npc, latest_roll_id, counter_rows = row
    character = Character(*columns)
    if character.sheet is None:
        return None
    balances = Balances(_decode_spends(spends))
    return CharacterState(
        character,
        balances,
        is_bound,
        bool(is_npc),
        latest_roll_id,
        counters.decode_counters(counter_rows),
    )


async def find_table_and_bound_character(
    db: UnitOfWork, scope: ChannelScope, user_id: int, system: str
) -> tuple[GameTable | None, CharacterState | None, bool]:
    """Return the table, the user's bound character, and whether they have only unbound ones."""
    parameters = scope._asdict() | {"user": user_id, "system": system}
    for row in await db.fetch_rows(_SELECT_TABLE_AND_BOUND_CHARACTER, parameters):
        return tables.decode_table(row), _decode_state(row[tables.COLUMN_COUNT : -1]), bool(row[-1])
    return None, None, False


async def find_table_and_character(
    db: UnitOfWork, table_id: int, character_id: int | None
) -> tuple[GameTable | None, CharacterState | None]:
    for row in await db.fetch_rows(_SELECT_TABLE_AND_CHARACTER, (character_id, table_id)):
        return tables.decode_table(row), _decode_state(row[tables.COLUMN_COUNT :])
    return None, None


async def list_active_characters(db: UnitOfWork, table: GameTable) -> list[CharacterState]:
    """List those bound at `table`, or rolled or changed this session, and NPCs with counters."""
    sql = f"""
        SELECT {_STATE_COLUMNS} FROM {tables.SOURCE}
        JOIN roster r ON r.table_id = t.id
        JOIN characters c ON c.id = r.character_id
        WHERE t.id = :table AND NOT r.retired AND (
            r.bound OR EXISTS ({_LATEST_ROLL})
            -- An uncorrelated subquery, so that SQLite evaluates it once.
            OR c.id IN ({_SELECT_CHANGED_IDS})
            OR (r.npc AND EXISTS (
                SELECT 1 FROM counters WHERE character_id = c.id AND replaced_by IS NULL
                    AND NOT removed
            ))
        )
        ORDER BY c.name_key
    """
    rows = await db.fetch_rows(sql, {"table": table.id, "session": table.session.id})
    return list(filter(None, map(_decode_state, rows)))


async def has_changed(db: UnitOfWork, table: GameTable, character_id: int) -> bool:
    """Return whether the character's sheet, balances or counters have changed this session."""
    parameters = {"id": character_id, "table": table.id, "session": table.session.id}
    return bool(await db.fetch_rows(f"SELECT 1 WHERE :id IN ({_SELECT_CHANGED_IDS})", parameters))


async def get_states_by_id(
    db: UnitOfWork, table_id: int, character_ids: Collection[int]
) -> dict[int, CharacterState]:
    sql = f"""
        SELECT {_STATE_COLUMNS} FROM {tables.SOURCE}
        JOIN characters c ON c.id IN (SELECT value FROM json_each(?)) {_JOIN_ROSTER} WHERE t.id = ?
    """
    rows = await db.fetch_rows(sql, (json.encode(character_ids).decode(), table_id))
    return {state.character.id: state for state in filter(None, map(_decode_state, rows))}


async def list_owned_characters(
    db: UnitOfWork, table: GameTable, owner_id: int
) -> list[CharacterSummary]:
    sql = f"""
        SELECT {_SUMMARY_COLUMNS} FROM characters c
        LEFT JOIN roster r ON r.table_id = ? AND r.character_id = c.id
        WHERE c.owner_id = ? AND c.server_id = ? ORDER BY c.name_key
    """
    rows = await db.fetch_rows(sql, (table.id, owner_id, table.guild_id))
    return [CharacterSummary(*row) for row in rows]


async def list_roster(db: UnitOfWork, table: GameTable) -> list[CharacterSummary]:
    """List the characters that have ever been bound or rolled at `table`."""
    sql = f"""
        SELECT {_SUMMARY_COLUMNS} FROM roster r JOIN characters c ON c.id = r.character_id
        WHERE r.table_id = ? ORDER BY c.name_key
    """
    return [CharacterSummary(*row) for row in await db.fetch_rows(sql, (table.id,))]


async def list_participations(
    db: UnitOfWork, character: Character, table: GameTable
) -> list[Participation]:
    """List `table` and each table where `character` is on the roster, if they are stored."""
    from_notice_channel = """
        FROM (
            SELECT id, channel_id, audience_id, public FROM rolls INDEXED BY rolls_by_player
            WHERE player_id = :owner AND table_id = s.table_id AND id > s.id
                AND (announced OR NOT secret)
            ORDER BY id DESC LIMIT 100
        )
        GROUP BY channel_id ORDER BY max(public) DESC, count(*) DESC, min(id) LIMIT 1
    """
    sql = f"""
        SELECT s.table_id, s.id, coalesce(r.npc, :npc), (SELECT channel_id {from_notice_channel}),
            (SELECT CASE WHEN max(public) THEN audience_id END {from_notice_channel})
        FROM sessions s LEFT JOIN roster r ON r.table_id = s.table_id AND r.character_id = :id
        WHERE s.ended_at IS NULL AND s.table_id IN (
            SELECT :table UNION SELECT table_id FROM roster WHERE character_id = :id
        )
    """
    parameters = {
        "owner": character.owner_id, "table": table.id, "id": character.id, "npc": character.is_npc,
    }  # fmt: skip
    return [Participation(*row) for row in await db.fetch_rows(sql, parameters)]


def insert_character(db: UnitOfWork, character: Character) -> None:
    sql = """
        INSERT INTO characters (
            id, server_id, owner_id, owner_name, name, sheet, improvised, npc, system, name_key
        ) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
    """
    db.add_write(
        sql, (*structs.astuple(character), character.sheet.system, make_name_key(character.name))
    )


def update_character(db: UnitOfWork, character: Character) -> None:
    sql = """
        UPDATE characters SET owner_name = :owner_name, name = :name, sheet = :sheet,
            improvised = :is_auto_created, npc = :is_npc, name_key = :name_key
        WHERE id = :id
    """
    db.add_write(sql, structs.asdict(character) | {"name_key": make_name_key(character.name)})


def upsert_roster_entry(
    db: UnitOfWork,
    table: GameTable,
    character: Character,
    *,
    is_bound: bool,
    is_npc: bool,
    is_retired: bool = False,
) -> None:
    """Put `character` on the roster. If `is_bound`, it replaces the owner's bound character.

    A retired character stays retired until it is bound.
    """
    binding_key = (table.id, character.owner_id, character.sheet.system)
    if is_bound:
        db.add_write(
            "UPDATE roster SET bound = 0"
            " WHERE table_id = ? AND owner_id = ? AND system = ? AND bound",
            binding_key,
        )
    sql = """
        INSERT INTO roster (table_id, owner_id, system, character_id, bound, npc, retired)
        VALUES (?, ?, ?, ?, ?, ?, ?)
        ON CONFLICT (table_id, character_id) DO UPDATE SET bound = excluded.bound,
            npc = excluded.npc, retired = excluded.retired OR (retired AND NOT excluded.bound)
    """
    db.add_write(sql, (*binding_key, character.id, is_bound, is_npc, is_retired))


def rename_owner(db: UnitOfWork, character: Character, owner_name: str) -> None:
    sql = "UPDATE characters SET owner_name = ? WHERE owner_id = ? AND server_id = ?"
    db.add_write(sql, (owner_name, character.owner_id, character.guild_id))


def delete_character(db: UnitOfWork, character_id: int) -> None:
    db.add_write("DELETE FROM characters WHERE id = ?", (character_id,))
