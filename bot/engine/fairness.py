"""Pearson's chi-squared test for the uniformity of d10 rolls."""

import math
from collections.abc import Sequence

MIN_DICE = 50  # the test is unreliable below an expected count of five per face


def compute_p_value(face_counts: Sequence[int]) -> float:
    """Return the chance that fair d10s deviate at least as much as the ten `face_counts`."""
    expected = sum(face_counts) / len(face_counts)
    statistic = sum((observed - expected) ** 2 for observed in face_counts) / expected
    # The upper tail at nine degrees of freedom has this closed form.
    series = 1 + statistic / 3 + statistic**2 / 15 + statistic**3 / 105
    return (
        math.erfc(math.sqrt(statistic / 2))
        + math.sqrt(2 * statistic / math.pi) * math.exp(-statistic / 2) * series
    )
