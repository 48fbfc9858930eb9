"""Message links, timestamps and counts of outcomes."""

from datetime import UTC, datetime

from discord import MessageReference

from bot.engine.text import format_count
from bot.engine.turbopulp.rules import Outcome
from db.models import Roll

_OUTCOME_PLURALS = {
    Outcome.STRONG_HIT.label: "Strong Hits",
    Outcome.WEAK_HIT.label: "Weak Hits",
    Outcome.MISS.label: "Misses",
}


def format_outcome_count(count: int, category: str) -> str:
    """A `category` that is not a noun, such as `failed`, has no plural."""
    return format_count(count, category, _OUTCOME_PLURALS.get(category, category))


def format_roll_link(markdown: str, roll: Roll) -> str:
    """Link `markdown` to the roll's card, if it has a public one."""
    return f"[{markdown}]({url})" if (url := get_roll_url(roll)) else markdown


def get_roll_url(roll: Roll) -> str:
    message_id = roll.message_id or roll.group_message_id
    if roll.is_secret or not message_id:
        return ""
    guild_id = None if roll.is_personal else roll.guild_id
    return get_message_url(guild_id, roll.channel_id, message_id)


def get_message_url(guild_id: int | None, channel_id: int, message_id: int) -> str:
    return MessageReference(
        guild_id=guild_id, channel_id=channel_id, message_id=message_id
    ).jump_url


def get_datetime(created_at: int) -> datetime:
    return datetime.fromtimestamp(created_at, UTC)
