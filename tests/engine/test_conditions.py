"""Conditions through the `Game` interface, and the dice that they and `-1d` take in GT."""

import pytest

from bot.engine import gt, redaction, registry, turbopulp
from bot.engine.conditions import clear_condition
from bot.engine.gt.resolver import assign_stat
from bot.engine.house_rules import HouseRules
from bot.engine.turbopulp.rules import Rank

from .support import (
    DEFAULT_RULES,
    GREGORY,
    GT,
    MELODY,
    TURBOPULP,
    capture_error_message,
    capture_prompt,
    list_labels,
    make_context,
    make_sheet,
    plan_roll,
    run_with_replies,
)

WOUNDED = make_sheet(
    GT, "DEX 65, STR 47, AGI 65, WIL 12; Skills: 3D Printing; Conditions: Wounded (-1d DEX, WIL)"
)


def add_condition(game, sheet, targets, *replies, penalty=1, rules=DEFAULT_RULES):
    return run_with_replies(
        lambda answers: game.add_condition(sheet, "Hurt", targets, penalty, rules, answers),
        *replies,
    )


def roll_fives(text, sheet):
    return plan_roll(GT, text, sheet).check.roll_dice(lambda sides: 5)


@pytest.mark.parametrize(
    ("game", "sheet", "targets", "effect"),
    [
        (GT, GREGORY, "dex", "-2d DEX"),
        (GT, GREGORY, "dexterity and agi, stre", "-2d DEX, AGI, STR"),
        (GT, GREGORY, "all stats", "-2d all"),
        (GT, GREGORY, "none", "-2d none"),
        (TURBOPULP, MELODY, "daring", "-2 Daring"),
    ],
)
def test_a_condition_is_added_and_cleared(game, sheet, targets, effect):
    updated = add_condition(game, sheet, targets, penalty=2)
    assert [(item.name, item.effect) for item in updated.conditions] == [("Hurt", effect)]
    assert registry.diff_sheets(sheet, updated) == [f"Condition Hurt ({effect})"]
    assert "already has" in capture_error_message(add_condition, game, updated, targets)
    assert clear_condition(updated, "hu") == sheet


def test_gt_targets_are_stats():
    assert GT.list_condition_targets(GREGORY, DEFAULT_RULES) == ["DEX", "STR"]
    assert add_condition(GT, GREGORY, "", "STR").conditions[0].stats == ("STR",)
    assert "one stat" in capture_error_message(add_condition, GT, GREGORY, "running")


def test_every_target_is_reachable_from_the_menu():
    names = [f"Art {letter}" for letter in "BCDEFGHIJKLMNOPQRSTU"]
    sheet = turbopulp.Sheet(ranks=dict.fromkeys(names[10:], Rank.POOR))
    rules = HouseRules(tuple(names[:10]))
    assert len(list_labels(capture_prompt(add_condition, TURBOPULP, sheet, "", rules=rules))) == 25
    updated = add_condition(TURBOPULP, sheet, "", ["Flair", "More"], "Art U", rules=rules)
    assert updated.conditions[0].skills == ("Flair", "Art U")


@pytest.mark.parametrize(
    "text", ["Hurt (-1 DEX, STR)", "Hurt: -1d dex, str", "Hurt (1 die from dex and strength)"]
)
def test_a_gt_condition_is_read_from_sheet_text(text):
    assert make_sheet(GT, f"Conditions: {text}\nDEX 65").conditions[0].effect == "-1d DEX, STR"


@pytest.mark.parametrize(
    ("text", "stat", "pool", "breakdown"),
    [
        ("str vs 5", "STR 47", 4, ""),
        ("dex vs 5", "DEX 65", 5, "6 dice − 1 Wounded = 5"),
        ("dex 6d10 vs 5", "DEX 65", 5, "6 dice − 1 Wounded = 5"),
        ("dex 5d10 vs 5", "DEX 65", 5, "6 dice − 1 Wounded = 5"),
        ("5d10 vs 5", "DEX 65", 5, "6 dice − 1 Wounded = 5"),
        ("6d10 vs 5", "AGI 65", 6, ""),
        ("dex +3d vs 5", "DEX 65", 8, "6 dice − 1 Wounded + 3 = 8"),
        ("dex + 3d printing vs 5", "DEX 65", 5, "6 dice − 1 Wounded = 5"),
        ("str-1d 5", "STR 47", 3, "4 dice − 1 = 3"),
        ("-1d str vs 5", "STR 47", 3, "4 dice − 1 = 3"),
        ("str vs 5 minus one die", "STR 47", 3, "4 dice − 1 = 3"),
        ("47 -1d10 vs 5", "STR 47", 3, "4 dice − 1 = 3"),
        ("9d10 -1d vs 5", "None", 8, "9 dice − 1 = 8"),
        ("wil +1d vs 5", "WIL 12", 1, "1 die − 1 Wounded + 1 = 1"),
    ],
)
def test_the_pool_and_odds_change_and_the_stat_does_not(text, stat, pool, breakdown):
    result = roll_fives(text, WOUNDED)
    check = result.check
    assert (str(check.stat), len(result.dice), check.pool_breakdown) == (stat, pool, breakdown)
    assert len(check.compute_odds().outcomes) == pool + 1


def test_a_value_prompts_if_its_stats_have_different_conditions():
    pools = [plan_roll(GT, "65 vs 5", WOUNDED, stat).check.pool for stat in ("DEX", "AGI")]
    assert pools == [5, 6]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("wil vs 5", "1 die − 1 Wounded = 0"),
        ("str -9d vs 5", "no dice"),
        ("50d10 +1d vs 5", "50 dice"),
        ("dex +1d6 vs 5", "d10s"),
        ("dex -1.5d vs 5", "whole number"),
    ],
)
def test_an_impossible_pool_is_rejected(text, cause):
    assert cause in capture_error_message(plan_roll, GT, text, WOUNDED)


def test_an_assigned_stat_must_give_the_dice_after_its_conditions():
    context = make_context(WOUNDED)
    result, _ = assign_stat(roll_fives("5d10 -1d vs 5", None), context, "DEX")
    assert result.check.pool_breakdown == "6 dice − 1 Wounded − 1 = 4"
    message = capture_error_message(assign_stat, roll_fives("6d10 vs 5", None), context, "DEX")
    assert "5 dice after Conditions, not 6" in message


def test_a_condition_added_after_the_roll_does_not_block_a_candidate():
    result = roll_fives("6d10 vs 5", gt.Sheet({"DEX": 65, "AGI": 65}))
    check = assign_stat(result, make_context(WOUNDED), "DEX")[0].check
    assert (check.stat.name, check.pool_breakdown) == ("DEX", "")


def test_redaction_removes_conditions_from_a_result():
    result = redaction.remove_sheet_values(roll_fives("dex -1d vs 5", WOUNDED))
    assert result.check.description == "4d10 vs 5"
