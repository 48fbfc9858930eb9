"""The entry point of every command, component, autocomplete and gateway event."""

import asyncio
import logging
from collections import OrderedDict
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import discord
from discord import app_commands

from bot.engine import limits
from bot.engine.errors import UserError
from bot.engine.parsing.suggestions import format_suggestion_label
from bot.engine.prompts import ChoiceRequiredError, FormRequiredError, Option
from bot.engine.text import escape_markdown, truncate_text
from bot.interactions.actors import make_actor, wait_for_guild
from bot.interactions.context import DEFER_DELAY_SECONDS, Handler, InteractionContext
from bot.interactions.cooldowns import UserCooldowns
from bot.interactions.errors import is_internal_error
from bot.interactions.prompts import PromptManager
from bot.interactions.publisher import Publisher
from bot.interactions.tasks import TaskSet
from bot.services.actor import Actor
from bot.ui.payload import MessagePayload
from db.database import Database
from db.errors import StorageError

log = logging.getLogger(__name__)

type EventHandler = Callable[[], Awaitable[object]]

INTERNAL_ERROR_MESSAGE = "Sorry, something went wrong on my side. It is in the host's log."
_STORAGE_ERROR_MESSAGE = (
    "I can't use my database just now, so nothing was done. Try again in a moment."
)
_COOLDOWN_MESSAGE = "You're going faster than I allow one person. Try again in a minute."
_SHUTDOWN_MESSAGE = "I'm restarting, so nothing was done. Try again in a moment."
_DRAIN_TIMEOUT_SECONDS = 2.5
_MAX_SEEN_INTERACTIONS = 10_000


class Dispatcher:
    def __init__(self, client: discord.Client, database: Database, actions_per_minute: int) -> None:
        self.cooldowns = UserCooldowns(actions_per_minute)
        self.prompts = PromptManager(self._run_handler)
        self._tasks = TaskSet()
        self.publisher = Publisher(client, database, self._tasks)
        self._database = database
        self._seen_ids: OrderedDict[int, None] = OrderedDict()  # Discord may repeat an event
        self._is_stopping = False

    async def handle_interaction(
        self, interaction: discord.Interaction[Any], handler: Handler
    ) -> None:
        """Run the handler of a command, a component or a modal, and report its errors."""
        if interaction.id in self._seen_ids:
            return
        self._seen_ids[interaction.id] = None
        if len(self._seen_ids) > _MAX_SEEN_INTERACTIONS:
            self._seen_ids.popitem(last=False)
        context = InteractionContext(interaction, make_actor(self._database, interaction))
        try:
            with self._log_failures(interaction):
                if reason := self._get_rejection_reason(context.actor):
                    await context.send_ephemeral_message(reason)
                else:
                    await wait_for_guild(interaction)
                    try:
                        await self._run_handler(context, handler)
                    finally:  # the changes are committed, even if the response failed
                        await self.publisher.publish_changes(context.actor, context)
        finally:
            context.close()

    async def handle_event(self, actor: Actor, handler: EventHandler) -> None:
        """Run the handler of a gateway event, which cannot be sent an ephemeral error."""
        if not self._is_stopping:
            with self._log_failures(actor), suppress(UserError, StorageError):
                try:
                    await handler()
                finally:
                    await self.publisher.publish_changes(actor)

    async def handle_reaction(self, actor: Actor, handler: EventHandler) -> None:
        async def run_and_report() -> None:
            try:
                await handler()
            except StorageError:
                text = f"**{escape_markdown(actor.user_name)}**, {_STORAGE_ERROR_MESSAGE}"
                await self.publisher.send_reply(actor, MessagePayload(text))

        if self.cooldowns.allow_action(actor.user_id):
            await self.handle_event(actor, run_and_report)

    async def handle_autocomplete(
        self,
        interaction: discord.Interaction[Any],
        suggest_options: Callable[[Actor], Awaitable[Sequence[Option]]],
    ) -> list[app_commands.Choice[str]]:
        options: Sequence[Option] = ()
        if self.cooldowns.allow_keystroke(interaction.user.id):
            with (
                self._log_failures(interaction),
                suppress(UserError, ChoiceRequiredError, StorageError, TimeoutError),
            ):
                async with asyncio.timeout(DEFER_DELAY_SECONDS):
                    options = await suggest_options(make_actor(self._database, interaction))
        if options and len(options[0].value) > limits.MAX_LABEL_LENGTH:
            return []  # Enter picks the first choice, so that must always be the typed text
        return [
            _make_choice(option)
            for option in options[: limits.MAX_OPTIONS]
            if len(option.value) <= limits.MAX_LABEL_LENGTH
        ]

    async def wait_until_idle(self) -> None:
        await self._tasks.wait_until_idle()

    async def drain_tasks(self) -> None:
        """Reject new work, and wait for the rest. Call it before the database closes."""
        self._is_stopping = True
        await self._tasks.drain_tasks(_DRAIN_TIMEOUT_SECONDS)

    @contextmanager
    def _log_failures(self, source: discord.Interaction[Any] | Actor) -> Iterator[None]:
        try:
            with self._tasks.track_current_task():
                yield
        except Exception as error:
            if is_internal_error(error):
                log.exception("Failed in %s", _describe_source(source))
            else:
                log.warning("Failed to respond to %s: %s", _describe_source(source), error)

    def _get_rejection_reason(self, actor: Actor) -> str:
        if self._is_stopping:
            return _SHUTDOWN_MESSAGE
        return "" if self.cooldowns.allow_action(actor.user_id) else _COOLDOWN_MESSAGE

    async def _run_handler(self, context: InteractionContext, handler: Handler) -> None:
        try:
            await handler(context)
        except (ChoiceRequiredError, FormRequiredError) as prompt:
            await self.prompts.send_prompt(context, handler, prompt.with_traceback(None))
        except UserError as error:
            await self.publisher.redraw_tapped_card(context)
            await self._send_error(context, handler, str(error))
        except StorageError:
            await self._send_error(context, handler, _STORAGE_ERROR_MESSAGE)
        except Exception as error:
            if not is_internal_error(error):
                raise
            log.exception("Failed in %s", _describe_source(context.interaction))
            await self._send_error(context, handler, INTERNAL_ERROR_MESSAGE)

    async def _send_error(self, context: InteractionContext, handler: Handler, text: str) -> None:
        """Send `text`. If the user had submitted a form, return it with their input."""
        for prompt, values in reversed(list(context.actor.answers.entries.values())):
            if isinstance(prompt, FormRequiredError):
                await self.prompts.send_prompt(context, handler, prompt.with_input(values, text))
                return
        await context.send_ephemeral_message(text)


def _make_choice(option: Option) -> app_commands.Choice[str]:
    name = format_suggestion_label(option.label, option.description)
    return app_commands.Choice(
        name=truncate_text(name, limits.MAX_LABEL_LENGTH), value=option.value
    )


def _describe_source(source: discord.Interaction[Any] | Actor) -> str:
    """Identify a request for the log, without any text that the user typed."""
    if isinstance(source, Actor):
        return f"an event from user {source.user_id}"
    action = (source.custom_id or "").partition(":")[0]
    name = f"/{source.command.qualified_name}" if source.command else action
    return f"{name} by user {source.user.id} in guild {source.guild_id}"
