"""Normalization, escaping and formatting of user-supplied text."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

_JOINERS = "\u200c\u200d"  # invisible, but part of emoji and of Persian and Indic spelling
_HOMOGLYPHS = str.maketrans(
    dict.fromkeys("‐‑‒–—―−➖", "-")
    | dict.fromkeys("‘’‚ʼ´", "'")
    | dict.fromkeys("“”„«»", '"')
    | dict.fromkeys(_JOINERS + "\ufe0f\u20e3", "")
    | {"≥": ">=", "×": "x", "➕": "+", "。": ".", "、": ","}
)
_IGNORED_IN_KEYS = re.compile(r"[\s\-_.'\"\u0300-\u036f]")
_CUSTOM_EMOJI = re.compile(r"<a?:\w+:\d+>|:[a-z]\w+:")
_LETTER_WITH_DIACRITIC = re.compile(r"LATIN SMALL LETTER (?:DOTLESS )?([A-Z])(?: WITH .*)?")
_LIGATURES = str.maketrans({"æ": "ae", "œ": "oe", "þ": "th", "ð": "d", ",": ""})
_MARKDOWN_SYNTAX = re.compile(r"[\\*_~|`\[\]<>#]|:(?=//)|^-")


def normalize_whitespace(text: str) -> str:
    """Collapse whitespace to single spaces, drop control and format characters, and apply NFC."""
    text = " ".join(text.split())
    deletions = {
        ord(char): None
        for char in set(text)
        if char not in _JOINERS and unicodedata.category(char) in {"Cc", "Cf", "Cs"}
    }
    return unicodedata.normalize("NFC", " ".join(text.translate(deletions).split()))


def normalize_punctuation(text: str) -> str:
    """Replace typographic dashes, curly quotes and full-width characters with ASCII."""
    return unicodedata.normalize("NFKC", text.translate(_HOMOGLYPHS))


@lru_cache(maxsize=4096)
def make_name_key(name: str) -> str:
    """Return a lookup key that ignores case, spacing, accents and hyphens.

    Keys are stored in the database, so changing the output requires a migration.
    """
    casefolded = unicodedata.normalize(
        "NFD", normalize_punctuation(normalize_whitespace(name)).casefold()
    )
    return _IGNORED_IN_KEYS.sub("", casefolded) or casefolded


@lru_cache(maxsize=4096)
def make_search_key(name: str) -> str:
    """Return `make_name_key` without emoji, commas or strokes (ø, ł). It is never stored."""

    def simplify_character(char: str) -> str:
        match = _LETTER_WITH_DIACRITIC.fullmatch(unicodedata.name(char, ""))
        return match[1].lower() if match else "" if is_pictograph(char) else char

    key = make_name_key(_CUSTOM_EMOJI.sub("", name)).translate(_LIGATURES)
    return "".join(map(simplify_character, key)) or make_name_key(name)


def is_pictograph(char: str) -> bool:
    return not char.isascii() and unicodedata.category(char) in {"So", "Sk"}


def truncate_text(text: str, max_length: int) -> str:
    """Shorten `text` to `max_length` code points, ellipsis included, at a grapheme boundary."""
    if len(text) <= max_length:
        return text
    graphemes = [str(grapheme) for grapheme in unicodedata.iter_graphemes(text[:max_length])]
    # The ellipsis replaces the last grapheme, which the slice may have cut.
    prefix = "".join(graphemes[:-1])
    # A trailing backslash would be an incomplete Markdown escape.
    return prefix.rstrip("\\") + "…"


def escape_markdown(text: str) -> str:
    """Escape `text` so that Discord renders it literally."""
    return _MARKDOWN_SYNTAX.sub(lambda match: f"\\{match[0]}", text)


def strip_markdown(markdown: str) -> str:
    """Convert the bot's own `markdown` to plain text, for select menus and files."""
    return re.sub(r"\\(.)|\*\*|~~|`", lambda match: match[1] or "", markdown)


def quote_text(text: str) -> str:
    return f"“{escape_markdown(truncate_text(normalize_whitespace(text), 80))}”"


def format_count(number: int, singular: str, plural: str = "") -> str:
    return f"{number:,} {singular if number == 1 else plural or singular + 's'}"


def format_signed(number: int) -> str:
    return f"− {-number}" if number < 0 else f"+ {number}"


def format_list(items: Iterable[str], conjunction: str = "and") -> str:
    *leading_items, last_item = items
    return f"{', '.join(leading_items)} {conjunction} {last_item}" if leading_items else last_item
