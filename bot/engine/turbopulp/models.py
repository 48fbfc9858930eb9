"""The stored models of a TurboPulp roll: its parameters (`Check`) and its dice (`Result`)."""

from collections import Counter
from fractions import Fraction
from functools import cached_property
from itertools import product
from typing import ClassVar

from msgspec import Struct, field, structs

from bot.engine.balances import Balances, EntryKind, Spend
from bot.engine.dice import DieRoller, check_d10_faces
from bot.engine.errors import UserError
from bot.engine.models import Distribution, Odds
from bot.engine.text import format_signed, quote_text
from bot.engine.turbopulp.rules import Outcome, Rank, compute_outcome
from bot.engine.turbopulp.sheet import Sheet


class Check(Struct, frozen=True, omit_defaults=True):
    rank: Rank
    skill: str = ""  # empty for a one-off
    modifier: int = 0
    forward: int = 0
    conditions: tuple[tuple[str, int], ...] = ()  # (name, penalty) pairs
    # (this use's number in the chapter, the limit)
    use_count: tuple[int, int] | None = field(default=None, name="use")
    traits: tuple[str, ...] = ()  # the unused Traits
    was_saved: bool = field(default=False, name="remembered")  # the roll saved a new rank

    @property
    def adjustments(self) -> list[tuple[int, str]]:
        """The non-zero (amount, source) pairs that are added to the rank."""
        penalties = [(-penalty, name) for name, penalty in self.conditions]
        adjustments = [(self.forward, "Forward"), *penalties, (self.modifier, "")]
        return [(amount, source) for amount, source in adjustments if amount]

    @property
    def score(self) -> int:
        return self.rank + sum(amount for amount, _ in self.adjustments)

    @property
    def score_breakdown(self) -> str:
        """The score as a sum, such as `Great 6 + 1 Forward = 7`."""
        adjustment_text = "".join(
            f" {format_signed(amount)} {source}".rstrip() for amount, source in self.adjustments
        )
        total = f" = {self.score}".replace("-", "−") if adjustment_text else ""
        return f"{self.rank.label} {self.rank.value}{adjustment_text}{total}"

    @property
    def description(self) -> str:
        return f"{self.skill or 'One-off'}: {self.score_breakdown}"

    def roll_dice(self, roller: DieRoller) -> Result:
        return Result(self, (roller(10), roller(10)))

    def compute_odds(self) -> Odds:
        score = self.score
        outcome_counts = Counter(
            compute_outcome(score, dice) for dice in product(range(1, 11), repeat=2)
        )
        best_first = sorted(Outcome, reverse=True)
        probabilities = [Fraction(outcome_counts[outcome], 100) for outcome in best_first]
        return Odds(
            [outcome.label for outcome in best_first],
            [Distribution("", probabilities, 1 - probabilities[-1])],
        )


class Result(Struct, frozen=True, omit_defaults=True, dict=True, tag="turbopulp"):
    system: ClassVar[str] = Sheet.system
    burned_points: ClassVar[int] = 0  # TurboPulp has no burns

    check: Check
    dice: tuple[int, ...]
    trait: str = ""  # the Trait that raised the outcome
    took_forward: bool = False

    def __post_init__(self) -> None:
        check_d10_faces(self.dice, 2)

    @property
    def rolled_outcome(self) -> Outcome:
        return compute_outcome(self.check.score, self.dice)

    @cached_property
    def outcome(self) -> Outcome:
        return Outcome(self.rolled_outcome + bool(self.trait))

    @property
    def successes(self) -> int:
        """The contribution to a complex test: 1 for either hit, 0 for a Miss."""
        return int(self.outcome is not Outcome.MISS)

    @property
    def title(self) -> str:
        return self.outcome.label

    @property
    def outcome_category(self) -> str:
        return self.title

    @property
    def subject(self) -> str:
        return self.check.skill or f"a one-off at {self.check.rank.label}"

    @property
    def spend_description(self) -> str:
        return self.trait and f"Trait: {self.trait}"

    @property
    def sort_key(self) -> tuple[int, int]:
        """Sorts rolls from worst to best."""
        return self.outcome, 2 * self.check.score - sum(self.dice)

    @property
    def can_use_trait(self) -> bool:
        return not self.trait and self.outcome is not Outcome.STRONG_HIT

    @property
    def offers_forward(self) -> bool:
        uses_sheet = bool(self.check.skill)
        return uses_sheet and self.outcome is Outcome.STRONG_HIT and not self.took_forward

    def with_balances(self, sheet: Sheet, balances: Balances) -> Result:
        """Return a copy whose unused Traits reflect `sheet` and `balances`."""
        check = structs.replace(self.check, traits=sheet.list_unused_traits(balances))
        return structs.replace(self, check=check)

    def use_trait(self, trait: str, sheet: Sheet, balances: Balances) -> tuple[Result, Spend]:
        if not self.can_use_trait:
            raise UserError("A roll takes one Trait, and only on a Miss or a Weak Hit.")
        if trait not in sheet.list_unused_traits(balances):
            reason = "has been used this scene" if trait in sheet.traits else "is not on the sheet"
            raise UserError(f"The Trait {quote_text(trait)} {reason}.")
        return structs.replace(self, trait=trait), Spend(EntryKind.TRAIT, trait)

    def take_forward(self) -> tuple[Result, Spend]:
        if not self.offers_forward:
            raise UserError("+1 Forward comes once, from a Strong Hit.")
        return structs.replace(self, took_forward=True), Spend(EntryKind.FORWARD)
