"""Creating, importing, binding, editing and deleting characters."""

from collections.abc import Callable, Sequence
from copy import replace
from typing import Any

from bot.engine import limits, registry
from bot.engine.counters import Counter, check_counter_count
from bot.engine.errors import UserError
from bot.engine.parsing.name_matching import find_exact_name, validate_name
from bot.engine.prompts import FormField, FormRequiredError, Option
from bot.engine.registry import GAMES, AnyGame, ParsedSheet, Sheet
from bot.engine.text import (
    escape_markdown,
    format_list,
    make_name_key,
    normalize_whitespace,
    quote_text,
    truncate_text,
)
from bot.services import character_lookup, sheets, visibility
from bot.services.actor import Actor
from bot.services.call_progress import remove_from_calls
from bot.services.character_lookup import add_to_roster, load_character
from bot.services.messages import add_notice
from bot.services.sheets import SheetReply
from bot.services.table_lookup import get_table
from bot.services.transactions import read_only, transactional
from db import characters, ledger, tables
from db.counters import clear_descriptions
from db.database import UnitOfWork
from db.models import CharacterState, CharacterSummary, GameTable

_NPC_REMARK = "It is an **NPC**: players see its name and dice when it rolls, but not its sheet."
_PLAYER_REMARK = "It is your own **player character**, so the table can see its numbers."


@transactional
async def create_character(
    db: UnitOfWork, actor: Actor, name: str | None, game: AnyGame, text: str = ""
) -> SheetReply:
    """If `name` is None, a form asks for it."""
    table, name = await get_table(db, actor), "" if name is None else validate_name(name)
    owned = await characters.list_owned_characters(db, table, actor.user_id)
    existing = await _find_base_character(db, actor, table, owned, name, game)
    base_sheet: Any = existing.character.sheet if existing else game.empty_sheet
    name = name or validate_name(game.require_name(base_sheet, table.rules, actor.answers))
    sheets.require_unused_name(name, owned, existing.character.id if existing else None)
    counters = {make_name_key(c.name): c for c in (existing.counters if existing else ())}
    if text.strip():
        parsed = _parse_or_prompt(
            actor,
            text,
            lambda text: registry.parse_sheet(
                text, game, table.rules, actor.answers, given_name=name
            ),
        )
        sheet, remarks = parsed.sheet.merge_with(base_sheet), _describe_ignored_text(parsed, name)
        counters |= {make_name_key(counter.name): counter for counter in parsed.counters}
        check_counter_count(len(counters))
    else:
        sheet, remarks = game.build_sheet(name, base_sheet, table.rules, actor.answers), []
    if existing and sheets.creates_npcs(actor, table):
        existing = _store_npc_status(db, table, existing, is_npc=True)
    return await _save_and_bind(
        db, actor, table, owned, existing, name, sheet, [*counters.values()], remarks
    )


@transactional
async def import_character(db: UnitOfWork, actor: Actor, text: str, file_name: str) -> SheetReply:
    if not normalize_whitespace(text):
        raise UserError("That file is empty. `/character export` shows what a sheet looks like.")
    table = await get_table(db, actor)

    def parse_text(text: str) -> ParsedSheet:
        game = registry.detect_sheet_game(text, actor.answers)
        parsed = registry.parse_sheet(text, game, table.rules, actor.answers)
        if parsed.sheet == game.empty_sheet and not (parsed.name or parsed.counters):
            raise UserError("I found no stats or skills in it. Write them like `DEX 65, STR 47`.")
        return parsed

    parsed = _parse_or_prompt(actor, text, parse_text)
    name = validate_name(parsed.name or file_name.replace("_", " "))
    owned = await characters.list_owned_characters(db, table, actor.user_id)
    existing = None
    if conflict := next((c for c in owned if make_name_key(c.name) == make_name_key(name)), None):
        unused_name = sheets.make_unused_name(name, owned)
        options = [Option(unused_name, f"Keep both: import as {unused_name}")]
        if conflict.system == parsed.sheet.system:
            options.append(Option(str(conflict.id), "Replace the sheet I have"))
        question = f"You already have a character called {quote_text(conflict.name)}."
        if actor.answers.require_choice(question, options) == unused_name:
            name = unused_name
        else:
            existing = await load_character(db, table, conflict.id)
    remarks = _describe_ignored_text(parsed, parsed.name)
    return await _save_and_bind(
        db, actor, table, owned, existing, name, parsed.sheet, parsed.counters, remarks
    )


@transactional
async def bind_character(db: UnitOfWork, actor: Actor, name: str) -> SheetReply:
    table = await get_table(db, actor)
    owned = await characters.list_owned_characters(db, table, actor.user_id)
    summary = character_lookup.select_by_name(actor, name, owned)
    bound = await _bind_state(db, actor, table, await load_character(db, table, summary.id))
    remark = f"Your {summary.system} rolls here now use this sheet."
    return sheets.make_reply(actor, table, bound, remark)


@transactional
async def bind_if_own(db: UnitOfWork, actor: Actor, character_id: int) -> None:
    """A GM who looks at an NPC or a player's character keeps their own binding."""
    table = await get_table(db, actor)
    state = await character_lookup.load_controllable(db, actor, table, character_id)
    if state.character.owner_id == actor.user_id and not state.is_npc:
        await _bind_state(db, actor, table, state)


@read_only
async def get_sheet(db: UnitOfWork, actor: Actor, name_or_id: str | int = "") -> SheetReply:
    table = await get_table(db, actor)
    return sheets.make_reply(
        actor, table, await character_lookup.resolve_character(db, actor, table, name_or_id)
    )


@read_only
async def get_shared_sheet(db: UnitOfWork, actor: Actor, character_id: int) -> SheetReply:
    table = await get_table(db, actor)
    state = await character_lookup.load_controllable(db, actor, table, character_id)
    audience = visibility.get_channel_audience(actor)
    return SheetReply(table, await visibility.view_shared_sheet(db, table, state, audience))


@transactional
async def set_npc_status(
    db: UnitOfWork, actor: Actor, character_id: int, *, is_npc: bool
) -> SheetReply:
    table = await get_table(db, actor)
    state = await character_lookup.load_controllable(db, actor, table, character_id)
    if state.character.owner_id != actor.user_id or actor.is_personal:
        raise UserError("Only its owner can change that, at a table in a server.")
    if is_npc:
        actor.require_gm(table, "have an NPC")
    if is_npc != state.is_npc:
        was_known = state.is_on_roster
        state = _store_npc_status(db, table, state, is_npc=is_npc)
        if not is_npc:  # or the recap and `/undo` would disclose the NPC's earlier sheets
            entries = await ledger.list_undoable_entries(db, table.session, -1, None, character_id)
            ledger.delete_entries(db, (entry for entry in entries if not entry.roll_id))
            clear_descriptions(db, character_id)
        await sheets.announce_change(db, actor, table, state, "")
        await sheets.announce_new_sheet(db, actor, table, state, always=True)
        if is_npc and was_known:
            add_notice(db, actor, f"📝 **{escape_markdown(state.character.name)}** is now an NPC.")
    return sheets.make_reply(actor, table, state, _NPC_REMARK if is_npc else _PLAYER_REMARK)


@read_only
async def list_characters(db: UnitOfWork, actor: Actor) -> list[CharacterSummary]:
    return await character_lookup.list_controllable(db, actor, await get_table(db, actor))


@transactional
async def edit_character(db: UnitOfWork, actor: Actor, name_or_id: str | int) -> SheetReply:
    table = await get_table(db, actor)
    state = await character_lookup.resolve_character(db, actor, table, name_or_id)
    character = state.character
    current_text = registry.format_sheet(character.name, character.sheet, state.counters)
    form = FormRequiredError(
        "Edit a character",
        [_make_sheet_field(current_text)],
        base_state=f"{character.id} {current_text}",
    )
    (text,) = actor.answers.require_form(form)
    parsed = registry.parse_sheet(
        text, GAMES[character.sheet.system], table.rules, actor.answers, is_edit=True
    )
    name = validate_name(parsed.name or character.name)
    owned = await characters.list_owned_characters(db, table, character.owner_id)
    sheets.require_unused_name(name, owned, character.id)
    reply = await sheets.replace_sheet(
        db, actor, table, state, parsed.sheet, name, counters=parsed.counters
    )
    return reply._replace(remarks=[*reply.remarks, *_describe_ignored_text(parsed, name)])


@transactional
async def delete_character(db: UnitOfWork, actor: Actor, name: str) -> str:
    table = await get_table(db, actor)
    candidates = await character_lookup.list_controllable(db, actor, table)
    summary = character_lookup.select_by_name(actor, name, candidates)
    label = f"**{escape_markdown(summary.name)}**"
    actor.answers.require_confirmation(
        f"Delete {label} ({summary.system}, {escape_markdown(summary.owner_name)}) for good? "
        "Their past rolls stay in `/history`. To keep a copy, `/character export` first.",
        f"Delete {summary.name}",
        summary.id,
    )
    _, state = await characters.find_table_and_character(db, table.id, summary.id)
    if state:  # None if its sheet is unreadable
        await sheets.announce_change(db, actor, table, state, f"deleted {label}.")
    for guild_table in await tables.list_tables(db, table.guild_id):
        if guild_table.has_unclosed_calls:
            await remove_from_calls(db, guild_table, summary.id)
    characters.delete_character(db, summary.id)
    return f"{label} is deleted."


def _store_npc_status(
    db: UnitOfWork, table: GameTable, state: CharacterState, *, is_npc: bool
) -> CharacterState:
    character, is_bound = replace(state.character, is_npc=is_npc), bool(state.is_bound)
    characters.update_character(db, character)
    characters.upsert_roster_entry(db, table, character, is_bound=is_bound, is_npc=is_npc)
    return replace(state, character=character, is_bound=is_bound, is_npc=is_npc)


async def _bind_state(
    db: UnitOfWork, actor: Actor, table: GameTable, state: CharacterState
) -> CharacterState:
    bound = add_to_roster(db, actor, table, state, bind=True)
    if not state.is_on_roster:
        await sheets.announce_new_sheet(db, actor, table, bound)
    return bound


async def _find_base_character(
    db: UnitOfWork,
    actor: Actor,
    table: GameTable,
    owned: Sequence[CharacterSummary],
    name: str,
    game: AnyGame,
) -> CharacterState | None:
    """Return the character that the actor's rolls created, if the new one is to extend it."""
    base = next((c for c in owned if c.is_auto_created and c.system == game.name), None)
    if not base:
        return None
    subject = f"**{escape_markdown(name)}**" if name else "the new character"
    question = (
        f"Your rolls have started a {game.name} sheet called **{escape_markdown(base.name)}**. "
        f"Should {subject} build on it?"
    )
    options = [Option("build", "Build on it"), Option("fresh", "Start afresh")]
    has_same_name = name and find_exact_name(name, [base.name])
    if has_same_name or actor.answers.require_choice(question, options) == "build":
        return await load_character(db, table, base.id)
    return None


def _make_sheet_field(text: str) -> FormField:
    description = "Stats or ranks first, then lists such as Skills:, Traits: and Notes:"
    return FormField("Sheet", text, description=description, max_length=limits.MAX_SHEET_LENGTH)


def _parse_or_prompt(
    actor: Actor, text: str, parse_text: Callable[[str], ParsedSheet]
) -> ParsedSheet:
    """Parse sheet text. On an error, return the text to the user in a form to correct."""
    try:
        return parse_text(text)
    except UserError as error:
        if len(text) > limits.MAX_SHEET_LENGTH:
            raise
        fields = [_make_sheet_field(text)]
        form = FormRequiredError("Mend the sheet", fields, f"Nothing was saved. {error}")
    return parse_text(actor.answers.require_form(form)[0])


def _describe_ignored_text(parsed: ParsedSheet, name: str) -> list[str]:
    groups = {
        "Kept in the notes": parsed.moved_lines,
        "Passed over as a title": parsed.titles,
        "Left out for want of a value": parsed.blank_names,
    }
    remarks = [
        f"{label}: {truncate_text(format_list(map(quote_text, texts)), 500)}."
        for label, texts in groups.items()
        if texts
    ]
    if parsed.name and not find_exact_name(parsed.name, [name]):
        remarks.append(f"The text says {quote_text(parsed.name)}; I used the name that you gave.")
    return remarks


async def _save_and_bind(
    db: UnitOfWork,
    actor: Actor,
    table: GameTable,
    owned: Sequence[CharacterSummary],
    existing: CharacterState | None,
    name: str,
    sheet: Sheet,
    counters: Sequence[Counter],
    remarks: Sequence[str],
) -> SheetReply:
    """Store `sheet` as a new character, or over `existing`, and bind it."""
    if existing:
        reply = await sheets.replace_sheet(
            db, actor, table, existing, sheet, name, counters=counters
        )
        state = add_to_roster(db, actor, table, reply.state, bind=True)
    else:
        state = sheets.add_character(db, actor, table, owned, name, sheet, counters)
        await sheets.announce_new_sheet(db, actor, table, state)
    confirmation = f"Saved. Your {sheet.system} rolls here now use this sheet."
    npc_remarks = [_NPC_REMARK] if state.is_npc else []
    return sheets.make_reply(actor, table, state, confirmation, *npc_remarks, *remarks)
