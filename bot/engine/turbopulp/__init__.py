"""TurboPulp: a skill's score against each of two d10s."""

from bot.engine.models import Game
from bot.engine.turbopulp import (
    calls,
    conditions,
    corrections,
    resolver,
    sheet_builder,
    sheet_parser,
)
from bot.engine.turbopulp.models import Result
from bot.engine.turbopulp.sheet import VOCABULARY, Sheet

GAME: Game[Sheet, Result] = Game(
    name=Sheet.system,
    empty_sheet=Sheet(),
    vocabulary=VOCABULARY,
    parse_sheet=sheet_parser.parse_sheet,
    require_name=sheet_builder.require_name,
    build_sheet=sheet_builder.build_sheet,
    plan_roll=resolver.plan_roll,
    suggest_rolls=resolver.suggest_rolls,
    plan_call=calls.plan_call,
    resolve_call=calls.resolve_call,
    matches_call=calls.matches_call,
    format_roll_text=resolver.format_roll_text,
    correct_roll=corrections.correct_roll,
    add_condition=conditions.add_condition,
    list_condition_targets=Sheet.list_skills,
    expires_offers=True,
    pools_successes=True,
)

__all__ = ["GAME", "Result", "Sheet"]
