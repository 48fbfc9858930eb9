"""Detection of the game that a roll's text is for, for the commands that accept any game."""

from collections.abc import Callable, Sequence
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

from lark import Token, UnexpectedInput

from bot.engine import gt, turbopulp
from bot.engine.errors import UserError
from bot.engine.gt import name_lookup
from bot.engine.gt.name_lookup import Names
from bot.engine.gt.resolver import list_party_names
from bot.engine.house_rules import HouseRules
from bot.engine.parsing.call_choices import ANY_WORDS
from bot.engine.parsing.name_matching import (
    find_exact_name,
    find_prefix_matches,
    find_similar_names,
    find_single_edit_names,
)
from bot.engine.parsing.roll_grammar import Part, PartKind, parse_check, parse_dice
from bot.engine.parsing.roll_text import is_filler, parse_roll_text
from bot.engine.prompts import Answers, Option
from bot.engine.registry import GAMES, AnyGame, Sheet
from bot.engine.text import quote_text
from bot.engine.turbopulp.resolver import list_party_skills
from bot.engine.turbopulp.roll_parser import match_name, starts_with_game_dice
from bot.engine.turbopulp.rules import RANKS, Rank

_D10_KEYWORDS = {"d10", "w10", "д10", "d", "dice", "die"}
_COUNTING_KEYWORDS = {">=", "=>", ">", "t"}  # GT's difficulty, and also `/dice`'s success count
_SKIPPED_KINDS = {PartKind.MODIFIER, PartKind.STEPS}
_MIN_PREFIX_LENGTH = 3


class RollCommand(StrEnum):
    ROLL = "roll"
    ODDS = "odds"
    CALL = "call"


class Route(NamedTuple):
    game: AnyGame | None  # None means `/dice`, which only `RollCommand.ROLL` returns


_GT, _TURBOPULP, _DICE = Route(gt.GAME), Route(turbopulp.GAME), Route(None)


def route_roll(
    text: str,
    command: RollCommand,
    sheets: Sequence[Sheet],
    rules: HouseRules,
    answers: Answers,
    *,
    has_gt_sheets: bool = True,
) -> Route | None:
    """Return where to send `text`, unchanged. `sheets` are the roller's, or a call's party's.

    If `has_gt_sheets` is false, `sheets` omits any GT sheet, and None is returned if the route
    depends on it. Otherwise the result is never None.
    """
    roll = parse_roll_text(text, (name for sheet in sheets for name in sheet.list_names())).roll
    parts = parse_check(roll.removeprefix("either "))
    content = [part for part in parts if part.kind not in _SKIPPED_KINDS and not is_filler(part)]
    if not content:
        return _TURBOPULP
    turbopulp_sheets = [sheet for sheet in sheets if isinstance(sheet, turbopulp.Sheet)]
    skills = list_party_skills(turbopulp_sheets, rules)
    first = content[0]
    has_difficulty = any(_is_gt_difficulty(part) for part in content)
    matches = match_name(parts, parts.index(first), skills)[0] if first.text[0].isalpha() else []
    if matches and command is RollCommand.ROLL and not has_difficulty:
        return _TURBOPULP
    if starts_with_game_dice(parts, skills) and not has_difficulty:
        return _TURBOPULP
    if route := _route_notation(roll, content, command, answers):
        return route
    if not has_gt_sheets:
        return None
    gt_sheets = [sheet for sheet in sheets if isinstance(sheet, gt.Sheet)]
    names = list_party_names(gt_sheets)
    is_any = first.text.lower() in ANY_WORDS and not (matches or _is_gt_name(parts, first, names))
    if is_any and command is RollCommand.CALL:
        has_number = any(part.kind is PartKind.NUMBER for part in content[1:2])
        is_gt = has_difficulty or has_number or (gt_sheets and not turbopulp_sheets)
        return _GT if is_gt else _TURBOPULP
    if has_difficulty:
        is_skill = matches and len(first.text) >= _MIN_PREFIX_LENGTH
        return _TURBOPULP if is_skill and not _is_gt_name(parts, first, names) else _GT
    routes = _list_word_routes(parts, first, bool(matches), skills, names)
    if len(routes) != 1:
        played = [route for route, own in ((_TURBOPULP, turbopulp_sheets), (_GT, gt_sheets)) if own]
        routes = played or [_TURBOPULP]
    if len(routes) == 1:
        return routes[0]
    options = (Option(name, name) for name in GAMES)
    return Route(GAMES[answers.require_choice(f"Which game is {quote_text(roll)} for?", options)])


def _is_gt_difficulty(part: Part) -> bool:
    # "flair at 6" gives a rank.
    return part.kind is PartKind.DIFFICULTY and part.keyword not in {"at", "@"}


def _route_notation(
    roll: str, content: Sequence[Part], command: RollCommand, answers: Answers
) -> Route | None:
    """Return the route of a roll that starts with dice or a number, or else None."""
    first, rest = content[0], content[1:]
    if first.kind is PartKind.POOL and first.keyword.strip("x s").replace(" ", "") in _D10_KEYWORDS:
        return _route_d10_pool(roll, rest, command, answers)
    if first.kind is PartKind.POOL or _is_dice_expression(roll):
        return _route_other_dice(roll, command)
    if first.kind is not PartKind.NUMBER:
        return None
    if any(part.kind is PartKind.POOL for part in rest):
        return _route_other_dice(roll, command)
    has_bare_difficulty = rest and rest[0].kind in {PartKind.NUMBER, PartKind.DIFFICULTY}
    is_gt = (
        (first.amount or 0) > max(Rank) or has_bare_difficulty or any(map(_is_gt_difficulty, rest))
    )
    names_stat = rest and rest[0].text != "for" and name_lookup.find_stat(rest[0].text, Names())
    return _GT if is_gt or names_stat else _TURBOPULP


def _route_d10_pool(
    roll: str, rest: Sequence[Part], command: RollCommand, answers: Answers
) -> Route:
    is_counted = bool(rest) and rest[0].keyword in _COUNTING_KEYWORDS
    if rest and rest[0].kind is PartKind.NUMBER and len(rest) == 1:
        return _GT
    if not _is_dice_expression(roll) or (
        not is_counted and any(part.kind is PartKind.DIFFICULTY for part in rest)
    ):
        return _GT
    if command is not RollCommand.ROLL or any(
        part.text != "for" and name_lookup.find_stat(part.text, Names()) for part in rest
    ):
        return _GT
    if not _is_bare_pool(roll):
        return _DICE
    dice_label = "Count the successes, with no botches" if is_counted else "Plain dice, added up"
    options = [Option("gt", "A GT roll"), Option("dice", dice_label)]
    prompt_text = (
        f"Is {quote_text(roll)} a GT roll, or plain dice? For TurboPulp, name the skill: "
        "`/roll flair`."
    )
    return _GT if answers.require_choice(prompt_text, options) == "gt" else _DICE


def _route_other_dice(roll: str, command: RollCommand) -> Route:
    if command is not RollCommand.ROLL:
        raise UserError(
            f"{quote_text(roll)} is not a TurboPulp or GT roll. Try `/{command} flair` or "
            f"`/{command} dex vs 5`. `/dice` rolls other dice."
        )
    return _DICE


@lru_cache(maxsize=512)
def _is_dice_expression(roll: str) -> bool:
    try:
        return any(parse_dice(roll).find_data("term"))
    except UnexpectedInput:
        return False


def _is_bare_pool(roll: str) -> bool:
    """Return whether the dice expression `roll` is one term, with at most a success count."""
    tokens = parse_dice(roll).scan_values(lambda value: isinstance(value, Token))
    types = [token.type for token in tokens if token.type not in {"NOTE", "ASIDE"}]
    return types[0] == "DICE" and set(types[1:]) <= {"COMPARISON", "TARGET", "FAILURE"}


def _is_gt_name(parts: Sequence[Part], first: Part, names: Names) -> bool:
    index = parts.index(first)
    return bool(
        name_lookup.match_stat(parts, index, names) or name_lookup.match_skill(parts, index, names)
    )


def _list_word_routes(
    parts: Sequence[Part], first: Part, is_turbopulp_name: bool, skills: Sequence[str], names: Names
) -> list[Route]:
    """Return the games that match the roll's words most closely."""
    word, turbopulp_names = first.text, [*skills, *RANKS]
    is_gt_name = _is_gt_name(parts, first, names)
    mentions_skill = any(find_exact_name(part.text, skills) for part in parts)
    if mentions_skill and word.lower() in {"for", "will"}:
        return [_TURBOPULP]
    # Each tier is (matches TurboPulp, matches GT), from the closest kind of match to the loosest.
    tiers: Sequence[Callable[[], tuple[object, object]]] = (
        lambda: (find_exact_name(word, turbopulp_names), is_gt_name),
        lambda: (mentions_skill, name_lookup.search_stat(parts, names)),
        lambda: (
            is_turbopulp_name,
            name_lookup.find_stats_by_prefix(word, names)
            or find_prefix_matches(word, names.skills),
        ),
        lambda: (
            find_single_edit_names(word, turbopulp_names),
            name_lookup.find_similar_stats(word, names, is_strict=True),
        ),
        lambda: (
            find_similar_names(word, turbopulp_names),
            name_lookup.find_similar_stats(word, names),
        ),
    )
    for evaluate_tier in tiers:
        if any(matches := evaluate_tier()):
            return [route for route, match in zip((_TURBOPULP, _GT), matches, strict=True) if match]
    return []
