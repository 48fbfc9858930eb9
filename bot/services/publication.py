"""What the publisher reads and writes: each message's current content, and its failures."""

from copy import replace
from typing import NamedTuple

from bot.engine.errors import UserError
from bot.services import recap, roll_updates, tables
from bot.services.call_state import CallState, load_call
from bot.services.recap import Recap
from bot.services.roll_state import RollState, load_roll
from bot.services.tables import TableOverview
from db import ledger, messages
from db.database import Database, UnitOfWork
from db.models import (
    LedgerEntry,
    MessageKey,
    MessageKind,
    Notice,
    RecapNotice,
    Roll,
    TableNotice,
    TextNotice,
    WelcomeNotice,
)

# None if the notice's subject has been undone or deleted.
type NoticeContent = TextNotice | WelcomeNotice | Recap | TableOverview | None


class NoticeState(NamedTuple):
    notice: Notice
    content: NoticeContent


type MessageState = RollState | CallState | NoticeState


async def load_message(database: Database, key: MessageKey) -> MessageState | None:
    """Return None if the message's row has been deleted."""
    db = await _flush_and_read(database)
    try:
        match key.kind:
            case MessageKind.ROLL:
                return await load_roll(db, key.guild_id, key.id)
            case MessageKind.CALL:
                return (await load_call(db, key.guild_id, key.id))[1]
    except UserError:
        return None
    notice = await messages.find_notice(db, key.id)
    return NoticeState(notice, await _load_notice_content(db, notice)) if notice else None


async def find_card(database: Database, message_id: int) -> MessageKey | None:
    return await messages.find_card(await _flush_and_read(database), message_id)


async def list_stale_messages(database: Database) -> list[MessageKey]:
    """List what earlier runs of the bot left unpublished."""
    return await messages.list_stale_messages(UnitOfWork(database), database.startup_id)


async def has_unpublished_spend(database: Database, roll: Roll) -> bool:
    return bool(await _list_unpublished_entries(UnitOfWork(database), roll))


async def refund_unpublished_spends(database: Database, key: MessageKey) -> list[MessageKey]:
    """Refund the spends that a roll's card cannot show. Void a roll that was never shown."""

    async def refund_spends(db: UnitOfWork) -> list[MessageKey]:
        state = await load_roll(db, key.guild_id, key.id)
        was_shown = bool(state.roll.published_revision)
        for roll in [state.roll] if was_shown else state.group or [state.roll]:
            shown = roll if was_shown else replace(roll, published_revision=0)
            entries = await _list_unpublished_entries(db, shown)
            if not roll.is_void and (entries or not was_shown):
                member = state._replace(roll=roll)
                await roll_updates.refund_entries(db, member, entries, void=not was_shown)
        return db.stale_messages

    return await database.run_transaction(key.guild_id, refund_spends)


async def switch_to_buttons(database: Database, key: MessageKey) -> None:
    async def update_roll(db: UnitOfWork) -> None:
        messages.switch_to_buttons(db, key)

    await database.writer.flush()
    await database.run_transaction(key.guild_id, update_roll)


async def _flush_and_read(database: Database) -> UnitOfWork:
    await database.writer.flush()  # what has been published is recorded in the background
    return UnitOfWork(database)


async def _list_unpublished_entries(db: UnitOfWork, roll: Roll) -> list[LedgerEntry]:
    return [e for e in await ledger.list_roll_entries(db, roll) if e.id > roll.published_revision]


async def _load_notice_content(db: UnitOfWork, notice: Notice) -> NoticeContent:
    match notice.body:
        case TextNotice() | WelcomeNotice():
            return notice.body
        case RecapNotice():
            return await recap.build_recap(db, notice.body)
        case TableNotice(table_id):
            return await tables.find_overview(db, notice.guild_id, table_id)
