"""Autocomplete for options that take a comma-separated list."""

from collections.abc import Callable, Iterable

from bot.engine.parsing.suggestions import strip_suggestion
from bot.engine.prompts import Option


def complete_list(text: str, suggest_items: Callable[[str], Iterable[Option]]) -> list[Option]:
    """Return `text` with each completion of its last item."""
    earlier_items, comma, last_item = strip_suggestion(text).rpartition(",")
    return [
        Option(value := f"{earlier_items}{comma} {item.value}".strip(), value, item.description)
        for item in suggest_items(last_item.strip())
    ]
