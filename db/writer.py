"""The single writer. Concurrent transactions share one commit (group commit)."""

import asyncio
import logging
import math
import sqlite3
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import chain, groupby, starmap
from operator import itemgetter
from typing import Any, NamedTuple

import aiosqlite

from db.errors import StorageError, get_result_code, is_transient_error

log = logging.getLogger(__name__)

type Statement = tuple[str, Any]

_LOCK_TIMEOUT_SECONDS = 10.0
_FLUSH_DELAY_SECONDS = 0.02
_MAX_VACUUM_TIME_FRACTION = 0.1  # a vacuum blocks every write, and any user can cause one


class _Transaction(NamedTuple):
    statements: Sequence[Statement]
    committed: asyncio.Future[None]


class Writer:
    def __init__(self, connection: aiosqlite.Connection) -> None:
        self.lock_timeout_seconds = _LOCK_TIMEOUT_SECONDS
        # `secure_delete` misses the copies that B-tree rebalancing leaves in a page's free space.
        self.needs_vacuum = False
        self._next_vacuum_at = 0.0
        self._connection = connection
        self._connection_lock = asyncio.Lock()  # a checkpoint cannot run inside a transaction
        self._pending: list[_Transaction] = []
        self._commit_task: asyncio.Task[None] | None = None
        self._background_writes: list[Statement] = []  # each stays until it is committed
        self._flush_task: asyncio.Task[None] | None = None

    async def commit(self, statements: Sequence[Statement], started_at: float = 0) -> None:
        """Return once all `statements` are durable, or raise with none of them stored.

        A transient error is raised as `StorageError`, and any other unchanged.
        The lock timeout counts from `started_at`, on the monotonic clock.
        """
        started_at = started_at or time.monotonic()
        while True:  # SQLite's busy timeout paces the retries
            transaction = _Transaction(statements, asyncio.Future())
            self._pending.append(transaction)
            self._commit_task = self._commit_task or asyncio.create_task(self._commit_pending())
            try:
                return await transaction.committed
            except Exception as error:
                if not is_transient_error(error):
                    raise
                is_locked = get_result_code(error) == sqlite3.SQLITE_BUSY
                if not is_locked or time.monotonic() - started_at >= self.lock_timeout_seconds:
                    log.warning("A write to the database failed: %r", error)
                    raise StorageError(error) from error

    def enqueue_write(self, sql: str, parameters: Any) -> None:
        """Commit a statement in the background: after a short delay, or at the next flush."""
        self._background_writes.append((sql, parameters))
        if not self._flush_task or self._flush_task.done():
            self._flush_task = asyncio.create_task(self._flush_periodically())

    async def flush(self, started_at: float = 0) -> None:
        """Wait until every enqueued write is committed."""
        if statements := self._background_writes.copy():
            await self._commit_valid_statements(statements, started_at)
            committed_ids = set(map(id, statements))
            self._background_writes = [
                write for write in self._background_writes if id(write) not in committed_ids
            ]

    async def purge_deleted_data(self) -> bool:
        """Vacuum if `needs_vacuum`, and truncate the WAL. Return whether nothing is left to do."""
        async with self._connection_lock:
            if self.needs_vacuum and (started_at := time.monotonic()) >= self._next_vacuum_at:
                if await self._run_maintenance("VACUUM") is not None:
                    self.needs_vacuum = False
                duration = time.monotonic() - started_at
                self._next_vacuum_at = started_at + duration / _MAX_VACUUM_TIME_FRACTION
            rows = await self._run_maintenance("PRAGMA wal_checkpoint(TRUNCATE)")
        is_truncated = rows is not None and not rows[0][0]
        return is_truncated and not self.needs_vacuum

    async def close(self) -> None:
        self.lock_timeout_seconds = 0
        with suppress(StorageError):  # the next start republishes whatever these writes recorded
            await self.flush()
        if self._flush_task:
            self._flush_task.cancel()
        if self._commit_task:
            await self._commit_task
        if self.needs_vacuum:
            self._next_vacuum_at = 0
            await self.purge_deleted_data()

    async def _run_maintenance(self, sql: str) -> list[Any] | None:
        """Return None on failure: the transaction that prompted it is already committed."""
        try:
            return list(await self._connection.execute_fetchall(sql))
        except sqlite3.Error as error:
            log.warning("%s failed: %r", sql, error)
            return None

    async def _commit_valid_statements(
        self, statements: Sequence[Statement], started_at: float
    ) -> None:
        """Log and drop each faulty statement, which would otherwise fail every later flush."""
        try:
            await self.commit(statements, started_at)
        except StorageError:
            raise
        except Exception:
            if len(statements) == 1:
                log.exception("Dropped a background write: %s", statements[0][0])
                return
            for statement in statements:
                await self._commit_valid_statements([statement], started_at)

    async def _flush_periodically(self) -> None:
        with suppress(StorageError):
            while self._background_writes:
                await asyncio.sleep(_FLUSH_DELAY_SECONDS)
                await self.flush(started_at=math.inf)  # no caller is waiting, so never time out

    async def _commit_pending(self) -> None:
        try:
            while self._pending:
                batch, self._pending = self._pending, []
                async with self._connection_lock:
                    await self._commit_batch(batch)
        finally:
            self._commit_task = None

    async def _commit_batch(self, batch: list[_Transaction]) -> None:
        # Concurrent flushes each hold the same background writes, which need to run only once.
        statements = chain.from_iterable(item.statements for item in batch)
        try:
            await self._execute_and_commit({id(item): item for item in statements}.values())
        except Exception as error:
            if len(batch) > 1 and not is_transient_error(error):
                for transaction in batch:  # one transaction's bad statement must not fail the rest
                    await self._commit_batch([transaction])
                return
            for _, committed in batch:
                if not committed.cancelled():
                    committed.set_exception(error)
        else:
            for _, committed in batch:
                if not committed.cancelled():
                    committed.set_result(None)

    async def _execute_and_commit(self, statements: Iterable[Statement]) -> None:
        execute_group = self._connection.executemany
        groups = groupby(statements, key=itemgetter(0))
        first, *rest = [(sql, [row for _, row in group]) for sql, group in groups]
        try:
            await execute_group(*first)  # alone, since only it can wait for the lock
            # The connection's thread runs these in order, with no round trip between them.
            results = await asyncio.gather(*starmap(execute_group, rest), return_exceptions=True)
            for result in results:
                if isinstance(result, BaseException):
                    raise result
            await self._connection.commit()
        except BaseException:
            await self._connection.rollback()
            raise
