"""Each parser's time against the length of its input, up to and past its limit."""

import sys
import time
from collections.abc import Callable
from functools import partial
from statistics import median
from typing import NamedTuple

from bot.engine import limits
from bot.engine.balances import Balances
from bot.engine.dice_parser import plan_dice
from bot.engine.errors import UserError
from bot.engine.house_rules import HouseRules
from bot.engine.models import RollContext
from bot.engine.prompts import NO_ANSWERS, ChoiceRequiredError, FormRequiredError
from bot.engine.registry import GAMES, parse_sheet
from tests.benchmarks import report, sheets

LIMIT_MULTIPLES = (1 / 8, 1 / 4, 1 / 2, 1, 2, 16)
ROLL_LIMIT, SHEET_LIMIT = limits.MAX_ROLL_LENGTH, limits.MAX_SHEET_LENGTH


class Case(NamedTuple):
    label: str
    parse_text: Callable[[str], object]
    limit: int
    prefix: str
    repeated_text: str  # "{}" is replaced with a distinct name in each repetition


async def benchmark_parsers(is_quick):
    rows = []
    for case in _list_cases():
        lengths = [int(case.limit * multiple) for multiple in LIMIT_MULTIPLES]
        results = [_measure_parser(case, length, 3 if is_quick else 9) for length in lengths]
        (half_limit_ms, _), (limit_ms, _) = (results[LIMIT_MULTIPLES.index(m)] for m in (0.5, 1))
        cells = (f"{elapsed_ms:.3f}{marker}" for elapsed_ms, marker in results)
        rows.append([case.label, f"{case.limit:,}", *cells, f"{limit_ms / half_limit_ms:.1f}"])
    headings = ["", "Limit", *(f"{multiple:g}×" for multiple in LIMIT_MULTIPLES), "Growth"]
    return (
        "Median milliseconds to parse text whose length is a multiple of its limit in characters. "
        "† is an error or a prompt. Growth is the time at the limit over the time at half of it: "
        "2 is linear, and 4 is quadratic.\n\n"
    ) + report.format_table(headings, rows)


def _list_cases():
    gt_sheet, pulp_sheet = (
        partial(parse_sheet, game=GAMES[system], rules=HouseRules())
        for system in ("GT", "TurboPulp")
    )
    gt_roll, pulp_roll = map(_make_roll_parser, ("GT", "TurboPulp"))
    dice = partial(plan_dice, answers=NO_ANSWERS)
    return [
        Case("GT roll: modifiers", gt_roll, ROLL_LIMIT, "dex vs 5", " +1d -1d"),
        Case("GT roll: a note", gt_roll, ROLL_LIMIT, "dex vs 5 #", " {}"),
        Case("GT roll: unknown words", gt_roll, ROLL_LIMIT, "dex", " {}"),
        Case("TurboPulp roll: modifiers", pulp_roll, ROLL_LIMIT, "flair", " +1 -1"),
        Case("TurboPulp roll: unknown words", pulp_roll, ROLL_LIMIT, "flair", " {}"),
        Case("Dice: terms", dice, ROLL_LIMIT, "d6", " + 4d100kh3 + 1000000 - 1000000 + 2d1000kl1"),
        Case("Dice: trailing words", dice, ROLL_LIMIT, "2d6", " {}"),
        Case("Dice: unclosed brackets", dice, ROLL_LIMIT, "", "("),
        Case("GT sheet: stats", gt_sheet, SHEET_LIMIT, "DEX 65", ", {} 47"),
        Case("GT sheet: skills", gt_sheet, SHEET_LIMIT, "DEX 65\nSkills: Running", ", {} (spec)"),
        Case("GT sheet: a table", gt_sheet, SHEET_LIMIT, "| Stat | Value |", "\n| {} | 47 |"),
        Case("GT sheet: notes", gt_sheet, SHEET_LIMIT, "DEX 65\nNotes:", "\nOwes {} a favour."),
        Case("GT sheet: punctuation", gt_sheet, SHEET_LIMIT, "DEX 65 ", "(*, "),
        Case("TurboPulp sheet: Traits", pulp_sheet, SHEET_LIMIT, "Flair Great\nTraits: A", ", {}"),
        Case("TurboPulp sheet: prose", pulp_sheet, SHEET_LIMIT, "Flair Great\n", "She owes {}. "),
    ]


def _make_roll_parser(system):
    text = sheets.make_scenario_sheet_text(system, is_max_size=True)
    sheet = parse_sheet(text, GAMES[system], HouseRules()).sheet
    context = RollContext(sheet, Balances(), HouseRules(), NO_ANSWERS)
    return lambda roll_text: GAMES[system].plan_roll(roll_text, context)


def _measure_parser(case, length, sample_count):
    """Return the median milliseconds, and a marker if the text was not accepted."""
    text, samples, marker = _make_text(case, length), [], ""
    for _ in range(sample_count):
        _clear_caches()
        started_at = time.perf_counter()
        try:
            case.parse_text(text)
        except UserError, ChoiceRequiredError, FormRequiredError:
            marker = "†"
        samples.append(time.perf_counter() - started_at)
    return median(samples) * 1000, marker


def _make_text(case, max_length):
    text, names = case.prefix, sheets.make_names(100)
    for index in range(max_length):
        name = names[index % len(names)] + names[index // len(names) % len(names)].lower()
        addition = case.repeated_text.format(name)
        if len(text) + len(addition) > max_length:
            break
        text += addition
    return text


def _clear_caches():
    """Without this, every sample but the first would time a cache lookup."""
    for name, module in list(sys.modules.items()):
        if name.startswith("bot.engine"):
            for value in vars(module).values():
                if hasattr(value, "cache_clear") and value.cache_parameters()["maxsize"]:
                    value.cache_clear()
