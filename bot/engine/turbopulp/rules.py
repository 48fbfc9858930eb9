"""TurboPulp's skills, ranks and outcomes."""

from collections.abc import Iterable
from enum import IntEnum


class Rank(IntEnum):
    """A rank's value is its score."""

    ABYSMAL = 1
    TERRIBLE = 2
    POOR = 3
    FAIR = 4
    GOOD = 5
    GREAT = 6
    SUPERB = 7
    SPECTACULAR = 8
    LEGENDARY = 9
    MYTHICAL = 10

    @property
    def label(self) -> str:
        return self.name.title()


class Outcome(IntEnum):
    """An outcome's value is the number of dice that the score equals or exceeds."""

    MISS = 0
    WEAK_HIT = 1
    STRONG_HIT = 2

    @property
    def label(self) -> str:
        return self.name.replace("_", " ").title()


RANKS = {rank.label: rank for rank in Rank}

CORE_SKILLS = {
    "Audacity": "Nerve and will",
    "Daring": "Speed and agility",
    "Ferocity": "Violence",
    "Flair": "Style and persuasion",
    "Shenanigans": "Stealth and trickery",
    "Tinkering": "Wits, perception and devices",
}
UNLIMITED_SPECIAL_SKILL = "Drudgery"
KNOWN_SPECIAL_SKILLS = (UNLIMITED_SPECIAL_SKILL, "Occult", "Psionics", "Eldritch Power")

SPREADS = {
    Rank.POOR: (Rank.GREAT, Rank.GOOD, Rank.FAIR),
    Rank.FAIR: (Rank.GREAT, Rank.GOOD, Rank.FAIR, Rank.FAIR),
    Rank.GOOD: (Rank.GREAT, Rank.GOOD, Rank.GOOD, Rank.FAIR, Rank.FAIR),
    Rank.GREAT: (Rank.GREAT, Rank.GREAT, Rank.GOOD, Rank.GOOD, Rank.FAIR, Rank.FAIR),
    Rank.SUPERB: (Rank.SUPERB, Rank.GREAT, Rank.GREAT, Rank.GOOD, Rank.GOOD, Rank.FAIR),
    Rank.SPECTACULAR: (Rank.SPECTACULAR, Rank.SUPERB, Rank.GREAT, Rank.GREAT, Rank.GOOD, Rank.GOOD),
}
"""The ranks above Poor that a character has at each experience rank."""


def compute_outcome(score: int, dice: Iterable[int]) -> Outcome:
    return Outcome(sum(score >= face for face in dice))


def has_use_limit(skill: str) -> bool:
    """Return whether uses of `skill` count toward the per-chapter limit."""
    return skill not in CORE_SKILLS and skill != UNLIMITED_SPECIAL_SKILL


def format_ranks(ranks: Iterable[Rank]) -> str:
    return ", ".join(rank.label for rank in sorted(ranks, reverse=True))
