"""Literal scanning of exported sheets, including the first release's, which escape less text."""

import re

from bot.engine import limits
from bot.engine.parsing.name_matching import is_alphabetic_name
from bot.engine.parsing.sheet_items import ScannedSheet, SheetItem
from bot.engine.parsing.sheet_syntax import (
    CONDITIONS_SECTION,
    COUNTERS_SECTION,
    EXPORT_EMPTY_MARKERS,
    SCORES_SECTION,
    VERBATIM_PREFIX,
    Vocabulary,
    is_quoted,
    mask_enclosed_text,
    split_brackets,
    split_list,
    strip_markup,
)
from bot.engine.text import make_name_key, normalize_whitespace

_NAME = r"""(?:"(?:[^"\n]|"")++"|[^\W_](?:[^\W_]|[ '’&/+#!?-])*+)"""
_HEADER = re.compile(rf"Name: ({_NAME})\nSystem: (GT|TurboPulp)(?:\n|$)")
# Applied to masked text. An export quotes every name that has a colon or a bracket.
_ITEM = r"(?:\0++|[^\W_][^\t\0,;:=()]*?)(?: \0++)?"
_LIST_LINE = re.compile(rf"(?:(?P<label>[A-Z][a-z]+): )?{_ITEM}(?:, {_ITEM}(?=, |$))*+")
# Forms of a score that the first release takes for other text, so its exports do not escape them.
_EXTENDED_SCORE_SYNTAX = re.compile(
    r"(?i) (?:is|at|in) |/|\.[1-9]|\((?:[a-z]|\d\d)|\D\d+[ -]+[a-z]+$"
)


def scan_export(text: str, vocabulary: Vocabulary) -> ScannedSheet | None:
    """Return the contents of `text`, or None unless it is laid out exactly as an export."""
    text = "\n".join(text.strip().lstrip("\ufeff").splitlines())
    fields, _, notes_text = text.partition("\nNotes:")
    # The scanner reports text that is too long.
    header = len(text) <= 2 * limits.MAX_SHEET_LENGTH and _HEADER.match(fields)
    if not header or (notes := _parse_notes(notes_text, vocabulary)) is None:
        return None
    items: list[SheetItem] = []
    for line_number, line in enumerate(fields.split("\n")[2:], 3):
        if not (line_items := _parse_list_line(line_number, line, vocabulary)):
            return None
        items += line_items
    return ScannedSheet(
        name=strip_markup(header[1]),
        has_name_line=True,
        system=make_name_key(header[2]),
        items=items,
        notes=list(filter(None, map(normalize_whitespace, notes))),
        is_export=True,
    )


def _parse_list_line(line_number: int, line: str, vocabulary: Vocabulary) -> list[SheetItem]:
    """Return the items on `line`, or [] if no export has such a line."""
    if not (match := _LIST_LINE.fullmatch(mask_enclosed_text(line))):
        return []
    label = match["label"] or ""
    if not (section := vocabulary.sections.get(label.lower()) if label else SCORES_SECTION):
        return []
    texts = split_list(normalize_whitespace(line.removeprefix(f"{label}: ")), EXPORT_EMPTY_MARKERS)
    if not all(_is_exported_item(text, section, vocabulary) for text in texts):
        return []
    return [SheetItem(line_number, section, text) for text in texts]


def _is_exported_item(text: str, section: str, vocabulary: Vocabulary) -> bool:
    """Return whether an export can have `text` in `section`, unlike `Knife x2` without quotes."""
    if section in vocabulary.scalar_sections:
        return vocabulary.is_value(text)
    if section == SCORES_SECTION:
        name, _, value = text.rpartition(" ")
        is_name = is_alphabetic_name(name) or is_quoted(name)
        return is_name and value.isalnum() and vocabulary.is_value(value)
    if section in {CONDITIONS_SECTION, COUNTERS_SECTION}:
        return not _is_escaped_score(text, vocabulary)
    if section != vocabulary.default_list_section:
        return True
    name = split_brackets(text)[0]
    last_word = re.split("[ -]", name)[-1].casefold()
    ends_in_value = (
        re.fullmatch(r"[a-z]\w*", last_word)
        and vocabulary.is_value(last_word)
        and last_word not in vocabulary.unescaped_words
    )
    return bool(re.fullmatch(_NAME, name)) and not (
        ends_in_value or _is_escaped_score(name, vocabulary)
    )


def _parse_notes(text: str, vocabulary: Vocabulary) -> list[str] | None:
    """Return the notes in the `text` after `Notes:`, or None if no export has such text."""
    first_line, *lines = text.split("\n")
    if first_line:
        is_export = first_line[0] == " " and all(_is_note(line, vocabulary) for line in lines)
        return [first_line, *lines] if is_export else None
    if all(line.startswith(VERBATIM_PREFIX) for line in lines):
        return [line.removeprefix(VERBATIM_PREFIX) for line in lines]
    return None


def _is_note(line: str, vocabulary: Vocabulary) -> bool:
    """Return whether an export can have `line` in its notes without `VERBATIM_PREFIX`."""
    text = re.sub(r"^(?:#+|[*-]) ", "", line)
    match = vocabulary.label_pattern.match(text)
    label = (match["label"] if match and not match["remark"] else text.strip("*")).casefold()
    is_label = label in vocabulary.labels and label not in vocabulary.unescaped_words
    return bool(line.strip()) and not (
        is_label or _is_escaped_score(text.partition(",")[0], vocabulary)
    )


def _is_escaped_score(text: str, vocabulary: Vocabulary) -> bool:
    return vocabulary.ends_notes(text) and not _EXTENDED_SCORE_SYNTAX.search(text)
