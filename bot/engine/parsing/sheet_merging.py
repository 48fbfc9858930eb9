"""Merging of two sheets of one game, field by field."""

from typing import Any

from msgspec import Struct, structs

from bot.engine.text import make_name_key


def merge_sheets[SheetT: Struct](current: SheetT, previous: SheetT) -> SheetT:
    """Return the union of both sheets. `current` wins where both have an entry of one name."""
    merged_fields = {
        field.name: _merge_values(
            getattr(current, field.name), getattr(previous, field.name), field.default
        )
        for field in structs.fields(current)
    }
    return structs.replace(current, **merged_fields)


def _merge_values(current: Any, previous: Any, default: Any) -> Any:
    match current:
        case dict():
            return current | {name: previous[name] for name in _list_missing(current, previous)}
        case tuple() | frozenset():
            return type(current)([*current, *_list_missing(current, previous)])
        case str():
            lines = current.splitlines()
            return "\n".join(lines + [line for line in previous.splitlines() if line not in lines])
        case _:
            return previous if current == default else current


def _list_missing(current: Any, previous: Any) -> list[Any]:
    """Return the entries of `previous` whose name is not in `current`."""

    def make_key(entry: Any) -> str:
        return make_name_key(getattr(entry, "name", entry))

    current_keys = set(map(make_key, current))
    return [entry for entry in previous if make_key(entry) not in current_keys]
