"""Finding the game and the character of a roll, for the commands that accept any game."""

from contextlib import suppress
from typing import NamedTuple

from bot.engine import gt, turbopulp
from bot.engine.errors import UserError
from bot.engine.prompts import ChoiceRequiredError
from bot.engine.registry import AnyGame
from bot.engine.roll_routing import RollCommand, route_roll
from bot.services.actor import Actor
from bot.services.character_lookup import resolve_roller
from bot.services.table_lookup import get_table
from db.database import UnitOfWork
from db.models import CharacterState, GameTable


class RoutedRoll(NamedTuple):
    table: GameTable
    game: AnyGame | None  # None for a dice expression
    character: CharacterState | None


async def route_text(
    db: UnitOfWork, actor: Actor, text: str, command: RollCommand, character: str = ""
) -> RoutedRoll:
    """The GT sheet is loaded only if the route depends on it, since that costs a query."""
    states: dict[str, CharacterState | None] = {}
    table = None
    for game in (turbopulp.GAME, gt.GAME):
        with suppress(ChoiceRequiredError, UserError):  # raised again below, if it is this game
            table, states[game.name] = await resolve_roller(db, actor, game.name, character)
        table = table or await get_table(db, actor)
        sheets = [state.character.sheet for state in states.values() if state]
        route = route_roll(
            text, command, sheets, table.rules, actor.answers, has_gt_sheets=game is gt.GAME
        )
        if route:
            break
    assert table
    assert route
    if route.game and route.game.name not in states:
        _, states[route.game.name] = await resolve_roller(db, actor, route.game.name, character)
    return RoutedRoll(table, route.game, states[route.game.name] if route.game else None)
