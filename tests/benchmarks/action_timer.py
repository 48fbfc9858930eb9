"""Times one action at a time, and tracks which commands and components have been timed."""

import asyncio
import time
from collections import defaultdict
from contextlib import suppress
from typing import NamedTuple

from bot.interactions.context import DEFER_DELAY_SECONDS
from bot.ui.components import Action
from tests.benchmarks.processes import BenchmarkError
from tests.support.fake_user import SUBCOMMAND_TYPES

IDLE_SECONDS = 0.01  # an action is complete after this long without a request
RESULT_TIMEOUT_SECONDS = 15


class Timing(NamedTuple):
    first_response_ms: float  # to the callback or, for a reaction or a deferral, to the edit
    last_request_ms: float
    routes: tuple[str, ...]


class ActionTimer:
    def __init__(self, discord, lock):
        """`lock` is shared between timers. It is FIFO, so the compared processes alternate."""
        self.timings = defaultdict(list)
        self._discord, self._lock, self._timed_names = discord, lock, set()

    async def time_action(self, label, action, *, expected_text=None):
        """Await `action`, which returns an Interaction or, for a reaction, None."""
        interaction = await self._record_timing(label, action, expected_text)
        if not interaction:
            return None
        description = label or interaction.event["data"]
        if not _is_successful(interaction, expected_text):
            text = interaction.original_response and interaction.message.text
            raise BenchmarkError(f"{description} was rejected: {text}")
        if label:
            self._timed_names.add(_get_action_name(interaction.event["data"]))
        return interaction

    def require_full_coverage(self):
        """Raise unless every command, autocomplete and component has been timed."""
        expected_names = set(Action)
        for command in self._discord.commands:
            expected_names.update(_iter_action_names(command))
        if missing_names := expected_names - self._timed_names:
            raise BenchmarkError(f"The scenario does not time: {', '.join(sorted(missing_names))}")

    async def _record_timing(self, label, action, expected_text):
        async with self._lock:
            self._discord.request_log.clear()
            started_at = time.perf_counter()
            interaction = await action
            if interaction:
                is_deferred = interaction.is_deferred or (
                    interaction.latency_seconds >= DEFER_DELAY_SECONDS
                )
                await _wait_for_success(interaction, expected_text)
            await self._discord.wait_for_idle(IDLE_SECONDS)
        if label:
            timestamps, routes = zip(*self._discord.request_log, strict=True)
            started_at = interaction.sent_at if interaction else started_at
            first_seconds = (
                interaction.latency_seconds if interaction else timestamps[0] - started_at
            )
            last_seconds = max(first_seconds, timestamps[-1] - started_at)
            if interaction and is_deferred:
                first_seconds = last_seconds
            self.timings[label].append(Timing(first_seconds * 1000, last_seconds * 1000, routes))
        return interaction


def get_component_action(component):
    """Return the first field of a custom_id, whose format is "action:subject:value"."""
    return component["custom_id"].partition(":")[0]


def list_components(message, action):
    return [
        component for component in message.components if get_component_action(component) == action
    ]


async def _wait_for_success(interaction, expected_text):
    """A result can follow the first response. The caller reports a timeout as a rejection."""
    with suppress(TimeoutError):
        async with asyncio.timeout(RESULT_TIMEOUT_SECONDS):
            while interaction.is_deferred or not _is_successful(interaction, expected_text):
                await asyncio.sleep(IDLE_SECONDS)


def _is_successful(interaction, expected_text):
    """An error is an ephemeral plain-text message, or has a button that reopens a modal."""
    if not interaction.original_response:
        return bool(interaction.modal or interaction.choices)
    message = interaction.message
    if expected_text:
        return expected_text in message.text
    actions = set(map(get_component_action, message.components))
    has_rich_content = message.payload["embeds"] or message.files or actions
    return (has_rich_content or not message.is_ephemeral) and "open_form" not in actions


def _get_action_name(data):
    if "custom_id" in data:
        return get_component_action(data)
    options = (
        option
        for option in data.get("options", [])
        if _is_subcommand(option) or option.get("focused")
    )
    return " ".join([data["name"], *map(_get_action_name, options)])


def _iter_action_names(command):
    """Yield the qualified name of each leaf command and of each autocomplete option."""
    options = command.get("options", [])
    if not any(map(_is_subcommand, options)):
        yield command["name"]
    for option in options:
        if _is_subcommand(option) or option.get("autocomplete"):
            yield from (f"{command['name']} {name}" for name in _iter_action_names(option))


def _is_subcommand(option):
    return option["type"] in SUBCOMMAND_TYPES
