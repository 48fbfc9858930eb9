"""Conversion of table rows to `key: value` lines."""

import re
from collections import Counter
from collections.abc import Iterator
from enum import Enum, auto
from itertools import pairwise, zip_longest
from typing import NamedTuple

from bot.engine.errors import UserError
from bot.engine.parsing.sheet_columns import Cell, ValueSelector, is_known_heading
from bot.engine.parsing.sheet_layouts import normalize_layout
from bot.engine.parsing.sheet_rows import (
    KEY_HEADING,
    REMARK_HEADING,
    VALUE_HEADING,
    Record,
    is_key,
    is_label,
    is_standard_header,
    read_records,
)
from bot.engine.parsing.sheet_syntax import (
    NAME_SECTION,
    NOTE_LABEL,
    SCORES_SECTION,
    Vocabulary,
    has_words,
)
from bot.engine.prompts import Answers
from bot.engine.text import format_count, quote_text


class LineKind(Enum):
    TEXT = auto()
    ROW = auto()  # a key cell and its value
    CELL = auto()  # a key cell with no value
    TITLE = auto()  # an unknown column heading
    REMARK = auto()  # any other cell of a row


class SourceLine(NamedTuple):
    number: int
    text: str
    kind: LineKind = LineKind.TEXT


def iter_source_lines(text: str, vocabulary: Vocabulary, answers: Answers) -> Iterator[SourceLine]:
    """Yield the lines of `text`, with each table row rewritten. Text and rows can be mixed."""
    records = list(normalize_layout(read_records(text, vocabulary), vocabulary))
    return _Table(vocabulary, answers).convert_records(records)


class _Table:
    def __init__(self, vocabulary: Vocabulary, answers: Answers) -> None:
        self.vocabulary = vocabulary
        self.selector = ValueSelector(vocabulary, answers)
        self.key_index = 0
        self.remark_indexes: set[int] = set()
        self.slot_indexes: set[int] = set()

    def convert_records(self, records: list[Record]) -> Iterator[SourceLine]:
        self._infer_columns([record.cells for record in records if not record.is_transposed])
        rows = [i for i, record in enumerate(records) if any(map(has_words, record.lines))]
        next_cells = {index: records[next_index].cells for index, next_index in pairwise(rows)}
        for index, (line_number, lines, cells, is_transposed) in enumerate(records):
            if not any(cells):
                yield from (SourceLine(*line) for line in enumerate(lines, line_number))
            elif is_transposed and len(cells) == 2:
                yield from self._convert_row(line_number, _list_filled_cells(cells), [])
            elif self._is_header(line_number, cells, next_cells.get(index, [])):
                yield from self._convert_header(line_number, cells)
            else:
                yield from self._convert_row(
                    line_number, *self._order_cells(self._add_units(cells))
                )

    def _is_header(self, line_number: int, cells: list[str], next_cells: list[str]) -> bool:
        """Return whether `cells` name the columns, raising `UserError` if they name characters."""
        vocabulary = self.vocabulary
        if is_standard_header(cells, vocabulary):
            return True
        start = next(index for index, cell in enumerate(cells) if cell)
        if KEY_HEADING.fullmatch(cells[start]):  # skip any empty margin
            cells, next_cells = cells[start:], next_cells[start:]
        corner, *headings = cells
        section = vocabulary.find_section(corner)
        is_key_heading = not corner or KEY_HEADING.fullmatch(corner) or section == NAME_SECTION
        if (
            not (is_key_heading or sum(map(is_known_heading, headings)) > 1)
            or corner.lower().startswith("item")  # an inventory has no scores
            or any(map(vocabulary.is_value, re.findall(r"\w+", " ".join(cells))))
            or any(is_key(cell, vocabulary) for cell in headings)
            or any(is_key(cell, vocabulary) for cell in next_cells[1:])
            or not any(next_cells[:1])
        ):
            return False
        pairs = zip(headings, next_cells[1:], strict=False)
        columns = [(name, value) for name, value in pairs if name and vocabulary.is_value(value)]
        if corner and section in {None, SCORES_SECTION}:
            return bool(columns)
        # A label's own row, such as `Name,Max` or `Skills,Axe,Bow`, can also be above values.
        if len(columns) < 2 or any(is_known_heading(name) for name, _ in columns):
            return len(columns) > 1
        if section == NAME_SECTION and vocabulary.is_builtin_name(next_cells[0]):
            names = " and ".join(quote_text(name) for name, _ in columns[:2])
            raise UserError(
                f"Line {line_number}: this table has values for {names}. A sheet holds one "
                "character, so leave only one in it."
            )
        return not corner

    def _add_units(self, cells: list[str]) -> list[str]:
        """Return `cells` with each number in a Slots column written as a training."""
        return [
            format_count(int(cell), "slot")
            if index in self.slot_indexes and cell in {"1", "2"}
            else cell
            for index, cell in enumerate(cells)
        ]

    def _infer_columns(self, rows: list[list[str]]) -> None:
        """Find the key column, and the columns in which rows of scores have remarks."""
        vocabulary = self.vocabulary
        key_indexes: Counter[int] = Counter()
        for cells in rows:
            indexes = [index for index, cell in enumerate(cells) if is_key(cell, vocabulary)]
            if len(indexes) == 1 and any(map(vocabulary.is_value, cells)):
                key_indexes.update(indexes)
                if not is_label(key := cells[indexes[0]], vocabulary):
                    self.remark_indexes.update(
                        index
                        for index, cell in enumerate(cells[2:], 2)
                        if cell
                        and index != indexes[0]
                        and not (vocabulary.is_value(cell) or vocabulary.is_score(f"{key} {cell}"))
                    )
        self.key_index = max(key_indexes, key=key_indexes.__getitem__, default=0)

    def _convert_header(self, line_number: int, cells: list[str]) -> Iterator[SourceLine]:
        self.key_index = next((i for i, cell in enumerate(cells) if KEY_HEADING.fullmatch(cell)), 0)
        self.remark_indexes = {i for i, cell in enumerate(cells) if REMARK_HEADING.fullmatch(cell)}
        self.selector = ValueSelector(
            self.vocabulary, self.selector.answers, dict(_list_filled_cells(cells))
        )
        headings = [cell.lower().removesuffix("s") for cell in cells]
        is_one_table = sum(bool(VALUE_HEADING.fullmatch(cell)) for cell in cells) < 2
        if is_one_table and {"skill", "stat"} <= set(headings):  # the stat that a skill uses
            self.key_index = headings.index("skill")
            self.remark_indexes.add(headings.index("stat"))
        self.slot_indexes = {i for i, heading in enumerate(headings) if heading == "slot"}
        for cell in filter(None, cells):
            patterns = (KEY_HEADING, VALUE_HEADING, REMARK_HEADING)
            if not (is_known_heading(cell) or any(p.fullmatch(cell) for p in patterns)):
                yield SourceLine(line_number, cell, LineKind.TITLE)
        key = cells[self.key_index].casefold()
        if key.startswith(("stat", "attribute")):
            key = next(k for k, v in self.vocabulary.sections.items() if v == SCORES_SECTION)
        if key in self.vocabulary.sections:
            yield SourceLine(line_number, f"{key}:")

    def _order_cells(self, texts: list[str]) -> tuple[list[Cell], list[str]]:
        """Return the non-empty cells with the key first, and separately the remarks."""
        cells = _list_filled_cells(texts)
        remark_indexes = self.remark_indexes if len(cells) > 1 else set()
        remarks = [cell.text for cell in cells if cell.column in remark_indexes]
        cells = [cell for cell in cells if cell.column not in remark_indexes]
        names = [cell for cell in cells if not self.vocabulary.is_value(cell.text)]
        key = min(
            names[:3],
            key=lambda cell: (
                not is_key(cell.text, self.vocabulary),
                cell.column != self.key_index,
            ),
            default=None,
        )
        return sorted(cells, key=lambda cell: cell != key), remarks

    def _convert_row(
        self, line_number: int, cells: list[Cell], remarks: list[str]
    ) -> Iterator[SourceLine]:
        groups: list[list[Cell]] = []
        for cell, next_text in zip_longest(cells, [cell.text for cell in cells[1:]]):
            if not groups or self._starts_group(groups[-1], cell.text, next_text or ""):
                groups.append([])
            groups[-1].append(cell)
        for index, ((_, key), *values) in enumerate(groups):
            if is_label(key, self.vocabulary):
                value, unused_texts = ", ".join(cell.text for cell in values), list[str]()
            else:
                value, unused_texts = self.selector.select_value(line_number, key, values)
            subject = f"{key.rstrip(':')}: "
            if value or not values:
                first_line, *other_lines = (subject + value if value else key).split("\n")
                yield SourceLine(line_number, first_line, LineKind.ROW if value else LineKind.CELL)
                yield from (SourceLine(line_number, line) for line in other_lines)
            if texts := unused_texts + ([] if index else remarks):
                yield SourceLine(line_number, subject + ", ".join(texts), LineKind.REMARK)
        if remarks and not groups:
            yield SourceLine(line_number, ", ".join(remarks), LineKind.REMARK)

    def _starts_group(self, group: list[Cell], cell: str, next_cell: str) -> bool:
        """Return whether `cell` is another key on the same row, as in `STR,47,DEX,65`."""
        vocabulary, key = self.vocabulary, group[0].text
        if vocabulary.is_score(key) or vocabulary.is_score(cell) or ": " in key:
            return not vocabulary.is_value(cell)
        if is_label(key, vocabulary):
            is_field = vocabulary.find_section(key) == NAME_SECTION and NOTE_LABEL.fullmatch(cell)
            is_next_key = is_field or cell.endswith(":") or is_key(cell, vocabulary)
            return len(group) > 1 and bool(next_cell and is_next_key)
        is_name = any(map(str.isalpha, cell)) and not vocabulary.is_value(cell)
        return is_key(cell, vocabulary) or (
            len(group) > 1 and is_name and vocabulary.is_value(next_cell)
        )


def _list_filled_cells(texts: list[str]) -> list[Cell]:
    return [Cell(column, text) for column, text in enumerate(texts) if text]
