"""`/session`."""

from discord import app_commands

from bot.interactions.context import InteractionContext
from bot.interactions.usernames import fetch_unique_names
from bot.services import sessions
from bot.ui.components import Action
from bot.ui.payload import MessagePayload
from bot.ui.status import render_status
from cogs.base import BaseCog, ClickedItem, handle_component, inject_context


class SessionsCog(BaseCog):
    group = app_commands.Group(name="session", description="The evening's play at this table")

    @group.command(name="start")
    @inject_context
    async def start_session(self, context: InteractionContext, title: str = "") -> None:
        """GM: announce a session. The first roll opens one anyway.

        Args:
            title: A name for it
        """
        await sessions.start_session(context.actor, title)

    @group.command(name="scene")
    @inject_context
    async def start_scene(self, context: InteractionContext) -> None:
        """GM: start a new scene, so that every Trait can be used again."""
        await sessions.start_scene(context.actor)

    @group.command(name="end")
    @inject_context
    async def end_session(self, context: InteractionContext, chapter: bool = False) -> None:
        """GM: end the session, give back the adjusters, and post a recap.

        Args:
            chapter: End the chapter too, which refills special skills
        """
        await sessions.end_session(context.actor, ends_chapter=chapter)

    @group.command(name="status")
    @inject_context
    async def show_status(self, context: InteractionContext) -> None:
        """See the party at a glance."""
        await context.send_ephemeral_message(await load_status_page(context, 0))

    @handle_component(Action.STATUS_PAGE)
    async def show_status_page(self, context: InteractionContext, item: ClickedItem) -> None:
        await context.edit_message(await load_status_page(context, item.subject_id))


async def load_status_page(context: InteractionContext, page_index: int) -> MessagePayload:
    status = await sessions.get_status(context.actor)
    owners = ((s.character.owner_id, s.character.owner_name) for s in status.characters)
    unique_names = await fetch_unique_names(context.interaction.client, owners)
    return render_status(status, page_index, unique_names)
