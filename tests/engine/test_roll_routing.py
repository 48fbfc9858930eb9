"""Detection of the game for `/roll`, `/odds` and `/call`."""

import pytest

from bot.engine.prompts import NO_ANSWERS
from bot.engine.roll_routing import RollCommand, route_roll

from .support import (
    DEFAULT_RULES,
    GREGORY,
    GT,
    MELODY,
    TURBOPULP,
    capture_error_message,
    capture_prompt,
    make_sheet,
    plan_call,
    run_with_replies,
)

DICE = None


def detect_game(text, command=RollCommand.ROLL, sheets=(MELODY, GREGORY), *replies):
    return run_with_replies(
        lambda answers: route_roll(text, command, sheets, DEFAULT_RULES, answers), *replies
    ).game


@pytest.mark.parametrize("command", RollCommand)
@pytest.mark.parametrize("sheets", [(), (MELODY,), (GREGORY,), (MELODY, GREGORY)])
@pytest.mark.parametrize(
    ("text", "game"),
    [
        *(
            (text, GT)
            for text in ("6d10 vs 5", "dex", "65", "6 5", "6d10 5", "luck vs 5", "6d10 dex", "dxe")
        ),
        *(
            (text, TURBOPULP)
            for text in ("flair", "flair +1", "great", "6", "6 + 1", "occult", "flar", "flair vs 5")
        ),
        ("6 to hit 2 guards", TURBOPULP),
        ("3x flair", TURBOPULP),
        ("for flair", TURBOPULP),
        ("6 # 2d6", TURBOPULP),
    ],
)
def test_the_text_decides_the_game_whatever_the_sheets(text, game, sheets, command):
    assert detect_game(text, command, sheets) is game


@pytest.mark.parametrize(
    "text", ["d20", "2d6+1", "d20 vs 15", "6 4d6k3", "6#4d6k3", "4dF", "2t6", "max(d6,d8)", "4d6r1"]
)
def test_other_dice_are_rolled_but_never_called(text):
    assert detect_game(text) is DICE
    for command in (RollCommand.ODDS, RollCommand.CALL):
        assert f"`/{command} flair`" in capture_error_message(detect_game, text, command)


@pytest.mark.parametrize("text", ["6d10", "d10", "2d10 to climb", "5d10>=7", "6d10 t6"])
def test_a_bare_d10_pool_prompts_only_where_it_could_be_plain_dice(text):
    gt_option, dice_option = capture_prompt(detect_game, text).options
    assert detect_game(text, RollCommand.ROLL, (), gt_option.label) is GT
    assert detect_game(text, RollCommand.ROLL, (), dice_option.label) is DICE
    assert detect_game(text, RollCommand.ODDS) is GT


@pytest.mark.parametrize("text", ["6d10+2", "3d10!", "4d10k3"])
def test_d10s_with_other_notation_are_plain_dice(text):
    assert detect_game(text) is DICE


@pytest.mark.parametrize(
    ("text", "needs_gt_sheet"),
    [("flair", False), ("fla +1 # a", False), ("6", False), ("d20", False), ("luck", True)],
)
def test_the_gt_sheet_is_requested_only_if_it_matters(text, needs_gt_sheet):
    route = route_roll(
        text, RollCommand.ROLL, [MELODY], DEFAULT_RULES, NO_ANSWERS, has_gt_sheets=False
    )
    assert (route is None) == needs_gt_sheet


def test_names_on_a_sheet_identify_its_game():
    sheets = [make_sheet(GT, "Nerve 40"), make_sheet(TURBOPULP, "Special: Sorcery Poor"), GREGORY]
    games = [detect_game(text, RollCommand.CALL, sheets) for text in ("nerve", "glock", "sorc")]
    assert games == [GT, GT, TURBOPULP]


def test_a_word_that_fits_both_games_prompts_if_both_are_played():
    assert detect_game("d", RollCommand.CALL, [GREGORY]) is GT
    assert detect_game("d", RollCommand.CALL, [GREGORY, MELODY], "TurboPulp") is TURBOPULP


def test_a_mistyped_skill_in_a_call_prompts_with_the_skill():
    game = detect_game("flar x3", RollCommand.CALL)
    assert "Did you mean **Flair**?" in capture_prompt(plan_call, game, "flar x3").text
    assert plan_call(game, "flar x3", [], "Flair") == ("Flair", "", 3)


@pytest.mark.parametrize(
    ("text", "sheets", "game"),
    [
        ("any x4", [], TURBOPULP),
        ("any x4", [MELODY, GREGORY], TURBOPULP),
        ("any x4", [GREGORY], GT),
        ("any vs 6", [MELODY], GT),
        ("daring or tinkering x4", [GREGORY], TURBOPULP),
        ("dex or agi vs 5", [MELODY], GT),
    ],
)
def test_a_choice_is_routed_to_its_game(text, sheets, game):
    assert detect_game(text, RollCommand.CALL, sheets) is game


def test_2d10_before_a_skill_is_routed_to_turbopulp():
    assert detect_game("2d10 daring", sheets=[]) is TURBOPULP
