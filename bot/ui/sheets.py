"""Character sheets, and lists of characters."""

import re

from discord import Embed

from bot.engine.registry import format_sheet
from bot.engine.text import escape_markdown, truncate_text
from bot.services.sheets import SheetReply
from bot.services.visibility import VisibleCharacter
from bot.ui import colors
from bot.ui.components import Action, make_button
from bot.ui.pagination import join_lines, render_page
from bot.ui.payload import MAX_DESCRIPTION_LENGTH, MAX_FIELD_LENGTH, FilePayload, MessagePayload
from bot.ui.registry import RENDERERS
from db.models import CharacterSummary


def render_private_sheet(reply: SheetReply) -> MessagePayload:
    character_id = reply.state.character.id
    buttons = [
        make_button(Action.EDIT_SHEET, character_id, "Edit"),
        make_button(Action.SHARE_SHEET, character_id, "Show the table"),
    ]
    if reply.can_change_npc_status:
        is_npc = reply.state.is_npc
        label = "Make it my player character" if is_npc else "Make it an NPC"
        buttons.append(make_button(Action.SET_NPC, character_id, label, int(not is_npc)))
    return MessagePayload("\n".join(reply.remarks), render_shared_sheet(reply).embed, buttons)


def render_shared_sheet(reply: SheetReply) -> MessagePayload:
    character, rules = reply.state.character, reply.table.rules
    sheet = character.sheet
    lines = [
        *(f"⚠️ {escape_markdown(warning)}" for warning in sheet.list_warnings(rules)),
        *RENDERERS[sheet.system].format_sheet_lines(sheet, reply.state.balances, rules),
        *(f"🔢 {escape_markdown(counter.format_text())}" for counter in reply.state.counters),
    ]
    text = join_lines(lines, MAX_DESCRIPTION_LENGTH, "more lines, in `/character export`")
    embed = Embed(title=escape_markdown(character.name), description=text, color=colors.NEUTRAL)
    embed.set_author(name=f"{sheet.system} · {character.owner_name}{' · NPC' * reply.state.is_npc}")
    if sheet.notes:
        notes = "\n".join(map(escape_markdown, sheet.notes.splitlines()))
        embed.add_field(name="Notes", value=truncate_text(notes, MAX_FIELD_LENGTH))
    return MessagePayload(embed=embed)


def render_sheet_file(state: VisibleCharacter) -> MessagePayload:
    character = state.character
    stem = re.sub(r"[\W_]+", "_", character.name).strip("_") or "character"
    text = format_sheet(character.name, character.sheet, state.counters) + "\n"
    content = f"**{escape_markdown(character.name)}**'s sheet. `/character import` reads it back."
    return MessagePayload(content, file=FilePayload(f"{stem}.txt", text.encode()))


def render_character_list(
    characters: list[CharacterSummary], user_id: int, page_index: int = 0
) -> MessagePayload:
    def format_line(character: CharacterSummary) -> str:
        parts = [f"**{escape_markdown(character.name)}**", character.system]
        if character.owner_id != user_id:
            parts.append(escape_markdown(character.owner_name))
        if character.is_npc:
            parts.append("NPC")
        if character.is_retired:
            parts.append("retired")
        if character.is_bound:
            parts.append("✅ bound here")
        return " · ".join(parts)

    lines = list(map(format_line, characters)) or ["None yet. `/character new` makes one."]
    return render_page("Characters", lines, page_index, Action.LIST_PAGE)
