"""GT (Genome Transcendence): pools of d10s, botches, and adjusters to burn."""

from bot.engine.gt import calls, conditions, corrections, resolver, sheet_builder, sheet_parser
from bot.engine.gt.models import Result
from bot.engine.gt.sheet import VOCABULARY, Sheet
from bot.engine.models import Game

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
    list_condition_targets=conditions.list_condition_targets,
    expires_offers=False,
    pools_successes=False,
)

__all__ = ["GAME", "Result", "Sheet"]
