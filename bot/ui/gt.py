"""Renders GT's rolls and sheets."""

import re
from collections.abc import Iterator
from operator import itemgetter
from typing import NamedTuple

from bot.engine.balances import Balances
from bot.engine.gt import Result, Sheet
from bot.engine.gt.models import Check, format_outcome
from bot.engine.gt.rules import BOTCH, Stat, is_success
from bot.engine.house_rules import HouseRules
from bot.engine.prompts import Option
from bot.engine.text import escape_markdown, format_count, format_list, format_signed
from bot.services.visibility import CardView
from bot.ui import colors
from bot.ui.components import Action, Component, format_keycap, make_button, make_select
from bot.ui.dice import DiceEmojis, Die, DieState, format_dice
from bot.ui.game_renderer import CardBody, format_conditions

_MAX_STAT_BUTTONS = 3  # with "Another stat" and "Again", one row


class _OfferLabel(NamedTuple):
    number: int
    price: int
    action: str
    outcome: str


def render_card_body(view: CardView, result: Result, emojis: DiceEmojis) -> CardBody:
    roll, check, dice = view.roll, result.check, list_dice(result)
    color = colors.SUCCESS if result.successes else colors.FAILURE
    subject = format_subject(view, result)
    lines = [format_dice(dice, emojis), *_describe_changes(result, dice)]
    if not check.stat:
        can_burn = view.can_spend and len(result.offers) > 1
        components = _make_stat_components(roll.id, check) if can_burn else ()
        return CardBody(color, subject, lines, components)
    if not (view.can_spend and roll.character_id):
        return CardBody(color, subject, lines)
    saved = " (now on the sheet)" if check.was_saved else ""
    footer = (
        f"{check.stat.name} {check.stat.current_value}{saved} · {_format_adjusters(check.stat)}"
    )
    offers = list(_list_offers(result))
    if roll.uses_buttons:
        buttons = [
            make_button(
                Action.BURN,
                roll.id,
                f"{action} → {outcome}",
                f"{number}:{price}",
                emoji=format_keycap(number),
            )
            for number, price, action, outcome in offers
        ]
        return CardBody(color, subject, lines, buttons, footer=footer)
    lines += [f"{format_keycap(n)} {action} → **{outcome}**" for n, _, action, outcome in offers]
    # An undo leaves the roller's reaction on. A correction also reprices, even with no burn.
    if offers and roll.repriced_revision and not roll.is_corrected:
        footer += " · If a number is lit, tap it twice"
    reaction_count = offers[-1].number if offers else 0
    return CardBody(color, subject, lines, reaction_count=reaction_count, footer=footer)


def list_dice(result: Result) -> list[Die]:
    """From high to low, so that the cancelled dice and the nearest failures are easy to find."""
    difficulty, raised = result.check.difficulty, result.paid_offer.raised_indexes
    cancelled = result.cancelled_indexes
    dice = []
    for index, face in sorted(enumerate(result.dice), key=itemgetter(1), reverse=True):
        if index in cancelled:
            state = DieState.CANCELLED
        elif index in raised:
            state = DieState.RAISED
        elif face == BOTCH:
            state = DieState.BOTCH
        else:
            state = DieState.SUCCESS if is_success(face, difficulty) else DieState.FAILURE
        dice.append(Die(state, difficulty if index in raised else face))
    return dice


def format_subject(view: CardView, result: Result) -> str:
    check = result.check
    name = " + ".join(filter(None, [check.stat.name if check.stat else "", check.skill]))
    pool = f"{check.pool}d10"
    if check.stat:
        subject = f"**{escape_markdown(name)}**"
    else:
        subject = f"**{escape_markdown(name)}** {pool}" if name else f"**{pool}**"
    difficulty, details = check.difficulty, []
    if shift := check.training.shift:
        details.append(f"{check.called_difficulty} {format_signed(shift)} {check.training}")
    if check.shifted_difficulty != difficulty:
        details.append(f"held at {difficulty}")
    subject += f" vs {difficulty}" + (f" ({', '.join(details)})" if details else "")
    pool_breakdown = check.pool_breakdown
    return f"{subject}\n{escape_markdown(pool_breakdown)}" if pool_breakdown else subject


def format_task(result: Result) -> str:
    skill, difficulty = escape_markdown(result.check.skill), result.check.difficulty
    return f"**{skill}** vs {difficulty}" if skill else f"Difficulty {difficulty}"


def format_short_outcome(result: Result) -> str:
    return str(result.successes)


def parse_burn_button(value: str, label: str) -> tuple[int, int]:
    """Return the offer's number and the price that the button shows."""
    # A button posted by version 0.1 has the price only in its label.
    numbers = re.findall(r"\d{1,2}", value) + re.findall(r"for (\d) point", label)
    offer, price, *_ = *map(int, numbers), 0, 0
    return offer, price


def format_sheet_lines(sheet: Sheet, balances: Balances, rules: HouseRules) -> list[str]:
    lines = [
        f"**{escape_markdown(stat.name)} {stat.current_value}**{_format_burned(stat)} · "
        f"{format_count(stat.pool, 'die', 'dice')}, {_format_adjusters(stat)}"
        for stat in sheet.list_stats(balances)
    ] or ["No stats yet. `/gt dex 65 vs 5` rolls one and remembers it."]
    if sheet.skills:
        slots = f"{sheet.slot_count} of {rules.skill_slots} slots" if rules.skill_slots else ""
        lines.append(f"\n**Skills** ({slots or format_count(sheet.slot_count, 'slot')})")
        labels = (skill.name + (skill.detail and f" ({skill.detail})") for skill in sheet.skills)
        lines += [f"• {escape_markdown(label)}" for label in labels]
    return [*lines, *format_conditions(sheet.conditions)]


def format_status_lines(sheet: Sheet, balances: Balances, rules: HouseRules) -> list[str]:
    stats = (
        f"{escape_markdown(str(stat))}{_format_burned(stat)}: {stat.adjusters} left"
        for stat in sheet.list_stats(balances)
        if stat.adjusters or stat.burned
    )
    adjusters = " · ".join(stats)
    return [
        f"🔥 {adjusters}" if adjusters else "No adjusters",
        *format_conditions(sheet.conditions),
    ]


def _format_adjusters(stat: Stat) -> str:
    return f"{stat.adjusters or 'nothing'} left to burn"


def _format_burned(stat: Stat) -> str:
    return f" ({stat.burned} burned)" if stat.burned else ""


def _describe_changes(result: Result, dice: list[Die]) -> Iterator[str]:
    """Describe in text, one line each, what the dice show by shape."""
    botch_count, paid = result.dice.count(BOTCH), result.paid_offer
    cancelled = [str(die.value) for die in dice if die.state is DieState.CANCELLED]
    if cancelled:
        singular = "The 1 cancels" if botch_count == 1 else "A 1 cancels"
        yield f"{'The 1s cancel' if len(cancelled) > 1 else singular} the {format_list(cancelled)}."
    if botch_count > len(cancelled):
        yield "Extra 1s carry no penalty."
    if paid.cost:
        faces = ", ".join(str(result.dice[index]) for index in paid.raised_indexes)
        yield f"Burned {paid.cost}: {faces} → {result.check.difficulty}."
    if result.successes:
        return
    if net_count := sum(die.state in {DieState.SUCCESS, DieState.RAISED} for die in dice):
        success_count = net_count + len(cancelled)
        yield (
            f"{len(dice) - success_count} dice failed and {success_count} succeeded, "
            "which fails at this table."
        )


def _list_offers(result: Result) -> Iterator[_OfferLabel]:
    paid_cost = result.paid_offer.cost
    for number, offer in result.open_offers.items():
        price = offer.cost - paid_cost
        action = f"Burn {price} more" if paid_cost else f"Burn {price}"
        yield _OfferLabel(number, price, action, format_outcome(offer.successes))


def _make_stat_components(roll_id: int, check: Check) -> list[Component]:
    names, action = check.candidates, Action.ASSIGN_STAT
    if len(names) > _MAX_STAT_BUTTONS:
        options = (Option(name, name) for name in names)
        return [make_select(action, roll_id, "To burn, say which stat it was", options)]
    buttons = [make_button(action, roll_id, f"It was {name}", name) for name in names]
    label = "Another stat" if names else "Name a stat to burn"
    return [*buttons, make_button(action, roll_id, label, emoji="🔥")]
