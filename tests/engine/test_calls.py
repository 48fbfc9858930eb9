"""Calls that offer a choice, typed answers, repeat counts, and text that repeats a roll."""

import pytest

from bot.engine.parsing.call_choices import offers_choice

from .support import (
    GREGORY,
    GT,
    MELODY,
    TURBOPULP,
    capture_error_message,
    capture_prompt,
    list_labels,
    make_context,
    make_sheet,
    plan_call,
    plan_roll,
    roll_expression,
    run_with_replies,
)

SHEETS = {GT.name: GREGORY, TURBOPULP.name: MELODY}


def roll_fives(game, text, *replies):
    return plan_roll(game, text, SHEETS[game.name], *replies).check.roll_dice(lambda sides: 5)


def resolve_call(game, text, sheet, *replies):
    return run_with_replies(
        lambda answers: game.resolve_call(text, make_context(sheet, answers=answers)), *replies
    )


@pytest.mark.parametrize(
    ("game", "text", "expected", "replies", "expected_roll"),
    [
        (TURBOPULP, "Any x4 # chase", ("any", "chase", 4), ["Flair"], "Flair"),
        (TURBOPULP, "x2 any skill -1", ("any -1", "", 2), ["Daring"], "Daring -1"),
        (TURBOPULP, "either dar or tink", ("Daring or Tinkering", "", 1), ["Tink"], "Tinkering"),
        (
            TURBOPULP, "daring, flair, or occult +1 x4", ("Daring or Flair or Occult +1", "", 4),
            ["Flair"], "Flair +1",
        ),
        (TURBOPULP, "flair x2", ("Flair", "", 2), [], "Flair"),
        (GT, "any vs 6", ("any vs 6", "", 1), ["DEX", "Glock"], "DEX Glock 19 vs 6"),
        (GT, "any stat 6", ("any vs 6", "", 1), ["STR", "No skill"], "STR vs 6"),
        (GT, "any -1d vs 6", ("any -1d vs 6", "", 1), ["STR", "Untr"], "STR -1d untrained vs 6"),
        (GT, "any running vs 6", ("any + Running vs 6", "", 1), ["STR"], "STR + Running vs 6"),
        (GT, "dex or agi vs 5 x3", ("DEX or AGI vs 5", "", 3), ["DEX"], "DEX vs 5"),
        (GT, "vs 5 dex/str", ("DEX or STR vs 5", "", 1), ["STR"], "STR vs 5"),
        (GT, "dex -1d vs 5", ("DEX -1d vs 5", "", 1), [], "DEX -1d vs 5"),
        (
            GT, "dex fight or flight untrained vs 5", ("DEX fight Or flight untrained vs 5", "", 1),
            [], "DEX fight Or flight untrained vs 5",
        ),
    ],
)  # fmt: skip
def test_a_call_resolves_to_a_roll_that_matches_it(game, text, expected, replies, expected_roll):
    sheet = SHEETS[game.name]
    call = plan_call(game, text, [sheet])
    assert (call, offers_choice(call.text)) == (expected, bool(replies))
    assert resolve_call(game, call.text, sheet, *replies) == expected_roll
    assert game.matches_call(call.text, roll_fives(game, expected_roll))


def test_a_choice_lists_the_rollers_own_values():
    prompt = capture_prompt(resolve_call, TURBOPULP, "Daring or Flair", MELODY)
    assert list_labels(prompt) == ["Daring: Good (5)", "Flair: Great (6)"]
    assert resolve_call(GT, "any vs 6", None, "PSY") == "PSY vs 6"


def test_a_name_that_contains_a_keyword_offers_no_choice():
    sheet = make_sheet(GT, '"Fight or Flight" 40')
    call = plan_call(GT, "fight or flight vs 5", [sheet])
    assert not offers_choice(call.text)
    assert plan_roll(GT, call.text, sheet).check.pool == 4


@pytest.mark.parametrize(("game", "text"), [(TURBOPULP, "flair or zebra"), (GT, "dex or vs 5")])
def test_an_unknown_alternative_is_rejected(game, text):
    assert "after “or”" in capture_error_message(plan_call, game, text)


@pytest.mark.parametrize(
    ("game", "call_text", "matching", "other"),
    [
        (TURBOPULP, "Flair +1", "flair +1", "daring +1"),
        (TURBOPULP, "Daring or Tinkering", "tinkering -1", "flair"),
        (TURBOPULP, "any", "daring", "great"),
        (TURBOPULP, "Great (6)", "6", "flair"),
        (GT, "DEX vs 5", "dex glock vs 5", "dex vs 6"),
        (GT, "DEX vs 5", "6d10 vs 5", "str vs 5"),
        (GT, "DEX glock vs 5", "dex glock 19 vs 5", "dex running vs 5"),
        (GT, "DEX or AGI vs 5", "dex vs 5", "str vs 5"),
        (GT, "any vs 6", "9d10 vs 6", "str vs 5"),
        (GT, "9d10 vs 5", "9 vs 5", "8d10 vs 5"),
        (GT, "DEX -1d vs 5", "dex -1d vs 5", "dex vs 5"),
        (TURBOPULP, "Flair -2", "flair -2", "flair"),
        (TURBOPULP, "any -2", "daring -2", "daring -1"),
    ],
)
def test_a_typed_roll_matches_only_its_call(game, call_text, matching, other):
    assert game.matches_call(call_text, roll_fives(game, matching))
    assert not game.matches_call(call_text, roll_fives(game, other))


@pytest.mark.parametrize(("game", "text"), [(GT, "5d10 vs 5"), (GT, "dex 5"), (TURBOPULP, "flair")])
def test_a_roll_has_a_count_of_up_to_30(game, text):
    sheet = SHEETS[game.name]
    counts = [plan_roll(game, text + suffix, sheet).count for suffix in ("", " x3", " 30 times")]
    assert counts == [1, 3, 30]
    assert "30" in capture_error_message(plan_roll, game, f"{text} x31", sheet)
    assert "at least one" in capture_error_message(plan_roll, game, f"{text} x0", sheet)


@pytest.mark.parametrize(
    ("game", "text", "replies", "expected", "expected_without_training"),
    [
        (GT, "dex glock 5 # a note", [], "DEX Glock 19 vs 5", "DEX Glock 19 vs 5"),
        (GT, "dex Sniping vs 5", ["Untrained"], "DEX Sniping untrained vs 5", "DEX Sniping vs 5"),
        (GT, "dex Sniping trained vs 5", [], "DEX Sniping trained vs 5", "DEX Sniping vs 5"),
        (GT, "dex novice vs 5 -1d", [], "DEX -1d novice vs 5", "DEX -1d vs 5"),
        (GT, "dex C# vs 5", ["Related"], "DEX related C# vs 5", "DEX C# vs 5"),
        (GT, "dex + 50 Cal related vs 5", [], "DEX related 50 Cal vs 5", "DEX + 50 Cal vs 5"),
        (GT, "9 5 x2", [], "9d10 vs 5", "9d10 vs 5"),
        (GT, "83 vs 5", [], "83 vs 5", "83 vs 5"),
        (TURBOPULP, "+1 fla", [], "Flair +1", "Flair +1"),
        (TURBOPULP, "4", [], "Fair (4)", "Fair (4)"),
    ],
)
def test_roll_text_repeats_a_roll(game, text, replies, expected, expected_without_training):
    result = roll_fives(game, text, *replies)
    assert game.format_roll_text(result) == expected
    assert game.format_roll_text(result, includes_training=False) == expected_without_training
    assert roll_fives(game, expected) == result


def test_roll_text_repeats_a_dice_expression():
    result = roll_expression("4d6k3 x2; d20+1>=5 # a note", lambda sides: 2)
    assert roll_expression(result.subject, lambda sides: 2) == result
