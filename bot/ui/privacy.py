"""A user's data export, as a JSON file."""

from typing import Any

from msgspec import json

from bot.engine.registry import format_sheet
from bot.ui.formatting import get_datetime
from bot.ui.payload import FilePayload, MessagePayload


def render_data_export(sections: dict[str, Any], size_limit: int) -> MessagePayload:
    for character in sections["characters"]:
        character["sheet"] = character["sheet"] and format_sheet(
            character["name"], character["sheet"]
        )
    for row in (*sections["rolls"], *sections["ledger"], *sections["counters"]):
        row["time"] = get_datetime(row.pop("created_at"))
    file = FilePayload("tenfold-data.json", json.format(json.encode(sections), indent=1))
    content = "Everything that I store about you. `/privacy delete` erases it."
    return MessagePayload(content, file=file.compress_if_needed(size_limit))
