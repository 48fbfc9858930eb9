"""The registry of games, and the game-independent parts of parsing and formatting sheets."""

import re
from collections.abc import Iterable
from copy import replace
from typing import Any, NamedTuple, cast

from bot.engine import gt, limits, turbopulp
from bot.engine.counters import Counter
from bot.engine.dice_expression import ExpressionResult
from bot.engine.errors import UserError
from bot.engine.house_rules import HouseRules
from bot.engine.models import Game
from bot.engine.parsing.sheet_exports import scan_export
from bot.engine.parsing.sheet_scanner import scan_sheet
from bot.engine.parsing.sheet_syntax import COUNTERS_SECTION, Vocabulary
from bot.engine.parsing.sheet_writer import format_name, format_notes
from bot.engine.prompts import NO_ANSWERS, Answers, Option
from bot.engine.sheet_counters import extract_counters, format_counters
from bot.engine.text import format_list, make_name_key, quote_text

AnyGame = Game[Any, Any]
Sheet = turbopulp.Sheet | gt.Sheet
GameResult = turbopulp.Result | gt.Result
Result = GameResult | ExpressionResult

_SYSTEM_LINE = re.compile(r"(?im)^\W{0,9}(?:system|game)\W{1,9}(\w+(?: pulp| transcendence)?)")

GAMES: dict[str, AnyGame] = {game.name: game for game in (turbopulp.GAME, gt.GAME)}
_GAMES_BY_KEY: dict[str, AnyGame] = {
    **{make_name_key(name): game for name, game in GAMES.items()},
    "tp": turbopulp.GAME,
    "genometranscendence": gt.GAME,
}


class ParsedSheet(NamedTuple):
    sheet: Sheet
    name: str  # from the `Name:` line or else the title; "" if there is neither
    titles: list[str]  # titles and headings that were not saved
    moved_lines: list[str]  # text that was saved in the notes without being under `Notes:`
    blank_names: list[str]  # stats or skills that were listed with no value
    counters: list[Counter]


def parse_sheet(
    text: str,
    game: AnyGame,
    rules: HouseRules,
    answers: Answers = NO_ANSWERS,
    *,
    is_edit: bool = False,
    given_name: str = "",
) -> ParsedSheet:
    """Parse `text`, raising `ChoiceRequiredError` for each ambiguity that `answers` lacks.

    Set `is_edit` for text from the edit form. It has an export's layout, but what the user added
    must not be taken literally. With a `given_name`, no question is asked about the title.
    """
    export = None if is_edit else scan_export(text, game.vocabulary)
    scanned = export or scan_sheet(text, game.vocabulary, answers, given_name=given_name)
    if scanned.system and _get_game(scanned.system) is not game:
        raise UserError(f"The `System:` line names another game, but this is a {game.name} sheet.")
    counter_items = [item for item in scanned.items if item.section == COUNTERS_SECTION]
    scanned.items = [item for item in scanned.items if item.section != COUNTERS_SECTION]
    sheet = game.parse_sheet(scanned, rules, answers)
    counters = extract_counters(counter_items, scanned, game.name)
    sheet = replace(sheet, notes=scanned.notes_text)
    has_fields = sheet.get_roll_fields() != game.empty_sheet.get_roll_fields()
    if scanned.moved_lines and not (
        has_fields or counter_items or scanned.system or scanned.has_name_line
    ):
        raise UserError(
            f"I found no stats or skills in {quote_text(text)}. "
            "Write them like `DEX 65, STR 47` or `Flair Great, Daring Good`."
        )
    return ParsedSheet(
        sheet, scanned.name, scanned.titles, scanned.moved_lines, scanned.blank_names, counters
    )


def format_sheet(name: str, sheet: Sheet, counters: Iterable[Counter] = ()) -> str:
    vocabulary = GAMES[sheet.system].vocabulary
    lines = [
        f"Name: {format_name(name, vocabulary)}",
        f"System: {sheet.system}",
        *sheet.format_lines(),
        format_counters(counters, sheet.system, vocabulary),
    ]
    return "\n".join(filter(None, [*lines, format_notes(sheet.notes, vocabulary)]))


def check_sheet_length(name: str, sheet: Sheet, counters: Iterable[Counter] = ()) -> None:
    length = len(format_sheet(name, sheet, counters))
    limits.check_limit(
        limits.MAX_SHEET_LENGTH, length, "characters on a sheet", "Shorten the notes."
    )


def detect_sheet_game(text: str, answers: Answers) -> AnyGame:
    """Return the game on the `System:` line, or else infer it from the stat and skill names."""
    match = _SYSTEM_LINE.search(text)
    return (match and _GAMES_BY_KEY.get(make_name_key(match[1]))) or _infer_game(text, answers)


def remove_conditions(sheet: Sheet) -> Sheet:
    return cast(Sheet, replace(sheet, conditions=()))


def diff_sheets(before: Sheet, after: Sheet) -> list[str]:
    """Describe each change to the fields that affect rolls, as plain text."""
    old_fields, new_fields = before.get_roll_fields(), after.get_roll_fields()
    changed = (
        f"{name} {old_fields[name]} → {value}" if name in old_fields else f"{name} {value}".strip()
        for name, value in new_fields.items()
        if old_fields.get(name) != value
    )
    return [*changed, *(f"{name} removed" for name in old_fields if name not in new_fields)]


def _get_game(system_key: str) -> AnyGame:
    if system_key not in _GAMES_BY_KEY:
        raise UserError(f"The system is {quote_text(system_key)}, but I play {format_list(GAMES)}.")
    return _GAMES_BY_KEY[system_key]


def _count_names(words: set[str], vocabulary: Vocabulary) -> int:
    """Count the built-in names in `words`. Abbreviations count only if there are several."""
    abbreviation_count = len({word.lower() for word in words} & set(vocabulary.abbreviations))
    name_count = sum(map(vocabulary.is_builtin_name, words))
    return name_count + (abbreviation_count if abbreviation_count > 2 else 0)


def _infer_game(text: str, answers: Answers) -> AnyGame:
    words = set(re.findall(r"[^\W\d_]+", text))
    match_counts = {name: _count_names(words, game.vocabulary) for name, game in GAMES.items()}
    best_games = [
        GAMES[name] for name in match_counts if match_counts[name] == max(match_counts.values())
    ]
    if len(best_games) == 1:
        return best_games[0]
    prompt_text = "The sheet has no `System:` line, and I can't tell its game. Which is it for?"
    return GAMES[answers.require_choice(prompt_text, (Option(name, name) for name in GAMES))]
