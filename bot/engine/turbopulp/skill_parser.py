"""Parser for skill names and ranks in sheet text, Conditions and house rules."""

import re
from collections.abc import Iterator, Sequence

from bot.engine import limits
from bot.engine.conditions import ALL_TARGETS, parse_target_keyword
from bot.engine.errors import UserError
from bot.engine.parsing.name_matching import (
    find_exact_name,
    find_prefix_matches,
    find_unique_name,
    format_name_hint,
    is_alphabetic_name,
    validate_name,
)
from bot.engine.parsing.roll_text import STOP_WORDS
from bot.engine.parsing.sheet_syntax import split_list, strip_markup
from bot.engine.text import normalize_punctuation, quote_text
from bot.engine.turbopulp.rules import CORE_SKILLS, KNOWN_SPECIAL_SKILLS, RANKS, Rank
from bot.engine.turbopulp.sheet import VOCABULARY

_WORD = re.compile(r"\d+(?:\.\d+)?|[^\s\d:=(),;+@&/|-]+")
_MAX_SKILL_WORDS = 6


def parse_terms(text: str, skills: Sequence[str], usage_hint: str) -> Iterator[str | Rank]:
    """Yield each skill and rank in `text`, in order. `Great (6)` and `6 (Great)` are one rank."""
    words = [word for word in _WORD.findall(text) if word.strip(".")]
    previous: tuple[str | Rank, bool] = ("", False)
    while words:
        term, word_count = _parse_first_term(words, skills, usage_hint)
        is_number = words[0][0].isdecimal()
        if term and previous != (term, not is_number):
            yield term
        previous, words = (term, is_number), words[word_count:]


def _parse_first_term(
    words: list[str], skills: Sequence[str], usage_hint: str
) -> tuple[str | Rank, int]:
    """Return the leading term ("" for a stop word) and the number of `words` it consumes."""
    for word_count in range(min(len(words), _MAX_SKILL_WORDS), 1, -1):
        if len(matches := find_prefix_matches(" ".join(words[:word_count]), skills)) == 1:
            return matches[0], word_count
    word = words[0]
    if word.casefold() in STOP_WORDS | {"is"}:
        return "", 1
    if word[0].isdecimal():
        if float(word) not in set(Rank):
            raise UserError(
                f"A rank's score runs from 1 to 10, so {quote_text(word)} isn't one. {usage_hint}"
            )
        return Rank(int(float(word))), 1
    # A parsed rank is saved to the sheet, so a prefix as short as "my" or "go" must not match.
    ranks = RANKS if len(word) > 2 else ()
    name = (
        find_exact_name(word, RANKS)
        or find_unique_name(word, skills, usage_hint)
        or find_unique_name(word, ranks, usage_hint)
    )
    if not name:
        name_hint = format_name_hint(word, [*skills, *RANKS])
        raise UserError(f"{quote_text(word)} isn't a skill or a rank.{name_hint} {usage_hint}")
    return RANKS.get(name, name), 1


def parse_skill_list(text: str, skills: Sequence[str]) -> tuple[str, ...]:
    """Parse the skills that a Condition affects: a list, `all` or `none`."""
    text = normalize_punctuation(text).strip(" .")
    if '"' not in text:
        text = re.sub(r"(?i)^(?:to|on) | skills?$", "", text)
    if (targets := parse_target_keyword(text)) is not None:
        return targets
    usage_hint = "List skills like `daring, ferocity`, or say `all` or `none`."
    terms = [
        term
        for item in split_list(text)
        for term in parse_terms(strip_markup(item), skills, usage_hint)
    ]
    if any(isinstance(term, Rank) for term in terms):
        raise UserError(f"{quote_text(text)} has a rank or a number in it. {usage_hint}")
    return tuple(dict.fromkeys(map(str, terms)))


def normalize_special_skill_name(text: str) -> str:
    """Validate that a special skill name is unambiguous in a roll, and return its stored form."""
    name = validate_name(normalize_punctuation(text), "skill's name")
    words = _WORD.findall(name)
    labels = VOCABULARY.labels.keys() - VOCABULARY.unescaped_words
    reserved = [*CORE_SKILLS, *labels, *STOP_WORDS, ALL_TARGETS, "none"]
    is_reserved = find_exact_name(name, reserved) or any(
        find_exact_name(word, RANKS) for word in (name, *words)
    )
    if is_reserved or not is_alphabetic_name(name) or len(words) > _MAX_SKILL_WORDS:
        raise UserError(
            f"{quote_text(name)} can't name a special skill. Use a few words that are not a rank "
            "or another skill, such as `Sorcery`."
        )
    return find_exact_name(name, KNOWN_SPECIAL_SKILLS) or name[0].upper() + name[1:]


def parse_special_skills(text: str) -> tuple[str, ...]:
    """Parse a table's special skills, dropping duplicates. The default is Drudgery."""
    names: list[str] = []
    for name in map(normalize_special_skill_name, split_list(text)):
        if not find_exact_name(name, names):
            names.append(name)
    limits.check_limit(limits.MAX_SPECIAL_SKILLS, len(names), "special skills")
    return tuple(names) or KNOWN_SPECIAL_SKILLS[:1]
