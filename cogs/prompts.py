"""Answers to prompts: choices, modals and cancellations."""

import re
from typing import Any

from discord import ActionRow, InteractionType
from discord.ext import commands

from bot.interactions.context import InteractionContext
from bot.ui.components import Action
from cogs.base import BaseCog, ClickedItem, Interaction, handle_component

_REMOVED_COMPONENT_MESSAGE = "That message has changed since, so nothing was done."


class PromptsCog(BaseCog):
    @handle_component(Action.CHOOSE)
    async def submit_choice(self, context: InteractionContext, item: ClickedItem) -> None:
        await self.bot.dispatcher.prompts.submit_choice(context, item.subject_id, item.values)

    @handle_component(Action.CHOICE_PAGE)
    async def show_choice_page(self, context: InteractionContext, item: ClickedItem) -> None:
        await self.bot.dispatcher.prompts.show_choice_page(context, item.subject_id, item.int_value)

    @handle_component(Action.CANCEL)
    async def cancel_prompt(self, context: InteractionContext, item: ClickedItem) -> None:
        await self.bot.dispatcher.prompts.cancel_prompt(context, item.subject_id)

    @handle_component(Action.OPEN_FORM)
    async def open_form(self, context: InteractionContext, item: ClickedItem) -> None:
        await self.bot.dispatcher.prompts.open_form(context, item.subject_id)

    @commands.Cog.listener()
    async def on_interaction(self, interaction: Interaction) -> None:
        """Answer what a DynamicItem cannot: a modal, or a component that an edit has removed."""
        dispatcher = self.bot.dispatcher
        if interaction.type is InteractionType.modal_submit:
            await dispatcher.handle_interaction(interaction, self._submit_form)
        elif interaction.type is InteractionType.component and _is_removed(interaction):
            await dispatcher.handle_interaction(
                interaction, lambda c: c.send_ephemeral_message(_REMOVED_COMPONENT_MESSAGE)
            )

    async def _submit_form(self, context: InteractionContext) -> None:
        data: Any = context.interaction.data
        match = re.fullmatch(Action.SUBMIT_FORM.template, data["custom_id"])
        values = [label["component"]["value"] or "" for label in data["components"]]
        prompt_id = int(match["subject_id"]) if match else 0
        await self.bot.dispatcher.prompts.submit_form(context, prompt_id, values)


def _is_removed(interaction: Interaction) -> bool:
    rows = interaction.message.components if interaction.message else []
    items = (item for row in rows if isinstance(row, ActionRow) for item in row.children)
    return all(item.custom_id != interaction.custom_id for item in items)
