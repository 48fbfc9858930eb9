"""`/roll`, with Traits and Forward."""

from discord import app_commands

from bot.engine.roll_routing import RollCommand
from bot.interactions.context import InteractionContext
from bot.services import roll_previews, rolls, turbopulp
from bot.services.character_lookup import suggest_controllable
from bot.ui.components import Action
from cogs.base import BaseCog, ClickedItem, handle_component, inject_context, make_autocomplete
from cogs.options import RollText


class TurboPulpCog(BaseCog):
    @app_commands.command(name="roll")
    @app_commands.autocomplete(
        skill=make_autocomplete(roll_previews.suggest_rolls, RollCommand.ROLL, option="character"),
        character=make_autocomplete(suggest_controllable),
    )
    @inject_context
    async def roll_skill(
        self,
        context: InteractionContext,
        skill: RollText,
        secret: bool = False,
        character: str = "",
    ) -> None:
        """Roll a TurboPulp skill against 2d10, or any other roll.

        Args:
            skill: flair, flair +1 or great; also dex vs 5 or d20. A note can follow a #
            secret: Show it only to you and the GM
            character: Another of your characters; for a GM, anyone's at the table
        """
        state = await rolls.make_roll(
            context.actor, None, skill, is_secret=secret, character=character
        )
        await self.publisher.send_card(context, state)

    @handle_component(Action.USE_TRAIT)
    async def use_trait(self, context: InteractionContext, item: ClickedItem) -> None:
        update = await turbopulp.use_trait(context.actor, item.subject_id, item.value)
        await self.publisher.show_update(context, update)

    @handle_component(Action.TAKE_FORWARD)
    async def take_forward(self, context: InteractionContext, item: ClickedItem) -> None:
        update = await turbopulp.take_forward(context.actor, item.subject_id)
        await self.publisher.show_update(context, update)
