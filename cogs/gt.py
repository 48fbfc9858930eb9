"""`/gt`, and burning adjusters by reaction or button."""

import discord
from discord import app_commands
from discord.ext import commands

from bot.engine.gt import GAME
from bot.interactions.actors import make_event_actor
from bot.interactions.context import InteractionContext
from bot.services import gt, roll_previews, rolls
from bot.services.character_lookup import suggest_controllable
from bot.ui.components import Action, format_keycap
from bot.ui.gt import parse_burn_button
from cogs.base import BaseCog, ClickedItem, handle_component, inject_context, make_autocomplete
from cogs.options import RollText

_OFFERS_BY_EMOJI = {
    emoji: number
    for number in range(1, 10)
    # Older clients send a keycap without its variation selector.
    for emoji in (format_keycap(number), format_keycap(number).replace("\ufe0f", ""))
}


class GTCog(BaseCog):
    @app_commands.command(name="gt")
    @app_commands.autocomplete(
        pool=make_autocomplete(roll_previews.suggest_rolls, GAME, option="character"),
        character=make_autocomplete(suggest_controllable, GAME.name),
    )
    @inject_context
    async def roll_pool(
        self, context: InteractionContext, pool: RollText, secret: bool = False, character: str = ""
    ) -> None:
        """Roll a GT pool of d10s.

        Args:
            pool: 6d10 vs 5, or dex vs 5, or dex glock 19 vs 5. A note can follow a #
            secret: Show it only to you and the GM
            character: Another of your characters; for a GM, anyone's at the table
        """
        state = await rolls.make_roll(
            context.actor, GAME, pool, is_secret=secret, character=character
        )
        await self.publisher.send_card(context, state)

    @commands.Cog.listener("on_raw_reaction_add")
    async def burn_by_reaction(self, event: discord.RawReactionActionEvent) -> None:
        offer, member = _OFFERS_BY_EMOJI.get(event.emoji.name), event.member
        if not offer or not member or member.bot:
            return
        if event.message_author_id not in {None, self.bot.user and self.bot.user.id}:
            return
        actor = make_event_actor(self.bot.database, member, event.channel_id)

        async def burn_adjusters() -> None:
            if key := await self.publisher.find_card(event.message_id, event.user_id):
                await gt.burn_adjusters(actor, key.id, offer)
                await self.publisher.redraw_card(actor, key)

        await self.bot.dispatcher.handle_reaction(actor, burn_adjusters)

    @handle_component(Action.BURN)
    async def burn_by_button(self, context: InteractionContext, item: ClickedItem) -> None:
        offer, price = parse_burn_button(item.value, item.label)
        update = await gt.burn_adjusters(context.actor, item.subject_id, offer, price)
        await self.publisher.show_update(context, update)

    @handle_component(Action.ASSIGN_STAT)
    async def assign_stat(self, context: InteractionContext, item: ClickedItem) -> None:
        update = await gt.assign_stat(context.actor, item.subject_id, item.value)
        await self.publisher.show_update(context, update)
