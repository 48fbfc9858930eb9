"""Resolving a typed name, or none, to a character that the actor may use."""

from collections.abc import Sequence
from copy import replace

from bot.engine import limits
from bot.engine.errors import UserError
from bot.engine.parsing.name_matching import (
    filter_names,
    find_exact_name,
    find_prefix_matches,
    format_name_hint,
)
from bot.engine.parsing.suggestions import strip_suggestion
from bot.engine.prompts import Option
from bot.engine.registry import GAMES
from bot.engine.text import escape_markdown, make_name_key, quote_text
from bot.services import visibility
from bot.services.actor import Actor
from bot.services.table_lookup import add_main_table, get_table
from bot.services.transactions import read_only
from db import characters
from db.database import UnitOfWork
from db.models import CharacterState, CharacterSummary, GameTable

type NameOrId = str | int  # typed, or from a button

_CREATE_HINT = "Make one with `/character new`, or just roll: `/roll flair`, `/gt dex vs 5`."
_GM_HINT = "As GM, you can name a player's in the last option."


async def list_controllable(
    db: UnitOfWork, actor: Actor, table: GameTable
) -> list[CharacterSummary]:
    """List the actor's own characters and, for a GM, the rest of the roster."""
    owned = await characters.list_owned_characters(db, table, actor.user_id)
    roster = await characters.list_roster(db, table) if actor.is_gm(table) else []
    return owned + [character for character in roster if character.owner_id != actor.user_id]


async def list_visible(db: UnitOfWork, actor: Actor, table: GameTable) -> list[CharacterSummary]:
    return await visibility.list_roster(db, table, visibility.get_user_audience(actor, table))


def select_by_name(
    actor: Actor, name: str, candidates: Sequence[CharacterSummary], hint: str = ""
) -> CharacterSummary:
    name = strip_suggestion(name)
    limits.check_limit(limits.MAX_NAME_LENGTH * 2, len(name), "characters in a name")
    names = [character.name for character in candidates]
    matching_keys = set(map(make_name_key, find_prefix_matches(name, names)))
    matches = [c for c in candidates if make_name_key(c.name) in matching_keys]
    if not matches:
        hint = hint or "`/character list` shows your choices. Only a GM's include other people's."
        similar = format_name_hint(name, names)
        raise UserError(f"I found no character called {quote_text(name)}.{similar} {hint}")
    return _select_one(actor, matches, f"Which character do you mean by {quote_text(name)}?")


async def resolve_character(
    db: UnitOfWork, actor: Actor, table: GameTable, name: NameOrId, system: str = ""
) -> CharacterState:
    """Return the character called `name` or, if `name` is blank, the actor's default one."""
    if isinstance(name, int):
        state = await load_controllable(db, actor, table, name)
        _require_system(state.character.name, state.character.sheet.system, system)
        return state
    if not name.strip():
        if default := await find_default_character(db, actor, table, system):
            return default
        hint = f"{_CREATE_HINT} {_GM_HINT}" if actor.is_gm(table) else _CREATE_HINT
        raise UserError(f"You have no {f'{system} character'.strip()} here yet. {hint}")
    if pinned_id := actor.pinned_character_ids.get((name, system)):
        return await load_controllable(db, actor, table, pinned_id)
    candidates = await list_controllable(db, actor, table)
    in_system = [character for character in candidates if system in {"", character.system}]
    has_match = find_prefix_matches(name, (character.name for character in in_system))
    match = select_by_name(actor, name, in_system if has_match else candidates)
    _require_system(match.name, match.system, system)
    actor.pinned_character_ids[name, system] = match.id
    return await load_character(db, table, match.id)


async def find_default_character(
    db: UnitOfWork, actor: Actor, table: GameTable, system: str = "", *, allow_npc: bool = True
) -> CharacterState | None:
    """Return the actor's bound or only character. Prompt if there are several."""
    if allow_npc and (pinned_id := actor.pinned_character_ids.get(("", system))):
        return await load_controllable(db, actor, table, pinned_id)
    owned = await characters.list_owned_characters(db, table, actor.user_id)
    eligible = [character for character in owned if allow_npc or not character.is_npc]
    candidates = list_default_candidates(actor, table, eligible, system)
    if not candidates:
        return None
    character_id = _select_one(actor, candidates, "Which character?").id
    actor.pinned_character_ids.setdefault(("", system), character_id)
    return await _apply_display_name(
        db, actor, table, await load_character(db, table, character_id)
    )


def list_default_candidates(
    actor: Actor, table: GameTable, summaries: Sequence[CharacterSummary], system: str
) -> list[CharacterSummary]:
    """List the actor's bound character in each game, then all of theirs in the other games."""
    is_gm = actor.is_gm(table)
    owned = [
        character
        for character in summaries
        if character.owner_id == actor.user_id
        and system in {"", character.system}
        and not character.is_retired
        # Another table's NPC stays out of a table where its owner is only a player.
        and (not character.is_npc or is_gm or character.is_bound is not None)
    ]
    bound = [character for character in owned if character.is_bound]
    bound_systems = {character.system for character in bound}
    return bound + [character for character in owned if character.system not in bound_systems]


async def list_default_characters(
    db: UnitOfWork, actor: Actor, table: GameTable
) -> list[CharacterState]:
    """List the actor's default character in each game where they have one."""
    states = [await find_default_character(db, actor, table, system) for system in GAMES]
    return list(filter(None, states))


async def load_character(db: UnitOfWork, table: GameTable, character_id: int) -> CharacterState:
    _, state = await characters.find_table_and_character(db, table.id, character_id)
    if not state:
        raise UserError("That character has been deleted, or its sheet is unreadable.")
    return state


async def load_controllable(
    db: UnitOfWork, actor: Actor, table: GameTable, character_id: int
) -> CharacterState:
    state = await load_character(db, table, character_id)
    is_owner = state.character.owner_id == actor.user_id
    if not is_owner and not (state.is_on_roster and actor.is_gm(table)):
        raise UserError("Only its owner, or a GM of a table where it plays, can use that sheet.")
    return state


async def resolve_roller(
    db: UnitOfWork, actor: Actor, system: str, name: NameOrId = ""
) -> tuple[GameTable, CharacterState | None]:
    """Return the table and the character to roll for, in one query in the usual case."""
    if str(name).strip():
        table = await get_table(db, actor)
        return table, await resolve_character(db, actor, table, name, system)
    stored_table, state, has_unbound = await characters.find_table_and_bound_character(
        db, actor.scope, actor.user_id, system
    )
    table = stored_table or add_main_table(db, actor.guild_id)
    if has_unbound or ("", system) in actor.pinned_character_ids:
        return table, await find_default_character(db, actor, table, system)
    if state:
        actor.pinned_character_ids["", system] = state.character.id
        state = await _apply_display_name(db, actor, table, state)
    return table, state


def add_to_roster(
    db: UnitOfWork, actor: Actor, table: GameTable, state: CharacterState, *, bind: bool
) -> CharacterState:
    character, is_bound, is_npc = state.character, bind or bool(state.is_bound), state.is_npc
    if character.owner_id == actor.user_id and character.owner_name != actor.user_name:
        characters.rename_owner(db, character, actor.user_name)
    if is_bound == state.is_bound:
        return state
    if is_npc and not state.is_on_roster and not actor.is_gm(table):
        actor.answers.require_confirmation(
            f"**{escape_markdown(character.name)}** is an NPC. You are a player at this table, so "
            "everyone here would see its name and numbers.",
            "Play it here in the open",
            character.id,
        )
        is_npc = False
    characters.upsert_roster_entry(db, table, character, is_bound=is_bound, is_npc=is_npc)
    return replace(state, is_bound=is_bound, is_npc=is_npc)


def qualify_name(name: str, qualifier: str) -> str:
    """Return `name (qualifier)`, or `name` if `qualifier` is "", within the length limit."""
    suffix = f" ({qualifier})" if qualifier else ""
    return name[: limits.MAX_NAME_LENGTH - len(suffix)].rstrip() + suffix


def build_suggestions(
    text: str, candidates: Sequence[CharacterSummary], system: str = ""
) -> list[Option]:
    by_name = {c.name: c for c in reversed(candidates) if system in {"", c.system}}
    names = filter_names(text, reversed(by_name))[: limits.MAX_OPTIONS]
    return [_make_option(name, by_name[name]) for name in names]


@read_only
async def suggest_controllable(
    db: UnitOfWork, actor: Actor, text: str, system: str = ""
) -> list[Option]:
    candidates = await list_controllable(db, actor, await get_table(db, actor))
    return build_suggestions(text, [c for c in candidates if not c.is_retired], system)


@read_only
async def suggest_owned(db: UnitOfWork, actor: Actor, text: str) -> list[Option]:
    table = await get_table(db, actor)
    return build_suggestions(text, await characters.list_owned_characters(db, table, actor.user_id))


@read_only
async def suggest_visible(db: UnitOfWork, actor: Actor, text: str) -> list[Option]:
    return build_suggestions(text, await list_visible(db, actor, await get_table(db, actor)))


def _require_system(name: str, actual_system: str, system: str) -> None:
    if system not in {"", actual_system}:
        raise UserError(f"{quote_text(name)} is a {actual_system} character, not {system}.")


async def _apply_display_name(
    db: UnitOfWork, actor: Actor, table: GameTable, state: CharacterState
) -> CharacterState:
    """After a change of nickname, rename the actor's characters that a roll named after them."""
    character = state.character
    has_old_name = character.is_auto_created and not character.name.startswith(actor.user_name)
    if character.owner_name == actor.user_name and not has_old_name:
        return state
    owned = await characters.list_owned_characters(db, table, actor.user_id)
    used_names = [summary.name for summary in owned]
    for summary in owned:
        qualifier = summary.system if summary.name.endswith(f" ({summary.system})") else ""
        name = qualify_name(actor.user_name, qualifier)
        if not summary.is_auto_created or find_exact_name(name, used_names):
            continue
        used_names.append(name)
        if stored := (await characters.find_table_and_character(db, table.id, summary.id))[1]:
            renamed = replace(stored.character, name=name)
            characters.update_character(db, renamed)
            state = replace(state, character=renamed) if renamed.id == character.id else state
    return state


def _select_one(
    actor: Actor, candidates: Sequence[CharacterSummary], question: str
) -> CharacterSummary:
    if len(candidates) == 1:
        return candidates[0]
    by_id = {str(character.id): character for character in candidates}
    options = (_make_option(value, character) for value, character in by_id.items())
    return by_id[actor.answers.require_choice(question, options)]


def _make_option(value: str, character: CharacterSummary) -> Option:
    return Option(value, character.name, f"{character.system}, {character.owner_name}")
