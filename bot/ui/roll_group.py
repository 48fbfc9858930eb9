"""The body of a card that shows several rolls."""

from collections.abc import Iterator, Sequence
from itertools import batched

from bot.engine.limits import MAX_OPTIONS
from bot.engine.prompts import Option
from bot.engine.registry import GameResult
from bot.engine.text import escape_markdown, format_count, truncate_text
from bot.services.call_state import count_successes
from bot.services.visibility import CardView, VisibleRoll
from bot.ui import colors
from bot.ui.components import Action, Component, make_select
from bot.ui.dice import MAX_DICE_EMOJIS, MAX_INLINE_DICE, DiceEmojis, format_dice
from bot.ui.game_renderer import CardBody
from bot.ui.registry import RENDERERS

_MAX_LINES_LENGTH = 3000  # leaves space for the subject, a note and a warning


def has_one_character(group: Sequence[VisibleRoll]) -> bool:
    characters = {(roll.character_id, roll.name) for roll in group}
    return len(characters) == 1 or not any(roll.is_npc or roll.call_id for roll in group)


def format_group_title(group: Sequence[VisibleRoll]) -> str:
    counted = [roll for roll in group if not roll.is_void]
    roll_count = format_count(len(counted), "roll")
    if not has_one_character(group):
        return roll_count
    successes = list(map(count_successes, counted))
    total = format_count(sum(successes), "success", "successes")
    return f"{total} in {roll_count}" + (
        f", {failed} failed" if (failed := successes.count(0)) else ""
    )


def render_group_body(view: CardView, own_body: CardBody, emojis: DiceEmojis) -> CardBody:
    """`own_body` is that of `view.roll`, whose offers and footer a private card also has."""
    group, labels = view.group, _list_labels(view.group)
    if has_one_character(group):
        subjects = [_format_subject(view, roll) for roll in group]
        format_roll = _format_numbered_roll
    else:
        subjects = [_format_task(roll) for roll in group]
        format_roll = _format_named_roll

    def list_lines(emojis: DiceEmojis | None) -> Iterator[str]:
        """Repeat the subject where it changes. With `emojis=None`, list only the outcomes."""
        for index, roll in enumerate(group):
            if index and emojis is not None and subjects[index] != subjects[index - 1]:
                yield subjects[index]
            label = escape_markdown(labels[index])
            if emojis is not None and isinstance(roll.result, GameResult):
                dice = format_dice(RENDERERS[roll.result.system].list_dice(roll.result), emojis)
                yield format_roll(roll, roll.result, label, dice)
            else:
                yield f"{label}: {_format_outcome(roll, roll.result.title)}"
            if spend := roll.result.spend_description:
                yield f"↳ {escape_markdown(truncate_text(spend, 25))}"

    subject, dice_count = subjects[0], sum(len(roll.result.dice) for roll in group)
    lines = list(list_lines(emojis if dice_count <= MAX_DICE_EMOJIS * 2 else {}))
    if sum(map(len, lines)) > _MAX_LINES_LENGTH:  # the details are left to each roll's own card
        subject = subject if len(set(subjects)) == 1 else ""
        lines = list(list_lines(None))
    selects = _make_selects(group, labels) if view.roll.is_session_open else []
    if not view.is_private:
        return CardBody(colors.NEUTRAL, subject, lines, selects)
    opened = [
        f"{label} is open" for r, label in zip(group, labels, strict=True) if r.id == view.roll.id
    ]
    footer = " · ".join(filter(None, [*opened, own_body.footer]))
    return CardBody(colors.NEUTRAL, subject, lines, [*own_body.components, *selects], footer=footer)


def _list_labels(group: Sequence[VisibleRoll]) -> list[str]:
    if has_one_character(group):
        return [f"Step {r.step}" if r.step else f"Roll {n}" for n, r in enumerate(group, 1)]
    has_steps = any(roll.step > 1 for roll in group)
    return [truncate_text(roll.name, 30) + f", step {roll.step}" * has_steps for roll in group]


def _make_selects(group: Sequence[VisibleRoll], labels: Sequence[str]) -> list[Component]:
    options = [
        Option(str(roll.id), f"{label}: {roll.result.title}")
        for roll, label in zip(group, labels, strict=True)
    ]
    return [
        make_select(Action.OPEN_ROLL, index, f"Open {'more' if index else 'a roll'} to spend", page)
        for index, page in enumerate(batched(options, MAX_OPTIONS, strict=False))
    ]


def _format_numbered_roll(roll: VisibleRoll, result: GameResult, label: str, dice: str) -> str:
    """The no-break space keeps the outcome with its arrow when a large pool wraps."""
    outcome = RENDERERS[result.system].format_short_outcome(result)
    return f"{label}: {dice} →\u00a0{_format_outcome(roll, outcome)}"


def _format_named_roll(roll: VisibleRoll, result: GameResult, label: str, dice: str) -> str:
    separator = " " if len(result.dice) <= MAX_INLINE_DICE else "\n"
    return f"{label}: {_format_outcome(roll, result.title)}{separator}{dice}"


def _format_outcome(roll: VisibleRoll, outcome: str) -> str:
    return "🚫 void" if roll.is_void else f"**{outcome}**"


def _format_subject(view: CardView, roll: VisibleRoll) -> str:
    if not isinstance(result := roll.result, GameResult):
        return ""
    return RENDERERS[result.system].format_subject(view, result)


def _format_task(roll: VisibleRoll) -> str:
    result = roll.result
    return RENDERERS[result.system].format_task(result) if isinstance(result, GameResult) else ""
