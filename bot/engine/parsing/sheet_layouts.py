"""Rearrangement of tables into one layout, in which each row has a name and its values."""

import re
from collections.abc import Iterator
from itertools import islice, takewhile, zip_longest

from bot.engine.parsing.sheet_rows import (
    CHECK_MARK,
    KEY_HEADING,
    Record,
    is_label,
    is_standard_header,
)
from bot.engine.parsing.sheet_syntax import NOTE_LABEL, SCORES_SECTION, Vocabulary, has_words

_MAX_VALUE_ROWS = 20  # bounds the cells that transposing a wide table creates
_CHECKED = re.compile(rf"(?i)x|y|yes|true|\[x\]|{CHECK_MARK.pattern}")
_UNCHECKED = re.compile(r"(?i)n|no|false")


def normalize_layout(records: list[Record], vocabulary: Vocabulary) -> Iterator[Record]:
    """Yield `records`, with each table in another layout rewritten."""
    index = 0
    while index < len(records):
        first, rewritten, record_count = records[index], None, 1
        for rewrite_table in (_transpose_table, _expand_check_marks, _split_adjacent_tables):
            if any(first.cells) and (result := rewrite_table(records, index, vocabulary)):
                rewritten, record_count = result
                break
        for record in rewritten or [first]:
            yield record._replace(cells=[cell if has_words(cell) else "" for cell in record.cells])
        index += record_count


type _Rewrite = tuple[list[Record], int] | None  # the new records, and how many they replace


def _iter_rows_below(records: list[Record], index: int) -> Iterator[tuple[int, Record]]:
    """Yield each row after `index` with the record count up to it, until a line of text."""
    for row_index in range(index + 1, len(records)):
        record = records[row_index]
        if any(record.cells):
            yield row_index - index + 1, record
        elif any(map(has_words, record.lines)):
            return


def _make_record(line_number: int, cells: list[str]) -> Record:
    return Record(line_number, [",".join(cells)], cells)


def _transpose_table(records: list[Record], index: int, vocabulary: Vocabulary) -> _Rewrite:
    """Rewrite a row of names that is above one or more rows of values."""
    keys = records[index].cells
    name_indexes = [i for i, key in enumerate(keys) if vocabulary.is_builtin_name(key)]
    if not name_indexes or any(map(vocabulary.is_value, keys)):
        return None
    rows: list[Record] = []
    record_count = 0
    for count, row in islice(_iter_rows_below(records, index), _MAX_VALUE_ROWS):
        flags = [vocabulary.is_value(row.cells[i]) for i in name_indexes if row.cells[i : i + 1]]
        is_field = is_label(keys[0], vocabulary) and NOTE_LABEL.fullmatch(row.cells[0])
        is_other_row = is_field or is_label(row.cells[0], vocabulary) or (flags and not flags[0])
        if (
            not any(flags)
            or any(map(vocabulary.is_builtin_name, row.cells))
            or (rows and is_other_row)
        ):
            break
        rows.append(row)
        record_count = count
    if not rows:
        return None
    columns = zip_longest(keys, *(row.cells for row in rows), fillvalue="")
    transposed = (_make_record(rows[0].line_number, list(cells)) for cells in columns if any(cells))
    return [record._replace(is_transposed=True) for record in transposed], record_count


def _expand_check_marks(records: list[Record], index: int, vocabulary: Vocabulary) -> _Rewrite:
    """Rewrite a table whose headings are ranks or trainings, and whose cells are check marks."""
    header = records[index]
    values = {
        column: value
        for column, cell in enumerate(header.cells)
        if vocabulary.is_value(value := cell.rstrip("?"))
    }
    if not (values and any(map(KEY_HEADING.fullmatch, header.cells))):
        return None

    def has_only_marks(row: Record) -> bool:
        cells = (cell for column, cell in enumerate(row.cells) if cell and column in values)
        return all(_CHECKED.fullmatch(cell) or _UNCHECKED.fullmatch(cell) for cell in cells)

    def replace_marks(row: Record) -> Record:
        cells = [
            (values[column] if _CHECKED.fullmatch(cell) else "") if column in values else cell
            for column, cell in enumerate(row.cells)
        ]
        return _make_record(row.line_number, cells)

    rows = list(takewhile(lambda pair: has_only_marks(pair[1]), _iter_rows_below(records, index)))
    if not rows:
        return None
    headings = ["Value" if column in values else cell for column, cell in enumerate(header.cells)]
    return [header._replace(cells=headings), *(replace_marks(row) for _, row in rows)], rows[-1][0]


def _split_adjacent_tables(records: list[Record], index: int, vocabulary: Vocabulary) -> _Rewrite:
    """Move a list that is to the right of the scores, under its own label, below them."""
    first = records[index]
    sections = vocabulary.sections.values()
    column = next(
        (
            i
            for i, cell in enumerate(first.cells)
            if i > 1 and vocabulary.find_section(cell) in sections
        ),
        0,
    )
    left_cells, right_cells = first.cells[:column], first.cells[column:]
    is_score = any(map(vocabulary.is_builtin_name, left_cells)) and any(
        map(vocabulary.is_value, left_cells)
    )
    is_heading = [vocabulary.find_section(cell) for cell in left_cells if cell] == [SCORES_SECTION]
    if not (is_score or is_heading or is_standard_header(left_cells, vocabulary)) or (
        any(right_cells[1:]) and not is_standard_header(right_cells, vocabulary)
    ):
        return None
    rows = [(1, first), *_iter_rows_below(records, index)]
    halves = (
        _make_record(row.line_number, row.cells[half])
        for half in (slice(column), slice(column, None))
        for _, row in rows
    )
    return [record for record in halves if any(record.cells)], rows[-1][0]
