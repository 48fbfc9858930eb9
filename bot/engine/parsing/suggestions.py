"""Autocomplete labels. Discord sends the label instead of the value once the user edits it."""

import re

from bot.engine import limits
from bot.engine.errors import UserError
from bot.engine.text import quote_text, truncate_text

_OPENING, _CLOSING = " ⇒ ‹", "›"
_DESCRIPTION = re.compile(r" ?⇒ ?‹[^‹›]*›| ⇒ ?‹?$")
_REPLACE_DELIMITERS = str.maketrans("‹›", "<>")
_MIN_DESCRIPTION_LENGTH = 4


def format_suggestion_label(value: str, description: str = "") -> str:
    """Return a label that `strip_suggestion` reduces to `value`. Only `description` is cut."""
    max_length = limits.MAX_LABEL_LENGTH - len(value + _OPENING + _CLOSING)
    if not description or max_length < _MIN_DESCRIPTION_LENGTH:
        return value
    description = truncate_text(description.translate(_REPLACE_DELIMITERS), max_length)
    return f"{value}{_OPENING}{description}{_CLOSING}"


def strip_suggestion(text: str) -> str:
    """Remove each label's description from `text`, keeping what was typed before and after it."""
    if "⇒" not in text:
        return text
    value, opening, remainder = _DESCRIPTION.sub("", text).partition(_OPENING)
    if opening:
        raise UserError(
            f"{quote_text(remainder)} is part of a suggestion's description, so I can't tell what "
            f"you added. Delete it from the ⇒ on, and add to {quote_text(value)}."
        )
    return value
