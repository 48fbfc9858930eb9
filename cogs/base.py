"""Connects a cog's commands, components and autocompletes to the dispatcher."""

import inspect
import re
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from functools import wraps
from typing import Any, Concatenate, Self

import discord
from discord import app_commands, ui
from discord.ext import commands

from bot.client import Tenfold
from bot.engine.prompts import Option
from bot.interactions.context import InteractionContext
from bot.services.sheets import SheetReply
from bot.ui.components import Action
from bot.ui.sheets import render_private_sheet

Interaction = discord.Interaction[Tenfold]


class ClickedItem(ui.DynamicItem[ui.Item[Any]], template=r"(?!)"):
    """A clicked button or select menu. `BaseCog` registers one subclass for each `Action`."""

    def __init__(
        self, item: ui.Item[Any], subject_id: int, encoded_value: str, source_id: int
    ) -> None:
        super().__init__(item)
        self.subject_id = subject_id
        self.source_id = source_id  # the message that it is on
        self._encoded_value = encoded_value

    @classmethod
    async def from_custom_id(
        cls, interaction: discord.Interaction[Any], item: ui.Item[Any], match: re.Match[str], /
    ) -> Self:
        source_id = interaction.message.id if interaction.message else 0
        return cls(item, int(match["subject_id"]), match["value"], source_id)

    @property
    def is_select(self) -> bool:
        return isinstance(self.item, ui.Select)

    @property
    def values(self) -> list[str]:
        """A select menu's chosen values, or else the value in the `custom_id`."""
        return self.item.values if isinstance(self.item, ui.Select) else [self._encoded_value]

    @property
    def value(self) -> str:
        return self.values[0]

    @property
    def label(self) -> str:
        return (self.item.label or "") if isinstance(self.item, ui.Button) else ""

    @property
    def int_value(self) -> int:
        return int(self.value) if re.fullmatch(r"\d{1,18}", self.value) else 0


class BaseCog(commands.Cog):
    def __init__(self, bot: Tenfold) -> None:
        self.bot = bot
        self.publisher = bot.publisher

    async def cog_load(self) -> None:
        for _, method in inspect.getmembers(self, lambda member: hasattr(member, "action")):
            self.bot.add_dynamic_items(_define_item(method.action, method))

    async def send_sheet(self, context: InteractionContext, reply: SheetReply) -> None:
        await context.send_ephemeral_message(render_private_sheet(reply))


def inject_context[C: BaseCog, **P](
    command: Callable[Concatenate[C, InteractionContext, P], Awaitable[None]],
) -> Callable[Concatenate[C, Interaction, P], Coroutine[Any, Any, None]]:
    """Run `command` through the dispatcher, which reruns it after each prompt is answered."""

    @wraps(command)
    async def run_command(
        cog: C, interaction: Interaction, /, *args: P.args, **options: P.kwargs
    ) -> None:
        await cog.bot.dispatcher.handle_interaction(
            interaction, lambda context: command(cog, context, *args, **options)
        )

    return run_command


def handle_component[M](action: Action) -> Callable[[M], M]:
    """Mark a method as the handler of the buttons and select menus of `action`."""

    def mark_method(method: M) -> M:
        vars(method)["action"] = action
        return method

    return mark_method


def make_autocomplete(
    service: Callable[..., Awaitable[Sequence[Option]]], *arguments: object, option: str = ""
) -> Callable[[Interaction, str], Coroutine[Any, Any, list[app_commands.Choice[str]]]]:
    """Call `service` with the typed text, `arguments`, and the current value of `option`."""

    async def suggest_choices(
        interaction: Interaction, text: str
    ) -> list[app_commands.Choice[str]]:
        option_values = [getattr(interaction.namespace, option) or ""] if option else []
        return await interaction.client.dispatcher.handle_autocomplete(
            interaction, lambda actor: service(actor, text, *arguments, *option_values)
        )

    return suggest_choices


def _define_item(
    action: Action, handler: Callable[[InteractionContext, ClickedItem], Awaitable[None]]
) -> type[ClickedItem]:
    class ActionItem(ClickedItem, template=action.template):
        async def callback(self, interaction: discord.Interaction[Any]) -> None:
            await interaction.client.dispatcher.handle_interaction(
                interaction, lambda context: handler(context, self)
            )

    return ActionItem
