"""A stored roll, with the current state that its card and its offers depend on."""

from collections.abc import Sequence
from typing import NamedTuple

from bot.engine.errors import UserError
from bot.services.call_state import load_call_state
from db import calls, characters, ledger, rolls
from db.database import UnitOfWork
from db.models import CharacterState, GameTable, Roll, RollHeader, RollSpend
from db.rolls import RollFilter

_MAX_LATER_ROLLS = 50


class RollState(NamedTuple):
    roll: Roll
    table: GameTable
    character: CharacterState | None
    spends: Sequence[RollSpend] = ()  # the entries behind the character's balances
    later_rolls: Sequence[RollHeader] = ()  # the character's, without void ones
    is_call_open: bool = True
    call_steps: int = 0  # that each character rolls; 0 if the call pools its successes
    group: Sequence[Roll] = ()  # all the rolls that share a card, if there are several

    @property
    def is_npc(self) -> bool:
        """Whether the character was an NPC when it rolled, or is one now."""
        return self.roll.is_npc or bool(self.character and self.character.is_npc)

    @property
    def is_in_current_scene(self) -> bool:
        return self.roll.id > self.table.session.scene_id


async def load_roll(db: UnitOfWork, guild_id: int, roll_id: int) -> RollState:
    table, character = None, None
    if roll := await rolls.find_roll(db, guild_id, roll_id):
        table, character = await characters.find_table_and_character(
            db, roll.table_id, roll.character_id
        )
    if not (roll and table):
        raise UserError(
            "I have no record of that roll here. It is someone else's, or has been deleted."
        )
    state = RollState(roll, table, character)
    if character and roll.is_active:
        character_id = character.character.id
        if character.balances.spends:
            spends = await ledger.list_spends(db, character_id, table.period_ids)
            state = state._replace(spends=spends)
        if character.latest_roll_id != roll.id:
            later = RollFilter(table.id, roll.id, character_id=character_id)
            headers = await rolls.list_headers(db, later, _MAX_LATER_ROLLS)
            state = state._replace(later_rolls=[h for h in headers if not h.is_void])
    if roll.offers_next_step and roll.call_id:
        state = state._replace(is_call_open=False)
        if call := await calls.find_call(db, roll.call_id):
            call_state = await load_call_state(db, table, call)
            state = state._replace(
                is_call_open=call_state.is_open, call_steps=call_state.get_step_limit()
            )
    if roll.group_id:
        state = state._replace(group=await rolls.list_group_rolls(db, roll.group_id))
    return state
