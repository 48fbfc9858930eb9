"""Storage failures."""

import sqlite3

_TRANSIENT_RESULT_CODES = {
    sqlite3.SQLITE_BUSY,
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_PROTOCOL,
    sqlite3.SQLITE_READONLY,
}


class StorageError(Exception):
    """A read or write failed, and may succeed later. None of its statements were committed."""


class DatabaseFileError(Exception):
    """A database or backup file cannot be used. The message is one line for the host."""


class DiskFullError(DatabaseFileError):
    """A file cannot be written until its disk has more free space."""


def get_result_code(error: Exception) -> int:
    """Return SQLite's primary result code, or 0 if SQLite did not report `error`."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def is_transient_error(error: Exception) -> bool:
    """Return whether a lock or the disk caused `error`, rather than a bug or corrupt data."""
    return get_result_code(error) in _TRANSIENT_RESULT_CODES
