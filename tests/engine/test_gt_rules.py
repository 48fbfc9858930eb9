"""GT's success counting, difficulty shifts and adjuster burns."""

from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.engine.balances import Balances, EntryKind, Spend
from bot.engine.gt.rules import Stat, compute_burn_offers
from bot.engine.house_rules import HouseRules

from .support import (
    DEFAULT_RULES,
    FUZZ_SETTINGS,
    GREGORY,
    GT,
    capture_error_message,
    make_roller,
    make_sheet,
    plan_roll,
)

LITERAL_RULES = HouseRules(literal_failures=True)


def roll_dex(difficulty, dice, stat=None, rules=DEFAULT_RULES):
    faces = [int(face) for face in dice.split()]
    sheet = make_sheet(GT, f"DEX {stat or 10 * len(faces)}")
    return plan_roll(GT, f"dex vs {difficulty}", sheet, rules=rules).check.roll_dice(
        make_roller(*faces)
    )


def make_burn_balances(points):
    return Balances((Spend(EntryKind.BURN, "DEX", points),))


@pytest.mark.parametrize(
    ("value", "burned_points", "pool", "adjusters", "current_value"),
    [
        (65, 0, 6, 5, 65),
        (65, 1, 6, 4, 64),
        (65, 5, 6, 0, 60),
        (62, 5, 6, 0, 60),
        (509, 0, 50, 9, 509),
    ],
)
def test_a_stat_gives_dice_and_adjusters(value, burned_points, pool, adjusters, current_value):
    stat = Stat("DEX", value, burned_points)
    assert (stat.pool, stat.adjusters, str(stat)) == (pool, adjusters, f"DEX {current_value}")


@pytest.mark.parametrize(
    ("stat", "difficulty", "dice", "expected_title", "expected_offers"),
    [
        (65, 3, "8 2 3 5 1 9", "3 successes", [(4, 1)]),
        (65, 7, "7 6 5 4 2 2", "1 success", [(2, 1), (3, 3)]),
        (66, 7, "7 6 5 4 2 2", "1 success", [(2, 1), (3, 3), (4, 6)]),
        (65, 7, "1 6 5 2 2 2", "Failure", [(1, 3)]),
        (60, 7, "7 6 5 4 2 2", "1 success", []),
        (29, 1, "1 2", "Failure", []),
        (29, 2, "1 1", "Failure", []),
        (39, 5, "1 1 9", "Failure", []),
        (109, 5, "4 " * 10, "Failure", [(n, n) for n in range(1, 10)]),
    ],
)
def test_dice_determine_the_result_and_open_offers(
    stat, difficulty, dice, expected_title, expected_offers
):
    result = roll_dex(difficulty, dice, stat)
    assert result.title == expected_title
    assert [
        (offer.successes, offer.cost) for offer in result.open_offers.values()
    ] == expected_offers


def test_botches_cancel_the_highest_successes_and_then_raised_dice():
    assert roll_dex(3, "8 2 3 5 1 9").cancelled_indexes == [5]
    assert roll_dex(3, "8 1 3 5 1 9").cancelled_indexes == [5, 0]
    result, _ = roll_dex(7, "1 5 6 2 2 2", 65).burn_adjusters(1, GREGORY, Balances())
    assert result.cancelled_indexes == [2]


@pytest.mark.parametrize(
    ("dice", "expected_default", "expected_literal"),
    [("9 2 2", 1, 0), ("9 9 2 2", 2, 2), ("9 9 1 2", 1, 1), ("9 9 1 2 2", 1, 0), ("9 1", 0, 0)],
)
def test_failed_dice_count_only_under_the_literal_rule(dice, expected_default, expected_literal):
    assert roll_dex(5, dice).successes == expected_default
    assert roll_dex(5, dice, rules=LITERAL_RULES).successes == expected_literal


@pytest.mark.parametrize(
    ("text", "expected_shifted", "difficulty"),
    [
        ("dex glock 19 vs 5", 3, 3),
        ("dex running vs 5", 5, 5),
        ("dex vs 5", 5, 5),
        ("dex related vs 5", 7, 7),
        ("dex swimming vs 5", 7, 7),
        ("dex military training vs 5", 7, 7),
        ("dex untrained vs 5", 9, 9),
        ("dex untrained vs 8", 12, 10),
        ("dex glock 19 vs 2", 0, 1),
    ],
)
def test_training_shifts_the_difficulty_within_1_to_10(text, expected_shifted, difficulty):
    check = plan_roll(GT, text, GREGORY).check
    assert (check.shifted_difficulty, check.difficulty) == (expected_shifted, difficulty)


def test_a_listed_skill_overrides_a_category():
    sheet = make_sheet(GT, "DEX 65; Skills: Army (category: swimming), Swimming (specialist)")
    assert plan_roll(GT, "dex swim vs 5", sheet).check.difficulty == 3


@pytest.mark.parametrize(("slot_limit", "has_warning"), [(0, False), (4, False), (3, True)])
def test_a_sheet_over_the_slot_limit_has_a_warning(slot_limit, has_warning):
    assert GREGORY.slot_count == 4
    assert bool(GREGORY.list_warnings(HouseRules(skill_slots=slot_limit))) is has_warning


def test_a_burn_lowers_only_that_stat_and_never_the_pool():
    result, spend = roll_dex(3, "8 2 3 5 1 9", 65).burn_adjusters(1, GREGORY, Balances())
    assert (result.title, spend) == ("4 successes", Spend(EntryKind.BURN, "DEX", 1))
    assert list(map(str, GREGORY.list_stats(Balances((spend,))))) == ["DEX 64", "STR 47"]
    assert plan_roll(GT, "dex vs 5", GREGORY, spends=make_burn_balances(5).spends).check.pool == 6


def test_a_later_offer_costs_only_what_is_not_yet_paid():
    first, spend = roll_dex(7, "7 6 5 4 2 2", 65).burn_adjusters(1, GREGORY, Balances())
    assert list(first.with_balances(GREGORY, Balances((spend,))).open_offers) == [2]
    second, second_spend = first.burn_adjusters(2, GREGORY, Balances((spend,)))
    assert (second.successes, second_spend.amount, second.spend_description) == (
        3,
        2,
        "burned 3 DEX",
    )


@pytest.mark.parametrize("offer_number", [-1, 0, 1, 2, 9])
def test_a_paid_or_nonexistent_offer_is_rejected(offer_number):
    result, _ = roll_dex(7, "7 6 5 4 2 2", 65).burn_adjusters(2, GREGORY, Balances())
    assert "no offer" in capture_error_message(
        result.burn_adjusters, offer_number, GREGORY, make_burn_balances(3)
    )


def test_a_burn_is_validated_against_the_current_sheet():
    result = roll_dex(7, "7 6 5 4 2 2", 65)
    assert "needs 3 points" in capture_error_message(
        result.burn_adjusters, 2, GREGORY, make_burn_balances(3)
    )
    assert "no longer" in capture_error_message(
        result.burn_adjusters, 1, make_sheet(GT, "STR 47"), Balances()
    )


def test_editing_a_stat_does_not_refund_burned_points():
    assert GREGORY.with_stat("DEX", 77).find_stat("DEX", make_burn_balances(5)).adjusters == 2


def count_net_successes(dice, difficulty, literal_failures):
    success_count = sum(face >= difficulty and face != 1 for face in dice)
    return (
        0
        if literal_failures and len(dice) - success_count > success_count
        else max(0, success_count - dice.count(1))
    )


@FUZZ_SETTINGS
@given(
    st.lists(st.integers(1, 10), min_size=1, max_size=5),
    st.integers(1, 10),
    st.integers(0, 9),
    st.booleans(),
)
def test_offers_match_a_brute_force_search_for_the_cheapest_burns(
    dice, difficulty, points, literal_failures
):
    increment_ranges = [range(1 if face == 1 else min(points, 10 - face) + 1) for face in dice]
    outcomes = sorted(
        (
            sum(increments),
            -count_net_successes(
                [*map(sum, zip(dice, increments, strict=True))], difficulty, literal_failures
            ),
        )
        for increments in product(*increment_ranges)
        if sum(increments) <= points
    )
    expected = []
    for cost, negated_successes in outcomes:
        if not expected or -negated_successes > expected[-1][0]:
            expected.append((-negated_successes, cost))
    offers = compute_burn_offers(dice, difficulty, points, literal_failures=literal_failures)
    assert [(offer.successes, offer.cost) for offer in offers] == expected
    assert all(
        offer.cost == sum(difficulty - dice[index] for index in offer.raised_indexes)
        for offer in offers
    )
