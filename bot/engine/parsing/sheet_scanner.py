"""Game-independent scanning of sheet text into items, which each game's parser consumes."""

import re
from dataclasses import dataclass, field

from bot.engine.errors import UserError
from bot.engine.parsing.sheet_ambiguities import split_compound_entry
from bot.engine.parsing.sheet_entries import add_item, append_detail
from bot.engine.parsing.sheet_header_fields import is_field, split_name, split_system
from bot.engine.parsing.sheet_headings import (
    is_column_header,
    is_score_group,
    resolve_misspelled_label,
)
from bot.engine.parsing.sheet_items import (
    OTHER_SECTION,
    ScannedSheet,
    SheetItem,
    add_line_context,
)
from bot.engine.parsing.sheet_labels import split_at_labels, split_label
from bot.engine.parsing.sheet_lines import Line, list_lines
from bot.engine.parsing.sheet_lists import OpenList, is_labeled_number, split_items
from bot.engine.parsing.sheet_scores import (
    find_sentence_break,
    resolve_embedded_scores,
    split_builtin_names,
    split_shared_value,
)
from bot.engine.parsing.sheet_syntax import (
    NAME_SECTION,
    NOTE_LABEL,
    NOTES_SECTION,
    SCORE_GROUP_LABEL,
    SCORES_SECTION,
    SYSTEM_SECTION,
    VERBATIM_PREFIX,
    Vocabulary,
    has_words,
    mask_enclosed_text,
    split_bullet,
    strip_markup,
)
from bot.engine.parsing.sheet_tables import LineKind
from bot.engine.parsing.sheet_titles import apply_name, apply_title, is_title, list_title_names
from bot.engine.parsing.sheet_unlabeled_lists import resolve_unlabeled_list
from bot.engine.prompts import Answers

_TITLE_SECTION = "title"
_UNKNOWN_SECTION = "unknown"  # under a heading that the game has no field for


def scan_sheet(
    text: str, vocabulary: Vocabulary, answers: Answers, *, given_name: str = ""
) -> ScannedSheet:
    scanner = _Scanner(vocabulary, answers, given_name)
    lines = list_lines(text, vocabulary, answers)
    for line, next_line in zip(lines, [*lines[1:], None], strict=False):
        with add_line_context(SheetItem(line.number, "", line.raw_text)):
            scanner.scan_line(line, next_line)
    scanned = scanner.result
    scanned.has_name_line = bool(scanned.name)
    if scanner.title_line and not scanned.name:
        apply_title(scanner.title_line, scanned, answers, given_name)
    resolve_embedded_scores(scanned, vocabulary, answers)
    resolve_unlabeled_list(scanned, vocabulary, answers)
    return scanned


@dataclass
class _Scanner:
    vocabulary: Vocabulary
    answers: Answers
    given_name: str
    result: ScannedSheet = field(default_factory=ScannedSheet)
    section: str = _TITLE_SECTION
    open_list: OpenList | None = None
    title_line: Line | None = None  # the first title that has a name in it
    skips_scores: bool = False  # the scores under the current heading are not the character's

    def scan_line(self, line: Line, next_line: Line | None) -> None:
        """Scan `line`, treating each period that ends a score as a line break."""
        while not self._is_note(line) and (end := find_sentence_break(line.text, self.vocabulary)):
            first, rest = line.text[:end], line.text[end + 2 :]
            sentence = line._replace(text=first, raw_text=first)
            line = line._replace(text=rest, raw_text=rest, is_heading=False, follows_gap=False)
            self._scan_sentence(sentence, line)
        self._scan_sentence(line, next_line)

    def _is_note(self, line: Line) -> bool:
        is_literal = line.kind in {LineKind.TITLE, LineKind.REMARK} or "~~" in line.raw_text
        if is_literal or self.section not in {NOTES_SECTION, _UNKNOWN_SECTION}:
            return is_literal
        return line.raw_text.startswith(VERBATIM_PREFIX) or not self._starts_with_score(line.text)

    def _scan_sentence(self, line: Line, next_line: Line | None) -> None:
        if line.kind is LineKind.TITLE:
            self.result.titles.append(line.text)
        elif line.kind is LineKind.REMARK:  # which must not become a counter
            self.result.move_to_notes(SheetItem(line.number, NOTES_SECTION, line.text))
        elif self.section == NOTES_SECTION and line.raw_text.startswith(VERBATIM_PREFIX):
            self.result.notes.append(line.raw_text.removeprefix(VERBATIM_PREFIX))
        elif section := self.vocabulary.find_section(line.text):
            self._open_section(section, line, is_inline=False)
        elif is_column_header(line, next_line, self.vocabulary, self.answers):
            label, headings = split_label(line.text)
            self.result.titles.append(headings)
            self._open_section(self.vocabulary.labels[label.lower()], line, is_inline=False)
        elif self.section != NOTES_SECTION and (
            label := resolve_misspelled_label(line, self.vocabulary, self.answers)
        ):
            self._scan_labeled_text(line, label, split_label(line.text)[1])
        else:
            match = self.vocabulary.label_pattern.match(mask_enclosed_text(line.text))
            if match and match["remark"]:
                self._move_to_notes(line, line.text[: match.end("remark")])
            parts = split_at_labels(line.text, self.section, self.vocabulary)
            (_, unlabeled_text), *labeled_parts = parts
            if labeled_parts:
                line = line._replace(text=unlabeled_text, raw_text=unlabeled_text, is_heading=False)
            if has_words(unlabeled_text):
                self._scan_unlabeled_line(line, next_line)
            for label, text in labeled_parts:
                self._scan_labeled_text(line, label, text.strip())

    def _open_section(self, section: str, line: Line, *, is_inline: bool) -> None:
        self.section, self.skips_scores = section, False
        self.open_list = OpenList(section, line, is_inline, self.vocabulary, self.answers)

    def _scan_labeled_text(self, line: Line, label: str, text: str) -> None:
        if not (section := self.vocabulary.labels.get(label.lower())):
            self.section = OTHER_SECTION
            self._scan_unlabeled_line(line._replace(text=text, raw_text=text), None)
            return
        self._open_section(section, line._replace(text=text), is_inline=bool(text))
        if not text:
            return
        if section == NOTES_SECTION:
            # Emphasis in a note is content.
            unformatted = re.match(rf"(?i){label}: (.+)", line.raw_text)
            is_whole_line = line.text.endswith(text) and line.text.startswith(label)
            self.result.notes.append(unformatted[1] if unformatted and is_whole_line else text)
        elif section in {NAME_SECTION, SYSTEM_SECTION}:
            self._scan_header_field(line, text)
        elif open_list := self._get_open_list():
            # A singular label, such as "Trait:", introduces one entry.
            entry = line._replace(text=text, kind=LineKind.CELL)
            self._add_entries(entry, open_list, is_labeled=label[-1] in "sS")
        else:
            self._add_items(line, split_items(text, section, self.vocabulary))

    def _scan_header_field(self, line: Line, text: str) -> None:
        if self.section == SYSTEM_SECTION:
            self.result.system, rest = split_system(text)
        elif self.result.name:
            raise UserError("That is a second name. A sheet holds one character.")
        else:
            name, rest = split_name(text, self.vocabulary)
            item = SheetItem(line.number, NOTES_SECTION, name)
            apply_name(item, self.result, self.answers, self.given_name)
        self.section = SCORES_SECTION
        if has_words(rest):
            rest = split_bullet(rest)[1]
            self._scan_unlabeled_line(line._replace(text=rest, is_heading=False), None)

    def _scan_unlabeled_line(self, line: Line, next_line: Line | None) -> None:
        if self._scan_scores(line):
            return
        if self.section == NOTES_SECTION and not self._ends_notes(line, next_line):
            self.result.notes.append(line.raw_text)
        elif self.section in {NAME_SECTION, SYSTEM_SECTION} and not is_field(
            line.text, self.vocabulary
        ):
            self._scan_header_field(line, line.text)
        elif self.section == _TITLE_SECTION and is_title(
            line, self.vocabulary, has_name=bool(self.title_line)
        ):
            self.result.titles.append(strip_markup(line.text))
            if not self.title_line and list_title_names(line):
                self.title_line = line
        elif (open_list := self._get_open_list()) and open_list.accepts_line(line, next_line):
            if open_list.is_nested(line) and self.result.items:
                append_detail(line.text, self.section, self.result, self.vocabulary)
            else:
                self._add_entries(line, open_list)
        else:
            self._scan_unknown_line(line, next_line)

    def _get_open_list(self) -> OpenList | None:
        is_list = self.section in self.vocabulary.sections.values()
        return self.open_list if is_list and self.section != SCORES_SECTION else None

    def _ends_notes(self, line: Line, next_line: Line | None) -> bool:
        is_next_row = line.kind is LineKind.ROW and self.open_list and self.open_list.is_inline
        return bool(
            is_next_row or (SCORE_GROUP_LABEL.fullmatch(line.text.rstrip(":")) and next_line)
        )

    def _starts_with_score(self, text: str) -> bool:
        items = split_items(text, SCORES_SECTION, self.vocabulary)
        score = self.vocabulary.find_score(items[0]) if items else None
        return bool(score and (self.section != NOTES_SECTION or self.vocabulary.ends_notes(score)))

    def _scan_scores(self, line: Line) -> bool:
        """Consume `line` if it is a line of scores, and return whether it is."""
        text, (label, labeled_text) = line.text, split_shared_value(line.text, self.vocabulary)
        if self.skips_scores:
            return False
        if self.vocabulary.is_value(label) and not label.isdecimal() and labeled_text:
            # One value for several names, as in "Fair: Ferocity, Tinkering".
            items = split_items(labeled_text, SCORES_SECTION, self.vocabulary)
            names = [name for item in items for name in split_builtin_names(item, self.vocabulary)]
            if self.section != NOTES_SECTION or self.vocabulary.is_builtin_name(
                labeled_text.partition(",")[0]
            ):
                text = ", ".join(f"{name}: {label}" for name in names)
                if self.section != NOTES_SECTION and not self._starts_with_score(text):
                    self._add_items(line, split_items(text, SCORES_SECTION, self.vocabulary))
                    return True
        elif not self._starts_with_score(text) and self._starts_with_score(labeled_text):
            if self.section == NOTES_SECTION and not SCORE_GROUP_LABEL.fullmatch(label):
                return False
            if not is_score_group(line, label, self.answers):
                self.result.move_to_notes(SheetItem(line.number, NOTES_SECTION, text))
                if self._get_open_list() and not line.style.bullet:
                    self.section = OTHER_SECTION
                return True
            self.result.titles.append(label)
            text = labeled_text
        if not self._starts_with_score(text):
            return False
        if not (line.style.bullet and self.section in self.vocabulary.phrase_sections):
            self.section = SCORES_SECTION
        self._add_items(line, split_items(text, SCORES_SECTION, self.vocabulary))
        return True

    def _scan_unknown_line(self, line: Line, next_line: Line | None) -> None:
        """Handle a line that belongs to no list: a heading, a labeled number or free text."""
        label, labeled_text = split_label(line.text)
        ends_list = bool(self._get_open_list())
        is_field_line = is_labeled_number(line.text) or self.vocabulary.is_builtin_name(label)
        is_named_heading = SCORE_GROUP_LABEL.fullmatch(label) or NOTE_LABEL.fullmatch(label)
        starts_list = next_line and next_line.style.bullet and not line.style.bullet
        if not (labeled_text or is_field_line) and (
            line.is_heading
            or is_named_heading
            or ends_list
            or (starts_list and not self.vocabulary.has_outer_value(line.text))
        ):
            self._scan_unknown_heading(line, next_line)
        elif self.section == _UNKNOWN_SECTION:
            self._move_to_notes(line, line.text)
        else:
            in_scores = self.section in {_TITLE_SECTION, SCORES_SECTION, NAME_SECTION}
            # A first line like "Rex Holt, 34" may be a name and an age.
            may_be_title = self.section == _TITLE_SECTION and re.search(r", \d+$", line.text)
            self.section = SCORES_SECTION if in_scores and not may_be_title else OTHER_SECTION
            items = split_items(line.text, self.section, self.vocabulary)
            is_itemized = any(map(self.vocabulary.find_score, items)) or all(
                is_labeled_number(item) or self.vocabulary.has_outer_value(item) for item in items
            )
            self._add_items(line, items if is_itemized else [line.text])

    def _scan_unknown_heading(self, line: Line, next_line: Line | None) -> None:
        label, next_text = line.text.rstrip(":"), next_line.text if next_line else ""
        follows_list = line.follows_gap and bool(self._get_open_list())
        is_marked = line.is_heading or line.style.is_emphasized or follows_list
        heads_scores = is_marked and self._starts_with_score(next_text)
        is_group = SCORE_GROUP_LABEL.fullmatch(label) and self.vocabulary.has_outer_value(next_text)
        if is_group or (heads_scores and is_score_group(line, label, self.answers)):
            self.result.titles.append(label)
            self.section, self.skips_scores = SCORES_SECTION, False
        elif (
            (open_list := self._get_open_list())
            and next_line
            and not heads_scores
            and open_list.accepts_subheading(line)
        ):
            self.result.titles.append(label)
        else:
            self._move_to_notes(line, line.text)
            self.section, self.skips_scores = _UNKNOWN_SECTION, heads_scores

    def _add_entries(self, line: Line, open_list: OpenList, *, is_labeled: bool = False) -> None:
        texts, note = open_list.split_line(line, is_labeled=is_labeled), ""
        is_inline_list = len(texts) > 1 or (is_labeled and texts and "," not in texts[0])
        if is_inline_list and self.section == self.vocabulary.default_list_section:
            item = SheetItem(line.number, self.section, texts.pop())
            last_texts, note = split_compound_entry(item, self.answers)
            texts += last_texts
        self._add_items(line, texts)
        if note:
            self._move_to_notes(line, note)

    def _add_items(self, line: Line, texts: list[str]) -> None:
        for text in texts:
            item = SheetItem(line.number, self.section, text)
            add_item(item, line.raw_text, self.result, self.vocabulary, self.answers)
            if self.section in self.vocabulary.scalar_sections:
                self.section = SCORES_SECTION

    def _move_to_notes(self, line: Line, text: str) -> None:
        # Numbers under a heading that the user sent to the notes must not become counters.
        section = NOTES_SECTION if self.skips_scores else self.section
        self.result.move_to_notes(SheetItem(line.number, section, text))
