"""Undoing a spend, a change to a sheet or a counter, or a session's end, and voiding a roll."""

from collections.abc import Callable
from copy import replace

from bot.engine.balances import EntryKind
from bot.engine.counters import check_counter_count
from bot.engine.errors import UserError
from bot.engine.parsing.name_matching import find_exact_name
from bot.engine.prompts import Option
from bot.engine.registry import Sheet, diff_sheets
from bot.engine.text import escape_markdown, format_count, quote_text, strip_markdown, truncate_text
from bot.services import character_lookup, roll_updates, sheets, visibility
from bot.services.actor import Actor
from bot.services.messages import add_notice, mark_session_stale
from bot.services.roll_state import load_roll
from bot.services.table_lookup import get_table
from bot.services.transactions import transactional
from db import characters, counters, ledger, rolls, sessions
from db.counters import CounterOwner, CounterVersion
from db.database import UnitOfWork
from db.models import GameTable, LedgerEntry, Session
from db.rolls import RollFilter

type Undoable = LedgerEntry | CounterVersion

_MAX_CANDIDATES = 200


@transactional
async def undo_action(db: UnitOfWork, actor: Actor, character: str = "") -> str:
    """Undo the actor's last action, or the one that a GM picks.

    Return the reply if it must be private, or else "" after queuing it as a notice.
    """
    table = await get_table(db, actor)
    is_gm = actor.is_gm(table)
    if is_gm and not character and (ended := await _find_reopenable_session(db, table.session)):
        return await _reopen_session(db, actor, table.session, ended)
    character_id = await _resolve_character_id(db, actor, table, character)
    criteria = table.session, _MAX_CANDIDATES, None if is_gm else actor.user_id, character_id
    entries: list[Undoable] = [
        *await ledger.list_undoable_entries(db, *criteria),
        *await counters.list_undoable_versions(db, *criteria),
    ]
    entries.sort(key=lambda entry: -entry.id)
    if not entries:
        hint = " To void a mistaken roll, use `/undo void:True`." if is_gm else ""
        raise UserError(
            f"There is no burn, Trait, counter or sheet change to take back this session.{hint}"
        )
    entry = entries[0]
    if not is_gm:
        await _require_player_can_undo(db, actor, table, entry)
    elif character or not actor.is_personal:
        entry = await _select_entry(db, actor, table, entries)
    if isinstance(entry, CounterVersion):
        return await _restore_counter(db, actor, table, entry)
    if entry.roll_id:
        return await _refund_spend(db, actor, entry, entry.roll_id)
    return await _restore_sheet(db, actor, table, entry)


@transactional
async def void_roll(db: UnitOfWork, actor: Actor, character: str = "") -> str:
    table = await get_table(db, actor)
    actor.require_gm(table, "void a roll")
    character_id = await _resolve_character_id(db, actor, table, character)
    roll_filter = RollFilter.from_session(table.session)._replace(character_id=character_id)
    options = [
        roll_updates.make_roll_option(roll)
        for roll in await rolls.list_rolls(db, roll_filter, _MAX_CANDIDATES)
        if not roll.is_void
    ]
    if not options:
        raise UserError("There is no roll to void this session.")
    question = "Which roll is void? What it used is refunded, and its dice stay visible."
    roll_id = int(actor.answers.require_choice(question, options))
    state = await load_roll(db, actor.guild_id, roll_id)
    entries = await ledger.list_roll_entries(db, state.roll)
    roll = await roll_updates.refund_entries(db, state, entries, void=True)
    visible = visibility.view_rolls([roll], visibility.get_channel_audience(actor))
    name, subject = escape_markdown(roll.name), (visible[0] if visible else roll).result.subject
    action = f"voided **{name}**'s roll of {escape_markdown(subject)}. What it used is refunded."
    return _report_undo(db, actor, action, is_public=bool(visible))


async def _resolve_character_id(
    db: UnitOfWork, actor: Actor, table: GameTable, name: str
) -> int | None:
    if not name.strip():
        return None
    return (await character_lookup.resolve_character(db, actor, table, name)).character.id


async def _find_reopenable_session(db: UnitOfWork, session: Session) -> Session | None:
    if not await sessions.is_empty(db, session):
        return None
    return await sessions.find_session(db, session.table_id, session.number - 1)


async def _reopen_session(db: UnitOfWork, actor: Actor, empty: Session, ended: Session) -> str:
    name = f"**{escape_markdown(ended.display_name)}**"
    actor.answers.require_confirmation(
        f"Take back the end of {name}? What was spent in it would be spent again.",
        "Take back the end",
        empty.id,
    )
    sessions.delete_session(db, empty)
    sessions.update_session(db, replace(ended, ended_at=None))
    await mark_session_stale(db, ended)
    action = f"took back the end of {name}. It goes on, and what was spent in it is spent again."
    return _report_undo(db, actor, action, is_public=True)


async def _require_player_can_undo(
    db: UnitOfWork, actor: Actor, table: GameTable, entry: Undoable
) -> None:
    if not entry.character_id:
        actor.require_gm(table, "change the table's counters")
        return
    character = (await character_lookup.load_character(db, table, entry.character_id)).character
    if character.owner_id != actor.user_id:
        actor.require_gm(table, "act for another player")
    if isinstance(entry, CounterVersion):  # no roll depends on a counter
        return
    audience = visibility.get_user_audience(actor, table)
    for related in [entry] if entry.roll_id else await ledger.list_sheet_change_entries(db, entry):
        later_rolls = RollFilter(related.table_id, related.id, character_id=character.id)
        headers = await rolls.list_headers(db, later_rolls)
        if any(audience.knows_of_roll(roll) and not roll.is_void for roll in headers):
            raise UserError(
                f"**{escape_markdown(character.name)}** has rolled since {_describe_entry(entry)}, "
                "so only a GM can take that back."
            )


async def _select_entry(
    db: UnitOfWork, actor: Actor, table: GameTable, entries: list[Undoable]
) -> Undoable:
    names: dict[int | None, str] = {None: "The table"}
    names |= {c.id: c.name for c in await character_lookup.list_controllable(db, actor, table)}
    by_id = {str(entry.id): entry for entry in entries if entry.character_id in names}
    if not by_id:
        raise UserError("Nothing that you can take back has happened this session.")
    options = [
        Option(value, names[entry.character_id], strip_markdown(_describe_entry(entry)))
        for value, entry in by_id.items()
    ]
    question = "What should be taken back? The latest is first. `/undo void:True` voids a roll."
    if len(options) == 1:
        [(value, name, description)] = options
        question = f"Take back {escape_markdown(description)} for **{escape_markdown(name)}**?"
        options = [Option(value, f"{name}: take it back")]
    return by_id[actor.answers.require_choice(question, options)]


def _describe_entry(
    entry: Undoable, diff: Callable[[Sheet, Sheet], list[str]] = diff_sheets
) -> str:
    if isinstance(entry, CounterVersion):
        return f"a counter's change ({escape_markdown(entry.description)})"
    if entry.kind == EntryKind.BURN:
        return f"a burn of {format_count(entry.amount, 'point')} of {escape_markdown(entry.name)}"
    if entry.kind == EntryKind.TRAIT:
        return f"using the Trait {quote_text(entry.name)}"
    before, after = entry.sheet_before, entry.sheet_after
    changes = sheets.format_changes(diff(before, after)) if before and after else ""
    return f"a sheet change ({truncate_text(changes, 200)})" if changes else "a sheet change"


async def _refund_spend(db: UnitOfWork, actor: Actor, entry: LedgerEntry, roll_id: int) -> str:
    """Later spends on the same roll depend on `entry`, so they are refunded too."""
    state = await load_roll(db, actor.guild_id, roll_id)
    entries = [e for e in await ledger.list_roll_entries(db, state.roll) if e.id >= entry.id]
    roll = await roll_updates.refund_entries(db, state, entries)
    subject = _describe_entry(entry) + (" and what followed it" if len(entries) > 1 else "")
    is_public = visibility.get_channel_audience(actor).can_see_roll(roll)
    if is_public and roll.is_npc:
        subject = "a spend"
    outcome = f"**{escape_markdown(roll.name)}**'s roll is now: {roll.result.title}."
    return _report_undo(db, actor, f"took back {subject}. {outcome}", is_public=is_public)


async def _restore_sheet(db: UnitOfWork, actor: Actor, table: GameTable, entry: LedgerEntry) -> str:
    state = await character_lookup.load_character(db, table, entry.character_id)
    character = state.character
    owner = CounterOwner(character.id)
    has_later_changes = await counters.is_superseded(db, owner, entry.period_id)
    if not entry.sheet_before or character.sheet != entry.sheet_after or has_later_changes:
        raise UserError(
            f"**{escape_markdown(character.name)}**'s sheet has changed again since. Take that "
            "back first, or use `/character edit`."
        )
    owned = await characters.list_owned_characters(db, table, character.owner_id)
    is_name_taken = find_exact_name(entry.name, (c.name for c in owned if c.id != character.id))
    name = character.name if is_name_taken else entry.name
    characters.update_character(db, replace(character, sheet=entry.sheet_before, name=name))
    counters.revert_change(db, owner, entry.period_id)
    ledger.delete_entries(db, await ledger.list_sheet_change_entries(db, entry))
    subject = _describe_entry(entry, visibility.describe_sheet_change)
    action = f"took back {subject} for **{escape_markdown(name)}**."
    reply = _report_undo(db, actor, action, is_public=not state.is_npc)
    await sheets.announce_change(
        db, actor, table, state, action, skipped_channel_id=actor.channel_id
    )
    return reply


async def _restore_counter(
    db: UnitOfWork, actor: Actor, table: GameTable, version: CounterVersion
) -> str:
    if version.replaced_by:
        raise UserError(
            f"{escape_markdown(version.name)} has changed again since. Take that back first, or "
            "set it with `/counter`."
        )
    state, owner = None, "the table"
    if version.character_id:
        state = await character_lookup.load_character(db, table, version.character_id)
        owner = f"**{escape_markdown(state.character.name)}**"
    current = state.counters if state else await counters.list_table_counters(db, table.id)
    check_counter_count(len(current) + version.is_removed)
    counters.revert_change(db, version.owner, version.change_id)
    action = f"took back {_describe_entry(version)} for {owner}."
    if state:
        await sheets.announce_elsewhere(db, actor, table, state, action)
    return _report_undo(db, actor, action, is_public=not (state and state.is_npc))


def _report_undo(db: UnitOfWork, actor: Actor, action: str, *, is_public: bool) -> str:
    text = f"↩️ {escape_markdown(actor.user_name)} {action}"
    if is_public:
        add_notice(db, actor, text)
    return "" if is_public else text
