"""Answering a call by a tap: which characters roll, and which steps."""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import replace
from typing import Any

from bot.engine import limits, turbopulp
from bot.engine.errors import UserError
from bot.engine.parsing.call_choices import offers_choice
from bot.engine.prompts import ChoiceRequiredError, FormRequiredError, Option
from bot.engine.registry import GAMES, GameResult
from bot.engine.text import escape_markdown
from bot.services import character_lookup, visibility
from bot.services.actor import Actor
from bot.services.call_progress import record_answers
from bot.services.call_state import CallState, load_call
from bot.services.roll_state import RollState, load_roll
from bot.services.rolls import combine_rolls, make_roll_context, roll_for_character
from bot.services.transactions import read_only, transactional
from bot.services.turbopulp import take_forward
from db import characters
from db.database import UnitOfWork
from db.models import CallTarget, GameTable, UserOrRole


async def answer_call(
    actor: Actor, call_id: int, previous_roll_id: int = 0, *, rolls_rest: bool = False
) -> RollState:
    """Roll the first step, or the step after `previous_roll_id`, or with `rolls_rest` all left."""
    if previous_roll_id and await _confirm_forward(actor, previous_roll_id):
        await take_forward(actor, previous_roll_id)
    return await _roll_for_actor(actor, call_id, previous_roll_id, rolls_rest=rolls_rest)


@transactional
async def answer_for_npcs(db: UnitOfWork, actor: Actor, call_id: int) -> RollState:
    """Roll every step that the called NPCs owe, as far as one card holds them."""
    table, state = await _load_open_call(db, actor, call_id)
    actor.require_gm(table, "roll for the NPCs")
    roster_ids = {character.id for character in await characters.list_roster(db, table)}
    rolled: list[tuple[CallTarget, RollState]] = []
    for target in state.list_pending_npcs():
        count = min(state.count_remaining_steps(target), limits.MAX_CALL_STEPS - len(rolled))
        if count and target.character_id in roster_ids:
            with _scope_prompts(actor, target.name):
                rolled += await _roll_steps(db, actor, table, state, target, count)
    if not rolled:
        raise UserError("Every NPC in this call has rolled, or has been deleted.")
    return combine_rolls(db, actor, await record_answers(db, actor, state, rolled))


@read_only
async def _confirm_forward(db: UnitOfWork, actor: Actor, roll_id: int) -> bool:
    """Ask about a Forward that is on offer, since the next roll would forfeit it."""
    state = await load_roll(db, actor.guild_id, roll_id)
    roll, result = state.roll, state.roll.result
    is_offered = isinstance(result, turbopulp.Result) and result.offers_forward
    is_spendable = roll.roller_id == actor.user_id and roll.is_active and state.character
    is_latest = visibility.is_latest_roll(roll, state.later_rolls)
    if not (is_offered and is_spendable and is_latest and state.is_call_open):
        return False
    options = [Option("take", "Take it, and roll"), Option("leave", "Roll without it")]
    return actor.answers.require_choice("Your Strong Hit offers +1 Forward.", options) == "take"


@transactional
async def _roll_for_actor(
    db: UnitOfWork, actor: Actor, call_id: int, previous_roll_id: int, *, rolls_rest: bool
) -> RollState:
    table, state = await _load_open_call(db, actor, call_id)
    if previous := next((roll for roll in state.answers if roll.id == previous_roll_id), None):
        if previous.player_id != actor.user_id and not (previous.proxy_id and actor.is_gm(table)):
            raise UserError("That is someone else's next step. Tap Roll on the call itself.")
        rolled_target = CallTarget(UserOrRole(previous.player_id), previous.character_id or 0)
        npcs = (t for t in state.targets if t.is_npc and t.is_answered_by(previous))
        target, tapped_step = next(npcs, rolled_target), previous.step + 1
    else:
        target, tapped_step = await _select_target(db, actor, table, state), 1
    step = state.get_next_step(target)
    if not step:
        raise UserError("You have already answered this call.")
    if step != tapped_step:  # a double tap or an older button must not roll by accident
        option = Option(str(step), "Roll the rest" if rolls_rest else f"Roll step {step}")
        actor.answers.require_choice("That button has been used.", [option])
    count = state.count_remaining_steps(target) if rolls_rest else 1
    rolled = await _roll_steps(db, actor, table, state, target, count)
    return combine_rolls(db, actor, await record_answers(db, actor, state, rolled))


async def _load_open_call(
    db: UnitOfWork, actor: Actor, call_id: int
) -> tuple[GameTable, CallState]:
    table, state = await load_call(db, actor.guild_id, call_id)
    if not state.is_open:
        raise UserError(f"This call is {'complete' if state.has_enough_successes else 'closed'}.")
    return table, state


async def _roll_steps(
    db: UnitOfWork, actor: Actor, table: GameTable, state: CallState, target: CallTarget, count: int
) -> list[tuple[CallTarget, RollState]]:
    call, game = state.call, GAMES[state.call.system]
    character_id = state.get_character_id(target)  # even if another has been bound since
    character = await (
        character_lookup.load_character(db, table, character_id)
        if character_id
        else character_lookup.find_default_character(db, actor, table, call.system)
    )
    results = [roll.result for roll in state.list_answers(target)]
    if results and isinstance(results[-1], GameResult) and not offers_choice(call.roll_text):
        text = game.format_roll_text(results[-1])
    else:
        text = game.resolve_call(call.roll_text, make_roll_context(actor, table, character))
    # A one-off names no character, so an NPC's name is given.
    names: dict[str, Any] = {"name": target.name} if target.is_npc else {}
    # Reactions are too slow for several answers at once, at one request for each.
    rolled = await roll_for_character(
        db, actor, table, character, game, text,
        is_default=not character_id, count=count, note=call.note, uses_buttons=True, **names,
    )  # fmt: skip
    return [(target, roll_state) for roll_state in rolled]


@contextmanager
def _scope_prompts(actor: Actor, name: str) -> Iterator[None]:
    """Put `name` on each prompt and error, so that one character's answers apply to no other."""
    answers, prefix = actor.answers, f"{escape_markdown(name)}: "
    entries = {
        key.removeprefix(prefix): entry
        for key, entry in answers.entries.items()
        if key.startswith(prefix)
    }
    actor.answers = replace(answers, entries=entries)
    try:
        yield
    except ChoiceRequiredError as choice:
        raise replace(choice, text=prefix + choice.text) from None
    except UserError as error:
        raise UserError(f"{prefix}{error}") from None
    except FormRequiredError as form:
        raise replace(form, title=prefix + form.title) from None
    finally:
        actor.answers = answers


async def _select_target(
    db: UnitOfWork, actor: Actor, table: GameTable, state: CallState
) -> CallTarget:
    """Select among the actor's called characters or, for a GM, anyone's that owes a step."""
    user, is_gm = UserOrRole(actor.user_id), actor.is_gm(table)
    own_targets = (t for t in state.targets if actor.is_user_or_has_role(t.user_or_role))
    called = [
        CallTarget(user) if t.user_or_role.is_role else t for t in own_targets if not t.is_npc
    ]
    targets = called or ([CallTarget(user)] if state.call.is_open_to_all else [])
    if is_gm and not any(map(state.get_next_step, called)):
        targets = [*targets, *await _list_called_characters(db, table, state)]
    if not targets:
        raise UserError("This call is for other people. `/call` makes one of your own.")
    pending = {
        f"{target.user_or_role.id} {target.character_id}": target
        for target in targets
        if state.get_next_step(target)
    }
    if len(pending) <= 1 and all(target.user_or_role == user for target in pending.values()):
        return next(iter(pending.values()), targets[0])
    options = (
        Option(key, t.name if t.character_id else "My own character") for key, t in pending.items()
    )
    return pending[actor.answers.require_choice("Who is rolling?", options)]


async def _list_called_characters(
    db: UnitOfWork, table: GameTable, state: CallState
) -> list[CallTarget]:
    roster = await characters.list_roster(db, table)
    called = []
    for target in state.targets:
        character_id = state.get_character_id(target)
        called += [
            target._replace(character_id=character.id, name=character.name)
            for character in roster
            if (character.owner_id, character.system) == (target.user_or_role.id, state.call.system)
            and (character.id == character_id if character_id else character.is_bound)
        ]
    return called
