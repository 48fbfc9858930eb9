"""GT's actions on a roll: burning adjusters, and assigning a stat to bare dice."""

import time
from copy import replace

from bot.engine import gt
from bot.engine.balances import Balances, Spend
from bot.engine.errors import UserError
from bot.engine.gt import resolver
from bot.engine.text import escape_markdown, format_count
from bot.services import character_lookup, roll_updates, sheets, visibility
from bot.services.actor import Actor
from bot.services.messages import add_notice
from bot.services.roll_state import RollState
from bot.services.roll_updates import RollUpdate
from bot.services.rolls import make_roll_context
from bot.services.transactions import transactional
from db import rolls
from db.database import UnitOfWork

_LATE_BURN_SECONDS = 600  # an edit notifies nobody, so a later burn also posts a notice


@transactional
async def burn_adjusters(
    db: UnitOfWork, actor: Actor, roll_id: int, offer: int, shown_price: int | None = None
) -> RollUpdate:
    """Take `offer` for at most `shown_price`. A reaction has none, so its card's price applies."""
    burned_result = None

    def price_burn(
        state: RollState, result: gt.Result, sheet: gt.Sheet, balances: Balances
    ) -> tuple[gt.Result, Spend] | None:
        nonlocal burned_result
        is_unlisted = shown_price is None and state.group  # a shared card lists no offers
        if offer <= result.taken_offer or is_unlisted:
            return None
        burned_result, spend = result.burn_adjusters(offer, sheet, balances)
        is_card_outdated = state.roll.published_revision < state.roll.repriced_revision
        has_price_risen = is_card_outdated if shown_price is None else spend.amount > shown_price
        if has_price_risen:
            price = format_count(spend.amount, "point")
            raise UserError(f"Offer {offer} now costs {price}, so nothing was burned. Tap again.")
        return burned_result, spend

    update = await roll_updates.apply_spend(db, actor, roll_id, gt.Result, price_burn)
    roll = update.state.roll
    if update.warning and shown_price is None:
        _show_warning_on_card(db, update)
    is_late = time.time() - roll.created_at > _LATE_BURN_SECONDS
    if update.spend and burned_result and is_late and not roll.is_secret:
        burned = update.state._replace(roll=replace(roll, result=burned_result))
        result = visibility.view_card(burned).roll.result
        name, spent = escape_markdown(roll.name), escape_markdown(result.spend_description)
        text = f"🔥 **{name}** has since {spent or 'burned'}: now {result.title}."
        add_notice(db, actor, text, roll.channel_id, roll.message_id)
    return update


@transactional
async def assign_stat(db: UnitOfWork, actor: Actor, roll_id: int, name: str = "") -> RollUpdate:
    state = await roll_updates.load_own_roll(db, actor, roll_id)
    roll, table, character = state.roll, state.table, state.character
    if not isinstance(roll.result, gt.Result):
        raise UserError("That is not a GT roll.")
    if reason := roll_updates.get_inactive_reason(state):
        return RollUpdate(state, reason)
    if not character:  # the roller had no sheet at the time, and may have one now
        character = await character_lookup.find_default_character(
            db, actor, table, gt.GAME.name, allow_npc=False
        )
    context = make_roll_context(actor, table, character)
    result, updated_sheet = resolver.assign_stat(roll.result, context, name)
    if updated_sheet and visibility.is_hidden_from_owner(roll):
        raise UserError(roll_updates.MISSING_VALUE_MESSAGE)
    if updated_sheet or not character:
        sheet = updated_sheet or gt.GAME.empty_sheet
        character = await sheets.save_sheet_from_roll(
            db, actor, table, character, sheet, is_secret=roll.is_secret
        )
    stored = character_lookup.add_to_roster(db, actor, table, character, bind=False).character
    await roll_updates.revise_roll(
        db, state, result=result, character_id=stored.id, name=stored.name
    )
    return RollUpdate(state)


def _show_warning_on_card(db: UnitOfWork, update: RollUpdate) -> None:
    """A reaction cannot be answered in private, so the text must suit the whole channel."""
    state, warning = update.state, update.warning
    if not (roll_updates.get_inactive_reason(state) or visibility.shows_true_balance(state)):
        warning = "That offer is not available, so nothing was burned."
    if warning != state.roll.warning:
        rolls.update_roll(db, replace(state.roll, warning=warning))
