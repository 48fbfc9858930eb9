"""Opening, validating and locking the SQLite file."""

import errno
import os
import shutil
import sqlite3
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, closing, contextmanager
from pathlib import Path
from typing import Any

import aiosqlite

from db.errors import DatabaseFileError, DiskFullError, get_result_code, is_transient_error
from db.migrations import load_migrations

APPLICATION_ID = int.from_bytes(b"TENF")
_READ_BUSY_TIMEOUT_SECONDS = 5
_WRITE_BUSY_TIMEOUT_SECONDS = 0.25  # short, so that shutdown never waits long for a lock
_MIN_FREE_BYTES = 256 * 1024  # enough for the WAL, its index and a few commits


class _ClosingCursor(sqlite3.Cursor):
    def fetchall(self) -> list[Any]:
        # A converter error leaves the cursor open, and an open cursor pins the WAL snapshot.
        with closing(self):
            return super().fetchall()


class _Connection(sqlite3.Connection):
    def execute(self, sql: str, parameters: Any = (), /) -> sqlite3.Cursor:
        return self.cursor(_ClosingCursor).execute(sql, parameters)


@contextmanager
def translate_file_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except (sqlite3.Error, OSError) as error:
        if _is_disk_full(path, error):
            raise _make_disk_full_error(path) from error
        reason = ". ".join([str(error), *getattr(error, "__notes__", ())])
        raise DatabaseFileError(f"Cannot use {path}: {reason}.") from error


def require_free_space(path: Path, byte_count: int = 0) -> None:
    if _get_free_bytes(path) < byte_count + _MIN_FREE_BYTES:
        raise _make_disk_full_error(path)


def _is_disk_full(path: Path, error: Exception) -> bool:
    if isinstance(error, OSError):
        return error.errno in (errno.ENOSPC, errno.EDQUOT)
    # SQLite reports a failure to extend the WAL index as "disk I/O error".
    return get_result_code(error) == sqlite3.SQLITE_FULL or (
        is_transient_error(error) and _get_free_bytes(path) < _MIN_FREE_BYTES
    )


def _make_disk_full_error(path: Path) -> DiskFullError:
    return DiskFullError(f"Cannot write {path}: the disk is full. Free some space.")


def _get_free_bytes(path: Path) -> int:
    return shutil.disk_usage(path if path.exists() else _find_existing_parent(path)).free


def _find_existing_parent(path: Path) -> Path:
    return next(parent for parent in path.resolve().parents if parent.exists())


@asynccontextmanager
async def open_connection(
    path: Path, *, read_only: bool = False
) -> AsyncIterator[aiosqlite.Connection]:
    async with aiosqlite.connect(
        f"{path.resolve().as_uri()}?mode={'ro' if read_only else 'rwc'}",
        uri=True,
        timeout=_READ_BUSY_TIMEOUT_SECONDS if read_only else _WRITE_BUSY_TIMEOUT_SECONDS,
        isolation_level="IMMEDIATE",
        detect_types=sqlite3.PARSE_DECLTYPES,
        factory=_Connection,
    ) as connection:
        # On macOS, a plain fsync does not flush the drive's cache. A backup needs this too.
        await connection.execute_fetchall("PRAGMA fullfsync = ON")
        if not read_only:
            await connection.executescript(
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;"
                "PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON;"
            )
        yield connection


async def read_schema_version(path: Path) -> int:
    """Return 0 for a missing or empty file. Reject another program's file without writing."""
    reject_directory(path)
    with translate_file_errors(path):
        if not path.exists():
            return 0
        async with open_connection(path, read_only=True) as connection:
            [(application_id, version, object_count)] = await connection.execute_fetchall(
                "SELECT *, (SELECT count(*) FROM sqlite_master)"
                " FROM pragma_application_id, pragma_user_version"
            )
    if application_id or version or object_count:
        require_tenfold_file(path, application_id)
    if version > len(load_migrations()):
        raise DatabaseFileError(f"{path} comes from a newer Tenfold. Upgrade, or restore a backup.")
    return int(version)


def reject_directory(path: Path) -> None:
    if path.is_dir():
        raise DatabaseFileError(
            f"{path} is a directory. Name a file, such as {path / 'tenfold.db'}"
        )


def require_tenfold_file(path: Path, application_id: int) -> None:
    if application_id != APPLICATION_ID:
        raise DatabaseFileError(f"{path} is not a Tenfold database. Choose another DATABASE_PATH.")


async def require_database(path: Path) -> None:
    if not await read_schema_version(path):
        raise DatabaseFileError(f"There is no database at {path} yet.")


async def check_integrity(path: Path) -> int:
    """Run SQLite's integrity check, and return the schema version."""
    version = await read_schema_version(path)
    if version:
        with translate_file_errors(path):
            async with open_connection(path, read_only=True) as connection:
                [(result,)] = await connection.execute_fetchall("PRAGMA integrity_check(1)")
        if result != "ok":
            raise DatabaseFileError(f"{path} is damaged: {' '.join(result.split())}")
    return version


def require_writable(path: Path) -> None:
    """SQLite opens a read-only file without an error, and fails only at the first write."""
    directory = _find_existing_parent(path)
    if not directory.is_dir():
        raise DatabaseFileError(f"Cannot create {path}: {directory} is not a directory.")
    for required_path in (path, directory):
        if required_path.exists() and not os.access(required_path, os.W_OK):
            raise DatabaseFileError(f"{required_path} is read-only, and Tenfold must write there.")


@contextmanager
def acquire_process_lock(path: Path) -> Iterator[None]:
    """Exclude other Tenfold processes. SQLite's lock is portable, and is released on a crash."""
    with translate_file_errors(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        lock = sqlite3.connect(f"{path.resolve()}.lock", timeout=0, isolation_level=None)
    with closing(lock):
        with translate_file_errors(path):
            try:
                lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                    raise
                message = f"Another Tenfold is using {path}. Stop it first."
                raise DatabaseFileError(message) from None
        yield
