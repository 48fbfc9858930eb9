"""`/condition`."""

from discord import app_commands

from bot.interactions.context import InteractionContext
from bot.services import conditions
from bot.services.character_lookup import suggest_controllable
from cogs.base import BaseCog, inject_context, make_autocomplete

_suggest_characters = make_autocomplete(suggest_controllable)


class ConditionsCog(BaseCog):
    group = app_commands.Group(name="condition", description="Wounds and other lasting penalties")

    @group.command(name="add")
    @app_commands.autocomplete(
        skills=make_autocomplete(conditions.suggest_skills, option="character"),
        character=_suggest_characters,
    )
    @inject_context
    async def add_condition(
        self,
        context: InteractionContext,
        name: str,
        skills: str = "",
        penalty: int = 1,
        character: str = "",
    ) -> None:
        """Give a character a Condition, until it is cleared.

        Args:
            name: Such as Wounded
            skills: The skills, or GT stats, that it hits, with commas between; or all, or none
            penalty: How much it takes off, or how many dice in GT (1 if left out)
            character: Another of your characters; for a GM, anyone's at the table
        """
        reply = await conditions.add_condition(context.actor, name, skills, abs(penalty), character)
        await self.send_sheet(context, reply)

    @group.command(name="clear")
    @app_commands.autocomplete(
        name=make_autocomplete(conditions.suggest_conditions, option="character"),
        character=_suggest_characters,
    )
    @inject_context
    async def clear_condition(
        self, context: InteractionContext, name: str, character: str = ""
    ) -> None:
        """Take a Condition off a character.

        Args:
            name: The Condition
            character: Another of your characters; for a GM, anyone's at the table
        """
        reply = await conditions.clear_condition(context.actor, name, character)
        await self.send_sheet(context, reply)
