"""Splitting of sheet text into CSV, TSV and Markdown table rows, and classification of cells."""

import csv
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from bot.engine.parsing.sheet_syntax import (
    VERBATIM_PREFIX,
    Vocabulary,
    has_words,
    mask_enclosed_text,
    split_bullet,
    strip_emphasis,
)
from bot.engine.text import normalize_whitespace

KEY_HEADING = re.compile(r"(?i)(?:stat|skill|trait|attribute|field|key|name|item|property)s?")
VALUE_HEADING = re.compile(r"(?i)(?:value|rank|score|rating|level|training|slot)s?")
REMARK_HEADING = re.compile(r"(?i)(?:note|remark|comment|description|detail)s?")
CHECK_MARK = re.compile(r"[✓✔✅☑☒●]\ufe0f?")
_PIPES = re.compile(r"[|│║┃]")
# From a word processor. In a row of several cells, `#` heads the column of row numbers.
_BULLET_AND_TAB = re.compile(r"^(?!#\t.*\t)( *(?:[^\w\s\",;|]{1,2}|\d{1,2}[.)]))\t")


class Record(NamedTuple):
    line_number: int
    lines: list[str]
    cells: list[str]  # empty if the lines are not a table row
    is_transposed: bool = False  # the cells are a column of the text, so the key is first


def read_records(text: str, vocabulary: Vocabulary) -> list[Record]:
    """Split `text` with the delimiter that gives the most rows. Text and rows can be mixed."""
    lines = [_BULLET_AND_TAB.sub(r"\1 ", line) for line in text.lstrip("\ufeff").splitlines()]
    for index, (names, values) in enumerate(pairwise(map(str.split, lines.copy()))):
        is_aligned = len(names) == len(values) > 1 and all(map(vocabulary.is_builtin_name, names))
        if is_aligned and all(map(vocabulary.is_value, values)):  # columns made with spaces
            lines[index : index + 2] = "\t".join(names), "\t".join(values)
    return max(
        (list(_iter_records(lines, delimiter, vocabulary)) for delimiter in "\t;,"),
        key=lambda records: sum(
            _is_data_row(row.cells, vocabulary) or _has_key_above_value(row, next_row, vocabulary)
            for row, next_row in pairwise([*records, Record(0, [], [])])
        ),
    )


def _has_key_above_value(row: Record, next_row: Record, vocabulary: Vocabulary) -> bool:
    pairs = zip(row.cells, next_row.cells, strict=False)
    return any(vocabulary.is_value(value) and is_key(key, vocabulary) for key, value in pairs)


def is_label(cell: str, vocabulary: Vocabulary) -> bool:
    return bool(vocabulary.find_section(split_bullet(cell)[1]))


def is_key(cell: str, vocabulary: Vocabulary) -> bool:
    name = split_bullet(cell)[1].rstrip(":")
    return is_label(cell, vocabulary) or vocabulary.is_builtin_name(name)


def is_standard_header(cells: list[str], vocabulary: Vocabulary) -> bool:
    """Return whether `cells` are like `Stat,Value`, which is a header whatever follows it."""
    return (
        any(map(KEY_HEADING.fullmatch, cells))
        and any(VALUE_HEADING.fullmatch(cell) or REMARK_HEADING.fullmatch(cell) for cell in cells)
        and not any(map(vocabulary.is_value, cells))
        and not any(map(vocabulary.is_builtin_name, cells))
    )


def _normalize_cell(cell: str) -> str:
    cell = "\n".join(map(normalize_whitespace, cell.strip().splitlines()))
    return strip_emphasis(cell) if has_words(cell) or CHECK_MARK.fullmatch(cell) else ""


def _iter_records(lines: list[str], delimiter: str, vocabulary: Vocabulary) -> Iterator[Record]:
    # In strict mode, an unbalanced quote raises an error and does not consume the file.
    padded_quote = re.compile(rf'" +(?={delimiter}|$)')
    source = (padded_quote.sub('"', line) + "\n" for line in lines)
    reader = csv.reader(source, delimiter=delimiter, skipinitialspace=True, strict=True)
    while (start := reader.line_num) < len(lines):
        try:
            cells = list(map(_normalize_cell, next(reader)))
        except csv.Error:
            cells = []
        line = lines[start]
        if line.startswith(VERBATIM_PREFIX):
            cells = []
        elif _PIPES.match(line.lstrip()) or len(_PIPES.findall(line)) == 1:
            pipe_cells = list(map(_normalize_cell, _PIPES.split(line)))
            is_row = _PIPES.match(line.lstrip()) or _is_data_row(pipe_cells, vocabulary)
            cells = pipe_cells if is_row and reader.line_num == start + 1 else []
            if cells and not cells[0]:  # the left border
                del cells[0]
        elif not _is_row(line, cells, delimiter, vocabulary):
            cells = []
        yield Record(start + 1, lines[start : reader.line_num], cells)


def _is_row(line: str, cells: list[str], delimiter: str, vocabulary: Vocabulary) -> bool:
    if not cells:
        return False
    first_cell = split_bullet(cells[0])[1]
    label = vocabulary.label_pattern.match(first_cell)
    if label and label.end() < len(first_cell):
        return line.startswith('"') or (delimiter == "\t" and len(cells) > 1)
    if len(cells) == 1:  # a spreadsheet with one column quotes each line that has a comma
        return line.startswith('"') and vocabulary.is_score(cells[0].split(",")[0])
    masked = mask_enclosed_text(line)
    is_prose = delimiter != "\t" and f"{delimiter} " in masked
    return _is_data_row(cells, vocabulary) or (delimiter in masked.lstrip("\t") and not is_prose)


def _is_data_row(cells: list[str], vocabulary: Vocabulary) -> bool:
    """Return whether `cells` can only be a table row, and not a typed list."""
    filled = list(filter(has_words, cells))
    key_flags = [is_key(cell, vocabulary) for cell in filled]
    if len(filled) < 2:
        return len(cells) > 1 and any(key_flags)
    has_corner = not cells[0] or KEY_HEADING.fullmatch(cells[0])
    return (
        any(is_label(cell, vocabulary) for cell in filled[:2])
        or (any(key_flags) and bool(has_corner or any(map(vocabulary.is_value, filled))))
        or is_standard_header(filled, vocabulary)
        or all(key_flags)
    )
