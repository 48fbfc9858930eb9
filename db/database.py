"""The interface through which all other code reaches the database."""

import asyncio
import logging
import sqlite3
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from typing import Any, cast
from weakref import WeakValueDictionary

import aiosqlite

from db import backups
from db.backup_directory import make_backup_path
from db.connection import (
    acquire_process_lock,
    open_connection,
    read_schema_version,
    require_writable,
    translate_file_errors,
)
from db.errors import StorageError, is_transient_error
from db.mapping import register_column_types
from db.migrations import apply_migrations, load_migrations
from db.models import GameTable, MessageKey
from db.writer import Statement, Writer

log = logging.getLogger(__name__)

type Row = Sequence[Any]
type Operation[T] = Callable[[UnitOfWork], Awaitable[T]]

ID_TICKS_PER_SECOND = 1_000_000
_SELECT_LATEST_ID = """
    SELECT max(
        coalesce((SELECT max(id) FROM rolls), 0), coalesce((SELECT max(id) FROM ledger), 0),
        coalesce((SELECT max(id) FROM calls), 0), coalesce((SELECT max(id) FROM characters), 0),
        coalesce((SELECT max(id) FROM counters), 0), coalesce((SELECT max(id) FROM notices), 0),
        coalesce((SELECT max(max(id, scene_id, chapter_id)) FROM sessions), 0),
        coalesce((SELECT max(revision) FROM rolls WHERE revision > id), 0)
    )
"""


class KeyedLocks(WeakValueDictionary[int, asyncio.Lock]):
    """One lock for each key, which exists only while it is in use."""

    def get_lock(self, key: int) -> asyncio.Lock:
        return self.setdefault(key, asyncio.Lock())


class Database:
    def __init__(self, reader: aiosqlite.Connection, writer: Writer, latest_id: int) -> None:
        self.reader = reader
        self.writer = writer
        self._latest_id = latest_id
        self._guild_locks, self._user_locks = KeyedLocks(), KeyedLocks()
        self.startup_id = self.generate_id()

    async def is_empty(self) -> bool:
        return not await UnitOfWork(self).fetch_rows("SELECT 1 FROM tables LIMIT 1", ())

    def generate_id(self) -> int:
        """Return an id above all others. The clock is a lower bound, so a restore reuses none."""
        self._latest_id = max(self._latest_id + 1, int(time.time() * ID_TICKS_PER_SECOND))
        return self._latest_id

    async def run_transaction[T](self, guild_id: int, operation: Operation[T]) -> T:
        """Run `operation` under the guild's lock, then commit its writes atomically."""
        started_at = time.monotonic()  # before the lock, so that queued callers time out together
        async with self._guild_locks.get_lock(guild_id):
            db = UnitOfWork(self)
            result = await operation(db)
            if db.writes:
                await self.writer.commit(db.writes, started_at)
                if any(sql.lstrip().startswith("DELETE") for sql, _ in db.writes):
                    self.writer.needs_vacuum |= db.is_erasure
                    await self.writer.purge_deleted_data()  # on failure, the runner retries
            return result

    async def run_query[T](self, user_id: int, operation: Operation[T]) -> T:
        """Run a read-only `operation`. One at a time for each user, since all share one reader."""
        async with self._user_locks.get_lock(user_id):
            return await operation(UnitOfWork(self))


class UnitOfWork:
    """One operation's access to the database. Reads see committed data, not its queued writes."""

    def __init__(self, database: Database) -> None:
        self._reader = database.reader
        self.generate_id = database.generate_id
        self.writes: list[Statement] = []
        self.inserted_main_table: GameTable | None = None  # which reads cannot see yet
        self.stale_messages: list[MessageKey] = []  # what the writes leave to publish
        self.is_erasure = False  # no byte of the deleted rows may remain, which needs a vacuum

    async def fetch_rows(self, sql: str, parameters: Any) -> list[Row]:
        try:
            return cast("list[Row]", await self._reader.execute_fetchall(sql, parameters))
        except sqlite3.OperationalError as error:
            if not is_transient_error(error):
                raise
            log.warning("A read of the database failed: %r", error)
            raise StorageError(error) from error

    def add_write(self, sql: str, parameters: Any) -> None:
        self.writes.append((sql, parameters))


@asynccontextmanager
async def open_database(path: Path, *, exclusive: bool = True) -> AsyncIterator[Database]:
    """Open and migrate the database. Unless `exclusive`, the bot may be running on it too."""
    register_column_types()
    version = await read_schema_version(path)
    if not version:
        await backups.require_no_backups(path)
    require_writable(path)
    async with AsyncExitStack() as stack:
        pending_migrations = load_migrations()[version:]
        if pending_migrations or exclusive:
            stack.enter_context(acquire_process_lock(path))
        if version and pending_migrations:
            backup_path = make_backup_path(path, f"schema-{version}")
            await backups.create_backup(path, backup_path)
            log.info("Upgrading the database. It was backed up to %s", backup_path)
        with translate_file_errors(path):
            connection = await stack.enter_async_context(open_connection(path))
            if pending_migrations:
                await _migrate_schema(connection, pending_migrations, version)
            reader = await stack.enter_async_context(open_connection(path, read_only=True))
            [(latest_id,)] = await reader.execute_fetchall(_SELECT_LATEST_ID)
        writer = Writer(connection)
        stack.push_async_callback(writer.close)
        yield Database(reader, writer, latest_id)


async def _migrate_schema(
    connection: aiosqlite.Connection, scripts: Sequence[str], version: int
) -> None:
    target_version = version + len(scripts)
    try:
        await apply_migrations(connection, scripts, target_version)
    except sqlite3.Error as error:
        error.add_note(f"The migration to schema {target_version} was rolled back")
        raise
