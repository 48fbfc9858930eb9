"""Adding Conditions to a GT sheet."""

import re

from bot.engine.conditions import parse_target_keyword, require_targets, validate_condition
from bot.engine.errors import UserError
from bot.engine.gt import name_lookup
from bot.engine.gt.name_lookup import Names
from bot.engine.gt.sheet import STANDARD_STATS, Condition, Sheet, normalize_stat_name
from bot.engine.house_rules import HouseRules
from bot.engine.parsing.name_matching import format_name_hint
from bot.engine.parsing.roll_grammar import parse_check
from bot.engine.parsing.roll_text import is_filler
from bot.engine.parsing.sheet_syntax import is_quoted, split_list, strip_markup
from bot.engine.prompts import Answers, Option
from bot.engine.text import normalize_punctuation, normalize_whitespace, quote_text

_USAGE_HINT = "In GT, list stats like `dex, agi`, or say `all` or `none`."


def list_condition_targets(sheet: Sheet, rules: HouseRules) -> list[str]:
    return list(sheet.stats or STANDARD_STATS)


def add_condition(
    sheet: Sheet, name: str, stats: str, penalty: int, rules: HouseRules, answers: Answers
) -> Sheet:
    name = validate_condition(sheet, name, penalty)
    if stats.strip():
        targets = parse_stat_list(stats, sheet)
    else:
        question = f"Which stats does {quote_text(name)} take dice from?"
        targets = require_affected_stats(question, sheet, answers)
    return sheet.with_condition(Condition(name, targets, penalty))


def require_affected_stats(question: str, sheet: Sheet, answers: Answers) -> tuple[str, ...]:
    options = [Option(name, name) for name in sheet.stats or STANDARD_STATS]
    return require_targets(question, options, "stats", answers)


def parse_stat_list(text: str, sheet: Sheet) -> tuple[str, ...]:
    """Parse the stats that a Condition affects. A quoted name need not be on `sheet`."""
    text = normalize_whitespace(normalize_punctuation(text)).strip(" .")
    if '"' not in text:
        text = re.sub(r"(?i)^(?:to|on|from) | (?:stats?|skills?)$", "", text)
    if (targets := parse_target_keyword(text)) is not None:
        return targets
    stats: list[str] = []
    for item in split_list(text):
        if is_quoted(item):
            stats.append(normalize_stat_name(strip_markup(item)))
        else:
            stats += _parse_stats(item, Names(sheet.stats))
    if not stats:
        raise UserError(f"{quote_text(text)} names no stat. {_USAGE_HINT}")
    return tuple(dict.fromkeys(stats))


def _parse_stats(text: str, names: Names) -> list[str]:
    parts, index, stats = parse_check(text), 0, []
    while index < len(parts):
        if match := name_lookup.match_stat_or_prefix(parts, index, names):
            stats.append(match.name)
        elif not is_filler(parts[index]):
            word = parts[index].text
            hint = format_name_hint(word, [*names.stats, *STANDARD_STATS])
            raise UserError(f"{quote_text(word)} doesn't name one stat.{hint} {_USAGE_HINT}")
        index = match.end if match else index + 1
    return stats
