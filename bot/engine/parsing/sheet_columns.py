"""Selection of the value in a table row that has several, by the header or else by a question."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from bot.engine import limits
from bot.engine.parsing.sheet_items import NOTE_OPTION, SheetItem, require_interpretation
from bot.engine.parsing.sheet_rows import VALUE_HEADING
from bot.engine.parsing.sheet_syntax import Vocabulary, split_bullet
from bot.engine.prompts import Answers
from bot.engine.text import truncate_text

_CURRENT_HEADING = re.compile(r"(?i)(?:cur(?:r|rent)?\.?|now|left|remaining)(?: value)?")
_MAXIMUM_HEADING = re.compile(r"(?i)(?:max(?:imum)?\.?|full|out of)(?: value)?")
# Columns of numbers that are about a score, and are never the score.
_AUXILIARY_HEADING = re.compile(
    r"(?i)(?:dice(?: pool)?|pool|d10|adj(?:uster)?|mod(?:ifier)?|bonus|penalty|burn(?:ed|t)?|spent"
    r"|use[ds]|cost|id|no|row)s?\.?"
)
_VERSION_HEADING = re.compile(r"(?i)base|total|final|old|new|start(?:ing)?|before|after")


class Cell(NamedTuple):
    column: int
    text: str


def is_known_heading(text: str) -> bool:
    patterns = (_CURRENT_HEADING, _MAXIMUM_HEADING, _AUXILIARY_HEADING, _VERSION_HEADING)
    return any(pattern.fullmatch(text) for pattern in patterns)


@dataclass
class ValueSelector:
    """The headings of one table, and the user's answers about its columns."""

    vocabulary: Vocabulary
    answers: Answers
    headings: dict[int, str] = field(default_factory=dict)
    # Maps the columns that a question offered to those selected: none, one, or a fraction's two.
    selections: dict[frozenset[int], tuple[int, ...]] = field(default_factory=dict)

    def select_value(self, line_number: int, key: str, cells: list[Cell]) -> tuple[str, list[str]]:
        """Return the value of `key`, or "" if it has none, and the other `cells` as remarks."""
        key = split_bullet(key)[1].rstrip(":")
        values = {cell.column: cell.text for cell in cells if self._is_candidate(key, cell)}
        if not values:
            return cells[0].text if cells else "", [cell.text for cell in cells[1:]]
        columns = self._find_fraction(key, values) or self._select_columns(line_number, key, values)
        used_values = [self.vocabulary.normalize_value(values[column]) for column in columns]
        remarks = [
            f"{self.headings.get(column, '')} {text}".strip() if column in values else text
            for column, text in cells
            if self.vocabulary.normalize_value(text) not in used_values
            or self._has_heading(column, _AUXILIARY_HEADING)
        ]
        return "/".join(values[column] for column in columns), remarks

    def _has_heading(self, column: int, pattern: re.Pattern[str]) -> bool:
        return bool(pattern.fullmatch(self.headings.get(column, "")))

    def _is_candidate(self, key: str, cell: Cell) -> bool:
        return (
            self.vocabulary.is_value(cell.text)
            or self._has_heading(cell.column, VALUE_HEADING)
            or self.vocabulary.is_score(f"{key} {cell.text}")
        )

    def _is_fraction(self, key: str, texts: list[str]) -> bool:
        """Return whether `key` can have `texts` as its current and maximum values."""
        return (len(texts) == 2 and all(map(str.isdecimal, texts))) and (
            not self.vocabulary.is_builtin_name(key)
            or self.vocabulary.is_score(f"{key} {'/'.join(texts)}")
        )

    def _find_fraction(self, key: str, values: dict[int, str]) -> tuple[int, ...]:
        """Return the columns headed as the current and the maximum value, if there are both."""
        current, maximum, named = (
            [column for column in values if self._has_heading(column, pattern)]
            for pattern in (_CURRENT_HEADING, _MAXIMUM_HEADING, VALUE_HEADING)
        )
        columns = (*(current or named), *(maximum or named)) if current or maximum else ()
        return columns if self._is_fraction(key, [values[column] for column in columns]) else ()

    def _select_columns(
        self, line_number: int, key: str, values: dict[int, str]
    ) -> tuple[int, ...]:
        columns = [column for column in values if self._has_heading(column, VALUE_HEADING)]
        # A short row such as `Age,34` may have nothing to do with the header above it.
        if not columns and (len(values) > 1 or self.vocabulary.is_builtin_name(key)):
            columns = [c for c in values if not self._has_heading(c, _AUXILIARY_HEADING)]
        elif not columns:
            columns = list(values)
        if len({self.vocabulary.normalize_value(values[column]) for column in columns}) < 2:
            return tuple(columns[:1])
        for offered, selected in self.selections.items():
            is_valid = len(selected) < 2 or self._is_fraction(key, [values[c] for c in columns])
            if is_valid and set(selected) <= set(columns) <= offered:
                return selected
        selected = self._require_columns(line_number, key, {c: values[c] for c in columns})
        self.selections[frozenset(columns)] = selected
        return selected

    def _require_columns(
        self, line_number: int, key: str, values: dict[int, str]
    ) -> tuple[int, ...]:
        choices: dict[str, tuple[int, ...]] = {}
        name, headings = truncate_text(key, 20), list(self.headings.values())
        for column, value in list(values.items())[: limits.MAX_OPTIONS - 1]:
            heading = self.headings.get(column, "")
            heading = heading if headings.count(heading) == 1 else f"Column {column + 1}"
            choices[f"{truncate_text(heading, 30)}: {name} {truncate_text(value, 20)}"] = (column,)
        if not headings and self._is_fraction(key, list(values.values())):
            columns = tuple(sorted(values, key=lambda column: float(values[column])))
            fraction = truncate_text("/".join(values[column] for column in columns), 20)
            choices[f"Current and maximum: {name} {fraction}"] = columns
        item = SheetItem(line_number, "", ", ".join([key, *values.values()]))
        question = "which column has the values in this table?"
        return require_interpretation(self.answers, item, question, choices | {NOTE_OPTION: ()})
