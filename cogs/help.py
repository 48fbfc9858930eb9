"""`/help`."""

from discord import app_commands

from bot.interactions.context import InteractionContext
from bot.interactions.permissions import describe_missing_permissions
from bot.ui.components import Action
from bot.ui.help import DEFAULT_TOPIC, TOPICS, render_help
from bot.ui.payload import MessagePayload
from cogs.base import BaseCog, ClickedItem, handle_component, inject_context


class HelpCog(BaseCog):
    @app_commands.command(name="help")
    @app_commands.choices(topic=[app_commands.Choice(name=name, value=name) for name in TOPICS])
    @inject_context
    async def show_help(self, context: InteractionContext, topic: str = DEFAULT_TOPIC) -> None:
        """Learn to roll, burn and GM with Tenfold.

        Args:
            topic: What to read about
        """
        await context.send_ephemeral_message(_render_topic(context, topic))

    @handle_component(Action.HELP_TOPIC)
    async def switch_topic(self, context: InteractionContext, item: ClickedItem) -> None:
        await context.edit_message(_render_topic(context, item.value))


def _render_topic(context: InteractionContext, topic: str) -> MessagePayload:
    granted = context.interaction.app_permissions
    warnings = [] if context.actor.is_personal else describe_missing_permissions(granted)
    return render_help(topic, warnings)
