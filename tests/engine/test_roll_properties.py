"""Properties of the roll grammar and its parsers, over every answer to every prompt."""

import random

import msgspec
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from bot.engine import registry
from bot.engine.dice_parser import plan_dice
from bot.engine.errors import UserError
from bot.engine.parsing.call_choices import offers_choice
from bot.engine.parsing.roll_grammar import parse_check
from bot.engine.parsing.suggestions import format_suggestion_label
from bot.engine.prompts import NO_ANSWERS, ChoiceRequiredError, FormRequiredError
from bot.engine.roll_routing import RollCommand, route_roll
from bot.engine.text import normalize_whitespace

from .support import DEFAULT_RULES, FUZZ_SETTINGS, GREGORY, GT, MELODY, TURBOPULP, make_context

# These resemble no name or keyword, so an accepted roll can only keep them.
PROSE = ["zebra", "quokka", "Ñandú", "剣道"]
GAME_TOKENS = [
    "dex", "dxe", "str", "for", "glock", "19", "running", "untrained", "65", "6d10", "5", "vs 5",
    "vs", "at", "t6", "flair", "fliar", "great", "fair", "f", "+1", "-", "- 2", "x3", "to", "my",
    "one", "#", ",", "(", ")", "!", ">", "🔥", "-1d", "+2d", "or", "any",
]  # fmt: skip
DICE_TOKENS = [
    "d20", "2d6", "4d6k3", "3d10", "dF", "d%", "5k3", "2", "10", "+", "-", "*", "/", "(", ")", "!",
    "e5", "k1", "d1", "dl", "t4", "f1", ">=4", "vs 4", "min2", "max(", ",", ";", "#", "x2", "x",
    "repeat(", "adv", "drop lowest", "and",
]  # fmt: skip
NOISE = [*"²٣İſK×≤⇒‹›`\"'.:<@\\\n\u200d", "9" * 30, "0", "1.5", "ſix", "dice"]
MAX_PROMPT_DEPTH = 12


def generate_roll(first_tokens, tokens):
    pairs = st.tuples(st.sampled_from([" ", " ", ""]), st.sampled_from(tokens))
    tails = st.lists(pairs.map("".join), max_size=6).map("".join)
    return st.tuples(st.sampled_from(first_tokens), tails).map("".join)


PADDED_PROSE = [f" {word} " for word in PROSE] * 2
GAME_ROLLS = generate_roll(["dex", "6d10", "flair", "great", ""], GAME_TOKENS + PADDED_PROSE)
DICE_ROLLS = generate_roll(["d20", "4d6", "(2d6", "3 2d8", "2d10+"], DICE_TOKENS + PADDED_PROSE)
ANY_ROLLS = st.one_of(
    generate_roll(["", "dex", "flair", "2d6"], GAME_TOKENS + DICE_TOKENS + NOISE), st.text()
)


def iter_outcomes(action, answers=NO_ANSWERS, depth=0):
    """Yield each result that some sequence of answers leads to. Check each error and prompt."""
    assert depth < MAX_PROMPT_DEPTH
    try:
        yield action(answers)
        return
    except UserError as error:
        message, prompt, replies = str(error), None, []
    except FormRequiredError as form:
        message, prompt, replies = form.title, form, ["65"]
    except ChoiceRequiredError as choice:
        message, prompt, replies = choice.text, choice, [option.value for option in choice.options]
        assert 1 <= len(set(replies)) == len(replies) <= 25
        assert all(1 <= len(reply) <= 100 for reply in replies)
        replies = replies[:1] if len(replies) >= 10 else replies  # difficulties, ranks and stats
    assert 0 < len(message) <= 2000
    for reply in replies:
        yield from iter_outcomes(action, answers.with_answer(prompt, [reply]), depth + 1)


def assert_prose_is_kept(text, output):
    for word in PROSE:
        assert output.count(word) >= text.count(word), output


@FUZZ_SETTINGS
@given(ANY_ROLLS.map(normalize_whitespace))
def test_the_parts_cover_every_character(text):
    assert "".join(part.text for part in parse_check(text)).replace(" ", "") == text.replace(
        " ", ""
    )


@pytest.mark.parametrize(
    ("game", "sheet"), [(GT, GREGORY), (GT, None), (TURBOPULP, MELODY), (TURBOPULP, None)]
)
@FUZZ_SETTINGS
@given(text=GAME_ROLLS)
def test_no_word_of_an_accepted_roll_or_call_is_lost(game, sheet, text):
    for plan in iter_outcomes(lambda a: game.plan_roll(text, make_context(sheet, answers=a))):
        assert_prose_is_kept(text, f"{plan.check.description} {plan.note}")
    party = [sheet] if sheet else []
    for call in iter_outcomes(lambda a: game.plan_call(text, party, DEFAULT_RULES, a)):
        assert_prose_is_kept(text, f"{call.text} {call.note}")


@FUZZ_SETTINGS
@given(DICE_ROLLS)
@example("d20 x2 - attack")
@example("d20x2(attack)")
def test_accepted_dice_lose_no_word_and_round_trip(text):
    generator = random.Random(0)
    for plan in iter_outcomes(lambda answers: plan_dice(text, answers)):
        assert_prose_is_kept(text, plan.note)
        assert plan_dice(plan.description, NO_ANSWERS).description == plan.description
        for result in iter_outcomes(
            lambda _, plan=plan: plan.roll_dice(lambda sides: generator.randint(1, sides))
        ):
            assert msgspec.json.decode(msgspec.json.encode(result), type=registry.Result) == result
            assert len("\n".join(result.format_lines())) <= 3500


@pytest.mark.parametrize("command", RollCommand)
@FUZZ_SETTINGS
@given(text=ANY_ROLLS)
def test_any_text_gives_a_plan_a_user_error_or_a_prompt(command, text):
    def plan_command(answers):
        game = route_roll(text, command, [MELODY, GREGORY], DEFAULT_RULES, answers).game
        if not game:
            return plan_dice(text, answers).description
        sheet = GREGORY if game is GT else MELODY
        if command is RollCommand.CALL:
            return game.plan_call(text, [sheet], DEFAULT_RULES, answers).text
        return game.plan_roll(text, make_context(sheet, answers=answers)).check.description

    assert all(iter_outcomes(plan_command))
    assert all(iter_outcomes(lambda answers: plan_dice(text, answers).description))


@pytest.mark.parametrize(("game", "sheet"), [(GT, GREGORY), (TURBOPULP, MELODY)])
@FUZZ_SETTINGS
@given(value=GAME_ROLLS, description=st.text(), addition=st.sampled_from(["", " +2", " vs 7"]))
def test_a_label_is_parsed_as_its_value(game, sheet, value, description, addition):
    def list_plans(text):
        return list(iter_outcomes(lambda a: game.plan_roll(text, make_context(sheet, answers=a))))

    label = format_suggestion_label(value, description)
    assert list_plans(label + addition) == list_plans(value + addition)


@pytest.mark.parametrize(("game", "sheet"), [(GT, GREGORY), (TURBOPULP, MELODY)])
@FUZZ_SETTINGS
@given(text=GAME_ROLLS)
@example(text="dex dex - x3 one")
@example(text="dex untrained my")
@example(text="dex my ,dex")
def test_roll_text_repeats_any_roll_without_a_prompt(game, sheet, text):
    for plan in iter_outcomes(lambda a: game.plan_roll(text, make_context(sheet, answers=a))):
        repeat_text = game.format_roll_text(plan.check.roll_dice(lambda sides: 5))
        repeat = game.plan_roll(repeat_text, make_context(plan.updated_sheet or sheet))
        assert repeat.check.description.lower() == plan.check.description.lower()
        assert repeat.count == 1


@pytest.mark.parametrize(
    ("game", "sheet", "original"), [(GT, GREGORY, "dex glock vs 5"), (TURBOPULP, MELODY, "flair")]
)
@FUZZ_SETTINGS
@given(text=GAME_ROLLS | ANY_ROLLS)
@example(text="dexx3")
def test_any_correction_keeps_the_dice(game, sheet, original, text):
    result = game.plan_roll(original, make_context(sheet)).check.roll_dice(lambda sides: 5)
    for correction in iter_outcomes(
        lambda answers: game.correct_roll(result, text, make_context(sheet, answers=answers))
    ):
        assert correction.result.dice == result.dice
        assert_prose_is_kept(text, f"{correction.result.check.description} {correction.note}")


@pytest.mark.parametrize(("game", "sheet"), [(GT, GREGORY), (TURBOPULP, MELODY)])
@FUZZ_SETTINGS
@given(text=generate_roll(["any", "dex or str", "flair or daring"], GAME_TOKENS + PADDED_PROSE))
def test_any_accepted_choice_loses_no_word_and_resolves(game, sheet, text):
    for call in iter_outcomes(lambda a: game.plan_call(text, [sheet], DEFAULT_RULES, a)):
        assert_prose_is_kept(text, f"{call.text} {call.note}")
        for roll_text in iter_outcomes(
            lambda a, call=call: game.resolve_call(call.text, make_context(sheet, answers=a))
        ):
            assert not offers_choice(roll_text)
