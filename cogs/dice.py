"""Commands for any game: `/dice`, `/odds`, `/undo`, `/correct`, and a card's buttons."""

import asyncio

from discord import app_commands

from bot.engine.roll_routing import RollCommand
from bot.interactions.context import InteractionContext
from bot.services import corrections, repeats, roll_previews, roll_updates, rolls, undo
from bot.services.character_lookup import suggest_controllable
from bot.ui.components import Action
from bot.ui.statistics import render_odds
from cogs.base import BaseCog, ClickedItem, handle_component, inject_context, make_autocomplete
from cogs.options import RollText


class DiceCog(BaseCog):
    @app_commands.command(name="dice")
    @inject_context
    async def roll_expression(
        self, context: InteractionContext, dice: RollText, secret: bool = False
    ) -> None:
        """Roll any other dice.

        Args:
            dice: 2d6+1, 4d6k3 x6, 3d6!, 5d10>=7 or d100. Words after the dice are a note
            secret: Show it only to you and the GM
        """
        state = await rolls.make_expression_roll(context.actor, dice, is_secret=secret)
        await self.publisher.send_card(context, state)

    @app_commands.command(name="odds")
    @app_commands.autocomplete(
        roll=make_autocomplete(roll_previews.suggest_rolls, RollCommand.ODDS)
    )
    @inject_context
    async def show_odds(self, context: InteractionContext, roll: str) -> None:
        """See the exact chances of a roll, without making it.

        Args:
            roll: Anything that /roll or /gt takes: flair +1, or dex vs 7
        """
        description, odds = await roll_previews.compute_odds(context.actor, roll)
        payload = await asyncio.to_thread(render_odds, description, odds)
        await context.send_ephemeral_message(payload)

    @app_commands.command(name="undo")
    @app_commands.autocomplete(character=make_autocomplete(suggest_controllable))
    @inject_context
    async def undo_action(
        self, context: InteractionContext, character: str = "", void: bool = False
    ) -> None:
        """Take back your last burn, Trait, counter or sheet change; for a GM, anyone's.

        Args:
            character: Look only at this character
            void: For a GM: pick a mistaken roll to void
        """
        service = undo.void_roll if void else undo.undo_action
        if private_reply := await service(context.actor, character):
            await context.send_ephemeral_message(private_reply)

    @app_commands.command(name="correct")
    @app_commands.autocomplete(character=make_autocomplete(suggest_controllable))
    @inject_context
    async def correct_roll(
        self, context: InteractionContext, roll: RollText, character: str = ""
    ) -> None:
        """Keep the latest roll's dice, and work out its outcome again.

        Args:
            roll: What it should have been: vs 7, or dex brawling vs 5, or daring +1
            character: Another of your characters; for a GM, anyone's at the table
        """
        if private_reply := await corrections.correct_roll(context.actor, roll, character):
            await context.send_ephemeral_message(private_reply)

    @handle_component(Action.REPEAT_ROLL)
    async def repeat_roll(self, context: InteractionContext, item: ClickedItem) -> None:
        state = await repeats.repeat_roll(context.actor, item.subject_id, item.int_value)
        await self.publisher.send_card(context, state)

    @handle_component(Action.REVEAL_ROLL)
    async def reveal_roll(self, context: InteractionContext, item: ClickedItem) -> None:
        update = await roll_updates.reveal_roll(context.actor, item.subject_id)
        if not update.warning:
            context.prompt_summary = "✅ Revealed."
        await self.publisher.show_update(context, update)
