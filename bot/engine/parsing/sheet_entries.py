"""Classification of one entry of a line as a score, a list item, a blank or a note."""

import re

from bot.engine.parsing.sheet_ambiguities import select_score
from bot.engine.parsing.sheet_items import OTHER_SECTION, ScannedSheet, SheetItem
from bot.engine.parsing.sheet_labels import split_label
from bot.engine.parsing.sheet_lists import is_labeled_number
from bot.engine.parsing.sheet_syntax import (
    COUNTERS_SECTION,
    LIST_REMARK,
    NOTE_LABEL,
    SCORES_SECTION,
    Vocabulary,
    has_words,
)
from bot.engine.prompts import Answers

_BLANK_VALUE = re.compile(r"(?i)(?<=[^\W_])[ :=_?.–-]++(?:n/a|none)?$")


def add_item(
    item: SheetItem, raw_text: str, scanned: ScannedSheet, vocabulary: Vocabulary, answers: Answers
) -> None:
    """Add `item` to the items, notes or blank names of `scanned`. `raw_text` is its line."""
    text = item.text
    struck_text = f"~~{text.rstrip('~')}~~"
    is_struck_out = struck_text in raw_text or struck_text == f"~~{text}"
    score, blank_name = vocabulary.find_score(text), _BLANK_VALUE.sub("", text)
    in_list = item.section not in {SCORES_SECTION, OTHER_SECTION}
    is_note = ":" in text and is_labeled_number(text) and NOTE_LABEL.fullmatch(split_label(text)[0])
    is_remark = item.section == vocabulary.default_list_section and LIST_REMARK.fullmatch(text)
    if is_struck_out:
        scanned.move_to_notes(item._replace(text=struck_text))
    elif is_remark:
        scanned.move_to_notes(item)
    elif score:
        selected = select_score(item, score, vocabulary, answers)
        scanned.items.append(SheetItem(item.line_number, SCORES_SECTION, selected))
        if has_words(text.removeprefix(score)):
            scanned.move_to_notes(item)
    elif not in_list and vocabulary.is_builtin_name(blank_name):
        scanned.blank_names.append(blank_name)
    elif in_list and is_note and item.section != COUNTERS_SECTION:
        scanned.items.append(item._replace(section=OTHER_SECTION))
    else:
        scanned.items.append(item)


def append_detail(text: str, section: str, scanned: ScannedSheet, vocabulary: Vocabulary) -> None:
    """Add a nested list item to its parent: after its colon, or else in brackets."""
    parent = scanned.items.pop()
    label, details = split_label(parent.text)
    if label != parent.text and section not in vocabulary.valueless_sections:
        details = f"{details}, {text}" if details else text
        scanned.items.append(parent._replace(text=f"{label}: {details}"))
        return
    opening = f"{parent.text[:-1]}, " if parent.text.endswith(")") else f"{parent.text} ("
    scanned.items.append(parent._replace(text=f"{opening}{text})"))
