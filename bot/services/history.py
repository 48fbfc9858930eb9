"""Pages of past rolls."""

import re
from typing import NamedTuple

from bot.engine.errors import UserError
from bot.engine.parsing.name_matching import filter_names
from bot.engine.prompts import Option
from bot.engine.text import quote_text
from bot.services import character_lookup, visibility
from bot.services.actor import Actor
from bot.services.table_lookup import get_table
from bot.services.transactions import read_only
from bot.services.visibility import VisibleRoll
from db import rolls, sessions
from db.database import UnitOfWork
from db.models import GameTable, Session
from db.rolls import RollFilter

PAGE_SIZE = 8
_BATCH_SIZE = 2 * PAGE_SIZE
_MAX_SEARCHED_SESSIONS = 200


class HistoryFilter(NamedTuple):
    character_id: int = 0
    session_number: int = 0


class HistoryPage(NamedTuple):
    filter: HistoryFilter
    rolls: list[VisibleRoll]  # newest first
    session: Session | None
    has_older: bool
    has_newer: bool


@read_only
async def get_first_page(
    db: UnitOfWork, actor: Actor, character: str = "", session: str = ""
) -> HistoryPage:
    table, character_id, session_number = await get_table(db, actor), 0, 0
    if character.strip():
        candidates = await character_lookup.list_visible(db, actor, table)
        hint = "They must have played at this table."
        character_id = character_lookup.select_by_name(actor, character, candidates, hint).id
    if session.strip():
        session_number = await _resolve_session_number(db, actor, table, session)
    history_filter = HistoryFilter(character_id, session_number)
    return await _load_page(db, actor, table, history_filter, None, older=True)


@read_only
async def get_page(
    db: UnitOfWork, actor: Actor, history_filter: HistoryFilter, cursor: int, *, older: bool
) -> HistoryPage:
    """Return the rolls just before the roll id `cursor` if `older`, or else just after it."""
    table = await get_table(db, actor)
    return await _load_page(db, actor, table, history_filter, cursor, older=older)


@read_only
async def suggest_sessions(db: UnitOfWork, actor: Actor, text: str) -> list[Option]:
    numbers = await _get_numbers_by_title(db, await get_table(db, actor))
    return [Option(str(numbers[title]), title) for title in filter_names(text, numbers)]


async def _load_page(
    db: UnitOfWork,
    actor: Actor,
    table: GameTable,
    history_filter: HistoryFilter,
    cursor: int | None,
    *,
    older: bool,
) -> HistoryPage:
    character_id, session_number = history_filter
    session = await sessions.find_session(db, table.id, session_number) if session_number else None
    roll_filter = RollFilter.from_session(session) if session else RollFilter(table.id)
    roll_filter = roll_filter._replace(character_id=character_id)
    audience = visibility.get_user_audience(actor, table)
    is_first_page = cursor is None
    visible: list[VisibleRoll] = []
    while len(visible) <= PAGE_SIZE:  # one extra roll shows that there is another page
        if cursor and older:
            roll_filter = roll_filter._replace(before_id=cursor)
        elif cursor:
            roll_filter = roll_filter._replace(after_id=cursor)
        batch = await rolls.list_rolls(db, roll_filter, _BATCH_SIZE, newest_first=older)
        visible += visibility.view_rolls(batch, audience)
        if len(batch) < _BATCH_SIZE:
            break
        cursor = batch[-1].id
    page, has_more = visible[:PAGE_SIZE], len(visible) > PAGE_SIZE
    if older:
        return HistoryPage(history_filter, page, session, has_more, has_newer=not is_first_page)
    return HistoryPage(history_filter, page[::-1], session, has_older=True, has_newer=has_more)


async def _get_numbers_by_title(db: UnitOfWork, table: GameTable) -> dict[str, int]:
    recent = await sessions.list_recent_sessions(db, table.id, _MAX_SEARCHED_SESSIONS)
    return {session.display_name: session.number for session in recent or [table.session]}


async def _resolve_session_number(db: UnitOfWork, actor: Actor, table: GameTable, text: str) -> int:
    # A suggestion's label, such as "Session 3: The Heist", is sent if it was edited.
    number = re.sub(r"(?i)^session|(?<=\d):.*", "", text.strip()).strip(" #")
    if number.isdecimal() and len(number) < 9 and 1 <= int(number) <= table.session.number:
        return int(number)
    numbers = await _get_numbers_by_title(db, table)
    options = [Option(str(numbers[title]), title) for title in filter_names(text, numbers)]
    if len(options) == 1:
        return int(options[0].value)
    if options:
        return int(actor.answers.require_choice("Which session do you mean?", options))
    raise UserError(
        f"There is no session {quote_text(text)}. Give its title, or a number from 1 to "
        f"{table.session.number}."
    )
