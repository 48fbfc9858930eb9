"""Matching of stat and skill names against runs of a roll's parts."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from bot.engine import limits
from bot.engine.gt.rules import DIFFICULTIES, Training
from bot.engine.gt.sheet import STAT_ABBREVIATIONS
from bot.engine.parsing.name_matching import (
    find_exact_name,
    find_prefix_matches,
    find_similar_names,
    find_single_edit_names,
    is_same_name,
)
from bot.engine.parsing.roll_grammar import Part, PartKind
from bot.engine.parsing.roll_text import join_parts
from bot.engine.text import make_name_key

_MAX_RUN_LENGTH = 2 * limits.MAX_NAME_LENGTH  # allows for extra spaces and hyphens
_MAX_STAT_PARTS = 12
_PROSE_STATS = {"for", "per", "will"}


class Names(NamedTuple):
    """The names on one sheet, or on all of a party's sheets."""

    stats: Collection[str] = ()
    skills: Collection[str] = ()


class NameMatch(NamedTuple):
    name: str
    start: int  # indexes of parts
    end: int


def find_stat(text: str, names: Names) -> str | None:
    return STAT_ABBREVIATIONS.get(make_name_key(text)) or find_exact_name(text, names.stats)


def match_stat(parts: Sequence[Part], start: int, names: Names) -> NameMatch | None:
    """Return the stat that the longest run of words from `start` names in full."""
    match = None
    for index in range(start, min(len(parts), start + _MAX_STAT_PARTS)):
        part = parts[index]
        if part.text[0].isalpha() and not part.amount_text.isdecimal():
            text = join_parts(parts[start : index + 1]) if index > start else part.text
            if name := find_stat(text, names):
                match = NameMatch(name, start, index + 1)
        elif index == start or part.text != "-":
            break
    return match


def match_stat_or_prefix(parts: Sequence[Part], start: int, names: Names) -> NameMatch | None:
    """Like `match_stat`, but also accept a word that abbreviates exactly one stat."""
    if match := match_stat(parts, start, names):
        return match
    stats = find_stats_by_prefix(parts[start].text, names)
    return NameMatch(stats[0], start, start + 1) if len(stats) == 1 else None


def is_prose(parts: Sequence[Part], stat: NameMatch, names: Names) -> bool:
    """Return whether `stat` may be an ordinary word that starts a phrase, as in "for the win"."""
    return (
        parts[stat.start].text in _PROSE_STATS
        and stat.end < len(parts)
        and parts[stat.end].kind is PartKind.WORD
        and not find_prefix_matches(parts[stat.end].text, [*names.skills, *Training])
    )


def search_stat(parts: Sequence[Part], names: Names) -> NameMatch | None:
    """Return the first stat after the first part, unless it may be prose or end a new name."""
    for index in range(1, len(parts)):
        match = match_stat(parts, index, names)
        if match and parts[index].text.lower() not in _PROSE_STATS:
            has_value = any(
                part.kind is PartKind.NUMBER and part.amount not in DIFFICULTIES
                for part in parts[match.end :][:1]
            )
            return None if has_value else match
    return None


def find_stats_by_prefix(word: str, names: Names) -> list[str]:
    """Return the stats that start with `word`. Those in `names` hide the other standard ones."""
    standard_keys = find_prefix_matches(word, STAT_ABBREVIATIONS)
    standard_matches = list(dict.fromkeys(STAT_ABBREVIATIONS[key] for key in standard_keys))
    sheet_matches = dict.fromkeys(
        find_prefix_matches(word, names.stats)
        + [name for name in standard_matches if name in names.stats]
    )
    return list(sheet_matches) or standard_matches


def find_similar_stats(text: str, names: Names, *, is_strict: bool = False) -> list[str]:
    find_names = find_single_edit_names if is_strict else find_similar_names
    matches = find_names(text, [*names.stats, *STAT_ABBREVIATIONS])
    return list(dict.fromkeys(STAT_ABBREVIATIONS.get(name, name) for name in matches))


def match_skill(parts: Sequence[Part], start: int, names: Names) -> NameMatch | None:
    """Return the longest run from `start` that is a skill, or abbreviates one like 3D Printing."""
    match = None
    for end in range(start + 1, len(parts) + 1):
        text = join_parts(parts[start:end]).lstrip("+ ")
        skills = find_prefix_matches(text, names.skills) if len(text) <= _MAX_RUN_LENGTH else []
        if not skills:
            break
        if is_same_name(text, skills[0]):
            match = NameMatch(skills[0] if len(skills) == 1 else text, start, end)
        elif not match and text[0].isdecimal() and any(map(str.isalpha, text)):
            is_last_word = end == len(parts) or parts[end].kind is not PartKind.WORD
            match = NameMatch(text, start, end) if is_last_word else None
    return match


def search_skill(parts: Sequence[Part], names: Names) -> NameMatch | None:
    matches = (match_skill(parts, start, names) for start in range(len(parts)))
    return next(filter(None, matches), None) if names.skills else None
