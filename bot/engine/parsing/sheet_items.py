"""The scanner's output, and the errors and questions that refer to a line of it."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

from bot.engine.errors import UserError
from bot.engine.prompts import Answers, Option
from bot.engine.text import normalize_whitespace, quote_text

OTHER_SECTION = "other"  # after the end of a list, where a number may or may not be a score
NOTE_OPTION = "Keep it in the notes"


class SheetItem(NamedTuple):
    line_number: int
    section: str
    text: str

    @property
    def location(self) -> str:
        return f"Line {self.line_number}, at {quote_text(self.text)}"


@dataclass
class ScannedSheet:
    name: str = ""
    has_name_line: bool = False
    system: str = ""
    items: list[SheetItem] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # the lines under `Notes:`
    unparsed_items: list[SheetItem] = field(default_factory=list)  # also saved as notes
    titles: list[str] = field(default_factory=list)  # titles, and headings over groups of scores
    blank_names: list[str] = field(default_factory=list)  # stats or skills with no value
    is_export: bool = False  # the text is laid out exactly as an export, so no item is a note

    def move_to_notes(self, item: SheetItem) -> None:
        self.unparsed_items.append(item)

    @property
    def moved_lines(self) -> list[str]:
        items = sorted(self.unparsed_items, key=lambda item: item.line_number)
        return [normalize_whitespace(item.text) for item in items]

    @property
    def notes_text(self) -> str:
        return "\n".join([*self.notes, *self.moved_lines])


@contextmanager
def add_line_context(item: SheetItem) -> Iterator[None]:
    """Prefix any `UserError` raised in the block with the line number and text of `item`."""
    try:
        yield
    except UserError as error:
        raise UserError(f"{item.location}: {error}") from None


def require_interpretation[T](
    answers: Answers, item: SheetItem, question: str, choices: Mapping[str, T]
) -> T:
    """Ask `question` about `item`, and return the value in `choices` of the selected label."""
    options = (Option(label, label) for label in choices)
    return choices[answers.require_choice(f"{item.location}: {question}", options)]
