"""A user's note, with its inline Markdown kept."""

import re

from bot.engine.text import escape_markdown, normalize_whitespace

_TOKEN = re.compile(
    r"""
    (?P<verbatim> \\\W | `[^`]+` | <a?:\w+:\d+> | <t:\d+(?::\w)?> | https?://[^\s<>]+
        | (?: (?!http)[^\W_] | [ ,.] )+  # plain text, as one token
    )
    | (?P<marker> \*{1,3} | ~~ | \|\| | \b__? ) (?P<content> \S (?:.*?[^\s\\])?? ) (?P=marker)
    | .
    """,
    re.VERBOSE,
)


def format_note(note: str) -> str:
    """The prefix, and the single line, keep a note from imitating the card's own lines."""
    return f"💬 {_escape_unbalanced(normalize_whitespace(note))}"


def _escape_unbalanced(text: str) -> str:
    """An unclosed marker would pair with one on a later line of the card."""

    def convert_token(match: re.Match[str]) -> str:
        if marker := match["marker"]:
            return f"{marker}{_escape_unbalanced(match['content'])}{marker}"
        return match["verbatim"] or escape_markdown(match[0])

    return _TOKEN.sub(convert_token, text)
