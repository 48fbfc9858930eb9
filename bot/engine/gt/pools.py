"""Resolution of a GT roll's stat or bare dice into a pool, after Conditions and `-1d`."""

from bot.engine import limits
from bot.engine.balances import Balances, EntryKind
from bot.engine.errors import UserError
from bot.engine.gt.models import Check
from bot.engine.gt.roll_parser import USAGE_HINT, ParsedRoll
from bot.engine.gt.rules import Stat
from bot.engine.gt.sheet import Sheet
from bot.engine.models import RollContext
from bot.engine.prompts import Answers, FormField, FormRequiredError, Option
from bot.engine.text import (
    escape_markdown,
    format_count,
    normalize_punctuation,
    normalize_whitespace,
    quote_text,
)

EMPTY_SHEET = Sheet()


def resolve_pool(parsed: ParsedRoll, context: RollContext[Sheet]) -> tuple[Check, Sheet | None]:
    """Return a check with no skill, whose pool may be out of range, and the sheet if it changed.

    A stat or a value loses dice to Conditions. A number of dice is taken to allow for them.
    """
    sheet, updated_sheet, value = context.sheet or EMPTY_SHEET, None, None
    if parsed.stat:
        named_stat, updated_sheet = resolve_named_stat(parsed, sheet, context)
        pool, candidates = named_stat.pool, [named_stat]
    else:
        pool, value = resolve_bare_amount(parsed, context.answers)
        if value is None:
            candidates = sheet.list_stats_with_pool(pool, context.balances)
        else:
            candidates = _list_stats_with_value(value, sheet, context)
    stat = candidates[0] if len(candidates) == 1 else None
    conditions: tuple[tuple[str, int], ...] = ()
    if sheet.conditions and (stat or value is not None):
        name = candidates[0].name if candidates else ""
        conditions = sheet.list_penalties(name)
        pool = (stat.pool if stat else pool) - sheet.get_penalty(name)
    check = Check(
        pool + (parsed.dice_modifier or 0),
        parsed.difficulty or 0,
        stat,
        candidates=() if stat else tuple(candidate.name for candidate in candidates),
        typed_value=None if stat else value,
        literal_failures=context.rules.literal_failures,
        was_saved=updated_sheet is not None,
        conditions=conditions,
        dice_modifier=parsed.dice_modifier or 0,
    )
    return check, updated_sheet


def validate_pool(check: Check) -> None:
    limits.check_limit(limits.MAX_POOL, check.pool, "dice in a pool", USAGE_HINT)
    if check.pool < 1:
        raise UserError(
            f"There are no dice to roll: {escape_markdown(check.pool_breakdown)}. "
            "The GM decides what happens, and can allow more with `+1d`."
        )


def make_mismatch_error(stat: Stat, sheet: Sheet, dice_count: int) -> UserError:
    penalty = sheet.get_penalty(stat.name)
    dice_text = format_count(max(0, stat.pool - penalty), "die", "dice")
    return UserError(
        f"{escape_markdown(stat.name)} {stat.value} gives {dice_text}"
        f"{' after Conditions' if penalty else ''}, not {dice_count}. {USAGE_HINT}"
    )


def _list_stats_with_value(value: int, sheet: Sheet, context: RollContext[Sheet]) -> list[Stat]:
    """Return the stats that `value` may be, prompting if their Conditions differ."""
    stats = [stat for stat in sheet.list_stats(context.balances) if stat.matches_value(value)]
    if len({sheet.list_penalties(stat.name) for stat in stats}) < 2:
        return stats
    prompt_text = f"Which stat is {value}? Their Conditions differ."
    name = context.answers.require_choice(prompt_text, (Option(s.name, s.name) for s in stats))
    return [stat for stat in stats if stat.name == name]


def resolve_bare_amount(parsed: ParsedRoll, answers: Answers) -> tuple[int, int | None]:
    """Return the size of a pool that names no stat, and the stat value if one was given."""
    number, is_value = parsed.number, False
    if number is None:
        number = parsed.dice_count or 0
    elif 10 <= number <= 19:
        options = [Option("dice", f"{number} dice"), Option("stat", f"A stat of {number} (1 die)")]
        is_value = (
            answers.require_choice(f"Is {number} a number of dice, or a stat?", options) == "stat"
        )
    else:
        is_value = number > 19
    if is_value:
        limits.check_limit(limits.MAX_STAT_VALUE, number, "for a stat", USAGE_HINT)
        return number // 10, number
    limits.check_limit(limits.MAX_POOL, number, "dice in a pool", USAGE_HINT)
    if not number:
        raise UserError(f"A pool needs at least one die. {USAGE_HINT}")
    return number, None


def resolve_named_stat(
    parsed: ParsedRoll, sheet: Sheet, context: RollContext[Sheet]
) -> tuple[Stat, Sheet | None]:
    updated_sheet = None
    stat = sheet.find_stat(parsed.stat, context.balances)
    if not stat:
        stat = _resolve_missing_stat(parsed, context.balances, context.answers)
        updated_sheet = sheet.with_stat(stat.name, stat.value)
    name = escape_markdown(stat.name)
    if parsed.number is not None and not stat.matches_value(parsed.number):
        raise UserError(
            f"The sheet has {name} {stat.value}, not {parsed.number}. Roll it without a value, "
            "as in `/gt dex vs 5`, or change the sheet with `/character edit`."
        )
    if not stat.pool:
        raise UserError(
            f"{name} {stat.value} gives no dice: each die takes 10 points. {USAGE_HINT}"
        )
    penalized_pool = stat.pool - sheet.get_penalty(stat.name)
    if parsed.dice_count not in {None, stat.pool, penalized_pool}:
        raise make_mismatch_error(stat, sheet, parsed.dice_count or 0)
    return stat, updated_sheet


def _resolve_missing_stat(parsed: ParsedRoll, balances: Balances, answers: Answers) -> Stat:
    """Return the new stat, prompting for its value if the roll gave none."""
    name, value, error_message = parsed.stat, parsed.number, ""
    if parsed.is_unconfirmed_stat:
        error_message = f"{quote_text(name)} isn't a stat on your sheet. {USAGE_HINT}"
    if value is None:
        description = (
            "Each 10 is a die, and the rest can be burned. Rolling it puts it on your sheet."
        )
        form = FormRequiredError(
            f"What is your {name}?", [FormField("Value", "", "65", description)], error_message
        )
        submitted_text = answers.require_form(form)[0]
        text = normalize_whitespace(normalize_punctuation(submitted_text)).rstrip(".")
        if not text.isdecimal():
            raise UserError(f"A stat is a whole number such as `65`, not {quote_text(text)}.")
        value = int(text)
    limits.check_limit(limits.MAX_STAT_VALUE, value, "for a stat", USAGE_HINT)
    return Stat(name, value, balances.get_total(EntryKind.BURN, name))
