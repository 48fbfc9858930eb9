"""A call with its targets and answers, and what follows from them."""

from typing import NamedTuple

from bot.engine.errors import UserError
from bot.engine.registry import GAMES, GameResult
from db import calls, rolls, tables
from db.database import UnitOfWork
from db.models import Call, CallTarget, GameTable, Roll


class CallState(NamedTuple):
    call: Call
    targets: list[CallTarget]
    answers: list[Roll]  # in order, without void rolls
    is_session_open: bool = True

    @property
    def is_pooled(self) -> bool:
        return self.call.steps > 1 and GAMES[self.call.system].pools_successes

    @property
    def successes(self) -> int:
        return sum(map(count_successes, self.answers))

    @property
    def has_enough_successes(self) -> bool:
        return self.is_pooled and self.successes >= self.call.steps

    @property
    def is_complete(self) -> bool:
        """A role's members are not known, so a call to one is never complete by answers alone."""
        if self.is_pooled or not self.targets:
            return self.has_enough_successes
        return not any(t.user_or_role.is_role or self.get_next_step(t) for t in self.targets)

    @property
    def is_open(self) -> bool:
        return self.is_session_open and not self.call.is_closed and not self.has_enough_successes

    def get_step_limit(self) -> int:
        """Return the number of steps that each character rolls, or 0 if successes are pooled."""
        return 0 if self.is_pooled else self.call.steps

    def list_answers(self, target: CallTarget) -> list[Roll]:
        """A GM's answers for the called NPCs are not the GM's own."""
        npcs = [] if target.is_npc else [other for other in self.targets if other.is_npc]
        answers = filter(target.is_answered_by, self.answers)
        return [roll for roll in answers if not any(npc.is_answered_by(roll) for npc in npcs)]

    def has_answered(self, target: CallTarget) -> bool:
        if target.user_or_role.is_role:
            return any(roll.id == target.answer_id for roll in self.answers)
        return bool(self.list_answers(target))

    def count_remaining_steps(self, target: CallTarget) -> int:
        """A pooled call takes one roll at a time, for as long as it is open."""
        return 1 if self.is_pooled else self.call.steps - len(self.list_answers(target))

    def list_pending_npcs(self) -> list[CallTarget]:
        return [target for target in self.targets if target.is_npc and self.get_next_step(target)]

    def get_character_id(self, target: CallTarget) -> int:
        """Return the called character, or else the one that rolled the first step, or else 0."""
        rolled_ids = (roll.character_id for roll in self.list_answers(target))
        return target.character_id or next(filter(None, rolled_ids), 0)

    def get_next_step(self, target: CallTarget) -> int | None:
        """Return the first step that `target` has not rolled. Voiding a roll reopens its step."""
        rolled_steps = {roll.step for roll in self.list_answers(target)}
        step = min(set(range(1, len(rolled_steps) + 2)) - rolled_steps)
        return step if step <= self.call.steps or self.is_pooled else None


def count_successes(roll: Roll) -> int:
    return roll.result.successes if isinstance(roll.result, GameResult) else 0


async def list_open_calls(db: UnitOfWork, table: GameTable) -> list[CallState]:
    unclosed = await calls.list_unclosed_calls(db, table.session)
    states = [await load_call_state(db, table, call) for call in unclosed]
    return [state for state in states if state.is_open]


async def load_call(db: UnitOfWork, guild_id: int, call_id: int) -> tuple[GameTable, CallState]:
    call = await calls.find_call(db, call_id)
    table = call and await tables.find_table_by_id(db, guild_id, call.table_id)
    if not (call and table):
        raise UserError("I have no record of that call here.")
    return table, await load_call_state(db, table, call)


async def load_call_state(db: UnitOfWork, table: GameTable, call: Call) -> CallState:
    answers = [roll for roll in await rolls.list_call_rolls(db, call.id) if not roll.is_void]
    targets = await calls.list_targets(db, call)
    return CallState(call, targets, answers, call.session_id == table.session.id)
