"""Storing a sheet: under a unique name, with ledger entries for undo, and with notices."""

from collections.abc import Iterator, Sequence
from copy import replace
from itertools import count
from typing import NamedTuple

from bot.engine import limits, registry
from bot.engine.balances import EntryKind
from bot.engine.counters import Counter
from bot.engine.errors import UserError
from bot.engine.parsing.name_matching import find_exact_name
from bot.engine.redaction import redact_sheet
from bot.engine.registry import GAMES, Sheet
from bot.engine.text import escape_markdown, quote_text, truncate_text
from bot.services import visibility
from bot.services.actor import Actor
from bot.services.character_lookup import add_to_roster, qualify_name
from bot.services.messages import add_notice, mark_rolls_stale
from bot.services.sheet_counters import replace_counters
from bot.services.visibility import VisibleCharacter
from db import characters, ledger
from db.database import UnitOfWork
from db.models import Character, CharacterState, CharacterSummary, GameTable, LedgerEntry
from db.rolls import RollFilter


class SheetReply(NamedTuple):
    """A sheet to show, with remarks on what the action changed."""

    table: GameTable
    state: VisibleCharacter
    remarks: Sequence[str] = ()
    can_change_npc_status: bool = False


def make_reply(actor: Actor, table: GameTable, state: CharacterState, *remarks: str) -> SheetReply:
    is_owner = state.character.owner_id == actor.user_id and not actor.is_personal
    can_change = is_owner and (state.is_npc or actor.is_gm(table))
    return SheetReply(table, visibility.view_own_sheet(state), remarks, can_change)


def make_unused_name(name: str, owned: Sequence[CharacterSummary], qualifier: str = "") -> str:
    """Return `name`, or else `name (qualifier)`, or else `name` with a number."""
    candidates = [name, qualify_name(name, qualifier)]
    unused_names = (candidate for candidate in candidates if not _is_name_used(candidate, owned))
    return next(unused_names, None) or next(generate_numbered_names(name, owned, start=2))


def generate_numbered_names(
    name: str, owned: Sequence[CharacterSummary], start: int = 1
) -> Iterator[str]:
    """Yield `name` with each number from `start` that none of `owned` has."""
    stem = name[: limits.MAX_NAME_LENGTH - len(" 999")].rstrip()
    names = (f"{stem} {number}" for number in count(start))
    return (numbered for numbered in names if not _is_name_used(numbered, owned))


def require_unused_name(
    name: str, owned: Sequence[CharacterSummary], renamed_id: int | None = None
) -> None:
    if conflict := find_exact_name(name, (c.name for c in owned if c.id != renamed_id)):
        raise UserError(
            f"There is already a character called {quote_text(conflict)}. Choose another name, or "
            "change that one with `/character edit`."
        )


def check_character_count(count: int) -> None:
    hint = "Make room with `/character delete`."
    limits.check_limit(limits.MAX_CHARACTERS, count, "characters each in a server", hint)


def add_character(
    db: UnitOfWork,
    actor: Actor,
    table: GameTable,
    owned: Sequence[CharacterSummary],
    name: str,
    sheet: Sheet,
    counters: Sequence[Counter] = (),
    *,
    is_auto_created: bool = False,
    bind: bool = True,
) -> CharacterState:
    """Store a new character for the actor. A GM's is an NPC, unless a roll created it."""
    check_character_count(len(owned) + 1)
    registry.check_sheet_length(name, sheet, counters)
    is_npc = creates_npcs(actor, table) and not is_auto_created
    character = Character(
        db.generate_id(), actor.guild_id, actor.user_id, actor.user_name, name, sheet,
        is_auto_created, is_npc,
    )  # fmt: skip
    characters.insert_character(db, character)
    state, _ = replace_counters(
        db, actor, table, CharacterState(character, is_npc=is_npc), counters
    )
    has_binding = any(c.is_bound and c.system == sheet.system for c in owned)
    return add_to_roster(
        db, actor, table, state, bind=bind and not (is_auto_created and has_binding)
    )


def creates_npcs(actor: Actor, table: GameTable) -> bool:
    return actor.is_gm(table) and not actor.is_personal


async def save_sheet_from_roll(
    db: UnitOfWork,
    actor: Actor,
    table: GameTable,
    state: CharacterState | None,
    sheet: Sheet,
    *,
    is_secret: bool,
) -> CharacterState:
    """Store a value that a roll supplied. An actor with no character gets one in their name."""
    if not state:
        owned = await characters.list_owned_characters(db, table, actor.user_id)
        name = make_unused_name(actor.user_name, owned, sheet.system)
        empty_sheet = GAMES[sheet.system].empty_sheet
        state = add_character(db, actor, table, owned, name, empty_sheet, is_auto_created=True)
    # A public roll's card already shows the change.
    return (await replace_sheet(db, actor, table, state, sheet, notify_this_table=is_secret)).state


async def replace_sheet(
    db: UnitOfWork,
    actor: Actor,
    table: GameTable,
    state: CharacterState,
    sheet: Sheet,
    name: str = "",
    *,
    notify_this_table: bool = True,
    counters: Sequence[Counter] | None = None,
) -> SheetReply:
    """Replace a sheet, with an undoable ledger entry at every table where the character plays."""
    old = state.character
    new = replace(old, sheet=sheet, name=name or old.name)
    counters, change_id = state.counters if counters is None else counters, db.generate_id()
    state, counter_changes = replace_counters(db, actor, table, state, counters, change_id)
    if new == old and not counter_changes:
        return make_reply(actor, table, state, "Nothing has changed.")
    new = replace(new, is_auto_created=old.is_auto_created and new.name == old.name)
    registry.check_sheet_length(new.name, sheet, counters)
    characters.update_character(db, new)
    public_changes = format_changes(
        [*visibility.describe_sheet_change(old.sheet, sheet), *counter_changes]
    )
    action = public_changes and f"changed **{escape_markdown(new.name)}**: {public_changes}"
    table_ids = await announce_change(
        db, actor, table, state, action, notify_this_table=notify_this_table
    )
    for table_id in table_ids:
        entry = LedgerEntry(
            db.generate_id(), table_id, old.id, actor.user_id, change_id, EntryKind.SHEET_CHANGE,
            old.name, 0, sheet_before=old.sheet, sheet_after=sheet,
        )  # fmt: skip
        ledger.insert_entry(db, entry)
    changes = format_changes([*registry.diff_sheets(old.sheet, sheet), *counter_changes])
    remark = f"Saved{changes and ': '}{changes}. `/undo` takes it back."
    return make_reply(actor, table, replace(state, character=new), remark)


def format_changes(changes: Sequence[str]) -> str:
    return escape_markdown(truncate_text("; ".join(changes), 600))


async def announce_change(
    db: UnitOfWork,
    actor: Actor,
    table: GameTable,
    state: CharacterState,
    action: str,
    *,
    notify_this_table: bool = True,
    skipped_channel_id: int | None = None,
    affects_cards: bool = True,
) -> set[int]:
    """Mark the character's cards stale, and post `action` where it plays in the open.

    Return the ids of those tables, and `table`'s.
    """
    character, table_ids = state.character, {table.id}
    for participation in await characters.list_participations(db, character, table):
        table_id, session_id, is_npc, channel_id, _ = participation
        is_announced = not is_npc
        if affects_cards:
            await mark_rolls_stale(db, RollFilter(table_id, session_id, character_id=character.id))
        if table_id == table.id:
            channel_id = _get_notice_channel_id(actor, participation)
            is_announced = notify_this_table and not (state.is_npc or actor.is_personal)
            if character.owner_id != actor.user_id:  # even before that player has rolled
                channel_id = channel_id or actor.channel_id
        if is_announced:
            table_ids.add(table_id)
            if action and channel_id not in {None, skipped_channel_id}:
                add_notice(db, actor, _format_notice(actor, action), channel_id)
    return table_ids


async def announce_elsewhere(
    db: UnitOfWork, actor: Actor, table: GameTable, state: CharacterState, action: str
) -> None:
    """Post an `action` that changes no card where the character plays, except in this channel."""
    await announce_change(
        db, actor, table, state, action, skipped_channel_id=actor.channel_id, affects_cards=False
    )


async def announce_new_sheet(
    db: UnitOfWork, actor: Actor, table: GameTable, state: CharacterState, *, always: bool = False
) -> None:
    """Show `table` a player character's numbers, if its owner has rolled there or `always`."""
    character = state.character
    participations = await characters.list_participations(db, character, table)
    own = next((p for p in participations if p.table_id == table.id), None)
    channel_id = _get_notice_channel_id(actor, own) if own else None
    if (channel_id or always) and not (state.is_npc or actor.is_personal):
        empty_sheet, sheet = GAMES[character.sheet.system].empty_sheet, character.sheet
        values = format_changes(visibility.describe_sheet_change(empty_sheet, redact_sheet(sheet)))
        name = escape_markdown(character.name)
        action = f"brought in a new sheet, **{name}**{values and ': '}{values}"
        add_notice(db, actor, _format_notice(actor, action), channel_id)


def announce_in_channel(db: UnitOfWork, actor: Actor, action: str) -> None:
    add_notice(db, actor, _format_notice(actor, action))


def _is_name_used(name: str, owned: Sequence[CharacterSummary]) -> bool:
    return bool(find_exact_name(name, (character.name for character in owned)))


def _get_notice_channel_id(actor: Actor, participation: characters.Participation) -> int | None:
    """Fall back to the actor's channel if the table's public one has been deleted."""
    audience_id = participation.public_audience_id
    is_deleted = audience_id and actor.permissions.can_view_channel(audience_id) is None
    return actor.channel_id if is_deleted else participation.notice_channel_id


def _format_notice(actor: Actor, action: str) -> str:
    return f"📝 {escape_markdown(actor.user_name)} {action}"
