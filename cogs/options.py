"""Option types that several commands share."""

import re

import discord
from discord import app_commands

from bot.interactions.actors import get_mentioned_names

_MENTION = re.compile(r"<@[!&]?(\d{1,19})>")


class MentionTransformer(app_commands.Transformer):
    """Writes each mention as `@name`, since a client may show one in an embed as a raw id."""

    async def transform(self, interaction: discord.Interaction, value: str, /) -> str:
        if "<@" not in value:
            return value
        names = get_mentioned_names(interaction)
        return _MENTION.sub(
            lambda match: f"@{name}" if (name := names.get(int(match[1]))) else match[0], value
        )


RollText = app_commands.Transform[str, MentionTransformer]
