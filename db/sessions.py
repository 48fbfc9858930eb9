"""Sessions. Each game table has exactly one open session."""

from db.database import UnitOfWork
from db.mapping import RowMapper
from db.models import Session

MAPPER = RowMapper(Session, "sessions", "s")


async def find_session(db: UnitOfWork, table_id: int, number: int) -> Session | None:
    sql = f"{MAPPER.select_sql} WHERE table_id = ? AND number = ?"
    rows = await db.fetch_rows(sql, (table_id, number))
    return Session(*rows[0]) if rows else None


async def list_recent_sessions(db: UnitOfWork, table_id: int, limit: int) -> list[Session]:
    sql = f"{MAPPER.select_sql} WHERE table_id = ? ORDER BY number DESC LIMIT ?"
    return [Session(*row) for row in await db.fetch_rows(sql, (table_id, limit))]


async def is_empty(db: UnitOfWork, session: Session) -> bool:
    """Return whether the open `session` is unstarted, with no roll, call or other change."""
    sql = """
        SELECT EXISTS (SELECT 1 FROM rolls WHERE table_id = :table AND id > :session)
            OR EXISTS (SELECT 1 FROM ledger WHERE table_id = :table AND id > :session)
            OR EXISTS (SELECT 1 FROM counters WHERE table_id = :table AND id > :session)
            OR EXISTS (SELECT 1 FROM calls WHERE table_id = :table AND session_id = :session)
    """
    [(is_found,)] = await db.fetch_rows(sql, {"table": session.table_id, "session": session.id})
    return not (is_found or session.is_started)


def insert_session(db: UnitOfWork, session: Session) -> None:
    db.add_write(*MAPPER.build_insert(session))


def update_session(db: UnitOfWork, session: Session) -> None:
    db.add_write(*MAPPER.build_update(session))


def delete_session(db: UnitOfWork, session: Session) -> None:
    db.add_write("DELETE FROM sessions WHERE id = ?", (session.id,))
