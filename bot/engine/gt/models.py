"""The stored models of a GT roll: its parameters (`Check`) and its dice (`Result`)."""

from functools import cached_property
from typing import ClassVar

from msgspec import Struct, field, structs

from bot.engine.balances import Balances, EntryKind, Spend
from bot.engine.dice import DieRoller, check_d10_faces
from bot.engine.errors import UserError
from bot.engine.gt import rules
from bot.engine.gt.odds import compute_success_probabilities
from bot.engine.gt.rules import BOTCH, MAX_ADJUSTERS, Offer, Stat, Training
from bot.engine.gt.sheet import Sheet
from bot.engine.models import Distribution, Odds
from bot.engine.text import escape_markdown, format_count, format_signed


def format_outcome(successes: int) -> str:
    return format_count(successes, "success", "successes") if successes else "Failure"


class Check(Struct, frozen=True, omit_defaults=True):
    pool: int  # the number of dice rolled, after `conditions` and `dice_modifier`
    called_difficulty: int
    stat: Stat | None = None
    candidates: tuple[str, ...] = ()  # the stats that match the pool, if none was named
    typed_value: int | None = None  # set if a value was given without a stat name
    skill: str = ""
    training: Training = Training.TRAINED
    literal_failures: bool = field(default=False, name="literal")
    was_saved: bool = field(default=False, name="remembered")  # the roll saved a new stat
    conditions: tuple[tuple[str, int], ...] = ()  # (name, penalty) pairs
    dice_modifier: int = 0
    overrides_training: bool = False  # `training` is not the sheet's for `skill`

    @property
    def unmodified_pool(self) -> int:
        """The pool after `conditions`, without `dice_modifier`."""
        return self.pool - self.dice_modifier

    @property
    def base_pool(self) -> int:
        """The pool that the stat's value alone gives."""
        return self.unmodified_pool + sum(penalty for _, penalty in self.conditions)

    @property
    def pool_breakdown(self) -> str:
        """The pool as a sum, such as `6 dice − 1 Wounded = 5`, or "" if nothing changed it."""
        terms = [f"{format_signed(-penalty)} {name}" for name, penalty in self.conditions]
        terms += [format_signed(self.dice_modifier)] if self.dice_modifier else []
        if not terms:
            return ""
        base = format_count(self.base_pool, "die", "dice")
        return f"{base} {' '.join(terms)} = {max(0, self.pool)}"

    @property
    def shifted_difficulty(self) -> int:
        return self.called_difficulty + self.training.shift

    @property
    def difficulty(self) -> int:
        return min(10, max(1, self.shifted_difficulty))

    @property
    def subject(self) -> str:
        skill = f" + {self.skill}" if self.skill else ""
        stat = f"{self.stat.name}{skill}, " if self.stat else self.skill and f"{self.skill}, "
        return f"{stat}{self.pool}d10 vs {self.difficulty}"

    @property
    def description(self) -> str:
        details = [self.training if self.training.shift else "", self.pool_breakdown]
        return self.subject + "".join(f" ({detail})" for detail in details if detail)

    def roll_dice(self, roller: DieRoller) -> Result:
        return Result(self, tuple([roller(10) for _ in range(self.pool)]))

    def compute_odds(self) -> Odds:
        adjusters_by_label = {"Unaided": 0}
        if adjusters := (self.stat or Stat("", self.typed_value or 0)).adjusters:
            adjusters_by_label[f"Burning up to {adjusters}"] = adjusters
        distributions = []
        for label, burned in adjusters_by_label.items():
            probabilities = compute_success_probabilities(
                self.pool, self.difficulty, burned, literal_failures=self.literal_failures
            )
            distributions.append(Distribution(label, probabilities, 1 - probabilities[0]))
        outcomes = [str(successes) for successes in range(self.pool + 1)]
        return Odds(outcomes, distributions, "successes")


class Result(Struct, frozen=True, omit_defaults=True, dict=True, tag="gt"):
    system: ClassVar[str] = Sheet.system

    check: Check
    dice: tuple[int, ...]
    taken_offer: int = field(default=0, name="taken")  # index in `offers` of the paid offer

    def __post_init__(self) -> None:
        check_d10_faces(self.dice, self.check.pool)
        # The first test avoids computing `offers` for a roll with no burn.
        if self.taken_offer and not 0 < self.taken_offer < len(self.offers):
            raise ValueError(f"taken must be below {len(self.offers)}, got {self.taken_offer}")

    @cached_property
    def offers(self) -> list[Offer]:
        """All burn offers up to `MAX_ADJUSTERS`, indexed by offer number. Offer 0 is no burn."""
        check = self.check
        return rules.compute_burn_offers(
            self.dice, check.difficulty, MAX_ADJUSTERS, literal_failures=check.literal_failures
        )

    @property
    def paid_offer(self) -> Offer:
        return self.offers[self.taken_offer]

    @property
    def open_offers(self) -> dict[int, Offer]:
        """The offers after `taken_offer` that the stat can afford, keyed by offer number."""
        if not self.check.stat or not self.check.stat.adjusters:
            return {}
        max_cost = self.paid_offer.cost + self.check.stat.adjusters
        numbered_offers = enumerate(self.offers)
        return {
            offer_number: offer
            for offer_number, offer in numbered_offers
            if offer_number > self.taken_offer and offer.cost <= max_cost
        }

    @property
    def cancelled_indexes(self) -> list[int]:
        """The indexes of the successes that botches cancel, highest face first."""
        difficulty = self.check.difficulty
        success_indexes = [
            index for index, face in enumerate(self.dice) if rules.is_success(face, difficulty)
        ]
        success_indexes.sort(key=lambda index: -self.dice[index])
        return [*success_indexes, *self.paid_offer.raised_indexes][: self.dice.count(BOTCH)]

    @property
    def successes(self) -> int:
        return self.paid_offer.successes

    @property
    def title(self) -> str:
        return format_outcome(self.successes)

    @property
    def outcome_category(self) -> str:
        return "succeeded" if self.successes else "failed"

    @property
    def subject(self) -> str:
        return self.check.subject

    @property
    def burned_points(self) -> int:
        return self.paid_offer.cost

    @property
    def spend_description(self) -> str:
        stat = self.check.stat
        return f"burned {self.burned_points} {stat.name}" if stat and self.taken_offer else ""

    @property
    def sort_key(self) -> tuple[int, int]:
        """Sorts rolls from worst to best."""
        return self.successes, -self.dice.count(BOTCH)

    def with_stat(self, stat: Stat) -> Result:
        check = structs.replace(self.check, stat=stat, candidates=(), typed_value=None)
        return structs.replace(self, check=check)

    def with_balances(self, sheet: Sheet, balances: Balances) -> Result:
        """Return a copy whose stat reflects `sheet` and `balances`."""
        stat = self.check.stat and sheet.find_stat(self.check.stat.name, balances)
        return self.with_stat(stat) if stat else self

    def burn_adjusters(
        self, offer_number: int, sheet: Sheet, balances: Balances
    ) -> tuple[Result, Spend]:
        """Take offer `offer_number`, and return the spend for the cost beyond `paid_offer`."""
        if not self.taken_offer < offer_number < len(self.offers):
            raise UserError(f"This roll has no offer {offer_number} left to take.")
        if not self.check.stat:
            raise UserError("Say which stat this was first, with a button below.")
        stat = sheet.find_stat(self.check.stat.name, balances)
        if not stat:
            raise UserError(f"{escape_markdown(self.check.stat.name)} is no longer on the sheet.")
        remaining_cost = self.offers[offer_number].cost - self.paid_offer.cost
        if remaining_cost > stat.adjusters:
            raise UserError(
                f"Offer {offer_number} needs {format_count(remaining_cost, 'point')}, and "
                f"{escape_markdown(stat.name)} has {stat.adjusters or 'none'} left."
            )
        spend = Spend(EntryKind.BURN, stat.name, remaining_cost)
        return structs.replace(self, taken_offer=offer_number), spend
