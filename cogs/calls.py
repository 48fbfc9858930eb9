"""`/call`, and the buttons on a call's card."""

from discord import app_commands

from bot.interactions.actors import get_mentioned_names
from bot.interactions.context import InteractionContext
from bot.services import call_answers, call_targets, calls
from bot.services.call_state import CallState
from bot.ui.components import Action
from cogs.base import BaseCog, ClickedItem, handle_component, inject_context, make_autocomplete
from cogs.options import RollText


class CallsCog(BaseCog):
    @app_commands.command(name="call")
    @app_commands.autocomplete(
        roll=make_autocomplete(calls.suggest_calls),
        who=make_autocomplete(call_targets.suggest_targets),
    )
    @inject_context
    async def create_call(self, context: InteractionContext, roll: RollText, who: str = "") -> None:
        """Call for a roll that people answer with one tap.

        Args:
            roll: flair, dex vs 5, or any. Add x3 for a complex test or a prolonged task
            who: People, roles, characters or NPCs (everyone if left out)
        """
        names = get_mentioned_names(context.interaction)
        state = await calls.create_call(context.actor, roll, who, names)
        await self.publisher.send_card(context, state)
        if silent_roles := _list_unpinged_roles(context, state):
            await context.send_ephemeral_message(
                f"{', '.join(silent_roles)} got no ping, because only a mentionable role does. "
                "Allow that in the role's settings, or call its members by name."
            )

    @handle_component(Action.ANSWER_CALL)
    async def answer_call(self, context: InteractionContext, item: ClickedItem) -> None:
        state = await call_answers.answer_call(context.actor, item.subject_id, item.int_value)
        await self.publisher.send_card(context, state)

    @handle_component(Action.ROLL_REST)
    async def roll_remaining_steps(self, context: InteractionContext, item: ClickedItem) -> None:
        actor, call_id = context.actor, item.subject_id
        state = await call_answers.answer_call(actor, call_id, item.int_value, rolls_rest=True)
        await self.publisher.send_card(context, state)

    @handle_component(Action.ROLL_NPCS)
    async def answer_for_npcs(self, context: InteractionContext, item: ClickedItem) -> None:
        state = await call_answers.answer_for_npcs(context.actor, item.subject_id)
        await self.publisher.send_card(context, state)

    @handle_component(Action.CLOSE_CALL)
    async def close_call(self, context: InteractionContext, item: ClickedItem) -> None:
        call = await calls.close_call(context.actor, item.subject_id)
        await self.publisher.update_card(context, call.key)


def _list_unpinged_roles(context: InteractionContext, state: CallState) -> list[str]:
    guild = context.interaction.guild
    if not guild or context.interaction.app_permissions.mention_everyone:
        return []
    roles = (guild.get_role(target.user_or_role.id) for target in state.targets)
    return [role.mention for role in roles if role and not role.mentionable]
