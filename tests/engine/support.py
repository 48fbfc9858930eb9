"""Sample characters, and helpers that call the engine with player input."""

import os

import pytest
from hypothesis import HealthCheck, settings

from bot.engine import gt, registry, turbopulp
from bot.engine.balances import Balances
from bot.engine.dice_parser import plan_dice
from bot.engine.errors import UserError
from bot.engine.house_rules import HouseRules
from bot.engine.models import RollContext
from bot.engine.prompts import NO_ANSWERS, ChoiceRequiredError, FormRequiredError

GT, TURBOPULP = gt.GAME, turbopulp.GAME
DEFAULT_RULES = HouseRules()

FUZZ_SETTINGS = settings(
    max_examples=150 * (50 if os.environ.get("SOAK") == "1" else 1),
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)


def make_sheet(game, text, rules=DEFAULT_RULES):
    return registry.parse_sheet(text, game, rules).sheet


GREGORY = make_sheet(
    GT,
    "DEX 65, STR 47\n"
    "Skills: Glock 19 (specialist), Running, Military Training (swimming, sneaking)",
)
MELODY = make_sheet(
    TURBOPULP,
    "Experience: Fair\nFlair Great, Daring Good, Ferocity Fair, Tinkering Fair\n"
    "Traits: Pit fighter, Speaks with the dead",
)


def run_with_replies(action, *replies):
    """Run `action(answers)`, answering each prompt with the next reply: labels or form values."""
    answers = NO_ANSWERS
    for reply in replies:
        with pytest.raises((ChoiceRequiredError, FormRequiredError)) as exc_info:
            action(answers)
        prompt, values = exc_info.value, [reply] if isinstance(reply, str) else reply
        if isinstance(prompt, ChoiceRequiredError):
            values = [_find_option(prompt, label).value for label in values]
        answers = answers.with_answer(prompt, values)
    return action(answers)


def _find_option(choice, label):
    matches = [option for option in choice.options if option.label.startswith(label)]
    assert matches, f"{label} is not among {choice.options}"
    return matches[0]


def make_context(sheet=None, spends=(), rules=DEFAULT_RULES, answers=NO_ANSWERS):
    return RollContext(sheet, Balances(tuple(spends)), rules, answers)


def plan_roll(game, text, sheet=None, *replies, spends=(), rules=DEFAULT_RULES):
    return run_with_replies(
        lambda answers: game.plan_roll(text, make_context(sheet, spends, rules, answers)), *replies
    )


def plan_call(game, text, party_sheets=(), *replies):
    return run_with_replies(
        lambda answers: game.plan_call(text, party_sheets, DEFAULT_RULES, answers), *replies
    )


def plan_expression(text, *replies):
    return run_with_replies(lambda answers: plan_dice(text, answers), *replies)


def roll_expression(text, roller, *replies):
    return plan_expression(text, *replies).roll_dice(roller)


def make_roller(*faces):
    """Return a `DieRoller` that yields `faces` in order."""
    remaining = iter(faces)
    return lambda sides: next(remaining)


def _capture_exception(exception_type, action, *args, **kwargs):
    with pytest.raises(exception_type) as exc_info:
        action(*args, **kwargs)
    return exc_info.value


def capture_error_message(action, *args, **kwargs):
    return str(_capture_exception(UserError, action, *args, **kwargs))


def capture_prompt(action, *args, **kwargs):
    return _capture_exception((ChoiceRequiredError, FormRequiredError), action, *args, **kwargs)


def list_labels(choice):
    return [option.label for option in choice.options]
