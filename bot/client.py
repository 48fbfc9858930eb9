"""The Discord client: its connection options, its cogs and its background tasks."""

import asyncio
import logging
from collections.abc import Callable, Iterable
from typing import Any

import discord
from discord import InteractionType, app_commands
from discord.ext import commands

from bot.engine.errors import UserError
from bot.gateway import ReconnectingBot
from bot.interactions.context import InteractionContext
from bot.interactions.dispatcher import Dispatcher
from bot.interactions.errors import REQUEST_ERRORS
from db.database import Database

log = logging.getLogger(__name__)

_MAX_SYNC_RETRY_SECONDS = 300


class CommandTree(app_commands.CommandTree["Tenfold"]):
    async def on_error(
        self, interaction: discord.Interaction[Tenfold], error: app_commands.AppCommandError, /
    ) -> None:
        """Handle a failure before a command's callback runs, such as an unknown command."""

        async def report_error(context: InteractionContext) -> None:
            log.warning("Failed to start a command: %s", error)
            raise UserError("I couldn't read that command, which may have changed. Type it afresh.")

        if interaction.type is not InteractionType.autocomplete:
            await self.client.dispatcher.handle_interaction(interaction, report_error)


class Tenfold(ReconnectingBot):
    def __init__(
        self,
        database: Database,
        cog_types: Iterable[Callable[[Tenfold], commands.Cog]],
        *,
        actions_per_minute: int,
        **options: Any,
    ) -> None:
        super().__init__(
            commands.when_mentioned,
            help_command=None,
            tree_cls=CommandTree,
            intents=discord.Intents(guilds=True, guild_reactions=True),
            max_messages=None,
            member_cache_flags=discord.MemberCacheFlags.none(),
            allowed_mentions=discord.AllowedMentions.none(),
            allowed_installs=app_commands.AppInstallationType(guild=True, user=True),
            allowed_contexts=app_commands.AppCommandContext(
                guild=True, dm_channel=True, private_channel=True
            ),
            **options,
        )
        self.database = database
        self.dispatcher = Dispatcher(self, database, actions_per_minute)
        self.publisher = self.dispatcher.publisher
        self._cog_types = cog_types
        self._sync_task: asyncio.Task[None] | None = None

    async def setup_hook(self) -> None:
        for cog_type in self._cog_types:
            await self.add_cog(cog_type(self))
        if not await self._sync_commands():
            self._sync_task = asyncio.create_task(self._retry_sync())

    async def on_ready(self) -> None:
        log.info("Ready as %s, in %d servers", self.user, len(self.guilds))

    async def close(self) -> None:
        if self._sync_task:
            self._sync_task.cancel()
        await super().close()

    async def _retry_sync(self) -> None:
        delay_seconds = 2
        while not await self._sync_commands():
            await asyncio.sleep(delay_seconds)
            delay_seconds = min(2 * delay_seconds, _MAX_SYNC_RETRY_SECONDS)

    async def _sync_commands(self) -> bool:
        try:
            await self.tree.sync()
        except REQUEST_ERRORS as error:
            log.warning("Failed to register the slash commands; retrying: %s", error)
            return False
        return True
