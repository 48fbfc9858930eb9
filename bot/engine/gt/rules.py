"""GT's success counting, and the cost of burning adjusters."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from msgspec import Struct

BOTCH = 1
DIFFICULTIES = range(1, 11)
MAX_ADJUSTERS = 9


class Training(StrEnum):
    SPECIALIST = "specialist"
    TRAINED = "trained"
    RELATED = "related"
    NOVICE = "novice"
    UNTRAINED = "untrained"

    @property
    def shift(self) -> int:
        return _DIFFICULTY_SHIFTS[self]


_DIFFICULTY_SHIFTS = {"specialist": -2, "trained": 0, "related": 2, "novice": 2, "untrained": 4}


class Stat(Struct, frozen=True):
    name: str
    value: int
    burned: int = 0

    @property
    def pool(self) -> int:
        return self.value // 10

    @property
    def adjusters(self) -> int:
        # `burned` can exceed the last digit if `value` was lowered after a burn.
        return max(0, self.value % 10 - self.burned)

    @property
    def current_value(self) -> int:
        return self.pool * 10 + self.adjusters

    def matches_value(self, value: int) -> bool:
        """Return whether `value` lies between the current and the unburned value, inclusive."""
        return self.current_value <= value <= self.value

    def __str__(self) -> str:
        return f"{self.name} {self.current_value}"


class Offer(NamedTuple):
    successes: int
    cost: int  # cumulative adjusters, relative to the unmodified roll
    raised_indexes: tuple[int, ...]  # indexes of the dice that are raised to the difficulty


def is_success(face: int, difficulty: int) -> bool:
    return face >= difficulty and face != BOTCH


def count_net_successes(
    success_count: int, botch_count: int, pool: int, *, literal_failures: bool
) -> int:
    """Return the net successes, or 0 if the task fails."""
    if literal_failures and pool - success_count > success_count:
        return 0
    return max(0, success_count - botch_count)


def compute_burn_offers(
    dice: Sequence[int], difficulty: int, max_cost: int, *, literal_failures: bool
) -> list[Offer]:
    """Return the unmodified roll, then the cheapest burn for each higher success count."""
    success_count = sum(is_success(face, difficulty) for face in dice)
    botch_count = dice.count(BOTCH)
    net_successes = count_net_successes(
        success_count, botch_count, len(dice), literal_failures=literal_failures
    )
    offers = [Offer(net_successes, cost=0, raised_indexes=())]
    failures = sorted(
        (difficulty - face, index) for index, face in enumerate(dice) if BOTCH < face < difficulty
    )
    cost, raised_indexes = 0, []
    for shortfall, index in failures:
        cost += shortfall
        if cost > max_cost:
            break
        raised_indexes.append(index)
        net_successes = count_net_successes(
            success_count + len(raised_indexes),
            botch_count,
            len(dice),
            literal_failures=literal_failures,
        )
        if net_successes > offers[-1].successes:
            offers.append(Offer(net_successes, cost, tuple(raised_indexes)))
    return offers
