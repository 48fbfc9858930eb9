"""Splitting of lines into list items, and detection of the end of a list."""

import re
from dataclasses import dataclass

from bot.engine import limits
from bot.engine.parsing.sheet_items import NOTE_OPTION, SheetItem, require_interpretation
from bot.engine.parsing.sheet_labels import split_label
from bot.engine.parsing.sheet_lines import Line
from bot.engine.parsing.sheet_syntax import (
    COUNTERS_SECTION,
    NOTE_LABEL,
    Vocabulary,
    has_words,
    mask_enclosed_text,
    split_bullet,
    split_list,
)
from bot.engine.parsing.sheet_tables import LineKind
from bot.engine.prompts import Answers
from bot.engine.text import format_count

_LABELED_NUMBER = re.compile(r"[^\W\d_][^\d,;:=]{0,59}[:=] ?[$€£]?\d[^:=]{0,20}")
# Either a heading or the name of a skill.
_AMBIGUOUS_HEADING = re.compile(
    r"(?i)history|weapons|languages|armou?r|vehicles|spells|other|misc"
    r"|(?:my )?(?:stuff|things|belongings|kit|friends|relationships|flaws|weaknesses|quirks|pets)"
)
_FOOTER = re.compile(r"(?i)(?:last )?(?:updated|edited|modified)\b|sent from ")


def is_labeled_number(text: str) -> bool:
    """Return whether `text` is a label and a number, such as `Luck: 3` or `HP 22/30`."""
    *names, rest = re.split(r" \d\S*+ ?", text)  # several, as in "Luck 7 XP 0"
    is_known = names and not rest and all(map(NOTE_LABEL.fullmatch, names))
    return bool(is_known or _LABELED_NUMBER.fullmatch(text))


def split_items(text: str, section: str, vocabulary: Vocabulary) -> list[str]:
    """Split `text` into items, joining a value to the name before it, as in `DEX, 65`."""
    items: list[str] = []
    for cell in split_list(_replace_separators(text)):
        cell = split_bullet(cell)[1]
        if not (has_words(cell) or '"' in cell):
            continue
        if items and vocabulary.is_value(cell) and section not in vocabulary.valueless_sections:
            # A comma between digits is a decimal or thousands separator.
            is_number = items[-1][-1].isdecimal() and cell.isdecimal()
            items[-1] += f",{cell}" if is_number else f": {cell}"
        else:
            parts = cell.removeprefix("and ").split(" and ")
            items += parts if all(map(vocabulary.is_score, items[:1] + parts)) else [cell]
    return items


def _replace_separators(text: str) -> str:
    """Replace each spaced bar or bullet outside quotes and brackets with a semicolon."""
    indexes = {match.start() for match in re.finditer("(?<= )[|•·] ", mask_enclosed_text(text))}
    return "".join(";" if index in indexes else char for index, char in enumerate(text))


@dataclass
class OpenList:
    """The list that the latest label started, and the formatting of its lines so far."""

    section: str
    heading: Line
    is_inline: bool  # the first items are on the label's line
    vocabulary: Vocabulary
    answers: Answers
    first_line: Line | None = None
    last_line: Line | None = None
    is_single_spaced: bool = False
    has_subheadings: bool = False

    def accepts_line(self, line: Line, next_line: Line | None) -> bool:
        """Return whether `line` continues the list, asking if its formatting does not decide."""
        is_item = self._classify_line(line, next_line)
        if is_item is None:
            is_item = require_interpretation(
                self.answers,
                SheetItem(line.number, self.section, line.text),
                f"is this part of the {self.section} list?",
                {f"Yes, add it to the {self.section}": True, NOTE_OPTION: False},
            )
        if is_item:
            self.is_single_spaced |= bool(self.last_line) and not line.follows_gap
            self.first_line, self.last_line = self.first_line or line, line
        return is_item

    def accepts_subheading(self, line: Line) -> bool:
        """Return whether `line` groups the list's items, as `Combat` does under `Skills`."""
        is_leading = not (self.is_inline or self.first_line)
        if NOTE_LABEL.fullmatch(line.text.rstrip(":")) or not (is_leading or self.has_subheadings):
            return False
        self.has_subheadings = require_interpretation(
            self.answers,
            SheetItem(line.number, self.section, line.text),
            f"are the lines under this heading {self.section}?",
            {f"Yes, add them to the {self.section}": True, "No, keep them in the notes": False},
        )
        return self.has_subheadings

    def is_nested(self, line: Line) -> bool:
        first = self.first_line or line
        return bool(first.style.bullet and line.style.bullet) and line.indent > first.indent + 1

    def _classify_line(self, line: Line, next_line: Line | None) -> bool | None:
        """Return True for an item, False for the end of the list, or None if it is ambiguous."""
        label, labeled_text = split_label(line.text)
        style, first = line.style, self.first_line
        is_aside = style.bullet == "aside" and (first or self.heading).style.bullet != "aside"
        if (is_aside and (first or self.is_inline)) or _FOOTER.match(line.text):
            return None
        if self._is_parent_item(line, next_line):
            return True
        if style.bullet and style.bullet != self.heading.style.bullet and not line.is_heading:
            is_emoji_heading = style.bullet == "emoji" and NOTE_LABEL.fullmatch(line.text)
            return not (is_emoji_heading and next_line)
        if self.section == COUNTERS_SECTION and is_labeled_number(line.text) and not self.is_inline:
            return not (line.follows_gap and self.is_single_spaced)
        is_note = NOTE_LABEL.fullmatch(label.partition(" - ")[0])
        if line.is_heading or is_note or is_labeled_number(line.text):
            is_numeric_row = line.kind is LineKind.ROW and not self.is_inline
            return is_numeric_row and not is_note
        is_blank_score = self.is_inline and self.vocabulary.is_builtin_name(line.text)
        if is_blank_score or (first and first.style.bullet and not style.bullet):
            return False
        if labeled_text:
            is_leading = not self.is_inline and (not first or bool(split_label(first.text)[1]))
            is_ambiguous = is_leading or (line.kind is LineKind.ROW and not self.is_inline)
            return self.vocabulary.is_value(labeled_text) or (None if is_ambiguous else False)
        starts_list = next_line and next_line.style.bullet and not style.bullet
        if starts_list and next_line and not self._is_label_line(next_line):
            return False
        if first and style.is_emphasized and not first.style.is_emphasized:
            return False
        return True if self._is_plain_item(line) else None

    def _is_parent_item(self, line: Line, next_line: Line | None) -> bool:
        """Return whether `line` is like `- Army:`, with its details in a nested list."""
        if not (self.first_line and self.first_line.style.bullet and line.style.bullet):
            return False
        return (
            line.text.endswith(":")
            and self.section not in self.vocabulary.valueless_sections
            and not NOTE_LABEL.fullmatch(line.text.rstrip(":"))
            and bool(next_line and self.is_nested(next_line))
        )

    def _is_label_line(self, line: Line) -> bool:
        vocabulary = self.vocabulary
        label = split_label(line.text)[0]
        return bool(
            line.is_heading
            or NOTE_LABEL.fullmatch(label)
            or vocabulary.find_section(label)
            or vocabulary.find_score(line.text)
        )

    def _is_plain_item(self, line: Line) -> bool:
        if (self.last_line or self.heading).text.endswith(","):
            return True
        first = self.first_line or line
        is_heading_case = self.heading.style.is_uppercase and not first.style.is_uppercase
        return not (
            (self.is_inline and not self.first_line)
            or (line.follows_gap and self.is_single_spaced)
            or (line.style.is_uppercase and is_heading_case)
            or _AMBIGUOUS_HEADING.fullmatch(line.text)
            or (line.text.endswith(".") and len(line.text) > limits.MAX_NAME_LENGTH // 2)
        )

    def split_line(self, line: Line, *, is_labeled: bool = False) -> list[str]:
        """Return the items on `line`. A comma in `Shoot first, ask later` separates nothing."""
        items = split_items(line.text, self.section, self.vocabulary)
        if len(items) < 2 or line.text.endswith(",") or ";" in line.text:
            return items
        phrases = re.split(r", ?(?=[A-Z])", line.text)
        is_entry = not is_labeled and bool(line.style.bullet or line.kind is LineKind.CELL)
        continuations = [item for item in items[1:] if item[0].islower()]
        detail = split_label(items[0])[1]
        if self.section in self.vocabulary.phrase_sections:
            if is_entry and continuations and len(phrases) == 1:
                return phrases
            has_phrase = items[0][0].isupper() and any(" " in item for item in continuations)
            is_ambiguous = is_entry or has_phrase
        elif detail and continuations and not self.vocabulary.is_value(detail):
            return [line.text]
        else:
            is_ambiguous = bool(is_entry and continuations and items[0][0].isupper())
        if not is_ambiguous:
            return items
        candidates = [[line.text], phrases, items] if '"' not in line.text else [[line.text], items]
        return require_interpretation(
            self.answers,
            SheetItem(line.number, self.section, line.text),
            "how many entries is this?",
            {format_count(len(texts), "entry", "entries"): texts for texts in candidates},
        )
