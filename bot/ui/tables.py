"""A game table's channels, GMs and settings."""

from discord import Embed

from bot.engine.text import escape_markdown, truncate_text
from bot.services.tables import TableOverview
from bot.ui import colors
from bot.ui.payload import MAX_FIELD_LENGTH, MessagePayload


def render_table_overview(overview: TableOverview) -> MessagePayload:
    table, rules = overview.table, overview.table.rules
    channels = [f"<#{channel_id}>" for channel_id in overview.channel_ids]
    if table.is_main:
        channels.append("every channel with no table of its own")
    literal_rule = "they can outnumber the hits and fail the task"
    settings = [
        f"Special skills: {escape_markdown(', '.join(rules.special_skills))}",
        f"Uses of each per chapter: {rules.special_uses} (Drudgery has no limit)",
        f"GT's failed dice: {literal_rule if rules.literal_failures else 'ignored'}",
        f"GT skill slots: {rules.skill_slots or 'no limit'}",
        f"Burning: by {'button' if rules.buttons else 'reaction'}",
    ]
    fields = {
        "Played in": ", ".join(channels) or "No channel. `/table channel add` gives it one.",
        "Settings": "\n".join(settings),
        "Other tables": escape_markdown(", ".join(overview.other_table_names)),
    }
    embed = Embed(
        title=escape_markdown(table.display_name),
        description=escape_markdown(table.session.display_name),
        color=colors.NEUTRAL,
    )
    for name, value in fields.items():
        if value:
            embed.add_field(name=name, value=truncate_text(value, MAX_FIELD_LENGTH), inline=False)
    # In the content, since a client may show a mention in an embed as a raw id.
    gms = ", ".join([*(gm.mention for gm in table.gms), "anyone with Manage Server"])
    excluded = ", ".join(f"<@{user_id}>" for user_id in table.excluded_gm_ids)
    return MessagePayload(f"**GMs**: {gms}{excluded and ' except '}{excluded}", embed)
