"""Removing from sheets and results what only their owner and the GM may know."""

from copy import replace

from bot.engine import gt, turbopulp
from bot.engine.gt.models import Check as GTCheck
from bot.engine.registry import GameResult, Sheet, diff_sheets
from bot.engine.turbopulp.models import Check as TurboPulpCheck
from bot.engine.turbopulp.rules import Rank


def redact_sheet(sheet: Sheet) -> Sheet:
    """Remove what other players may not see of a player's sheet: its notes and Traits."""
    if isinstance(sheet, turbopulp.Sheet):
        return replace(sheet, traits=(), notes="")
    return replace(sheet, notes="")


def diff_redacted_sheets(before: Sheet, after: Sheet) -> list[str]:
    changes = diff_sheets(redact_sheet(before), redact_sheet(after))
    has_hidden_changes = len(diff_sheets(before, after)) > len(changes)
    return [*changes, "Traits changed"] if has_hidden_changes else changes


def has_unused_traits(result: object) -> bool:
    return isinstance(result, turbopulp.Result) and bool(result.check.traits)


def remove_unused_traits[R](result: R) -> R | turbopulp.Result:
    if isinstance(result, turbopulp.Result) and result.check.traits:
        return replace(result, check=replace(result.check, traits=()))
    return result


def remove_sheet_values[R](result: R) -> R | GameResult:
    """Keep only what was rolled, the dice and the outcome."""
    if isinstance(result, gt.Result):
        check = result.check
        public_check = GTCheck(
            check.pool, check.difficulty, skill=check.skill, literal_failures=check.literal_failures
        )
        return replace(result, check=public_check)
    if isinstance(result, turbopulp.Result):
        # Substitute a score that follows from the dice and the outcome alone.
        score = sorted([0, *result.dice])[result.rolled_outcome]
        substitute = TurboPulpCheck(Rank.ABYSMAL, result.check.skill, score - Rank.ABYSMAL)
        return replace(result, check=substitute, took_forward=False)
    return result
