"""A character's resource spends and gains that have not expired."""

from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

from bot.engine.text import make_name_key


class EntryKind(StrEnum):
    BURN = "burn"  # expires with the session
    TRAIT = "trait"  # expires with the scene
    SKILL_USE = "use"  # a special skill use; expires with the chapter
    FORWARD = "forward"  # consumed by the next roll
    SHEET_CHANGE = "sheet"  # affects no balance


class Spend(NamedTuple):
    kind: EntryKind
    name: str = ""
    amount: int = 1


class Balances(NamedTuple):
    spends: tuple[Spend, ...] = ()

    def get_total(self, kind: EntryKind, name: str = "") -> int:
        key = make_name_key(name)
        return sum(
            spend.amount
            for spend in self.spends
            if spend.kind == kind and make_name_key(spend.name) == key
        )

    def add_spend(self, spend: Spend) -> Balances:
        return Balances((*self.spends, spend))

    def remove_spends(self, spends: Iterable[Spend]) -> Balances:
        reversals = (spend._replace(amount=-spend.amount) for spend in spends)
        return Balances((*self.spends, *reversals))
