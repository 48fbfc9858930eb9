"""`/counter`."""

from discord import app_commands

from bot.engine.counters import Refill
from bot.interactions.context import InteractionContext
from bot.services import counters
from bot.services.character_lookup import suggest_controllable
from cogs.base import BaseCog, inject_context, make_autocomplete


class CountersCog(BaseCog):
    @app_commands.command(name="counter")
    @app_commands.choices(
        refills=[app_commands.Choice(name=r.value, value=r.value) for r in Refill]
    )
    @app_commands.autocomplete(
        change=make_autocomplete(counters.suggest_changes, option="character"),
        character=make_autocomplete(suggest_controllable),
    )
    @inject_context
    async def change_counter(
        self,
        context: InteractionContext,
        change: str,
        character: str = "",
        refills: str = "",
        table: bool = False,
    ) -> None:
        """Keep count of Luck, hit points, ammunition or anything else.

        Args:
            change: luck -1, xp +2, hp 22/30, or luck remove. A new name makes a counter
            character: Another of your characters; for a GM, anyone's at the table
            refills: When it goes back to its maximum
            table: For a GM: the table's own counter, such as Threat
        """
        refill = Refill(refills) if refills else None
        if private_reply := await counters.change_counter(
            context.actor, change, character, refill, on_table=table
        ):
            await context.send_ephemeral_message(private_reply)
