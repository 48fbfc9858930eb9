"""`/play`, and the welcome that leads to it. Each control calls the typed command's service."""

import discord
from discord import app_commands
from discord.ext import commands

from bot.interactions.actors import make_event_actor
from bot.interactions.context import InteractionContext
from bot.interactions.permissions import find_welcome_channel
from bot.services import calls, characters, counters, play_panel, rolls, sessions, welcome
from bot.services.character_lookup import suggest_controllable
from bot.services.play_panel import PanelSubject
from bot.ui.components import Action
from bot.ui.play_panel import NEW_CHARACTER_PREFIX, GMAction, parse_subject
from cogs.base import BaseCog, ClickedItem, handle_component, inject_context, make_autocomplete
from cogs.sessions import load_status_page


class PlayCog(BaseCog):
    @commands.Cog.listener("on_guild_join")
    async def welcome_guild(self, guild: discord.Guild) -> None:
        if channel := find_welcome_channel(guild):
            actor = make_event_actor(self.bot.database, guild.me, channel.id)
            await self.bot.dispatcher.handle_event(actor, lambda: welcome.welcome_guild(actor))

    @app_commands.command(name="play")
    @app_commands.autocomplete(character=make_autocomplete(suggest_controllable))
    @inject_context
    async def open_panel(self, context: InteractionContext, character: str = "") -> None:
        """Open your buttons: roll, count and switch characters without typing.

        Args:
            character: Another of your characters; for a GM, anyone's at the table
        """
        subject = await play_panel.find_subject(context.actor, character)
        await self.publisher.play_panels.show_panel(context, subject)

    @handle_component(Action.PLAY)
    async def open_default_panel(self, context: InteractionContext, item: ClickedItem) -> None:
        await self.publisher.play_panels.show_panel(context, PanelSubject())

    @handle_component(Action.PLAY_AS)
    async def switch_panel(self, context: InteractionContext, item: ClickedItem) -> None:
        if item.value.startswith(NEW_CHARACTER_PREFIX):
            await self._create_character(
                context, item, item.value.removeprefix(NEW_CHARACTER_PREFIX)
            )
            return
        subject = parse_subject(item.value)
        if subject.character_id:
            await characters.bind_if_own(context.actor, subject.character_id)
        await self.publisher.play_panels.show_panel(context, subject, replaces_source=True)

    @handle_component(Action.PLAY_NEW)
    async def create_character(self, context: InteractionContext, item: ClickedItem) -> None:
        await self._create_character(context, item, item.value)

    @handle_component(Action.PLAY_ROLL)
    async def make_roll(self, context: InteractionContext, item: ClickedItem) -> None:
        _clear_prompt_summary(context, item)
        actor, (system, _, name) = context.actor, item.value.partition(":")
        text = await play_panel.require_roll_text(
            actor, PanelSubject(item.subject_id, system), name
        )
        state = await rolls.make_roll(
            actor, play_panel.get_game(system), text, character=item.subject_id or ""
        )
        await self.publisher.send_card(context, state)
        if item.is_select:
            await self.publisher.play_panels.redraw_panel(actor, force=True)

    @handle_component(Action.PLAY_SHEET)
    async def show_sheet(self, context: InteractionContext, item: ClickedItem) -> None:
        await self.send_sheet(context, await characters.get_sheet(context.actor, item.subject_id))

    @handle_component(Action.PLAY_COUNTER)
    async def change_counter(self, context: InteractionContext, item: ClickedItem) -> None:
        _clear_prompt_summary(context, item)
        text = play_panel.require_counter_change(context.actor, item.value)
        if private_reply := await counters.change_counter(
            context.actor, text, item.subject_id or "", on_table=not item.subject_id
        ):
            await context.send_ephemeral_message(private_reply)

    @handle_component(Action.PLAY_GM)
    async def run_gm_action(self, context: InteractionContext, item: ClickedItem) -> None:
        _clear_prompt_summary(context, item)
        actor = context.actor
        match item.value:
            case GMAction.CALL:
                text, who = play_panel.require_call(actor)
                await self.publisher.send_card(context, await calls.create_call(actor, text, who))
            case GMAction.SCENE:
                await sessions.start_scene(actor)
            case GMAction.END:
                ends_chapter = await sessions.confirm_end(actor)
                await sessions.end_session(actor, ends_chapter=ends_chapter)
            case _:
                await context.send_ephemeral_message(await load_status_page(context, 0))

    async def _create_character(
        self, context: InteractionContext, item: ClickedItem, system: str
    ) -> None:
        game = play_panel.get_game(system)
        _clear_prompt_summary(context, item)
        reply = await characters.create_character(context.actor, None, game)
        subject = PanelSubject(reply.state.character.id)
        await self.publisher.play_panels.show_panel(
            context, subject, reply.remarks, replaces_source=context.source_id == item.source_id
        )


def _clear_prompt_summary(context: InteractionContext, item: ClickedItem) -> None:
    """A submitted form replaces the message that opened it, unless that is the panel."""
    if context.source_id == item.source_id:
        context.prompt_summary = ""
