"""Making and storing a roll, in any game."""

import time
from collections.abc import Sequence
from copy import replace
from typing import Any

from bot.engine.balances import Balances, EntryKind, Spend
from bot.engine.dice import roll_die
from bot.engine.dice_parser import plan_dice
from bot.engine.models import RollContext, RollPlan
from bot.engine.registry import AnyGame, Result
from bot.engine.roll_routing import RollCommand
from bot.engine.text import escape_markdown
from bot.services import character_lookup, sheets
from bot.services.actor import Actor
from bot.services.call_progress import answer_matching_call
from bot.services.character_lookup import NameOrId
from bot.services.messages import add_notice, mark_superseded_rolls
from bot.services.roll_routing import route_text
from bot.services.roll_state import RollState
from bot.services.table_lookup import get_table
from bot.services.transactions import transactional
from db import ledger, rolls
from db.database import UnitOfWork
from db.models import CharacterState, GameTable, LedgerEntry, Roll, StoredResult


@transactional
async def make_roll(
    db: UnitOfWork,
    actor: Actor,
    game: AnyGame | None,
    text: str,
    *,
    is_secret: bool = False,
    character: NameOrId = "",
) -> RollState:
    """With no `game`, `text` decides: either game's roll, or a dice expression."""
    if game:
        table, state = await character_lookup.resolve_roller(db, actor, game.name, character)
    else:
        table, game, state = await route_text(db, actor, text, RollCommand.ROLL, str(character))
    if not game:
        return _roll_expression(db, actor, table, text, is_secret=is_secret)
    is_default = not str(character).strip()
    rolled = await roll_for_character(
        db, actor, table, state, game, text, is_default=is_default, is_secret=is_secret
    )
    return combine_rolls(db, actor, await answer_matching_call(db, actor, rolled))


@transactional
async def make_expression_roll(
    db: UnitOfWork, actor: Actor, text: str, *, is_secret: bool = False
) -> RollState:
    return _roll_expression(db, actor, await get_table(db, actor), text, is_secret=is_secret)


async def roll_for_character(
    db: UnitOfWork,
    actor: Actor,
    table: GameTable,
    state: CharacterState | None,
    game: AnyGame,
    text: str,
    *,
    is_default: bool = True,
    is_secret: bool = False,
    count: int = 0,
    **roll_fields: Any,
) -> list[RollState]:
    """Roll `text` for `state`, or with no sheet, `count` times or else as often as `text` says.

    `is_default` means that the character was not named. Pass the result to `combine_rolls`.
    """
    is_proxy = state is not None and state.character.owner_id != actor.user_id
    # A GM's secret roll must change nothing that the character's owner can see.
    is_hidden_from_owner = is_proxy and is_secret

    def plan_roll() -> RollPlan[Any, Any]:
        context = make_roll_context(actor, table, state, uses_forward=not is_hidden_from_owner)
        return game.plan_roll(text, context)

    plan = plan_roll()
    if state and state.is_npc and is_default and plan.is_bare:  # a GM's bare dice are no NPC's
        state = await character_lookup.find_default_character(
            db, actor, table, game.name, allow_npc=False
        )
        plan, is_default = plan_roll(), False
    if state and is_proxy:
        roll_fields |= {"name": state.character.name, "player_id": state.character.owner_id}
        roll_fields |= {"proxy_id": actor.user_id, "proxy_name": actor.user_name}
        roll_fields |= {"is_npc": state.is_npc and not plan.is_one_off}
    uses_sheet = not (plan.is_one_off or (plan.updated_sheet and is_hidden_from_owner))
    if uses_sheet and plan.updated_sheet:
        state = await sheets.save_sheet_from_roll(
            db, actor, table, state, plan.updated_sheet, is_secret=is_secret
        )
    if uses_sheet and state:
        state = character_lookup.add_to_roster(db, actor, table, state, bind=is_default)
        roll_fields |= {"name": state.character.name, "character_id": state.character.id}
        roll_fields |= {"is_npc": state.is_npc}
    roll_fields = {"note": plan.note, "is_secret": is_secret} | roll_fields
    rolled: list[RollState] = []
    for _ in range(count or plan.count):
        plan = plan_roll() if rolled else plan  # the last roll may have used Forward or a skill
        roll = _add_roll(db, actor, table, plan.check.roll_dice(roll_die), **roll_fields)
        if uses_sheet and state and not is_hidden_from_owner:
            state = _pay_for_roll(db, actor, table, state, roll, plan.spend)
        rolled.append(RollState(roll, table, state if uses_sheet else None))
    if uses_sheet and state and state.latest_roll_id and game.expires_offers:
        await mark_superseded_rolls(db, table, rolled[0].roll)
    return rolled


def combine_rolls(db: UnitOfWork, actor: Actor, rolled: Sequence[RollState]) -> RollState:
    """Return the state of the one card that shows all the new rolls."""
    state = rolled[0]
    if state.roll.is_announced:  # or a player could reroll in secret until the dice suited them
        name = escape_markdown(state.roll.name)
        add_notice(db, actor, f"🔒 **{name}** rolled in secret. The GM can see it in `/history`.")
    if len(rolled) == 1:
        return state
    group = rolls.group_rolls(db, [member.roll for member in rolled])
    later_rolls = [
        roll.header for roll in group[1:] if roll.character_id == state.roll.character_id
    ]
    return state._replace(roll=group[0], group=group, later_rolls=later_rolls)


def make_roll_context(
    actor: Actor, table: GameTable, state: CharacterState | None, *, uses_forward: bool = True
) -> RollContext[Any]:
    if not state:
        return RollContext(None, Balances(), table.rules, actor.answers)
    balances = state.balances if uses_forward else _remove_forward(state.balances)
    return RollContext(state.character.sheet, balances, table.rules, actor.answers)


def record_spend(
    db: UnitOfWork,
    actor: Actor,
    table: GameTable,
    roll: Roll,
    spend: Spend,
    result_before: StoredResult | None = None,
) -> None:
    """Insert the ledger entry for what `roll`'s latest revision spent."""
    assert roll.character_id
    entry = LedgerEntry(
        roll.revision, table.id, roll.character_id, actor.user_id, table.get_period_id(spend.kind),
        *spend, roll.id, result_before,
    )  # fmt: skip
    ledger.insert_entry(db, entry)


def _remove_forward(balances: Balances) -> Balances:
    return Balances(tuple(spend for spend in balances.spends if spend.kind != EntryKind.FORWARD))


def _pay_for_roll(
    db: UnitOfWork,
    actor: Actor,
    table: GameTable,
    state: CharacterState,
    roll: Roll,
    spend: Spend | None,
) -> CharacterState:
    """Consume pending Forward, and record the roll's own `spend`."""
    if state.balances.get_total(EntryKind.FORWARD):
        ledger.consume_forward(db, roll)
        state = replace(state, balances=_remove_forward(state.balances))
    if spend:
        record_spend(db, actor, table, roll, spend)
        state = replace(state, balances=state.balances.add_spend(spend))
    return state


def _roll_expression(
    db: UnitOfWork, actor: Actor, table: GameTable, text: str, *, is_secret: bool
) -> RollState:
    plan = plan_dice(text, actor.answers)
    roll = _add_roll(
        db, actor, table, plan.roll_dice(roll_die), note=plan.note, is_secret=is_secret
    )
    return combine_rolls(db, actor, [RollState(roll, table, None)])


def _add_roll(
    db: UnitOfWork, actor: Actor, table: GameTable, result: Result, **fields: Any
) -> Roll:
    roll_id, is_secret = db.generate_id(), fields.get("is_secret", False)
    roll = Roll(
        roll_id, actor.guild_id, table.id, table.session.id, actor.channel_id, actor.audience_id,
        actor.user_id, actor.user_name, result, revision=roll_id, created_at=int(time.time()),
        is_public=actor.permissions.is_channel_public,
        is_announced=is_secret and not actor.is_gm(table),
        uses_buttons=table.rules.buttons or not actor.can_use_reactions,
    )  # fmt: skip
    roll = replace(roll, **fields)
    rolls.insert_roll(db, roll)
    return roll
