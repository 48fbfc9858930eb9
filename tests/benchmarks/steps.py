"""The types of row in the action table."""

from collections.abc import Awaitable, Callable
from typing import NamedTuple

from tests.benchmarks.action_timer import list_components
from tests.benchmarks.processes import BenchmarkError
from tests.support import payloads
from tests.support.table_driver import KEYCAP_1

MAX_ROLL_ATTEMPTS = 40


class Step(NamedTuple):
    label: str | None  # None for a step that is not timed
    perform: Callable[..., Awaitable[object]]  # takes the Scenario, the user and the source
    user: str = "player"  # a key of Scenario.users
    source: str | None = None  # the label of the step to act on; by default, the previous step
    expected_text: str | None = None  # required if success is an ephemeral plain-text message


def run_command(label, command, *args, options=frozendict(), **fields):
    """An argument that is callable is called with the Scenario."""

    async def perform(scenario, user, _source):
        values = (arg(scenario) if callable(arg) else arg for arg in args)
        return await user.run_command(command, *values, **options)

    return Step(label, perform, **fields)


def roll_until(predicate, pool, *, options=frozendict(), **fields):
    """Repeat /gt until its card satisfies `predicate`, since the dice are random."""

    async def perform(scenario, user, _source):
        for _ in range(MAX_ROLL_ATTEMPTS):
            roll = await user.run_command("gt", pool, **options)
            await scenario.discord.wait_for_idle(0.02)
            if predicate(roll.original_response):
                return roll
        raise BenchmarkError(f"No /gt {pool} matched. The last was: {roll.original_response.text}")

    return Step(None, perform, **fields)


def click_action(label, action, label_prefix="", **fields):
    """Use the first button or select option for `action` whose label has `label_prefix`."""

    async def perform(_scenario, user, source):
        message = source.original_response
        for component in list_components(message, action):
            for option in component.get("options", [component]):
                if option["label"].startswith(label_prefix):
                    values = [option["value"]] if "value" in option else []
                    return await user.click_component(message, component, *values)
        raise BenchmarkError(f"No {action} component labelled {label_prefix!r} on: {message.text}")

    return Step(label, perform, **fields)


def click_added_button(label, action, **fields):
    """For a button that no step produces: the welcome's, or the pager of a single page."""

    async def perform(_scenario, user, source):
        button = {"type": 2, "style": 2, "label": "Next", "custom_id": f"{action}:1:"}
        source.original_response.payload["components"] = [{"type": 1, "components": [button]}]
        return await user.click_component(source.original_response, button)

    return Step(label, perform, **fields)


def submit_modal(label, *values, **fields):
    return Step(label, lambda _, user, source: user.submit_modal(source, *values), **fields)


def edit_modal(label, old_text, new_text):
    async def perform(_scenario, user, source):
        components = payloads.walk_components(source.modal["components"])
        [text] = (component["value"] for component in components if "value" in component)
        return await user.submit_modal(source, text.replace(old_text, new_text))

    return Step(label, perform)


def burn_by_reaction(label):
    async def perform(scenario, user, source):
        await user.send_reaction(source.message, KEYCAP_1)
        await scenario.discord.wait_until(lambda: "Burned" in source.message.text, 3)

    return Step(label, perform)


def request_autocomplete(command, option, text="", **fields):
    label = f"Autocomplete: `/{command} {option}:`"
    return Step(
        label, lambda _, user, __: user.request_autocomplete(command, option, text), **fields
    )
