"""The interface that each game implements. `registry.py` lists the implementations."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, ClassVar, NamedTuple, Protocol, Self

from bot.engine.balances import Balances, Spend
from bot.engine.dice import DieRoller
from bot.engine.house_rules import HouseRules
from bot.engine.parsing.sheet_items import ScannedSheet
from bot.engine.parsing.sheet_syntax import Vocabulary
from bot.engine.prompts import Answers


class ConditionProtocol(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def effect(self) -> str: ...  # the penalty and its targets, as plain text


class SheetProtocol(Protocol):
    """A game's sheet: a frozen, tagged Struct, which is stored as JSON."""

    system: ClassVar[str]

    @property
    def notes(self) -> str: ...
    @property
    def conditions(self) -> Sequence[ConditionProtocol]: ...

    def list_names(self) -> Iterable[str]:
        """Return the names that roll text can refer to."""

    def get_roll_fields(self) -> dict[str, str]:
        """Return the fields that affect rolls. Changes to them are announced to the table."""

    def format_lines(self) -> list[str]:
        """Return the lines of sheet text, excluding the name, system and notes."""

    def list_warnings(self, rules: HouseRules) -> list[str]:
        """Return a warning for each deviation from the standard character rules."""

    def merge_with(self, previous: Self) -> Self:
        """Return a copy that also keeps the values that rolls saved on `previous`."""


class ResultProtocol(Protocol):
    """A completed roll: a frozen, tagged Struct, which is stored as JSON."""

    system: ClassVar[str]

    @property
    def dice(self) -> tuple[int, ...]: ...  # the d10 faces, in roll order
    @property
    def title(self) -> str: ...  # the outcome's label
    @property
    def subject(self) -> str: ...  # the skill, stat or pool that was rolled
    @property
    def outcome_category(self) -> str: ...  # the key that a recap groups outcomes by
    @property
    def successes(self) -> int: ...  # counted toward a call's total
    @property
    def sort_key(self) -> tuple[int, int]: ...  # ascending from worst to best
    @property
    def spend_description(self) -> str: ...  # the resources spent on the roll
    @property
    def burned_points(self) -> int: ...

    def with_balances(self, sheet: Any, balances: Balances) -> Self:
        """Return a copy whose spend options reflect `sheet` and `balances`."""


class Distribution(NamedTuple):
    name: str
    probabilities: Sequence[Fraction]  # one per entry of `Odds.outcomes`
    success_probability: Fraction


class Odds(NamedTuple):
    outcomes: Sequence[str]
    distributions: Sequence[Distribution]
    axis_label: str = ""  # the unit of numeric outcomes


class Check[ResultT](Protocol):
    """The resolved parameters of a roll, before any dice are rolled."""

    @property
    def description(self) -> str:
        """The parsed roll, as plain text."""

    def roll_dice(self, roller: DieRoller) -> ResultT: ...

    def compute_odds(self) -> Odds: ...


@dataclass(slots=True)
class RollContext[SheetT: SheetProtocol]:
    sheet: SheetT | None
    balances: Balances
    rules: HouseRules
    answers: Answers


@dataclass(slots=True)
class RollPlan[SheetT: SheetProtocol, ResultT: ResultProtocol]:
    check: Check[ResultT]
    updated_sheet: SheetT | None = None  # set if the roll adds a stat, skill or rank
    spend: Spend | None = None
    is_one_off: bool = False  # the roll uses no character's sheet
    note: str = ""
    is_bare: bool = False  # dice that name no stat
    count: int = 1  # the number of rolls; `check` and `spend` are those of the first


@dataclass(slots=True)
class Correction[SheetT: SheetProtocol, ResultT: ResultProtocol]:
    result: ResultT
    spend: Spend | None = None
    updated_sheet: SheetT | None = None
    note: str = ""  # "" if the correction gave none


class RollTextFormatter[ResultT](Protocol):
    def __call__(self, result: ResultT, *, includes_training: bool = True) -> str: ...


class CallPlan(NamedTuple):
    text: str  # unambiguous text, which each player's answer passes to `Game.resolve_call`
    note: str = ""
    step_count: int = 1


@dataclass(frozen=True)
class Game[SheetT: SheetProtocol, ResultT: ResultProtocol]:
    name: str
    empty_sheet: SheetT
    vocabulary: Vocabulary
    parse_sheet: Callable[[ScannedSheet, HouseRules, Answers], SheetT]
    """Parse the items, moving any that are notes to `unparsed_items`. The caller sets `notes`."""
    require_name: Callable[[SheetT, HouseRules, Answers], str]
    """Prompt for a new character's name, before `build_sheet`."""
    build_sheet: Callable[[str, SheetT, HouseRules, Answers], SheetT]
    """Prompt for the missing parts of the named character's sheet."""
    plan_roll: Callable[[str, RollContext[SheetT]], RollPlan[SheetT, ResultT]]
    """Resolve roll text as it was typed, including its note."""
    suggest_rolls: Callable[[str, RollContext[SheetT]], Iterable[str]]
    """Return autocomplete suggestions for partial roll text."""
    plan_call: Callable[[str, Sequence[SheetT], HouseRules, Answers], CallPlan]
    """Validate a call, as it was typed, against the party's sheets."""
    resolve_call: Callable[[str, RollContext[SheetT]], str]
    """Return the roll text for a `CallPlan.text`, prompting for any choice that it offers."""
    matches_call: Callable[[str, ResultT], bool]
    """Return whether a typed roll is one that a `CallPlan.text` asks for."""
    format_roll_text: RollTextFormatter[ResultT]
    """Return text that repeats a roll. Without `includes_training`, the roller's sheet gives it."""
    correct_roll: Callable[[ResultT, str, RollContext[SheetT]], Correction[SheetT, ResultT]]
    """Resolve a roll's dice again. The context's balances exclude the roll's own spends."""
    add_condition: Callable[[SheetT, str, str, int, HouseRules, Answers], SheetT]
    """Add a Condition from its name, the text of its targets and its penalty."""
    list_condition_targets: Callable[[SheetT, HouseRules], list[str]]
    expires_offers: bool
    """Whether a roll's offers lapse at its character's next roll."""
    pools_successes: bool
    """Whether `x3` means three successes in total, rather than three rolls per player."""
