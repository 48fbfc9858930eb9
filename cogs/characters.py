"""`/character`."""

from pathlib import PurePath

import discord
from discord import app_commands

from bot.engine.registry import GAMES
from bot.engine.turbopulp import GAME as TURBOPULP
from bot.interactions.attachments import read_attachment_text
from bot.interactions.context import InteractionContext
from bot.interactions.usernames import fetch_unique_names
from bot.services import characters, roster, turbopulp
from bot.services.character_lookup import suggest_controllable, suggest_owned
from bot.ui import sheets
from bot.ui.components import Action
from bot.ui.payload import MessagePayload
from cogs.base import BaseCog, ClickedItem, handle_component, inject_context, make_autocomplete

_autocomplete_name = app_commands.autocomplete(name=make_autocomplete(suggest_controllable))


class CharactersCog(BaseCog):
    group = app_commands.Group(name="character", description="Your characters and their sheets")

    @group.command(name="new")
    @app_commands.choices(system=[app_commands.Choice(name=name, value=name) for name in GAMES])
    @inject_context
    async def create_character(
        self, context: InteractionContext, name: str, system: str, sheet: str = ""
    ) -> None:
        """Make a character, and play them here.

        Args:
            name: The character's name
            system: The game
            sheet: Such as DEX 65, STR 47 or Flair Great, Daring Good. Leave it out to be guided
        """
        reply = await characters.create_character(context.actor, name, GAMES[system], sheet)
        await self.send_sheet(context, reply)

    @group.command(name="use")
    @app_commands.autocomplete(name=make_autocomplete(suggest_owned))
    @inject_context
    async def bind_character(self, context: InteractionContext, name: str) -> None:
        """Choose which of your characters rolls at this table.

        Args:
            name: One of your characters
        """
        await self.send_sheet(context, await characters.bind_character(context.actor, name))

    @group.command(name="show")
    @_autocomplete_name
    @inject_context
    async def show_sheet(self, context: InteractionContext, name: str = "") -> None:
        """See a sheet, in private.

        Args:
            name: Whose, if not your usual character's
        """
        await self.send_sheet(context, await characters.get_sheet(context.actor, name))

    @handle_component(Action.SHARE_SHEET)
    async def share_sheet(self, context: InteractionContext, item: ClickedItem) -> None:
        reply = await characters.get_shared_sheet(context.actor, item.subject_id)
        await self.publisher.send_reply(context.actor, sheets.render_shared_sheet(reply), context)

    @handle_component(Action.SET_NPC)
    async def set_npc_status(self, context: InteractionContext, item: ClickedItem) -> None:
        is_npc = bool(item.int_value)
        reply = await characters.set_npc_status(context.actor, item.subject_id, is_npc=is_npc)
        await context.edit_message(sheets.render_private_sheet(reply))

    @group.command(name="list")
    @inject_context
    async def list_characters(self, context: InteractionContext) -> None:
        """List your characters; for a GM, the table's too."""
        await context.send_ephemeral_message(await _load_list_page(context, 0))

    @handle_component(Action.LIST_PAGE)
    async def show_list_page(self, context: InteractionContext, item: ClickedItem) -> None:
        await context.edit_message(await _load_list_page(context, item.subject_id))

    @group.command(name="edit")
    @_autocomplete_name
    @inject_context
    async def edit_character(self, context: InteractionContext, name: str = "") -> None:
        """Change a sheet, or its name, in a form.

        Args:
            name: Whose, if not your usual character's
        """
        await self.send_sheet(context, await characters.edit_character(context.actor, name))

    @handle_component(Action.EDIT_SHEET)
    async def edit_shown_sheet(self, context: InteractionContext, item: ClickedItem) -> None:
        reply = await characters.edit_character(context.actor, item.subject_id)
        await self.send_sheet(context, reply)

    @group.command(name="delete")
    @_autocomplete_name
    @inject_context
    async def delete_character(self, context: InteractionContext, name: str) -> None:
        """Delete a character, once you confirm it.

        Args:
            name: The character
        """
        await context.send_ephemeral_message(await characters.delete_character(context.actor, name))

    @group.command(name="copy")
    @_autocomplete_name
    @inject_context
    async def copy_character(
        self,
        context: InteractionContext,
        name: str,
        new_name: str,
        count: app_commands.Range[int, 1] = 1,
    ) -> None:
        """Make copies of a character, such as five guards from one.

        Args:
            name: The character to copy
            new_name: The copy's name. Several are numbered
            count: How many (1 if left out)
        """
        reply = await roster.copy_character(context.actor, name, new_name, count)
        await context.send_ephemeral_message(reply)

    @group.command(name="retire")
    @_autocomplete_name
    @inject_context
    async def retire_character(self, context: InteractionContext, name: str) -> None:
        """Take a character out of the status, menus and calls, without deleting it.

        Args:
            name: The character
        """
        await context.send_ephemeral_message(await roster.retire_character(context.actor, name))

    @group.command(name="advance")
    @app_commands.autocomplete(name=make_autocomplete(suggest_controllable, TURBOPULP.name))
    @inject_context
    async def advance_character(self, context: InteractionContext, name: str = "") -> None:
        """Raise a TurboPulp character's experience, or swap two skills' ranks.

        Args:
            name: Who, if not your usual character
        """
        await self.send_sheet(context, await turbopulp.advance_character(context.actor, name))

    @group.command(name="export")
    @_autocomplete_name
    @inject_context
    async def export_character(self, context: InteractionContext, name: str = "") -> None:
        """Save a sheet as a text file.

        Args:
            name: Whose, if not your usual character's
        """
        reply = await characters.get_sheet(context.actor, name)
        await context.send_ephemeral_message(sheets.render_sheet_file(reply.state))

    @group.command(name="import")
    @inject_context
    async def import_character(self, context: InteractionContext, file: discord.Attachment) -> None:
        """Make a character from a file.

        Args:
            file: The sheet as text, Markdown, CSV or TSV
        """
        text, name = await read_attachment_text(file), file.title or PurePath(file.filename).stem
        await self.send_sheet(context, await characters.import_character(context.actor, text, name))


async def _load_list_page(context: InteractionContext, page_index: int) -> MessagePayload:
    summaries = await characters.list_characters(context.actor)
    owners = ((c.owner_id, c.owner_name) for c in summaries)
    unique_names = await fetch_unique_names(context.interaction.client, owners)
    summaries = [
        c._replace(owner_name=unique_names.get((c.owner_id, c.owner_name), c.owner_name))
        for c in summaries
    ]
    return sheets.render_character_list(summaries, context.actor.user_id, page_index)
