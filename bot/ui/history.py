"""A page of past rolls."""

import re

from discord import Embed
from discord.utils import format_dt

from bot.engine.prompts import Option
from bot.engine.text import escape_markdown, truncate_text
from bot.services.history import HistoryFilter, HistoryPage
from bot.services.visibility import VisibleRoll
from bot.ui import colors
from bot.ui.components import Action, make_button, make_select
from bot.ui.dice import MAX_INLINE_DICE
from bot.ui.formatting import format_roll_link, get_datetime
from bot.ui.notes import format_note
from bot.ui.pagination import join_lines
from bot.ui.payload import MAX_DESCRIPTION_LENGTH, MessagePayload
from bot.ui.roll_card import format_author


def render_history_page(page: HistoryPage) -> MessagePayload:
    title = f"History: {escape_markdown(page.session.display_name)}" if page.session else "History"
    text = join_lines(map(_format_entry, page.rolls), MAX_DESCRIPTION_LENGTH) or "No rolls yet."
    embed = Embed(title=title, description=text, color=colors.NEUTRAL)
    if not page.rolls:
        return MessagePayload(embed=embed)
    options = (
        Option(str(roll.id), f"{roll.name}: {roll.result.title}", roll.result.subject)
        for roll in page.rolls
    )
    components = [make_select(Action.OPEN_ROLL, 0, "Open a roll's card", options)]
    action, encoded_filter = Action.HISTORY_PAGE, ",".join(map(str, page.filter))
    if page.has_newer:
        components.append(make_button(action, page.rolls[0].id, "Newer", f"newer,{encoded_filter}"))
    if page.has_older:
        components.append(
            make_button(action, page.rolls[-1].id, "Older", f"older,{encoded_filter}")
        )
    return MessagePayload(embed=embed, components=components)


def parse_page_button(value: str) -> tuple[HistoryFilter, bool]:
    """Return the filter in a paging button's value, and whether it asks for older rolls."""
    numbers = map(int, re.findall(r"\d{1,18}", value)[:2])
    return HistoryFilter(*numbers), value.startswith("older")


def _format_entry(roll: VisibleRoll) -> str:
    result = roll.result
    flags = "🔒 secret · " * roll.is_secret + "🚫 void · " * roll.is_void
    title = f"{flags}**{format_roll_link(result.title, roll)}**"
    dice = f"🎲 {truncate_text(' '.join(map(str, result.dice)), 40)}"
    separator = " · " if len(result.dice) <= MAX_INLINE_DICE else "\n"
    details = [
        f"{_format_field(result.subject, 70)}{separator}{dice}",
        _format_field(result.spend_description, 50),
    ]
    time = format_dt(get_datetime(roll.created_at), "R")
    lines = [
        f"{title} · {_format_field(format_author(roll), 80)} · {time}",
        " · ".join(filter(None, details)),
        roll.note and format_note(truncate_text(roll.note, 60)),
    ]
    return "\n".join(filter(None, lines)) + "\n"


def _format_field(text: str, max_length: int) -> str:
    """Truncate after escaping, so that a full page always fits in one embed."""
    return truncate_text(escape_markdown(text), max_length)
