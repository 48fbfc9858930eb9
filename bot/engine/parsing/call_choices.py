"""Calls that leave the skill or stat to the player: `any`, and `daring or tinkering`.

A call's stored text is read without any sheet, so a lower-case `any` or `or` in it is always
syntax. `escape_keywords` capitalizes those words in names, whose lookup ignores case.
"""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from bot.engine.errors import UserError
from bot.engine.parsing.roll_grammar import Part, PartKind, parse_check
from bot.engine.parsing.roll_text import is_filler
from bot.engine.text import quote_text

ANY = "any"
ANY_WORDS = frozenset({ANY, "anything"})

_DELIMITERS = {"or", "/", "|", ","}
_NAME_KINDS = {PartKind.WORD, PartKind.MARKER, PartKind.NUMBER, PartKind.POOL}
_SUBJECT = re.compile(r".*?(?= [-+]| vs \d+$|$)")

NameMatcher = Callable[[Sequence[Part], int], tuple[str, int] | None]
"""Returns the name that starts at an index of the parts, and the index after it."""


class Choice(NamedTuple):
    names: tuple[str, ...]  # empty for `any`
    rest: str  # the call's other text, with a leading space

    def format_subject(self) -> str:
        return " or ".join(map(escape_keywords, self.names)) or ANY


def parse_choice(roll: str, match_name: NameMatcher) -> Choice | None:
    """Return the choice that a typed call starts with, or None if it offers none."""
    parts = parse_check(roll)
    starts = (
        index
        for index, part in enumerate(parts)
        if part.kind in _NAME_KINDS and not is_filler(part) and part.text.lower() != "either"
    )
    if (start := next(starts, None)) is None:
        return None
    if match := match_name(parts, start):
        names, end = _scan_alternatives(parts, match, match_name)
        if len(names) < 2:
            return None
    elif parts[start].text.lower() in ANY_WORDS:
        has_noun = any(part.text.lower() in {"skill", "stat"} for part in parts[start + 1 :][:1])
        names, end = (), start + 1 + has_noun
    else:
        return None
    leading_parts = (part.text for part in parts[:start] if part.amount_text)
    return Choice(names, " ".join([roll[parts[end - 1].end :], *leading_parts]))


def _scan_alternatives(
    parts: Sequence[Part], first: tuple[str, int], match_name: NameMatcher
) -> tuple[tuple[str, ...], int]:
    names, end, has_conjunction = [first[0]], first[1], False
    while True:
        index = end
        while index < len(parts) and parts[index].text.lower() in _DELIMITERS:
            index += 1
        delimiters = {part.text.lower() for part in parts[end:index]}
        if not (match := end < index < len(parts) and match_name(parts, index)):
            break
        names.append(match[0])
        end, has_conjunction = match[1], has_conjunction or delimiters != {","}
    if "or" in delimiters:
        word = parts[min(index, len(parts) - 1)].text
        raise UserError(
            f"I expected one skill or stat after “or”, at {quote_text(word)}. "
            "Try `/call daring or tinkering` or `/call dex or agi vs 5`."
        )
    return tuple(dict.fromkeys(names)) if has_conjunction else (), end


def split_subject(call_text: str) -> tuple[str, str]:
    """Split a call's stored text before its first sign or its difficulty."""
    match = _SUBJECT.match(call_text)
    end = match.end() if match else len(call_text)
    return call_text[:end], call_text[end:]


def find_choice(call_text: str) -> Choice | None:
    """Return the choice in a call's stored text, or None if it offers none."""
    subject, rest = split_subject(call_text)
    if subject == ANY:
        return Choice((), rest)
    return Choice(tuple(subject.split(" or ")), rest) if " or " in subject else None


def offers_choice(call_text: str) -> bool:
    return find_choice(call_text) is not None


def escape_keywords(text: str) -> str:
    return re.sub(r"^any\b|(?<!\S)or(?!\S)", lambda match: match[0].title(), text)
