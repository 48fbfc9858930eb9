"""The interface of each game's rendering module."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, Protocol

from bot.engine.balances import Balances
from bot.engine.house_rules import HouseRules
from bot.engine.models import ConditionProtocol
from bot.engine.text import escape_markdown
from bot.services.visibility import CardView
from bot.ui.components import Component
from bot.ui.dice import DiceEmojis, Die


class CardBody(NamedTuple):
    """The game-specific part of a roll's card."""

    color: int
    subject: str  # what was rolled, and against what
    lines: Sequence[str] = ()  # the dice, what changed them, and the offers
    components: Sequence[Component] = ()
    reaction_count: int = 0  # the card needs the keycap reactions from 1 to this number
    footer: str = ""


class GameRenderer(Protocol):
    def render_card_body(self, view: CardView, result: Any, emojis: DiceEmojis) -> CardBody: ...

    def list_dice(self, result: Any) -> list[Die]:
        """List the dice in the order, and the states, that a card shows."""

    def format_subject(self, view: CardView, result: Any) -> str:
        """Format what was rolled, with each modifier that the audience of `view` may see."""

    def format_task(self, result: Any) -> str:
        """Format the skill and the difficulty, without any value from the sheet."""

    def format_short_outcome(self, result: Any) -> str:
        """Format the outcome to fit beside the dice, on a phone."""

    def format_sheet_lines(
        self, sheet: Any, balances: Balances, rules: HouseRules
    ) -> list[str]: ...

    def format_status_lines(self, sheet: Any, balances: Balances, rules: HouseRules) -> list[str]:
        """Format only the values that change in play."""


def format_conditions(conditions: Iterable[ConditionProtocol]) -> list[str]:
    return [f"🩹 {escape_markdown(f'{item.name} ({item.effect})')}" for item in conditions]
