"""The only source of randomness. Other modules take a `DieRoller` as a parameter."""

import random
from collections.abc import Callable

DieRoller = Callable[[int], int]
"""Takes a number of sides and returns the rolled face."""

_SYSTEM_RANDOM = random.SystemRandom()
_D10_FACES = frozenset(range(1, 11))


def roll_die(sides: int) -> int:
    return _SYSTEM_RANDOM.randint(1, sides)


def check_d10_faces(dice: tuple[int, ...], expected_count: int) -> None:
    """Raise `ValueError` unless `dice` is a possible roll of `expected_count` d10s."""
    if not dice or len(dice) != expected_count or not _D10_FACES.issuperset(dice):
        raise ValueError(f"dice must be {expected_count} faces from 1 to 10, got {dice}")
