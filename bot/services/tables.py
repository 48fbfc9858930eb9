"""Several games in one guild: tables, with their channels, GMs and settings."""

from copy import replace
from typing import Any, NamedTuple

from bot.engine import limits
from bot.engine.errors import UserError
from bot.engine.parsing.name_matching import (
    filter_names,
    find_exact_name,
    find_unique_name,
    format_name_hint,
    validate_name,
)
from bot.engine.prompts import Option
from bot.engine.text import escape_markdown, quote_text
from bot.engine.turbopulp.skill_parser import parse_special_skills
from bot.services.actor import Actor
from bot.services.messages import add_notice
from bot.services.table_lookup import add_table, get_table
from bot.services.transactions import read_only, transactional
from db import counters, rolls, tables
from db.database import UnitOfWork
from db.models import ChannelScope, GameTable, TableNotice, UserOrRole
from db.rolls import RollFilter

_RECENT_ROLL_COUNT = 50


class TableOverview(NamedTuple):
    table: GameTable
    channel_ids: list[int]
    other_table_names: list[str]


@read_only
async def get_overview(db: UnitOfWork, actor: Actor) -> TableOverview:
    return await _load_overview(db, await get_table(db, actor))


@transactional
async def create_table(db: UnitOfWork, actor: Actor, name: str) -> None:
    _require_guild(actor)
    name = validate_name(name, "table's name")
    existing, current = await tables.list_tables(db, actor.guild_id), await get_table(db, actor)
    actor.require_gm(next((t for t in existing if t.is_main), current), "create a table")
    actor.require_gm(current, "take this channel from its table")
    if conflict := find_exact_name(name, (t.display_name for t in [*existing, current])):
        raise UserError(
            f"There is already a table called {quote_text(conflict)}. Choose another name."
        )
    limits.check_limit(
        limits.MAX_TABLES, len(existing), "tables in a server", "`/table delete` makes room."
    )
    if await _is_channel_in_use(db, actor, current):
        actor.answers.require_confirmation(
            f"This channel is in play at {_format_name(current)}. A new table starts empty: "
            "the session, history, settings and GMs stay with the old one. Characters can "
            "play at both.",
            f"Create {name}",
            current.id,
        )
    table = add_table(db, actor.guild_id, db.generate_id(), name)
    tables.assign_channel(db, table, actor.scope.channel_id)
    tables.upsert_gm(db, table, UserOrRole(actor.user_id))
    add_notice(
        db,
        actor,
        f"<#{actor.scope.channel_id}> is now the table {_format_name(table)}, with its own "
        f"sessions and settings. Its GM is {escape_markdown(actor.user_name)}.",
    )


@transactional
async def delete_table(db: UnitOfWork, actor: Actor, name: str = "") -> None:
    table = await (_resolve_table(db, actor, name) if name.strip() else get_table(db, actor))
    actor.require_gm(table, "delete that table")
    if table.is_main:
        raise UserError("The main table can't be deleted. `/table show` lists the others.")
    actor.answers.require_confirmation(
        f"Delete the table {_format_name(table)}, with its history and settings, for good? "
        "The characters are kept.",
        f"Delete {table.name}",
        table.id,
    )
    if main_table := await tables.find_table_by_id(db, table.guild_id, table.guild_id):
        counters.move_periods(db, table.session, main_table.session)
    tables.delete_table(db, table)
    add_notice(db, actor, f"The table {_format_name(table)} is deleted. Its characters are kept.")


@transactional
async def add_channel(db: UnitOfWork, actor: Actor, name: str, scope: ChannelScope | None) -> None:
    _require_guild(actor)
    table, scope = await _resolve_table(db, actor, name), scope or actor.scope
    actor.require_gm(table, "give that table a channel")
    current = await tables.find_table(db, scope) or table
    actor.require_gm(current, "take that channel from its table")
    tables.assign_channel(db, table, scope.channel_id)
    add_notice(db, actor, f"<#{scope.channel_id}> now belongs to {_format_name(table)}.")


@transactional
async def remove_channel(db: UnitOfWork, actor: Actor, scope: ChannelScope | None) -> None:
    scope = scope or actor.scope
    table = await tables.find_table(db, scope)
    assignments = await tables.get_channel_assignments(db, actor.guild_id)
    if not table or scope.channel_id not in assignments:
        raise UserError(
            f"<#{scope.channel_id}> has no table of its own: it follows its category or the server."
        )
    actor.require_gm(table, "take that channel from its table")
    tables.unassign_channel(db, actor.guild_id, scope.channel_id)
    add_notice(db, actor, f"<#{scope.channel_id}> no longer belongs to {_format_name(table)}.")


@transactional
async def add_gm(db: UnitOfWork, actor: Actor, gm: UserOrRole) -> None:
    _require_guild(actor)
    table = await get_table(db, actor)
    if not (gm == UserOrRole(actor.user_id) and actor.permissions.can_manage_guild):
        actor.require_gm(table, "add a GM")
    gm_count = len({*table.gms, gm})
    limits.check_limit(limits.MAX_GMS, gm_count, "GMs at a table", "Add a role instead.")
    tables.upsert_gm(db, table, gm)
    add_notice(db, actor, f"{gm.mention} is now a GM of {_format_name(table)}.")


@transactional
async def remove_gm(
    db: UnitOfWork, actor: Actor, gm: UserOrRole, *, can_manage_guild: bool = False
) -> None:
    """`can_manage_guild` is whether `gm` is a user who would otherwise stay a GM by permission."""
    _require_guild(actor)
    table = await get_table(db, actor)
    actor.require_gm(table, "remove a GM")
    if can_manage_guild and gm.id not in table.excluded_gm_ids:
        tables.upsert_gm(db, table, gm, excluded=True)
        suffix = " They have Manage Server, so they can take the role back with `/table gm add`."
    elif gm in table.gms:
        tables.delete_gm(db, table, gm)
        suffix = ""
    else:
        raise UserError(
            f"{gm.mention} is not on this table's list of GMs, which `/table show` gives."
        )
    text = f"{gm.mention} is no longer listed as a GM of {_format_name(table)}.{suffix}"
    add_notice(db, actor, text)


@transactional
async def update_settings(db: UnitOfWork, actor: Actor, changes: dict[str, Any]) -> None:
    table = await get_table(db, actor)
    actor.require_gm(table, "use the table's settings")
    if "special_skills" in changes:
        changes = changes | {"special_skills": parse_special_skills(changes["special_skills"])}
    tables.update_rules(db, replace(table, rules=replace(table.rules, **changes)))
    add_notice(db, actor, TableNotice(table.id))


async def find_overview(db: UnitOfWork, guild_id: int, table_id: int) -> TableOverview | None:
    table = await tables.find_table_by_id(db, guild_id, table_id)
    return await _load_overview(db, table) if table else None


@read_only
async def suggest_tables(db: UnitOfWork, actor: Actor, text: str) -> list[Option]:
    names = [t.display_name for t in await tables.list_tables(db, actor.guild_id) if actor.is_gm(t)]
    return [Option(name, name) for name in filter_names(text, names)]


async def _resolve_table(db: UnitOfWork, actor: Actor, name: str) -> GameTable:
    by_name = {table.display_name: table for table in await tables.list_tables(db, actor.guild_id)}
    if match := find_unique_name(validate_name(name, "table's name"), by_name):
        return by_name[match]
    similar = format_name_hint(name, by_name)
    raise UserError(f"There is no table {quote_text(name)}.{similar} `/table show` lists them.")


async def _load_overview(db: UnitOfWork, table: GameTable) -> TableOverview:
    assignments = await tables.get_channel_assignments(db, table.guild_id)
    all_tables = await tables.list_tables(db, table.guild_id)
    return TableOverview(
        table,
        [channel_id for channel_id, table_id in assignments.items() if table_id == table.id],
        [other.display_name for other in all_tables if other.id != table.id],
    )


async def _is_channel_in_use(db: UnitOfWork, actor: Actor, table: GameTable) -> bool:
    recent_rolls = await rolls.list_rolls(db, RollFilter(table.id), _RECENT_ROLL_COUNT)
    assignments = await tables.get_channel_assignments(db, actor.guild_id)
    return actor.scope.channel_id in {*assignments, *(roll.audience_id for roll in recent_rolls)}


def _format_name(table: GameTable) -> str:
    return f"**{escape_markdown(table.display_name)}**"


def _require_guild(actor: Actor) -> None:
    if actor.is_personal:
        raise UserError(
            "This is your personal table. Sharing one takes a server that I have joined."
        )
