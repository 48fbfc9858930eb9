"""Recording rolls as answers to a call, whether they were tapped or typed."""

import time
from collections.abc import Sequence
from copy import replace

from bot.engine.prompts import Option
from bot.engine.registry import GAMES, GameResult
from bot.engine.text import escape_markdown
from bot.services.actor import Actor
from bot.services.call_state import CallState, list_open_calls, load_call_state
from bot.services.messages import add_notice, mark_call_stale
from bot.services.roll_state import RollState
from db import calls, rolls
from db.database import UnitOfWork
from db.models import CallTarget, GameTable, Roll, TextNotice, UserOrRole

_PING_AFTER_SECONDS = 600  # by then the caller is probably not watching the card


async def record_answers(
    db: UnitOfWork,
    actor: Actor,
    state: CallState,
    rolled: Sequence[tuple[CallTarget, RollState]],
) -> list[RollState]:
    """Make each roll its target's next step. A roll past the last step answers nothing."""
    call, was_complete, recorded = state.call, state.is_complete, []
    for target, roll_state in rolled:
        roll = roll_state.roll
        if not state.has_enough_successes and (step := state.get_next_step(target)):
            for earlier in state.list_answers(target):
                if earlier.offers_next_step:
                    rolls.update_roll(db, replace(earlier, offers_next_step=False))
            has_next_step = len(rolled) == 1 and (state.is_pooled or step < call.steps)
            roll = replace(roll, call_id=call.id, step=step, offers_next_step=has_next_step)
            roll = rolls.update_roll(db, roll)
            _mark_roles_answered(db, actor, state, roll)
            state = state._replace(answers=[*state.answers, roll])
        recorded.append(roll_state._replace(roll=roll))
    await mark_call_stale(db, call)
    if state.is_complete and not was_complete:
        _ping_caller(db, actor, state)
    return [
        roll_state._replace(is_call_open=state.is_open, call_steps=state.get_step_limit())
        for roll_state in recorded
    ]


async def answer_matching_call(
    db: UnitOfWork, actor: Actor, rolled: list[RollState]
) -> list[RollState]:
    """Record typed rolls on the open call in their channel that asked for them, if any did."""
    roll, table = rolled[0].roll, rolled[0].table
    result = roll.result
    if roll.is_secret or not table.has_unclosed_calls or not isinstance(result, GameResult):
        return rolled
    matches = {}
    for call in await calls.list_unclosed_calls(db, table.session):
        is_candidate = (call.channel_id, call.system) == (roll.channel_id, result.system)
        if is_candidate and GAMES[call.system].matches_call(call.roll_text, result):
            state = await load_call_state(db, table, call)
            if state.is_open and (target := _find_pending_target(actor, state, roll)):
                matches[str(call.id)] = state, target
    chosen = next(iter(matches), "")
    if len(matches) > 1:
        options = [
            Option(value, f"Call {number}: {state.call.roll_text}", state.call.note)
            for number, (value, (state, _)) in enumerate(matches.items(), 1)
        ]
        question = "Which call does this roll answer? The oldest is first."
        chosen = actor.answers.require_choice(question, [*options, Option("none", "None of them")])
    if chosen not in matches:
        return rolled
    state, target = matches[chosen]
    return await record_answers(db, actor, state, [(target, roll_state) for roll_state in rolled])


async def remove_from_calls(db: UnitOfWork, table: GameTable, character_id: int) -> None:
    """Stop the open calls that name a retired or deleted character from waiting for it."""
    for state in await list_open_calls(db, table):
        for target in state.targets:
            if target.character_id == character_id and state.get_next_step(target):
                calls.delete_target(db, state.call, target)
                await mark_call_stale(db, state.call)


def _find_pending_target(actor: Actor, state: CallState, roll: Roll) -> CallTarget | None:
    player = UserOrRole(roll.player_id)
    targets = [target for target in state.targets if target.user_or_role == player]
    is_invited = state.call.is_open_to_all and roll.player_id != state.call.caller_id
    if not targets and (is_invited or _list_held_roles(actor, state, roll)):
        targets = [CallTarget(player)]
    for target in targets:
        character_id = state.get_character_id(target)
        is_same_character = roll.character_id is None or character_id in {0, roll.character_id}
        if target.is_answered_by(roll) and is_same_character and state.get_next_step(target):
            return target if target.is_npc or not roll.is_npc else None
    return None


def _list_held_roles(actor: Actor, state: CallState, roll: Roll) -> list[CallTarget]:
    """Only the actor's own roles are known, so a GM's roll for someone else holds none."""
    if roll.proxy_id or roll.is_npc:
        return []
    roles = (target for target in state.targets if target.user_or_role.is_role)
    return [target for target in roles if actor.is_user_or_has_role(target.user_or_role)]


def _mark_roles_answered(db: UnitOfWork, actor: Actor, state: CallState, roll: Roll) -> None:
    for target in _list_held_roles(actor, state, roll):
        if not state.has_answered(target):
            calls.set_role_answer(db, state.call, target, roll.id)


def _ping_caller(db: UnitOfWork, actor: Actor, state: CallState) -> None:
    call = state.call
    is_old = time.time() - call.created_at > _PING_AFTER_SECONDS
    if is_old and not call.was_pinged and call.caller_id not in {0, actor.user_id}:
        caller = UserOrRole(call.caller_id)
        text = f"{caller.mention}, the call for **{escape_markdown(call.roll_text)}** is complete."
        add_notice(db, actor, TextNotice(text, caller.id), call.channel_id, call.message_id)
        calls.mark_pinged(db, call)
