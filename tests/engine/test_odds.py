"""Exact probabilities, compared with enumeration, icepool and published tables."""

from collections import Counter
from fractions import Fraction
from itertools import product

import icepool
import pytest

from bot.engine.balances import EntryKind, Spend
from bot.engine.fairness import compute_p_value
from bot.engine.gt.odds import compute_success_probabilities
from bot.engine.house_rules import HouseRules

from .support import GREGORY, GT, TURBOPULP, plan_roll


def compute_best_result(dice, difficulty, points, literal_failures):
    success_count = 0
    for face in sorted(dice, reverse=True):
        points -= max(0, difficulty - face)
        success_count += face != 1 and points >= 0
    return (
        0
        if literal_failures and len(dice) > 2 * success_count
        else max(0, success_count - dice.count(1))
    )


def test_great_is_36_48_16():
    odds = plan_roll(TURBOPULP, "great").check.compute_odds()
    assert odds.outcomes == ["Strong Hit", "Weak Hit", "Miss"]
    assert [chance * 100 for chance in odds.distributions[0].probabilities] == [36, 48, 16]
    assert odds.distributions[0].success_probability == Fraction(84, 100)


@pytest.mark.parametrize("score", range(-1, 13))
def test_turbopulp_agrees_with_icepool(score):
    dice_met = 2 @ icepool.d10.map(lambda face: int(score >= face))
    probabilities = (
        plan_roll(TURBOPULP, f"5 {score - 5:+}").check.compute_odds().distributions[0].probabilities
    )
    assert probabilities == [dice_met.probability(dice) for dice in (2, 1, 0)]


@pytest.mark.parametrize(
    ("text", "literal_failures", "expected_percent"),
    [
        ("6d10 vs 5", False, 92.7),
        ("6d10 vs 9", False, 52.7),
        ("3d10 vs 9", True, 10.4),
        ("9d10 vs 9", True, 2.0),
    ],
)
def test_known_success_probabilities(text, literal_failures, expected_percent):
    odds = plan_roll(
        GT, text, rules=HouseRules(literal_failures=literal_failures)
    ).check.compute_odds()
    assert round(float(odds.distributions[0].success_probability) * 100, 1) == expected_percent


@pytest.mark.parametrize("difficulty", range(1, 11))
def test_three_dice_agree_with_enumeration(difficulty):
    for points, literal_failures in product(range(10), (False, True)):
        rolls = product(range(1, 11), repeat=3)
        counts = Counter(
            compute_best_result(dice, difficulty, points, literal_failures) for dice in rolls
        )
        expected = tuple(Fraction(counts[successes], 1000) for successes in range(4))
        assert (
            compute_success_probabilities(3, difficulty, points, literal_failures=literal_failures)
            == expected
        )


@pytest.mark.parametrize("literal_failures", [False, True])
@pytest.mark.parametrize(("difficulty", "points"), [(3, 5), (7, 5), (10, 9)])
def test_six_dice_with_burns_agree_with_icepool(difficulty, points, literal_failures):
    rolls = icepool.d10.pool(6).expand()
    oracle = rolls.map(
        lambda dice: compute_best_result(dice, difficulty, points, literal_failures), star=False
    )
    expected = tuple(oracle.probability(successes) for successes in range(7))
    assert (
        compute_success_probabilities(6, difficulty, points, literal_failures=literal_failures)
        == expected
    )


def test_the_largest_pool_agrees_with_icepool():
    net_successes = (50 @ icepool.d10.map(lambda face: (face >= 8) - (face == 1))).map(
        lambda n: max(0, n)
    )
    assert compute_success_probabilities(50, 8, 0, literal_failures=False) == tuple(
        net_successes.probability(n) for n in range(51)
    )
    with_burns = compute_success_probabilities(50, 10, 9, literal_failures=False)
    assert sum(with_burns) == 1
    assert min(with_burns) >= 0


def test_odds_burn_only_the_remaining_adjusters():
    odds = plan_roll(
        GT, "dex vs 7", GREGORY, spends=[Spend(EntryKind.BURN, "DEX", 2)]
    ).check.compute_odds()
    assert [distribution.name for distribution in odds.distributions] == [
        "Unaided",
        "Burning up to 3",
    ]
    assert odds.distributions[1].probabilities == compute_success_probabilities(
        6, 7, 3, literal_failures=False
    )


@pytest.mark.parametrize(
    ("statistic", "expected_p_value"),
    [
        (0, 1),
        (2.088, 0.99),
        (4.168, 0.9),
        (8.343, 0.5),
        (16.919, 0.05),
        (21.666, 0.01),
        (27.877, 0.001),
    ],
)
def test_p_values_match_the_chi_squared_table_at_nine_degrees_of_freedom(
    statistic, expected_p_value
):
    expected = 10**10
    deviation = round((statistic * expected / 2) ** 0.5)
    counts = [expected + deviation, expected - deviation, *[expected] * 8]
    assert compute_p_value(counts) == pytest.approx(expected_p_value, rel=1e-3)
