"""Counters such as Luck or ammunition, and the changes that `/counter` makes to them."""

import re
from collections.abc import Sequence
from copy import replace
from enum import StrEnum, auto
from typing import NamedTuple

from msgspec import Struct

from bot.engine import limits
from bot.engine.errors import UserError
from bot.engine.parsing.counter_parser import USAGE_HINT, Operation, parse_operation
from bot.engine.parsing.name_matching import (
    find_exact_name,
    find_similar_names,
    find_single_edit_names,
    find_unique_name,
    format_name_hint,
    is_same_name,
    validate_name,
)
from bot.engine.parsing.sheet_syntax import is_quoted, strip_markup
from bot.engine.prompts import Answers, FormField, FormRequiredError, Option
from bot.engine.text import escape_markdown, make_name_key, quote_text

_MIN_TYPO_LENGTH = 4  # HP, MP and XP are one edit apart


class Refill(StrEnum):
    """The period after which a counter returns to its maximum."""

    SCENE = auto()
    SESSION = auto()
    CHAPTER = auto()
    NEVER = auto()


class Counter(Struct, frozen=True):
    name: str
    value: int
    maximum: int | None = None
    refill: Refill = Refill.NEVER

    def format_value(self) -> str:
        return str(self.value) if self.maximum is None else f"{self.value}/{self.maximum}"

    def format_text(self) -> str:
        period = "" if self.refill == Refill.NEVER else f" ({self.refill})"
        return f"{self.name} {self.format_value()}{period}"


class CounterChange(NamedTuple):
    before: Counter | None  # None if the counter is new
    after: Counter | None  # None if it was removed
    excess: int = 0  # the unsigned part of a change that fell below 0 or above the maximum


def get_default_refill(name: str, system: str) -> Refill:
    return (
        Refill.CHAPTER if (system, make_name_key(name)) == ("TurboPulp", "luck") else Refill.NEVER
    )


def make_counter(
    name: str, value: int, maximum: int | None, refill: Refill | None, system: str
) -> Counter:
    """Return a validated counter. One that refills and has no `maximum` refills to `value`."""
    name = validate_name(name, "counter's name")
    limits.check_limit(limits.MAX_COUNTER_VALUE, max(value, maximum or 0), "for a counter")
    if refill is None:
        refill = get_default_refill(name, system) if value or maximum else Refill.NEVER
    if maximum is None and refill != Refill.NEVER:
        if not value:
            raise UserError(f"{escape_markdown(name)} needs a maximum to refill to, as in `0/7`.")
        maximum = value
    if maximum is not None and value > maximum:
        raise UserError(
            f"{escape_markdown(name)} can't be {value}, which is above its maximum of {maximum}. "
            f"To raise both, write `{value}/{value}`."
        )
    return Counter(name, value, maximum, refill)


def check_counter_count(count: int) -> None:
    hint = "Remove one, as in `/counter luck remove`."
    limits.check_limit(limits.MAX_COUNTERS, count, "counters on a sheet or a table", hint)


def apply_change(
    text: str, counters: Sequence[Counter], refill: Refill | None, system: str, answers: Answers
) -> CounterChange:
    """Apply `/counter`'s `text`. `system` is the sheet's game, or "" for a table's counters."""
    counters_by_name = {counter.name: counter for counter in counters}
    operation = parse_operation(text, counters_by_name)
    if refill is None and operation == Operation(operation.name):
        raise UserError(f"{quote_text(text)} has no value or change. {USAGE_HINT}")
    before = counters_by_name.get(_resolve_name(operation, list(counters_by_name), answers))
    if operation.is_removal:
        return CounterChange(before, None)
    if before:
        counter = _set_value(before, operation, refill or before.refill, system)
    else:
        check_counter_count(len(counters) + 1)
        counter = _create_counter(operation, refill, system, answers)
    total = counter.value + (operation.delta or 0)
    if counter.maximum is None:
        limits.check_limit(limits.MAX_COUNTER_VALUE, total, "for a counter")
    value = max(0, total if counter.maximum is None else min(total, counter.maximum))
    return CounterChange(before, replace(counter, value=value), abs(total - value))


def _resolve_name(operation: Operation, names: list[str], answers: Answers) -> str:
    """Return the name of the counter that `operation` is for, or "" to create one."""
    query = validate_name(strip_markup(operation.name), "counter's name")
    find_name = find_exact_name if is_quoted(operation.name) else find_unique_name
    name = find_name(query, names)
    if name and (operation.value is None or is_same_name(query, name)):
        return name
    if operation.value is None and operation.delta is None:
        raise UserError(
            f"There is no counter {quote_text(query)}.{format_name_hint(query, names)} {USAGE_HINT}"
        )
    new_option = Option("", f"A new counter, {_format_new_name(operation.name)}")
    if operation.delta is not None:
        prompt_text = f"There is no counter {quote_text(query)}. Which do you mean?"
        candidates = list(dict.fromkeys([*find_similar_names(query, names, 3), *names]))
    else:
        prompt_text = f"Which counter should I set to {operation.value} for {quote_text(query)}?"
        candidates = [name] if name else _list_near_names(query, names)
        if not candidates or is_quoted(operation.name):
            return ""
    # The prefix keeps the new counter's option value non-empty, and distinct from any name.
    options = [*(Option(name, name) for name in candidates), new_option]
    prefixed_options = (option._replace(value=f"#{option.value}") for option in options)
    return answers.require_choice(prompt_text, prefixed_options).removeprefix("#")


def _list_near_names(query: str, names: list[str]) -> list[str]:
    """Return the names that `query` misspells or contains, as in `lukc` or `my luck`."""
    typos = find_single_edit_names(query, names) if len(query) >= _MIN_TYPO_LENGTH else []
    words = f" {query.casefold()} "
    return [name for name in names if name in typos or f" {name.casefold()} " in words]


def _set_value(counter: Counter, operation: Operation, refill: Refill, system: str) -> Counter:
    value = counter.value if operation.value is None else operation.value
    maximum = counter.maximum if operation.maximum is None else operation.maximum
    if (
        maximum
        and not operation.maximum
        and get_default_refill(counter.name, system) != Refill.NEVER
    ):
        maximum = max(maximum, value)  # Luck's maximum is implicit, so a higher value raises it
    return make_counter(counter.name, value, maximum, refill, system)


def _create_counter(
    operation: Operation, refill: Refill | None, system: str, answers: Answers
) -> Counter:
    """Return the new counter as it was before `operation.delta`."""
    name = _format_new_name(operation.name)
    if operation.value is None and (operation.delta or 0) < 0:
        field = FormField("Value", placeholder="7", description="With any maximum, as in 22/30.")
        (text,) = answers.require_form(FormRequiredError(f"{name} before the change", [field]))
        operation = parse_operation(f"counter {text}", ())
        if operation.value is None or operation.name != "counter":
            raise UserError(f"A value is like `7` or `22/30`, not {quote_text(text)}.")
    return make_counter(name, operation.value or 0, operation.maximum, refill, system)


def _format_new_name(text: str) -> str:
    """Capitalize an unquoted lower-case name: Luck, HP."""
    name = strip_markup(text)
    if is_quoted(text) or not name.islower():
        return name
    return name.upper() if re.fullmatch("[a-z]{2}", name) else name[0].upper() + name[1:]
