"""Calling for a roll that players answer with one tap."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

from bot.engine import limits
from bot.engine.errors import UserError
from bot.engine.parsing.roll_text import parse_roll_text
from bot.engine.parsing.suggestions import strip_suggestion
from bot.engine.prompts import ChoiceRequiredError, Option
from bot.engine.registry import GAMES, AnyGame, Sheet
from bot.engine.roll_routing import RollCommand, route_roll
from bot.services import call_targets, visibility
from bot.services.actor import Actor
from bot.services.call_state import CallState, load_call
from bot.services.messages import mark_call_stale
from bot.services.rolls import make_roll_context
from bot.services.table_lookup import get_table
from bot.services.transactions import read_only, transactional
from db import calls
from db.database import UnitOfWork
from db.models import Call, CallTarget, GameTable, UserOrRole


@transactional
async def create_call(
    db: UnitOfWork, actor: Actor, text: str, who: str = "", names: Mapping[int, str] = frozendict()
) -> CallState:
    """`names` has the display names of the users and roles that `who` mentions, where known."""
    table = await get_table(db, actor)
    party = await visibility.list_public_characters(
        db, table, visibility.get_channel_audience(actor)
    )
    game = _route_call(actor, table, text, [character.sheet for character in party])
    party = [character for character in party if character.sheet.system == game.name]
    targets = await call_targets.parse_targets(db, actor, table, who, game.name, names)
    if not actor.is_gm(table):
        if who.strip() and not _is_only_target(actor, targets):
            actor.require_gm(table, "call on other people")
        targets = targets or [CallTarget(UserOrRole(actor.user_id), name=actor.user_name)]
    sheets = [character.sheet for character in party]
    roll_text, note, steps = game.plan_call(text, sheets, table.rules, actor.answers)
    call = Call(
        db.generate_id(), actor.guild_id, table.id, table.session.id, actor.user_id,
        actor.channel_id, actor.audience_id, game.name, roll_text, note, steps,
        is_open_to_all=not targets,
    )  # fmt: skip
    if not targets:
        players = {character.owner_id: character.owner_name for character in party}
        targets = [CallTarget(UserOrRole(id_), name=name) for id_, name in players.items()]
        targets = targets[: limits.MAX_CALL_TARGETS]
    targets.sort(key=lambda target: (target.user_or_role.id, target.character_id))  # as loaded
    calls.insert_call(db, call, targets)
    return CallState(call, targets, [])


@transactional
async def close_call(db: UnitOfWork, actor: Actor, call_id: int) -> Call:
    table, state = await load_call(db, actor.guild_id, call_id)
    if not (state.call.caller_id == actor.user_id and _is_only_target(actor, state.targets)):
        actor.require_gm(table, "close this call")
    calls.close_call(db, state.call)
    await mark_call_stale(db, state.call)
    return state.call


@read_only
async def suggest_calls(db: UnitOfWork, actor: Actor, text: str) -> list[Option]:
    """Return `text`, then completions that use no character's sheet."""
    table, text = await get_table(db, actor), strip_suggestion(text)
    context, prefix = make_roll_context(actor, table, None), parse_roll_text(text).roll
    games = list(GAMES.values())
    with suppress(ChoiceRequiredError, UserError):
        games = [_route_call(actor, table, text, [])] if prefix else games
    completions = [value for game in games for value in game.suggest_rolls(prefix, context)]
    return [Option(value, value) for value in dict.fromkeys([text, *completions]) if value.strip()]


def _is_only_target(actor: Actor, targets: list[CallTarget]) -> bool:
    return {target.user_or_role for target in targets} == {UserOrRole(actor.user_id)}


def _route_call(actor: Actor, table: GameTable, text: str, sheets: Sequence[Sheet]) -> AnyGame:
    route = route_roll(text, RollCommand.CALL, sheets, table.rules, actor.answers)
    assert route
    assert route.game
    return route.game
