"""Resolving a roll again with the same dice, when its skill or difficulty was wrong."""

from collections.abc import Sequence
from copy import replace

from bot.engine import turbopulp
from bot.engine.balances import EntryKind
from bot.engine.errors import UserError
from bot.engine.registry import GAMES, GameResult
from bot.engine.text import escape_markdown
from bot.services import character_lookup, roll_updates, sheets, visibility
from bot.services.actor import Actor
from bot.services.messages import add_notice
from bot.services.roll_state import RollState, load_roll
from bot.services.rolls import make_roll_context, record_spend
from bot.services.table_lookup import get_table
from bot.services.transactions import transactional
from db import ledger, rolls
from db.database import UnitOfWork
from db.models import CharacterState, GameTable, Roll
from db.rolls import RollFilter

_MAX_CANDIDATES = 100


@transactional
async def correct_roll(db: UnitOfWork, actor: Actor, text: str, character: str = "") -> str:
    """Return the private reply, or "" if the public notice answers the actor."""
    table = await get_table(db, actor)
    selected = await _select_roll(db, actor, table, character)
    state = await load_roll(db, actor.guild_id, selected.id)
    if reason := roll_updates.get_inactive_reason(state):
        raise UserError(reason)
    before = [
        replace(roll, is_npc=state.is_npc)
        for roll in state.group or [selected]
        if (roll.character_id, roll.name, roll.is_void)
        == (selected.character_id, selected.name, False)
    ]
    sheet_state = await _refund_spends(db, state, before)
    if not sheet_state and selected.player_id == actor.user_id and not selected.call_id:
        # A one-off, or a roll from before the sheet existed, may now name a value on it.
        assert isinstance(selected.result, GameResult)
        sheet_state = await character_lookup.find_default_character(
            db, actor, table, selected.result.system, allow_npc=False
        )
    after = []
    for roll in before:
        corrected, sheet_state = await _correct_member(
            db, actor, state._replace(roll=roll), sheet_state, text
        )
        after.append(corrected)
    if selected.is_secret:
        return _format_line(actor, before, after)
    audience = visibility.Audience(selected.audience_id)
    old, new = visibility.view_rolls(before, audience), visibility.view_rolls(after, audience)
    reply_to = (state.group or [selected])[0].message_id
    add_notice(db, actor, _format_line(actor, old, new), selected.channel_id, reply_to)
    return "" if selected.channel_id == actor.channel_id else _format_line(actor, before, after)


async def _select_roll(db: UnitOfWork, actor: Actor, table: GameTable, character: str) -> Roll:
    """Return the latest visible roll. A GM who names no character picks, unless it is theirs."""
    roll_filter, is_gm = RollFilter.from_session(table.session), actor.is_gm(table)
    if character.strip():
        state = await character_lookup.resolve_character(db, actor, table, character)
        roll_filter = roll_filter._replace(character_id=state.character.id)
    elif not is_gm:
        roll_filter = roll_filter._replace(player_id=actor.user_id)
    audience = visibility.get_user_audience(actor, table)
    candidates = [
        roll
        for roll in await rolls.list_rolls(db, roll_filter, _MAX_CANDIDATES)
        if isinstance(roll.result, GameResult) and not roll.is_void and audience.can_see_roll(roll)
    ]
    if not candidates:
        raise UserError("There is no GT or TurboPulp roll to correct this session.")
    if candidates[0].roller_id == actor.user_id:
        return candidates[0]
    actor.require_gm(table, "correct a roll that someone else made")
    if character.strip():
        return candidates[0]
    by_id = {str(roll.id): roll for roll in candidates}
    options = map(roll_updates.make_roll_option, candidates)
    return by_id[actor.answers.require_choice("Which roll? The latest is first.", options)]


async def _refund_spends(
    db: UnitOfWork, state: RollState, members: Sequence[Roll]
) -> CharacterState | None:
    """Return the character with the refunds applied. Forward is left to `_correct_member`."""
    entries = [
        entry
        for roll in members
        for entry in await ledger.list_roll_entries(db, roll)
        if entry.kind != EntryKind.FORWARD
    ]
    ledger.delete_entries(db, entries)
    if not (character := state.character):
        return None
    spends = (entry.spend for entry in entries if entry.period_id in state.table.period_ids)
    return replace(character, balances=character.balances.remove_spends(spends))


async def _correct_member(
    db: UnitOfWork, actor: Actor, state: RollState, sheet_state: CharacterState | None, text: str
) -> tuple[Roll, CharacterState | None]:
    roll, table = state.roll, state.table
    assert isinstance(roll.result, GameResult)
    context = make_roll_context(actor, table, sheet_state)
    correction = GAMES[roll.result.system].correct_roll(roll.result, text, context)
    result, can_change_sheet = correction.result, not visibility.is_hidden_from_owner(roll)
    if correction.updated_sheet and not (sheet_state and can_change_sheet):
        raise UserError(roll_updates.MISSING_VALUE_MESSAGE)
    if correction.updated_sheet and sheet_state:
        sheet_state = await sheets.save_sheet_from_roll(
            db, actor, table, sheet_state, correction.updated_sheet, is_secret=roll.is_secret
        )
    if isinstance(roll.result, turbopulp.Result) and roll.result.took_forward:
        if result.offers_forward:
            for entry in await ledger.list_roll_entries(db, roll):
                if entry.kind == EntryKind.FORWARD:
                    ledger.delete_entries(db, [entry])
                    ledger.insert_entry(db, replace(entry, result_before=result))
            result = replace(result, took_forward=True)
        else:
            ledger.delete_entries(db, await ledger.list_roll_entries(db, roll))
    is_one_off = isinstance(result, turbopulp.Result) and not result.check.skill
    if sheet_state and not roll.character_id and not is_one_off:
        sheet_state = character_lookup.add_to_roster(db, actor, table, sheet_state, bind=False)
        state = state._replace(
            roll=replace(
                roll, character_id=sheet_state.character.id, name=sheet_state.character.name
            )
        )
    changes_balances = correction.spend or any(spend.roll.id == roll.id for spend in state.spends)
    roll = await roll_updates.revise_roll(
        db,
        state,
        affects_other_cards=bool(changes_balances) or state.roll.character_id != roll.character_id,
        result=result,
        note=correction.note or roll.note,
        is_corrected=True,
        repriced_revision=db.generate_id(),
    )
    if correction.spend and sheet_state and can_change_sheet:
        record_spend(db, actor, table, roll, correction.spend)
        sheet_state = replace(
            sheet_state, balances=sheet_state.balances.add_spend(correction.spend)
        )
    return roll, sheet_state


def _format_line(actor: Actor, before: Sequence[Roll], after: Sequence[Roll]) -> str:
    def format_summary(group: Sequence[Roll]) -> str:
        result = group[0].result
        assert isinstance(result, GameResult)
        game = GAMES[result.system]
        subject = result.subject if group[0].is_npc else game.format_roll_text(result)
        titles = ", ".join(roll.result.title for roll in group)
        return f"{escape_markdown(subject)}: **{titles}**"

    user, name = escape_markdown(actor.user_name), escape_markdown(after[0].name)
    refund = " What it spent is refunded." * any(roll.result.spend_description for roll in before)
    return (
        f"✏️ {user} corrected **{name}**'s roll. The dice stay.{refund}\n"
        f"Was {format_summary(before)}\nNow {format_summary(after)}"
    )
