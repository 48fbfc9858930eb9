"""The party's balances and the open calls."""

from collections.abc import Mapping

from bot.engine.house_rules import HouseRules
from bot.engine.text import escape_markdown
from bot.services.sessions import SessionStatus
from bot.services.visibility import VisibleCharacter
from bot.ui.call_card import format_call_title
from bot.ui.components import Action
from bot.ui.counters import format_counters
from bot.ui.formatting import get_message_url
from bot.ui.pagination import join_lines, render_page
from bot.ui.payload import MessagePayload
from bot.ui.registry import RENDERERS


def render_status(
    status: SessionStatus,
    page_index: int = 0,
    unique_names: Mapping[tuple[int, str], str] = frozendict(),
) -> MessagePayload:
    table = status.table
    npcs_last = sorted(status.characters, key=lambda state: state.is_npc)
    blocks = [_format_character(state, table.rules, unique_names) for state in npcs_last]
    blocks = blocks or ["Nobody is in play yet. A roll, or `/character new`, joins the table.\n"]
    if status.table_counters:
        blocks.insert(0, format_counters(status.table_counters, "The table: ") + "\n")
    guild_id = None if status.is_personal else table.guild_id
    for state in status.open_calls:
        call, text = state.call, f"📣 Open call: {format_call_title(state)}"
        if call.message_id:
            text += f" · [view]({get_message_url(guild_id, call.channel_id, call.message_id)})"
        blocks.append(text)
    title = escape_markdown(table.session.display_name)
    return render_page(title, blocks, page_index, Action.STATUS_PAGE)


def _format_character(
    state: VisibleCharacter, rules: HouseRules, unique_names: Mapping[tuple[int, str], str]
) -> str:
    character, sheet = state.character, state.character.sheet
    owner_name = unique_names.get((character.owner_id, character.owner_name), character.owner_name)
    owner = f"{escape_markdown(owner_name)}{', NPC' if state.is_npc else ''}"
    lines = [
        f"**{escape_markdown(character.name)}** ({owner})",
        *RENDERERS[sheet.system].format_status_lines(sheet, state.balances, rules),
        format_counters(state.counters),
        *(f"⚠️ {escape_markdown(warning)}" for warning in sheet.list_warnings(rules)),
    ]
    return join_lines(lines, 4000) + "\n"
