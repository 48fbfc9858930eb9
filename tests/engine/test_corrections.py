"""Resolving a roll again with the same dice, and the validation of stored results."""

from copy import replace

import msgspec
import pytest

from bot.engine import registry
from bot.engine.balances import Balances, EntryKind, Spend
from bot.engine.prompts import NO_ANSWERS

from .support import (
    DEFAULT_RULES,
    GT,
    MELODY,
    TURBOPULP,
    capture_error_message,
    make_context,
    make_roller,
    make_sheet,
    plan_roll,
    run_with_replies,
)

REX = make_sheet(GT, "DEX 65, AGI 62, STR 47; Skills: Glock 19 (specialist), Brawling")


def roll_dice(game, text, sheet, spends=()):
    check = plan_roll(game, text, sheet, spends=spends).check
    return check.roll_dice(make_roller(7, 6, 5, 4, 2, 2))


def correct_roll(game, result, text, sheet, *replies, spends=()):
    return run_with_replies(
        lambda answers: game.correct_roll(
            result, text, make_context(sheet, spends, answers=answers)
        ),
        *replies,
    )


@pytest.mark.parametrize(
    ("original", "text", "expected"),
    [
        ("dex glock vs 5", "vs 7", "DEX Glock 19 vs 7"),
        ("dex glock vs 5", "7", "DEX Glock 19 vs 7"),
        ("dex glock vs 5", "agi", "AGI Glock 19 vs 5"),
        ("dex glock vs 5", "brawl", "DEX Brawling vs 5"),
        ("dex glock vs 6", "agi brawling vs 5", "AGI Brawling vs 5"),
        ("dex glock vs 5", "untrained", "DEX Glock 19 untrained vs 5"),
        ("dex glock vs 5", "no skill", "DEX vs 5"),
        ("dex Sniping untrained vs 5", "vs 3", "DEX Sniping untrained vs 3"),
        ("dex untrained vs 5", "trained", "DEX vs 5"),
        ("dex -1d vs 5", "agi", "AGI -1d vs 5"),
        ("dex -2d vs 5", "str +0d", "STR vs 5"),
        ("6d10 vs 5", "vs 7", "6d10 vs 7"),
        ("6d10 vs 5", "dex", "DEX vs 5"),
        ("58 vs 5", "vs 7", "58 vs 7"),
    ],
)
def test_a_gt_correction_keeps_what_its_text_omits(original, text, expected):
    result = roll_dice(GT, original, REX)
    assert correct_roll(GT, result, text, REX).result == roll_dice(GT, expected, REX)


def test_a_gt_correction_resets_burns_and_ignores_later_conditions():
    result, spend = roll_dice(GT, "dex vs 7", REX).burn_adjusters(2, REX, Balances())
    result = result.with_balances(REX, Balances((spend,)))
    wounded = GT.add_condition(REX, "Wounded", "dex", 1, DEFAULT_RULES, NO_ANSWERS)
    for text in ("vs 6", "dex vs 6"):
        assert correct_roll(GT, result, text, wounded).result == roll_dice(GT, "dex vs 6", REX)


def test_a_correction_can_add_a_stat():
    correction = correct_roll(GT, roll_dice(GT, "dex vs 5", REX), "per # oops", REX, "61")
    assert (correction.updated_sheet.stats["PER"], correction.note) == (61, "oops")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        *((text, "`/undo void:True`") for text in ("str", "-1d", "5d10 vs 7", "dex -9d")),
        ("vs 7 x2", "one roll"),
        ("dex vs 5", "nothing changed"),
        ("vs 11", "1 to 10"),
    ],
)
def test_an_impossible_gt_correction_is_rejected(text, cause):
    assert cause in capture_error_message(correct_roll, GT, roll_dice(GT, "dex 5", REX), text, REX)


@pytest.mark.parametrize(
    ("original", "text", "expected"),
    [
        ("flair -1", "daring +1", "daring +1"),
        ("flair -1", "daring", "daring -1"),
        ("flair -1", "+0", "flair"),
        ("great", "+1", "great +1"),
        ("great +1", "good", "good +1"),
    ],
)
def test_a_turbopulp_correction_keeps_what_its_text_omits(original, text, expected):
    corrected = correct_roll(TURBOPULP, roll_dice(TURBOPULP, original, MELODY), text, MELODY).result
    assert corrected == roll_dice(TURBOPULP, expected, MELODY)


def test_a_turbopulp_correction_keeps_forward_resets_spends_and_counts_a_use():
    result = roll_dice(TURBOPULP, "daring", MELODY, [Spend(EntryKind.FORWARD)])
    result = replace(result, trait="Pit fighter", took_forward=True)
    use = Spend(EntryKind.SKILL_USE, "Occult")
    correction = correct_roll(TURBOPULP, result, "occult", MELODY, spends=[use])
    corrected = correction.result
    assert (corrected.check.score, corrected.trait, corrected.took_forward) == (4, "", False)
    assert (corrected.check.use_count, correction.spend) == ((2, 3), use)
    assert correct_roll(TURBOPULP, corrected, "flair", MELODY).spend is None


def test_a_turbopulp_correction_ignores_a_later_condition_on_the_same_skill():
    result = roll_dice(TURBOPULP, "flair", MELODY)
    shaken = TURBOPULP.add_condition(MELODY, "Shaken", "all", 1, DEFAULT_RULES, NO_ANSWERS)
    assert correct_roll(TURBOPULP, result, "+1", shaken).result.check.score == 7


@pytest.mark.parametrize(
    ("game", "text", "fields"),
    [
        *((GT, "2d10 vs 8", {"taken": taken}) for taken in (-1, 3)),
        *(
            (game, text, {"dice": dice})
            for game, text in ((GT, "2d10 vs 8"), (TURBOPULP, "great"))
            for dice in ([], [5], [5, 5, 5], [0, 5], [5, 11])
        ),
    ],
)
def test_decoding_rejects_an_impossible_result(game, text, fields):
    stored = msgspec.to_builtins(roll_dice(game, text, None))
    with pytest.raises(ValueError, match="must be"):
        msgspec.json.decode(msgspec.json.encode(stored | fields), type=registry.Result)
