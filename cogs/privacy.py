"""`/privacy`."""

import asyncio

from discord import app_commands

from bot.interactions.context import InteractionContext
from bot.services import privacy
from bot.ui.privacy import render_data_export
from cogs.base import BaseCog, inject_context


class PrivacyCog(BaseCog):
    group = app_commands.Group(name="privacy", description="What Tenfold stores about you")

    @group.command(name="export")
    @inject_context
    async def export_data(self, context: InteractionContext) -> None:
        """Get a file of everything stored about you, in every server."""
        sections = await privacy.export_data(context.actor)
        size_limit = context.interaction.filesize_limit
        payload = await asyncio.to_thread(render_data_export, sections, size_limit)
        await context.send_ephemeral_message(payload)

    @group.command(name="delete")
    @inject_context
    async def erase_data(self, context: InteractionContext) -> None:
        """Delete everything stored about you, in every server, once you confirm it."""
        await context.send_ephemeral_message(await privacy.erase_own_data(context.actor))
