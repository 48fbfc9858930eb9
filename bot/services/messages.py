"""Recording, in the transaction that changes state, which public messages it makes stale."""

from bot.services import visibility
from bot.services.actor import Actor
from db import calls, messages, rolls
from db.database import UnitOfWork
from db.models import Call, GameTable, Notice, NoticeBody, Roll, Session, TextNotice
from db.rolls import RollFilter

_MAX_SUPERSEDED_ROLLS = 5


def add_notice(
    db: UnitOfWork,
    actor: Actor,
    body: NoticeBody | str,
    channel_id: int | None = None,
    reply_to: int | None = None,
) -> None:
    """Queue a message for `channel_id`. In the actor's own channel it is sent as their reply."""
    body = TextNotice(body) if isinstance(body, str) else body
    channel_id = channel_id or actor.channel_id
    notice = Notice(db.generate_id(), actor.guild_id, channel_id, actor.user_id, body, reply_to)
    messages.insert_notice(db, notice)


async def mark_rolls_stale(
    db: UnitOfWork, roll_filter: RollFilter, changed: Roll | None = None
) -> None:
    """Mark the cards of `roll_filter` that may depend on the `changed` roll, or else all of them.

    Marking too many is safe: the publisher sends no edit for a card that renders as before.
    """
    headers = await rolls.list_headers(db, roll_filter)
    if changed:
        headers = [h for h in headers if h.id != changed.id and visibility.affects_card(changed, h)]
    messages.mark_stale(db, [header.key for header in headers])


async def mark_superseded_rolls(db: UnitOfWork, table: GameTable, roll: Roll) -> None:
    """Mark the character's earlier cards whose offers lapse because of the new `roll`."""
    roll_filter = RollFilter(table.id, table.session.id, character_id=roll.character_id)
    keys = []
    for header in await rolls.list_headers(db, roll_filter, _MAX_SUPERSEDED_ROLLS):
        if visibility.affects_card(roll, header):
            keys.append(header.key)
        if not header.is_void and visibility.Audience(roll.audience_id).can_see_roll(header):
            break  # the cards before this one have lapsed already
    messages.mark_stale(db, keys)


async def mark_call_stale(db: UnitOfWork, call: Call, changed: Roll | None = None) -> None:
    """Mark a call's card, and the answers that offer a next step only while it is open."""
    messages.mark_stale(db, [call.key])
    answers = await rolls.list_call_rolls(db, call.id) if call.steps > 1 else []
    changed_id = changed and changed.id
    messages.mark_stale(db, [r.key for r in answers if r.offers_next_step and r.id != changed_id])


async def mark_session_stale(db: UnitOfWork, session: Session) -> None:
    await mark_rolls_stale(db, RollFilter.from_session(session))
    messages.mark_stale(db, [call.key for call in await calls.list_unclosed_calls(db, session)])
