"""Fuzzing: any input yields a result, an error or a prompt, and saved data round-trips."""

from contextlib import suppress

import msgspec
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from bot.engine import gt, registry, turbopulp
from bot.engine.counters import Counter, Refill
from bot.engine.errors import UserError
from bot.engine.gt.rules import Training
from bot.engine.gt.sheet import Condition as GTCondition
from bot.engine.gt.sheet import Skill, normalize_stat_name
from bot.engine.parsing.name_matching import validate_name
from bot.engine.parsing.roll_text import parse_roll_text
from bot.engine.prompts import NO_ANSWERS, ChoiceRequiredError, FormRequiredError
from bot.engine.text import make_name_key, normalize_whitespace
from bot.engine.turbopulp.rules import CORE_SKILLS, KNOWN_SPECIAL_SKILLS, SPREADS, Rank
from bot.engine.turbopulp.sheet import Condition
from bot.engine.turbopulp.skill_parser import normalize_special_skill_name

from .support import (
    DEFAULT_RULES,
    FUZZ_SETTINGS,
    GREGORY,
    GT,
    MELODY,
    TURBOPULP,
    capture_prompt,
    make_context,
    plan_roll,
    roll_expression,
)

WORDS = [
    "DEX", "str", "Will", "Luck", "Flair", "Occult", "Great", "fair", "Name", "Notes", "Skills",
    "Traits", "Special", "Conditions", "System", "Experience", "GT", "value", "none", "all", "and",
    "at", "vs", "v", "d", "specialist", "category", "trained", "untrained", "glock", "plus", "one",
    "é", "ß", "İ", "剣", "Counters", "HP",
]  # fmt: skip
PUNCTUATION = [
    *" ,;:=()[]\"'“”*_`|#>-–+.\\/@\t\n，（²٣🎲",
    ", ",
    ": ",
    " - ",
    "**",
    '""',
    "> ",
    "x2",
]
NUMBERS = ["0", "1", "5", "10", "19", "65", "6d10", "1.5", "9" * 30]


def generate_text(tokens, max_size=8):
    token_lists = st.lists(st.sampled_from(tokens), min_size=1, max_size=max_size)
    return st.one_of(
        token_lists.map("".join), token_lists.map(" ".join), st.text(max_size=max_size)
    )


def filter_valid(strategy, validate):
    def try_validate(text):
        with suppress(UserError):
            return validate(text)

    return strategy.map(try_validate).filter(bool)


def generate_unique_tuples(strategy, key=make_name_key):
    return st.lists(strategy, max_size=3, unique_by=key).map(tuple)


ANY_TEXT = generate_text(WORDS + PUNCTUATION + NUMBERS)
NAMES = filter_valid(generate_text(WORDS + PUNCTUATION + NUMBERS, 4), validate_name)
NOTES = st.lists(ANY_TEXT.map(normalize_whitespace).filter(bool), max_size=3).map("\n".join)
SKILLS = st.one_of(
    st.builds(Skill, NAMES, st.sampled_from([Training.TRAINED, Training.SPECIALIST])),
    st.builds(Skill, NAMES, st.just(Training.NOVICE), generate_unique_tuples(NAMES)),
)

COUNTERS = generate_unique_tuples(
    st.builds(Counter, NAMES, st.integers(0, 2000))
    | st.builds(Counter, NAMES, st.integers(0, 9), st.integers(9, 99), st.sampled_from(Refill)),
    lambda counter: make_name_key(counter.name),
)


@st.composite
def generate_gt_sheet(draw):
    stats = draw(
        generate_unique_tuples(
            filter_valid(generate_text([*WORDS, *"-.'"], 3), normalize_stat_name)
        )
    )
    values = {name: draw(st.integers(0, 509)) for name in stats}
    affected_stats = generate_unique_tuples(st.sampled_from(["DEX", "Grit", *stats]))
    conditions = st.builds(
        GTCondition, NAMES, affected_stats | st.just(("all",)), st.integers(1, 10)
    )
    return gt.Sheet(
        values,
        draw(generate_unique_tuples(SKILLS, lambda skill: make_name_key(skill.name))),
        draw(NOTES),
        draw(generate_unique_tuples(conditions, lambda condition: make_name_key(condition.name))),
    )


@st.composite
def generate_turbopulp_sheet(draw):
    specials = draw(
        generate_unique_tuples(
            filter_valid(generate_text([*WORDS, *"-.'"], 3), normalize_special_skill_name)
        )
    )
    any_skill = st.sampled_from([*CORE_SKILLS, *KNOWN_SPECIAL_SKILLS, *specials])
    ranks = {
        skill: draw(st.sampled_from(Rank)) for skill in draw(generate_unique_tuples(any_skill))
    }
    raised_skills = {skill for skill in ranks if skill not in CORE_SKILLS and draw(st.booleans())}
    affected_skills = generate_unique_tuples(any_skill) | st.just(("all",))
    conditions = st.builds(Condition, NAMES, affected_skills, st.integers(1, 10))
    return turbopulp.Sheet(
        draw(st.sampled_from(list(SPREADS))),
        ranks,
        frozenset(raised_skills),
        draw(generate_unique_tuples(NAMES)),
        draw(generate_unique_tuples(conditions, lambda condition: make_name_key(condition.name))),
        draw(NOTES),
    )


@pytest.mark.parametrize(
    "sheets", [generate_gt_sheet(), generate_turbopulp_sheet()], ids=["GT", "TurboPulp"]
)
@FUZZ_SETTINGS
@given(name=NAMES, counters=COUNTERS, data=st.data())
def test_any_sheet_round_trips_through_text_and_json(sheets, name, counters, data):
    sheet = data.draw(sheets)
    text = registry.format_sheet(name, sheet, counters)
    game = registry.detect_sheet_game(text, NO_ANSWERS)
    for is_edit in (False, True):
        parsed = registry.parse_sheet(text, game, DEFAULT_RULES, is_edit=is_edit)
        assert parsed == (sheet, name, [], [], [], list(counters))
    assert msgspec.json.decode(msgspec.json.encode(sheet), type=registry.Sheet) == sheet


@FUZZ_SETTINGS
@given(generate_gt_sheet())
@example(gt.Sheet({"DEX": 65}, (Skill("DEX +", Training.NOVICE),)))
def test_any_sheet_round_trips_through_the_creation_form(sheet):
    form = capture_prompt(GT.build_sheet, "Rex", sheet, DEFAULT_RULES, NO_ANSWERS)
    answers = NO_ANSWERS.with_answer(form, [field.value for field in form.fields])
    assert GT.build_sheet("Rex", sheet, DEFAULT_RULES, answers) == sheet


def run_and_check_errors(action, *args):
    """Return the result of `action`, or None after an error or prompt within Discord's limits."""
    try:
        return action(*args)
    except UserError as error:
        message = str(error)
    except FormRequiredError as form:
        message = form.title + form.error_message
    except ChoiceRequiredError as choice:
        message, values = choice.text, [option.value for option in choice.options]
        assert 1 <= len(set(values)) == len(values) <= 25
        assert all(1 <= len(value) <= 100 for value in values)
    assert 0 < len(message) <= 2000
    return None


@pytest.mark.parametrize("game", [GT, TURBOPULP], ids=["GT", "TurboPulp"])
@FUZZ_SETTINGS
@given(
    prefix=st.sampled_from(["", "Skills: ", "Traits: ", "Conditions: ", "Counters: ", "Notes: "]),
    suffix=ANY_TEXT,
)
def test_any_text_is_rejected_or_gives_a_sheet_that_round_trips(game, prefix, suffix):
    run_and_check_errors(registry.detect_sheet_game, prefix + suffix, NO_ANSWERS)
    if parsed := run_and_check_errors(registry.parse_sheet, prefix + suffix, game, DEFAULT_RULES):
        text = registry.format_sheet(parsed.name, parsed.sheet)
        assert registry.parse_sheet(text, game, DEFAULT_RULES).sheet == parsed.sheet


@pytest.mark.parametrize(
    ("game", "sheet"), [(GT, GREGORY), (GT, None), (TURBOPULP, MELODY), (TURBOPULP, None)]
)
@FUZZ_SETTINGS
@given(prefix=st.sampled_from(["", "dex ", "6d10", "flair "]), suffix=ANY_TEXT)
@example(prefix="", suffix="")
@example(prefix="6d10", suffix=" vs 5")
@example(prefix="", suffix="great")
def test_any_roll_gives_a_result_an_error_or_a_prompt(game, sheet, prefix, suffix):
    roll, context = parse_roll_text(prefix + suffix).roll, make_context(sheet)
    suggestions = list(game.suggest_rolls(roll, context))
    assert all(suggestions)
    if not roll:
        assert suggestions
    run_and_check_errors(roll_expression, roll, lambda sides: sides)
    run_and_check_errors(game.plan_call, roll, [sheet] if sheet else [], DEFAULT_RULES, NO_ANSWERS)
    if plan := run_and_check_errors(game.plan_roll, roll, context):
        result = plan.check.roll_dice(lambda sides: 5)
        assert msgspec.json.decode(msgspec.json.encode(result), type=registry.Result) == result


@FUZZ_SETTINGS
@given(NAMES.filter(lambda name: name[0].isalnum()))
@example("plus,1.5")
@example("plus6d10")
def test_any_skill_on_a_sheet_can_be_rolled_by_its_name(name):
    sheet = gt.Sheet({"DEX": 65}, (Skill(name, Training.SPECIALIST),))
    check = plan_roll(GT, f"dex {name} vs 5", sheet).check
    assert (check.skill, check.difficulty) == (name, 3)
