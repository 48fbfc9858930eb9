"""Fitting long lists within Discord's length limits."""

from collections.abc import Iterable, Sequence

from discord import Embed

from bot.engine.text import truncate_text
from bot.ui import colors
from bot.ui.components import Action, make_button
from bot.ui.payload import MAX_DESCRIPTION_LENGTH, MessagePayload

_PAGE_LENGTH = 1800  # characters: about two screens of a phone


def join_lines(lines: Iterable[str], max_length: int, overflow_label: str = "more") -> str:
    """Join the non-empty lines that fit in `max_length`, and count those that do not."""
    lines = list(filter(None, lines))
    if len(text := "\n".join(lines)) <= max_length:
        return text
    available_length = max_length - len(overflow_label) - 20
    included_lines = _split_pages(lines, available_length)[0]
    omitted_count = len(lines) - len(included_lines)
    suffix = f"\n… and {omitted_count:,} {overflow_label}" if omitted_count else ""
    return truncate_text("\n".join(included_lines), available_length) + suffix


def render_page(title: str, blocks: Sequence[str], index: int, action: Action) -> MessagePayload:
    """Render page `index` of `blocks`, with buttons that send `action` for the adjacent pages."""
    pages = _split_pages(blocks, _PAGE_LENGTH)
    index = min(max(index, 0), len(pages) - 1)
    text = truncate_text("\n".join(pages[index]), MAX_DESCRIPTION_LENGTH)
    embed = Embed(title=title, description=text, color=colors.NEUTRAL)
    if len(pages) > 1:
        embed.set_footer(text=f"Page {index + 1} of {len(pages)}")
    buttons = [
        make_button(action, adjacent, label)
        for adjacent, label in ((index - 1, "Previous"), (index + 1, "Next"))
        if 0 <= adjacent < len(pages)
    ]
    return MessagePayload(embed=embed, components=buttons)


def _split_pages(blocks: Sequence[str], page_length: int) -> list[list[str]]:
    pages: list[list[str]] = [[]]
    length = 0
    for block in blocks:
        if pages[-1] and length + len(block) > page_length:
            pages.append([])
            length = 0
        pages[-1].append(block)
        length += len(block) + 1
    return pages
