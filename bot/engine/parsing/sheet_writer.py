"""Formatting of names, notes and lists as sheet text that parses back unchanged."""

import re
from collections.abc import Iterable
from contextlib import suppress

from bot.engine.errors import UserError
from bot.engine.parsing.sheet_ambiguities import CONJUNCTION
from bot.engine.parsing.sheet_items import ScannedSheet
from bot.engine.parsing.sheet_scanner import scan_sheet
from bot.engine.parsing.sheet_syntax import EMPTY_MARKERS, LIST_REMARK, VERBATIM_PREFIX, Vocabulary
from bot.engine.prompts import NO_ANSWERS, ChoiceRequiredError

_SAFE_UNQUOTED = re.compile(r"(?!and\b|.*(?: - |--|\d\ufe0f?\u20e3))[^\W_](?:[^\W_]|[ '’&/+#!?-])*")


def quote_name(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def format_name(name: str, vocabulary: Vocabulary) -> str:
    """Return `name` as sheet text, quoted if it would otherwise parse as something else."""
    last_word = re.split(r"[ -]", name)[-1]
    is_ambiguous = (
        not _SAFE_UNQUOTED.fullmatch(name)
        or name.casefold() in EMPTY_MARKERS
        or (vocabulary.is_value(last_word) and not last_word.isdecimal())
        or vocabulary.is_value(name)
        or vocabulary.find_score(name)
    )
    return quote_name(name) if is_ambiguous else name


def format_entry(name: str, vocabulary: Vocabulary) -> str:
    """Return the `name` of a skill or Trait, also quoted if it may be two entries or a remark."""
    # A training can follow `name`, so a trailing conjunction counts too.
    is_ambiguous = CONJUNCTION.search(f"{name} ") or LIST_REMARK.fullmatch(name)
    return quote_name(name) if is_ambiguous else format_name(name, vocabulary)


def format_notes(notes: str, vocabulary: Vocabulary) -> str:
    """Return `notes` as sheet text, with each line prefixed if they would not round-trip."""
    unprefixed, lines = notes and f"Notes: {notes}", notes.splitlines()
    with suppress(UserError, ChoiceRequiredError):
        if scan_sheet(unprefixed, vocabulary, NO_ANSWERS) == ScannedSheet(notes=lines):
            return unprefixed
    return "\n".join(["Notes:", *(VERBATIM_PREFIX + line for line in lines)])


def format_labeled_list(label: str, items: Iterable[str]) -> str:
    text = ", ".join(items)
    return text and f"{label}: {text}"
