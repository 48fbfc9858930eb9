"""Storing all the counters of a sheet at once, and describing their changes."""

from collections.abc import Sequence
from copy import replace

from bot.engine.counters import Counter
from bot.engine.text import make_name_key
from bot.services.actor import Actor
from db import counters
from db.counters import CounterAction, CounterOwner
from db.database import UnitOfWork
from db.models import CharacterState, GameTable


def replace_counters(
    db: UnitOfWork,
    actor: Actor,
    table: GameTable,
    state: CharacterState,
    new_counters: Sequence[Counter],
    change_id: int = 0,
) -> tuple[CharacterState, list[str]]:
    """Store the counters of a whole sheet, under its `change_id`. Describe each that changed."""
    old = {make_name_key(counter.name): counter for counter in state.counters}
    new = {make_name_key(counter.name): counter for counter in new_counters}
    action = CounterAction(change_id or db.generate_id(), table.session, actor.user_id)
    changes = []
    for key, counter in (old | new).items():
        if old.get(key) != new.get(key):
            owner = CounterOwner(state.character.id)
            counters.insert_version(db, owner, action, counter, is_removed=key not in new)
            changes.append(describe_change(old.get(key), new.get(key)))
    return replace(state, counters=tuple(new[key] for key in sorted(new))), changes


def describe_change(before: Counter | None, after: Counter | None) -> str:
    if not after:
        return f"{before.name if before else ''} removed"
    if not before or (before.maximum, before.refill) != (after.maximum, after.refill):
        return after.format_text()
    return f"{after.name} {before.value} → {after.format_value()}"
