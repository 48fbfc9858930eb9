"""Changing the counters of a character or a table."""

from collections.abc import Sequence
from contextlib import suppress

from bot.engine import registry
from bot.engine.counters import Counter, CounterChange, Refill, apply_change
from bot.engine.errors import UserError
from bot.engine.parsing.counter_parser import parse_operation
from bot.engine.parsing.name_matching import filter_names, find_exact_name
from bot.engine.parsing.suggestions import strip_suggestion
from bot.engine.prompts import ChoiceRequiredError, Option
from bot.engine.text import escape_markdown
from bot.services import character_lookup, sheets
from bot.services.actor import Actor
from bot.services.character_lookup import NameOrId
from bot.services.messages import add_notice
from bot.services.sheet_counters import describe_change
from bot.services.table_lookup import get_table
from bot.services.transactions import read_only, transactional
from db import counters
from db.counters import CounterAction, CounterOwner
from db.database import UnitOfWork
from db.models import CharacterState, GameTable


@transactional
async def change_counter(
    db: UnitOfWork,
    actor: Actor,
    text: str,
    character: NameOrId = "",
    refill: Refill | None = None,
    *,
    on_table: bool = False,
) -> str:
    """Return the reply if it must be private, or else "" after queuing it as a notice."""
    table, text = await get_table(db, actor), strip_suggestion(text)
    if on_table and str(character).strip():
        raise UserError("A counter belongs to a character or to the table. Give only one of them.")
    table_counters = await counters.list_table_counters(db, table.id)
    state = None
    if not on_table:
        state = await _resolve_owner(db, actor, table, text, character, table_counters)
    if not state:
        actor.require_gm(table, "change the table's counters")
    current, system = (
        (state.counters, state.character.sheet.system) if state else (table_counters, "")
    )
    change = apply_change(text, current, refill, system, actor.answers)
    counter = change.after or change.before
    assert counter
    if state:
        if not change.before or len(counter.format_text()) > len(change.before.format_text()):
            updated = [counter, *(other for other in current if other != change.before)]
            registry.check_sheet_length(state.character.name, state.character.sheet, updated)
        state = character_lookup.add_to_roster(db, actor, table, state, bind=False)
    owner = CounterOwner(state.character.id) if state else CounterOwner(table_id=table.id)
    description = describe_change(change.before, change.after)
    action = CounterAction(db.generate_id(), table.session, actor.user_id, description)
    counters.insert_version(db, owner, action, counter, is_removed=not change.after)
    line, is_private = _format_line(actor, state, change), bool(state and state.is_npc)
    if not is_private:
        add_notice(db, actor, line)
    if state:  # an NPC at this table may be a player character at another
        name, text = escape_markdown(state.character.name), escape_markdown(description)
        await sheets.announce_elsewhere(db, actor, table, state, f"changed **{name}**: {text}")
    return line if is_private else ""


@read_only
async def suggest_changes(db: UnitOfWork, actor: Actor, text: str, character: str) -> list[Option]:
    """Return `text`, then a step down and up for each counter that it could name."""
    table, text = await get_table(db, actor), strip_suggestion(text)
    known = list(await counters.list_table_counters(db, table.id)) if actor.is_gm(table) else []
    with suppress(UserError, ChoiceRequiredError):
        known[:0] = (await character_lookup.resolve_character(db, actor, table, character)).counters
    by_name = {counter.name: counter for counter in reversed(known)}
    options = [
        Option(f"{name} {step}", f"{name} {step}", f"now {by_name[name].format_value()}")
        for name in filter_names(text, reversed(by_name))
        for step in ("-1", "+1")
    ]
    return [Option(text, text), *options] if text.strip() else options


async def _resolve_owner(
    db: UnitOfWork,
    actor: Actor,
    table: GameTable,
    text: str,
    character: NameOrId,
    table_counters: Sequence[Counter],
) -> CharacterState | None:
    """Return None if `text` names a counter that the table has and the actor's character lacks."""
    table_names = [counter.name for counter in table_counters]
    name = table_names and find_exact_name(parse_operation(text, table_names).name, table_names)
    if not name or str(character).strip():
        return await character_lookup.resolve_character(db, actor, table, character)
    owners: dict[str, CharacterState | None] = {
        str(state.character.id): state
        for state in await character_lookup.list_default_characters(db, actor, table)
        if find_exact_name(name, (counter.name for counter in state.counters))
    }
    if actor.is_gm(table) or not owners:
        owners["table"] = None
    if len(owners) == 1:
        return owners.popitem()[1]
    options = (Option(key, s.character.name if s else "The table") for key, s in owners.items())
    return owners[actor.answers.require_choice(f"Whose {escape_markdown(name)}?", options)]


def _format_line(actor: Actor, state: CharacterState | None, change: CounterChange) -> str:
    before, after, excess = change
    owner = f"**{escape_markdown(state.character.name)}**" if state else "**The table**"
    is_proxy = state is not None and state.character.owner_id != actor.user_id
    proxy = f" (by {escape_markdown(actor.user_name)})" * is_proxy
    if not (before and after):
        return f"🔢 {owner}: {escape_markdown(describe_change(before, after))}{proxy}"
    is_same_period = after.refill == before.refill
    text = f"{after.name} {after.format_value()}" if is_same_period else after.format_text()
    bound = "above the maximum" if after.value else "below zero"
    overflow = f", and {excess} {bound}" * bool(excess)
    return f"🔢 {owner}: {escape_markdown(text)}{overflow} · was {before.value}{proxy}"
