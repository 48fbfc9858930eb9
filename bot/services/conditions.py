"""Adding and clearing Conditions, in either game."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from bot.engine import conditions
from bot.engine.errors import UserError
from bot.engine.house_rules import HouseRules
from bot.engine.parsing.name_matching import filter_names
from bot.engine.parsing.suggestions import strip_suggestion
from bot.engine.prompts import ChoiceRequiredError, Option
from bot.engine.registry import GAMES, AnyGame, Sheet
from bot.services.actor import Actor
from bot.services.autocomplete import complete_list
from bot.services.character_lookup import list_default_characters, resolve_character
from bot.services.sheets import SheetReply, replace_sheet
from bot.services.table_lookup import get_table
from bot.services.transactions import read_only, transactional
from db.database import UnitOfWork
from db.models import CharacterState, GameTable

type SheetChange = Callable[[AnyGame, Sheet, HouseRules], Sheet]


@transactional
async def add_condition(
    db: UnitOfWork, actor: Actor, name: str, skills: str, penalty: int, character: str
) -> SheetReply:
    def add_to_sheet(game: AnyGame, sheet: Sheet, rules: HouseRules) -> Any:
        targets = strip_suggestion(skills)
        return game.add_condition(sheet, name, targets, penalty, rules, actor.answers)

    return await _change_sheet(db, actor, character, add_to_sheet)


@transactional
async def clear_condition(db: UnitOfWork, actor: Actor, name: str, character: str) -> SheetReply:
    name = strip_suggestion(name)
    return await _change_sheet(
        db, actor, character, lambda _game, sheet, _rules: conditions.clear_condition(sheet, name)
    )


@read_only
async def suggest_conditions(
    db: UnitOfWork, actor: Actor, text: str, character: str
) -> list[Option]:
    states = await _list_candidates(db, actor, await get_table(db, actor), character)
    effects = {c.name: c.effect for state in states for c in state.character.sheet.conditions}
    return [Option(name, name, effects[name]) for name in filter_names(text, effects)]


@read_only
async def suggest_skills(db: UnitOfWork, actor: Actor, text: str, character: str) -> list[Option]:
    table, names = await get_table(db, actor), []
    for state in await _list_candidates(db, actor, table, character):
        sheet = state.character.sheet
        names += GAMES[sheet.system].list_condition_targets(sheet, table.rules)
    names += [] if "," in text else ["all", "none"]
    return complete_list(text, lambda item: (Option(n, n) for n in filter_names(item, names)))


async def _change_sheet(
    db: UnitOfWork, actor: Actor, character: str, change: SheetChange
) -> SheetReply:
    """Prompt for the character unless `change` is valid for exactly one default character."""
    table = await get_table(db, actor)

    def apply_change(state: CharacterState) -> Sheet:
        return change(GAMES[state.character.sheet.system], state.character.sheet, table.rules)

    applicable = []
    for state in await _list_candidates(db, actor, table, character):
        with suppress(UserError):
            with suppress(ChoiceRequiredError):
                apply_change(state)
            applicable.append(state)
    if len(applicable) == 1:
        state = applicable[0]
    else:
        state = await resolve_character(db, actor, table, character)
    return await replace_sheet(db, actor, table, state, apply_change(state))


async def _list_candidates(
    db: UnitOfWork, actor: Actor, table: GameTable, character: str
) -> list[CharacterState]:
    """List the named character, or else the actor's default one in each game."""
    if character.strip():
        return [await resolve_character(db, actor, table, character)]
    return await list_default_characters(db, actor, table)
