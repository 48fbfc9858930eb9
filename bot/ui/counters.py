"""Counters, as one line of a sheet, the status or the play panel."""

from collections.abc import Sequence

from bot.engine.counters import Counter
from bot.engine.text import escape_markdown


def format_counters(counters: Sequence[Counter], prefix: str = "") -> str:
    texts = (escape_markdown(f"{counter.name} {counter.format_value()}") for counter in counters)
    return f"🔢 {prefix}{' · '.join(texts)}" if counters else ""
