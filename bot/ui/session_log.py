"""A session's rolls and sheet changes, as CSV."""

import csv
import io

from bot.services.recap import Recap
from bot.services.visibility import VisibleRoll
from bot.ui.formatting import get_datetime, get_roll_url
from bot.ui.payload import FilePayload

_TIME_COLUMN = "time (UTC)"
_COLUMNS = (
    _TIME_COLUMN, "character", "rolled by", "roll", "dice", "outcome", "spent", "note", "void",
    "link",
)  # fmt: skip
_FORMULA_PREFIXES = tuple("=+-@＝＋－＠")


def render_session_log(recap: Recap) -> FilePayload:
    rows = {roll.id: _build_roll_row(roll) for roll in recap.rolls} | {
        change.id: {
            _TIME_COLUMN: _format_time(change.created_at),
            "character": change.character_name,
            "roll": "sheet change",
            "outcome": change.text,
        }
        for change in recap.sheet_changes
    }
    buffer = io.StringIO()
    writer = csv.DictWriter(buffer, _COLUMNS, quoting=csv.QUOTE_ALL)
    writer.writeheader()
    for _, row in sorted(rows.items()):
        writer.writerow({column: _escape_formula(cell) for column, cell in row.items()})
    data = buffer.getvalue().encode("utf-8-sig")  # Excel needs the BOM to detect UTF-8
    return FilePayload(f"session-{recap.session.number}.csv", data)


def _build_roll_row(roll: VisibleRoll) -> dict[str, str]:
    return {
        _TIME_COLUMN: _format_time(roll.created_at),
        "character": roll.name,
        "rolled by": roll.proxy_name,
        "roll": roll.result.subject,
        "dice": " ".join(map(str, roll.result.dice)),
        "outcome": roll.result.title,
        "spent": roll.result.spend_description,
        "note": roll.note,
        "void": "void" * roll.is_void,
        "link": get_roll_url(roll),
    }


def _format_time(created_at: int) -> str:
    """Spreadsheets read this format as a time, and ISO 8601's as text."""
    return f"{get_datetime(created_at):%Y-%m-%d %H:%M:%S}"


def _escape_formula(cell: str) -> str:
    return f"'{cell}" if cell.startswith(_FORMULA_PREFIXES) else cell
