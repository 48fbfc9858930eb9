"""What a typed roll would do, without rolling it: its odds, and autocomplete."""

from contextlib import suppress
from itertools import islice
from typing import Any

from bot.engine import turbopulp
from bot.engine.dice_parser import plan_dice
from bot.engine.errors import UserError
from bot.engine.models import Odds, RollContext
from bot.engine.parsing.roll_text import parse_roll_text
from bot.engine.parsing.suggestions import strip_suggestion
from bot.engine.prompts import ChoiceRequiredError, FormRequiredError, Option
from bot.engine.registry import AnyGame
from bot.engine.roll_routing import RollCommand
from bot.engine.text import strip_markdown
from bot.services.actor import Actor
from bot.services.character_lookup import resolve_roller
from bot.services.repeats import list_recent_rolls
from bot.services.roll_routing import route_text
from bot.services.rolls import make_roll_context
from bot.services.table_lookup import get_table
from bot.services.transactions import read_only
from db.database import UnitOfWork

_MAX_COMPLETIONS = 15


@read_only
async def compute_odds(db: UnitOfWork, actor: Actor, text: str) -> tuple[str, Odds]:
    """Return the description of the roll that `text` means, in any game, and its odds."""
    table, game, state = await route_text(db, actor, text, RollCommand.ODDS)
    assert game
    plan = game.plan_roll(text, make_roll_context(actor, table, state))
    scope = f", one roll of {plan.count}" * (plan.count > 1)
    return plan.check.description + scope, plan.check.compute_odds()


@read_only
async def suggest_rolls(
    db: UnitOfWork, actor: Actor, text: str, source: AnyGame | RollCommand, character: str = ""
) -> list[Option]:
    """Return `text` with how it is interpreted, then its completions.

    With no `text`, the latest rolls come first.
    """
    text = strip_suggestion(text)
    game, state = turbopulp.GAME if isinstance(source, RollCommand) else source, None
    with suppress(ChoiceRequiredError, UserError):
        if isinstance(source, RollCommand):
            routed_game = (await route_text(db, actor, text, source, character)).game
            if not routed_game:
                return [Option(text, text, plan_dice(text, actor.answers).description)]
            game = routed_game
        _, state = await resolve_roller(db, actor, game.name, character)
    table = await get_table(db, actor)
    context = make_roll_context(actor, table, state)
    parsed = parse_roll_text(text, context.sheet.list_names() if context.sheet else ())
    completions = () if parsed.note else game.suggest_rolls(parsed.roll, context)
    options = [
        Option(completion, completion, _describe_roll(game, completion, context))
        for completion in islice(completions, _MAX_COMPLETIONS)
        if completion != text
    ]
    if text.strip():
        description = _describe_roll(game, text, context, is_partial=bool(options))
        return [Option(text, text, description), *options]
    system = "" if isinstance(source, RollCommand) else game.name
    recent = await list_recent_rolls(db, actor, table, state, system)
    described = {option.value: option for option in options}
    recent_options = [described.pop(value, Option(value, value, "again")) for value in recent]
    return [*recent_options, *described.values()]


def _describe_roll(
    game: AnyGame, text: str, context: RollContext[Any], *, is_partial: bool = True
) -> str:
    try:
        return game.plan_roll(text, context).check.description
    except ChoiceRequiredError, FormRequiredError:
        return "" if is_partial else "I'll ask for the rest"
    except UserError as error:
        return "" if is_partial else strip_markdown(str(error))
