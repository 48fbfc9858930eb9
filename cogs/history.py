"""`/history` and `/stats`."""

import asyncio
from contextlib import suppress

import discord
from discord import app_commands

from bot.interactions.actors import get_display_name
from bot.interactions.context import InteractionContext
from bot.interactions.routes import DeliveryError
from bot.services import history, roll_updates, statistics
from bot.services.character_lookup import suggest_visible
from bot.ui.components import Action
from bot.ui.history import parse_page_button, render_history_page
from bot.ui.statistics import render_statistics
from cogs.base import BaseCog, ClickedItem, handle_component, inject_context, make_autocomplete


class HistoryCog(BaseCog):
    @app_commands.command(name="history")
    @app_commands.autocomplete(
        character=make_autocomplete(suggest_visible),
        session=make_autocomplete(history.suggest_sessions),
    )
    @inject_context
    async def show_history(
        self, context: InteractionContext, character: str = "", session: str = ""
    ) -> None:
        """Look through this table's past rolls.

        Args:
            character: Only this character's
            session: Only this session's, by number or title
        """
        page = await history.get_first_page(context.actor, character, session)
        await context.send_ephemeral_message(render_history_page(page))

    @handle_component(Action.HISTORY_PAGE)
    async def show_history_page(self, context: InteractionContext, item: ClickedItem) -> None:
        history_filter, older = parse_page_button(item.value)
        page = await history.get_page(context.actor, history_filter, item.subject_id, older=older)
        await context.edit_message(render_history_page(page))

    @handle_component(Action.OPEN_ROLL)
    async def open_roll(self, context: InteractionContext, item: ClickedItem) -> None:
        state = await roll_updates.get_roll(context.actor, item.int_value)
        with suppress(DeliveryError):  # it is logged, and another tap opens the card
            await self.publisher.private_cards.send_card(context, state)

    @app_commands.command(name="stats")
    @inject_context
    async def show_statistics(
        self, context: InteractionContext, user: discord.Member | discord.User | None = None
    ) -> None:
        """Show how the dice have fallen, and whether they look fair.

        Args:
            user: Whose rolls (the whole table's if left out)
        """
        counts = await statistics.compute_statistics(context.actor, user.id if user else None)
        subject = get_display_name(user) if user else "this table"
        payload = await asyncio.to_thread(render_statistics, subject, counts)
        await self.publisher.send_reply(context.actor, payload, context)
