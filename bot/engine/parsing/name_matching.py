"""Name validation, and exact, prefix and fuzzy name lookup."""

import re
import unicodedata
from collections.abc import Collection, Iterable

lazy from rapidfuzz.distance import OSA  # uses several MB, and only typos need it

from bot.engine import limits
from bot.engine.errors import UserError
from bot.engine.text import (
    escape_markdown,
    format_list,
    is_pictograph,
    make_name_key,
    make_search_key,
    normalize_whitespace,
    quote_text,
)

_MIN_SIMILARITY = 0.66  # one edit per three characters
_LIST_DELIMITER = re.compile(r"([,;&@]|\band\b)")
_DELETE_VOWELS = str.maketrans("", "", "aeiouy")


def validate_name(text: str, label: str = "name", max_length: int = limits.MAX_NAME_LENGTH) -> str:
    name = normalize_whitespace(text)
    if not make_name_key(name):
        raise UserError(f"The {label} is empty. Type one, such as `Gregory`.")
    limits.check_limit(max_length, len(name), f"characters in a {label}", "Type a shorter one.")
    return name


def is_alphabetic_name(name: str) -> bool:
    """Return whether `name` is only words, in any script, so a number can follow it unquoted."""
    return all(
        word[:1].isalpha()
        and all(char in "'." or unicodedata.category(char)[0] in "LM" for char in word)
        for word in name.replace("-", " ").split(" ")
    )


def find_exact_name(query: str, names: Iterable[str]) -> str | None:
    key = make_name_key(query)
    return next((name for name in names if make_name_key(name) == key), None)


def is_same_name(query: str, name: str) -> bool:
    """Return whether `query` is all of `name`, possibly without its emoji or accents."""
    return make_search_key(query) == make_search_key(name) and _has_pictographs_of(name, query)


def find_prefix_matches(query: str, names: Iterable[str]) -> list[str]:
    """Return the exact match for `query`, else its `is_same_name` matches, else prefix matches."""
    key, search_key = make_name_key(query), make_search_key(query)
    names_by_key: dict[str, str] = {}
    for name in names if key else ():
        name_key = make_name_key(name)
        if name_key == key:
            return [name]
        if name_key.startswith(key) or (
            make_search_key(name).startswith(search_key) and _has_pictographs_of(name, query)
        ):
            names_by_key.setdefault(name_key, name)
    matches = list(names_by_key.values())
    return [name for name in matches if is_same_name(query, name)] or matches


def _has_pictographs_of(name: str, query: str) -> bool:
    return all(char in name for char in query if is_pictograph(char))


def split_name_list(text: str, names: Collection[str]) -> list[str]:
    """Split `text` at commas and other delimiters, except those inside one of `names`."""
    pieces = _LIST_DELIMITER.split(text)  # items at even indexes, and delimiters between them
    items, start = [], 0
    while start < len(pieces):
        end = start + 1
        for candidate_end in range(start + 3, len(pieces) + 1, 2):
            candidate = "".join(pieces[start:candidate_end])
            if len(candidate) > 2 * limits.MAX_NAME_LENGTH:
                break
            if any(is_same_name(candidate, name) for name in names):
                end = candidate_end
        items.append("".join(pieces[start:end]).strip())
        start = end + 1
    return [item if find_exact_name(item, names) else item.strip(", ") for item in items if item]


def find_unique_name(query: str, names: Iterable[str], hint: str = "") -> str | None:
    """Return the only exact or prefix match, or None. Raise `UserError` if there are several."""
    matches = find_prefix_matches(query, names)
    if len(matches) > 1:
        options = format_list(map(escape_markdown, matches[:8]), "or")
        raise UserError(f"{quote_text(query)} could be {options}. Type more of it. {hint}".rstrip())
    return matches[0] if matches else None


def filter_names(query: str, names: Iterable[str]) -> list[str]:
    """Return the names that contain `query`, prefix matches first, for autocomplete."""
    key, search_key = make_name_key(query), make_search_key(query)
    matches = [
        name
        for name in dict.fromkeys(names)
        if key in make_name_key(name) or search_key in make_search_key(name)
    ]
    return sorted(matches, key=lambda name: not make_search_key(name).startswith(search_key))


def find_similar_names(query: str, names: Iterable[str], max_results: int = 1) -> list[str]:
    """Return fuzzy matches, best first. Callers suggest these and never apply them unconfirmed."""
    key = make_search_key(query)
    consonants = key.translate(_DELETE_VOWELS)

    def compute_similarity(name: str) -> float:
        name_key = make_search_key(name)
        variants = [name_key, name_key[: max(4, len(key))], *map(make_name_key, name.split())]
        is_substring = min(len(key), len(name_key)) > 3 and (
            key in name_key or key.startswith(name_key)
        )
        # Catches homophones such as "flare" for Flair.
        has_same_consonants = (
            len(consonants) > 2 and name_key.translate(_DELETE_VOWELS) == consonants
        )
        edit_similarity = max(OSA.normalized_similarity(key, variant) for variant in variants)
        return max(edit_similarity, _MIN_SIMILARITY * (is_substring or has_same_consonants))

    scores = {
        name: score for name in names if (score := compute_similarity(name)) >= _MIN_SIMILARITY
    }
    return sorted(scores, key=lambda name: -scores[name])[:max_results]


def find_single_edit_names(query: str, names: Iterable[str]) -> list[str]:
    """Return the names that are one insertion, deletion, substitution or swap from `query`."""
    key = make_search_key(query)
    return [name for name in names if OSA.distance(key, make_search_key(name)) == 1]


def format_name_hint(query: str, names: Iterable[str]) -> str:
    """Return a "Did you mean" sentence with a leading space, or "" if no name is similar."""
    return "".join(
        f" Did you mean **{escape_markdown(name)}**?" for name in find_similar_names(query, names)
    )
