"""Adding copies of a character to a table's roster, and retiring characters from it."""

from copy import replace
from itertools import islice

from bot.engine import limits
from bot.engine.errors import UserError
from bot.engine.parsing.name_matching import validate_name
from bot.engine.registry import remove_conditions
from bot.engine.text import escape_markdown, format_list
from bot.services import character_lookup, sheets
from bot.services.actor import Actor
from bot.services.call_progress import remove_from_calls
from bot.services.table_lookup import get_table
from bot.services.transactions import transactional
from db import characters
from db.database import UnitOfWork


@transactional
async def copy_character(db: UnitOfWork, actor: Actor, name: str, new_name: str, count: int) -> str:
    """Give the actor `count` copies, with full counters and no Conditions, and bind none."""
    limits.check_limit(limits.MAX_COPIES, count, "copies at once")
    table, new_name = await get_table(db, actor), validate_name(new_name)
    candidates = await character_lookup.list_controllable(db, actor, table)
    summary = character_lookup.select_by_name(actor, name, candidates)
    original = await character_lookup.load_character(db, table, summary.id)
    owned = [character for character in candidates if character.owner_id == actor.user_id]
    sheets.check_character_count(len(owned) + count)
    numbered_names = sheets.generate_numbered_names(new_name, owned)
    names = list(islice(numbered_names, count)) if count > 1 else [new_name]
    sheets.require_unused_name(names[0], owned)
    if original.is_npc and not actor.is_gm(table):
        actor.answers.require_confirmation(
            f"**{escape_markdown(summary.name)}** is an NPC. You are a player at this table, so "
            "everyone here would see a copy's numbers.",
            "Copy it in the open",
            summary.id,
        )
    sheet = remove_conditions(original.character.sheet)
    full_counters = [
        counter if counter.maximum is None else replace(counter, value=counter.maximum)
        for counter in original.counters
    ]
    for copy_name in names:
        state = sheets.add_character(
            db, actor, table, owned, copy_name, sheet, full_counters, bind=False
        )
        await sheets.announce_new_sheet(db, actor, table, state)
    kind = " Each is an NPC." if sheets.creates_npcs(actor, table) else ""
    listed = format_list(f"**{escape_markdown(copy_name)}**" for copy_name in names)
    return f"Made {listed}, with nothing spent.{kind} Name one in a roll's `character` option."


@transactional
async def retire_character(db: UnitOfWork, actor: Actor, name: str) -> str:
    table = await get_table(db, actor)
    candidates = await character_lookup.list_controllable(db, actor, table)
    summary = character_lookup.select_by_name(actor, name, candidates)
    state = await character_lookup.load_character(db, table, summary.id)
    label = f"**{escape_markdown(summary.name)}**"
    if not state.is_on_roster:
        raise UserError(f"{label} has not played at this table, so there is nothing to retire.")
    characters.upsert_roster_entry(
        db, table, state.character, is_bound=False, is_npc=state.is_npc, is_retired=True
    )
    await remove_from_calls(db, table, summary.id)
    if summary.owner_id != actor.user_id and not (state.is_npc or summary.is_retired):
        sheets.announce_in_channel(
            db, actor, f"retired {label}. `/character use` brings them back."
        )
    return f"{label} is retired at this table, and keeps their sheet. `/character use` undoes that."
