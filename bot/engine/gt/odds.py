"""Exact success probabilities for a dice pool, computed combinatorially."""

from collections import Counter
from fractions import Fraction
from functools import cache, lru_cache
from math import comb

from bot.engine.gt.rules import count_net_successes, is_success


@lru_cache(maxsize=256)
def compute_success_probabilities(
    pool: int, difficulty: int, adjusters: int, *, literal_failures: bool
) -> tuple[Fraction, ...]:
    """Return the probability of 0, 1, 2... successes when `adjusters` are burned optimally."""
    success_faces = sum(is_success(face, difficulty) for face in range(1, 11))
    max_shortfall = 9 - success_faces

    @cache
    def count_raisable(failure_count: int, shortfall: int, budget: int) -> Counter[int]:
        """Map each number of dice that `budget` can raise to the number of rolls that allow it.

        Considers `failure_count` dice, each at least `shortfall` below the difficulty.
        """
        if not failure_count:
            return Counter({0: 1})
        total_count = max(0, max_shortfall - shortfall + 1) ** failure_count
        if not total_count:
            return Counter()
        counts: Counter[int] = Counter()
        for closest_count in range(min(failure_count, budget // shortfall) + 1):
            remaining_counts = count_raisable(
                failure_count - closest_count, shortfall + 1, budget - closest_count * shortfall
            )
            for raised_count, count in remaining_counts.items():
                counts[closest_count + raised_count] += comb(failure_count, closest_count) * count
        # In the remaining rolls, `budget` runs out on dice that are exactly `shortfall` short.
        counts[min(failure_count, budget // shortfall)] += total_count - counts.total()
        return counts

    totals = [0] * (pool + 1)
    for botch_count in range(pool + 1):
        for success_count in range(pool - botch_count + 1):
            arrangements = (
                comb(pool, botch_count)
                * comb(pool - botch_count, success_count)
                * success_faces**success_count
            )
            failure_count = pool - botch_count - success_count
            for raised_count, count in count_raisable(failure_count, 1, adjusters).items():
                net_successes = count_net_successes(
                    success_count + raised_count,
                    botch_count,
                    pool,
                    literal_failures=literal_failures,
                )
                totals[net_successes] += arrangements * count
    return tuple(Fraction(total, 10**pool) for total in totals)
