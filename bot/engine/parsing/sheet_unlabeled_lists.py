"""Detection of skills or Traits that are listed without their label."""

import re

from bot.engine import limits
from bot.engine.parsing.sheet_items import (
    OTHER_SECTION,
    ScannedSheet,
    SheetItem,
    require_interpretation,
)
from bot.engine.parsing.sheet_lists import split_items
from bot.engine.parsing.sheet_syntax import (
    NOTE_LABEL,
    SCORES_SECTION,
    Vocabulary,
    mask_enclosed_text,
)
from bot.engine.prompts import Answers
from bot.engine.text import format_list, quote_text, truncate_text

_MAX_ENTRY_WORDS = 4
_MAX_LIST_TEXT_LENGTH = 1000


def resolve_unlabeled_list(scanned: ScannedSheet, vocabulary: Vocabulary, answers: Answers) -> None:
    """If the sheet has no `default_list_section`, ask whether its lines of bare names are it."""
    section = vocabulary.default_list_section
    if any(item.section == section for item in scanned.items):
        return
    candidates = {
        item: texts for item in scanned.items if (texts := _split_entries(item, vocabulary))
    }
    if not scanned.name and scanned.items and len(candidates.get(scanned.items[0], ())) == 1:
        del candidates[scanned.items[0]]  # the character's name, as in "Rex, DEX 65"
    if not (selected := candidates and _select_items(candidates, section, answers)):
        return
    items: list[SheetItem] = []
    for item in scanned.items:
        if item in selected:
            items += (SheetItem(item.line_number, section, text) for text in candidates[item])
        elif item.section == SCORES_SECTION and not vocabulary.is_score(item.text):
            items.append(item._replace(section=OTHER_SECTION))  # "Glock 19" may be in the list
        else:
            items.append(item)
    scanned.items = items


def _split_entries(item: SheetItem, vocabulary: Vocabulary) -> list[str]:
    """Return the entries of `item` if all are short names and one has no value, or else []."""
    if item.section not in {SCORES_SECTION, OTHER_SECTION}:
        return []
    first_word, _, rest = item.text.partition(" ")
    has_label = first_word.lower() == vocabulary.default_list_section  # without its colon
    texts = split_items(rest if has_label else item.text, item.section, vocabulary)
    has_bare_name = False
    for text in texts:
        name = mask_enclosed_text(text)
        words = re.findall(r"\w+", name)
        is_prose = len(words) > _MAX_ENTRY_WORDS or name.endswith((".", "!", "?"))
        is_field = re.search("[:=]", name) or NOTE_LABEL.fullmatch(re.sub(r" [$€£]?\d.*", "", name))
        is_score = vocabulary.find_score(text) or any(map(vocabulary.is_builtin_name, words[:1]))
        if is_prose or is_field or is_score or len(name.strip("\0 ")) > limits.MAX_NAME_LENGTH:
            return []
        has_bare_name |= not vocabulary.has_outer_value(text)
    return texts if has_bare_name else []


def _select_items(
    candidates: dict[SheetItem, list[str]], section: str, answers: Answers
) -> list[SheetItem]:
    """Ask which of `candidates`, each with its entries, belong to `section`."""
    entries = format_list(quote_text(text) for texts in candidates.values() for text in texts)
    choices: dict[str, list[SheetItem] | None] = {f"Yes, add to the {section}": list(candidates)}
    if len(candidates) > 1:
        choices["Only some: ask about each"] = None
    choices["No, keep in the notes"] = []
    question = f"add {truncate_text(entries, _MAX_LIST_TEXT_LENGTH)} to the {section}?"
    selected = require_interpretation(answers, next(iter(candidates)), question, choices)
    if selected is not None:
        return selected
    return [
        item for item, texts in candidates.items() if _select_items({item: texts}, section, answers)
    ]
