"""Starting and ending sessions and scenes, and the party's status."""

from collections.abc import Sequence
from copy import replace
from typing import NamedTuple

from bot.engine import limits
from bot.engine.counters import Counter
from bot.engine.prompts import Option
from bot.engine.text import escape_markdown, normalize_whitespace
from bot.services import visibility
from bot.services.actor import Actor
from bot.services.call_state import list_open_calls
from bot.services.messages import add_notice, mark_rolls_stale, mark_session_stale
from bot.services.recap import add_recap_notice
from bot.services.table_lookup import get_table
from bot.services.transactions import read_only, transactional
from bot.services.visibility import VisibleCall, VisibleCharacter
from db import counters, rolls, sessions
from db.database import UnitOfWork
from db.models import GameTable, Session
from db.rolls import RollFilter

_MAX_TITLE_LENGTH = 100


class SessionStatus(NamedTuple):
    table: GameTable
    characters: list[VisibleCharacter]
    open_calls: list[VisibleCall]
    is_personal: bool
    table_counters: Sequence[Counter]


@transactional
async def start_session(db: UnitOfWork, actor: Actor, title: str = "") -> None:
    table, title = await get_table(db, actor), normalize_whitespace(title)
    actor.require_gm(table, "start a session")
    limits.check_limit(
        _MAX_TITLE_LENGTH, len(title), "characters in a title", "Type a shorter one."
    )
    session, verb = table.session, "begins"
    if await rolls.list_rolls(db, RollFilter.from_session(session), 1):
        name = escape_markdown(session.display_name)
        question = f"**{name}** already has rolls. Go on with it, or end it?"
        options = [Option("continue", "Go on with it"), Option("end", "End it and start anew")]
        if actor.answers.require_choice(question, options) == "end":
            session = await _open_next_session(db, actor, session, ends_chapter=False)
        else:
            verb = "goes on"
    session = replace(session, title=title or session.title, is_started=True)
    sessions.update_session(db, session)
    add_notice(db, actor, f"🎬 **{escape_markdown(session.display_name)}** {verb}.")


@transactional
async def start_scene(db: UnitOfWork, actor: Actor) -> None:
    table = await get_table(db, actor)
    actor.require_gm(table, "start a scene")
    sessions.update_session(db, replace(table.session, scene_id=db.generate_id(), is_started=True))
    add_notice(db, actor, "🎬 **A new scene.** Every Trait can be used again.")
    await mark_rolls_stale(db, RollFilter(table.id, table.session.scene_id))


@transactional
async def end_session(db: UnitOfWork, actor: Actor, *, ends_chapter: bool = False) -> None:
    table = await get_table(db, actor)
    actor.require_gm(table, "end the session")
    session = table.session
    if session.number > 1 and not ends_chapter and await sessions.is_empty(db, session):
        actor.answers.require_confirmation(
            f"Session {session.number - 1} has already ended, and nothing has happened since.",
            f"End Session {session.number} too",
            session.id,
        )
    await _open_next_session(db, actor, session, ends_chapter=ends_chapter)


@read_only
async def confirm_end(db: UnitOfWork, actor: Actor) -> bool:
    """A button is easier to hit by accident than a command. Return whether the chapter ends too."""
    table = await get_table(db, actor)
    actor.require_gm(table, "end the session")
    question = f"End **{escape_markdown(table.session.display_name)}**, and post its recap?"
    options = [Option("session", "End the session"), Option("chapter", "End the chapter too")]
    return actor.answers.require_choice(question, options) == "chapter"


@read_only
async def get_status(db: UnitOfWork, actor: Actor) -> SessionStatus:
    table = await get_table(db, actor)
    audience = visibility.get_user_audience(actor, table)
    party = await visibility.list_party(db, table, audience)
    open_calls = visibility.view_calls(await list_open_calls(db, table), audience)
    table_counters = await counters.list_table_counters(db, table.id)
    return SessionStatus(table, party, open_calls, actor.is_personal, table_counters)


async def _open_next_session(
    db: UnitOfWork, actor: Actor, session: Session, *, ends_chapter: bool
) -> Session:
    """This alone refills every balance, since a spend counts only during its own period."""
    ended = replace(session, ended_at=db.generate_id())
    sessions.update_session(db, ended)
    await add_recap_notice(db, actor, ended, ends_chapter=ends_chapter)
    await mark_session_stale(db, ended)
    next_session = Session(
        db.generate_id(),
        session.table_id,
        session.number + 1,
        scene_id=db.generate_id(),
        chapter_id=db.generate_id() if ends_chapter else session.chapter_id,
    )
    sessions.insert_session(db, next_session)
    return next_session
