"""Changing a stored roll, in any game: spends, refunds and reveals."""

from collections.abc import Callable, Sequence
from copy import replace
from typing import Any, NamedTuple

from bot.engine.balances import Balances, Spend
from bot.engine.errors import UserError
from bot.engine.prompts import Option
from bot.engine.registry import GameResult
from bot.engine.text import escape_markdown
from bot.services import visibility
from bot.services.actor import Actor
from bot.services.messages import mark_call_stale, mark_rolls_stale
from bot.services.roll_state import RollState, load_roll
from bot.services.rolls import record_spend
from bot.services.transactions import read_only, transactional
from db import calls, ledger, messages, rolls
from db.database import UnitOfWork
from db.models import LedgerEntry, Roll
from db.rolls import RollFilter

MISSING_VALUE_MESSAGE = (
    "That needs a value that this roll's sheet lacks. Add it with `/character edit`, or void the "
    "roll with `/undo void:True`."
)


class RollUpdate(NamedTuple):
    """The outcome of a tap on a card."""

    state: RollState  # from before the tap
    warning: str = ""  # why nothing was spent
    spend: Spend | None = None


async def load_own_roll(db: UnitOfWork, actor: Actor, roll_id: int) -> RollState:
    state = await load_roll(db, actor.guild_id, roll_id)
    if state.roll.roller_id != actor.user_id:
        raise UserError("Only the person who made that roll can use its buttons.")
    if state.roll.proxy_id:
        actor.require_gm(state.table, "act for another player")
    return state


def make_roll_option(roll: Roll) -> Option:
    """For a GM's menu of rolls."""
    description = f"{roll.result.subject} {roll.note}"
    return Option(str(roll.id), f"{roll.name}: {roll.result.title}", description)


def get_inactive_reason(state: RollState) -> str:
    if state.roll.is_void:
        return "This roll is void."
    if not state.roll.is_session_open:
        return "That session has ended, so this roll can no longer change."
    if state.roll.character_id and not state.character:
        return f"{escape_markdown(state.roll.name)} has been deleted."
    return ""


async def apply_spend[R: GameResult](
    db: UnitOfWork,
    actor: Actor,
    roll_id: int,
    result_type: type[R],
    price_spend: Callable[[RollState, R, Any, Balances], tuple[R, Spend] | None],
) -> RollUpdate:
    """Store the result and spend that `price_spend` returns. It returns None for a repeated tap."""
    state = await load_own_roll(db, actor, roll_id)
    roll, character = state.roll, state.character
    if not isinstance(roll.result, result_type):
        raise UserError("That does nothing on this kind of roll.")
    if reason := get_inactive_reason(state):
        return RollUpdate(state, reason)
    if not character:
        return RollUpdate(state, "This roll is not tied to a sheet, so there is nothing to spend.")
    try:
        priced = price_spend(state, roll.result, character.character.sheet, character.balances)
    except UserError as error:
        return RollUpdate(state, str(error))
    if not priced:
        return RollUpdate(state)
    result, spend = priced
    revised = await revise_roll(db, state, result=result)
    record_spend(db, actor, state.table, revised, spend, result_before=roll.result)
    return RollUpdate(state, spend=spend)


async def revise_roll(
    db: UnitOfWork, state: RollState, *, affects_other_cards: bool = True, **changes: Any
) -> Roll:
    """Store `changes`, and mark the roll's card and every card that depends on it as stale.

    The character's other cards depend on its spends and on who can see it, but not on its outcome.
    """
    # The new result may hold values from the sheet of a character that has become an NPC.
    roll = rolls.update_roll(db, replace(state.roll, warning="", is_npc=state.is_npc, **changes))
    if roll.character_id and affects_other_cards:
        in_session = RollFilter.from_session(state.table.session)
        await mark_rolls_stale(db, in_session._replace(character_id=roll.character_id), roll)
    if roll.group_id:  # the cards of other characters' rolls show this one too
        messages.mark_stale(db, [member.key for member in state.group if member.id != roll.id])
    if roll.call_id and (call := await calls.find_call(db, roll.call_id)):
        await mark_call_stale(db, call, roll)
    return roll


async def refund_entries(
    db: UnitOfWork, state: RollState, entries: Sequence[LedgerEntry], *, void: bool = False
) -> Roll:
    """Delete a roll's newest ledger `entries`, and restore the result from before them."""
    roll = state.roll
    ledger.delete_entries(db, entries)
    result = next((entry.result_before for entry in entries if entry.result_before), roll.result)
    if void:
        ledger.refund_forward(db, roll)
    # A refund raises the price of the later offers.
    return await revise_roll(
        db, state, result=result, is_void=roll.is_void or void, repriced_revision=db.generate_id()
    )


@read_only
async def get_roll(db: UnitOfWork, actor: Actor, roll_id: int) -> RollState:
    state = await load_roll(db, actor.guild_id, roll_id)
    if not visibility.get_user_audience(actor, state.table).can_see_roll(state.roll):
        raise UserError("Only the roller and the GM can see that roll.")
    return state


@transactional
async def reveal_roll(db: UnitOfWork, actor: Actor, roll_id: int) -> RollUpdate:
    """Give the actor's channel a card of a roll that it cannot see."""
    state = await load_roll(db, actor.guild_id, roll_id)
    if state.roll.roller_id != actor.user_id:
        actor.require_gm(state.table, "reveal someone else's roll")
    if visibility.Audience(actor.audience_id).can_see_roll(state.roll):
        return RollUpdate(state, "That roll is already public here.")
    for member in state.group or [state.roll]:
        roll = await revise_roll(
            db,
            state._replace(roll=member, group=()),
            is_secret=False,
            channel_id=actor.channel_id,
            audience_id=actor.audience_id,
            is_public=actor.permissions.is_channel_public,
        )
        messages.move_card(db, roll)
    return RollUpdate(state)
