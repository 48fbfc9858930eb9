"""A row of d10s on a card: pictures where their emojis exist, and marked text otherwise."""

from collections.abc import Mapping, Sequence
from enum import StrEnum
from typing import NamedTuple

type DiceEmojis = Mapping[str, str]  # from `Die.emoji_name` to the emoji's markup

MAX_DICE_EMOJIS = 40  # on one card. Each takes about 35 of a plain message's 2,000 characters
MAX_INLINE_DICE = 2  # more do not fit beside a line of text on a phone


class DieState(StrEnum):
    SUCCESS = "success"
    FAILURE = "failure"
    BOTCH = "botch"
    CANCELLED = "cancelled"
    RAISED = "raised"


_TEXT_FORMATS = {
    DieState.SUCCESS: "**[{}]**",
    DieState.RAISED: "**[↑{}]**",
    DieState.CANCELLED: "~~[{}]~~",
}


class Die(NamedTuple):
    state: DieState
    value: int

    @property
    def emoji_name(self) -> str:
        """A screen reader speaks this name."""
        return f"{self.state}_{self.value}"


ALL_DICE = (
    Die(DieState.BOTCH, 1),
    *(Die(state, v) for state in (DieState.SUCCESS, DieState.FAILURE) for v in range(1, 11)),
    *(Die(state, v) for state in (DieState.CANCELLED, DieState.RAISED) for v in range(2, 11)),
)


def format_dice(dice: Sequence[Die], emojis: DiceEmojis) -> str:
    pictures = [emojis.get(die.emoji_name, "") for die in dice]
    if all(pictures) and len(dice) <= MAX_DICE_EMOJIS:
        return " ".join(pictures)
    return "🎲 " + " ".join(_TEXT_FORMATS.get(die.state, "{}").format(die.value) for die in dice)
