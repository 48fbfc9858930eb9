"""Naming, ordering and pruning the backups in the directory beside the database.

A name starts with a sequence number, so that the order does not depend on the clock.
"""

import re
import time
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from db.connection import read_schema_version, translate_file_errors
from db.errors import DatabaseFileError

RETENTION = timedelta(days=7)
MIN_BACKUP_COUNT = 3  # kept at any age
PARTIAL_SUFFIX = ".partial"
_PARTIAL_RETENTION = timedelta(hours=1)
_SEQUENCE_PREFIX = re.compile(r"(\d{6})-\d{4}-\d\d-\d\dT")


def get_backup_directory(path: Path) -> Path:
    return path.with_name(f"{path.name}.backups")


def make_backup_path(path: Path, reason: str) -> Path:
    sequence_number = max(map(_get_sequence_number, _list_files(path)), default=0) + 1
    name = f"{sequence_number:06}-{datetime.now(UTC):%Y-%m-%dT%H%M%S.%f}-{reason}.db"
    return get_backup_directory(path) / name


def list_backups(path: Path) -> list[Path]:
    """Return the backups, newest first."""
    return [file for file in _list_files(path) if file.suffix == ".db"]


async def list_restorable_backups(path: Path, limit: int) -> list[Path]:
    """Return the newest `limit` backups that open. A replaced database may be damaged anywhere."""
    backups: list[Path] = []
    for backup in list_backups(path):
        if len(backups) < limit and not backup.name.endswith("-replaced.db"):
            with suppress(DatabaseFileError):
                if await read_schema_version(backup):
                    backups.append(backup)
    return backups


def is_daily_backup_due(path: Path) -> bool:
    # Only the newest counts: after the clock goes back, an older one may have today's date.
    newest = next(filter(_is_daily_backup, list_backups(path)), None)
    return not newest or f"{datetime.now(UTC):%Y-%m-%d}T" not in newest.name


async def prune_backups(path: Path) -> None:
    """Delete the expired files, except for the newest `MIN_BACKUP_COUNT` restorable backups."""
    with translate_file_errors(get_backup_directory(path)):
        expired_files = set()
        later_daily_times: list[float] = []
        for file in _list_files(path):
            with suppress(FileNotFoundError):  # another process renamed or pruned it
                if _is_expired(file, later_daily_times):
                    expired_files.add(file)
                if _is_daily_backup(file):
                    later_daily_times.append(file.stat().st_mtime)
        if expired_files:
            for file in expired_files - set(await list_restorable_backups(path, MIN_BACKUP_COUNT)):
                file.unlink(missing_ok=True)


def _is_expired(file: Path, later_daily_times: list[float]) -> bool:
    """`later_daily_times` are the modification times of the daily backups made after `file`."""
    modified_at = file.stat().st_mtime
    age = timedelta(seconds=time.time() - modified_at)
    if file.suffix == PARTIAL_SUFFIX:  # left by a killed process
        return abs(age) > _PARTIAL_RETENTION
    # A file written while the clock was ahead ages by the count of later daily backups.
    if len(later_daily_times) >= RETENTION.days:
        reference_time = min(later_daily_times) if _get_sequence_number(file) else time.time()
        if modified_at > reference_time:
            return True
    return age > RETENTION


def _list_files(path: Path) -> list[Path]:
    """Return the directory's files, newest first. Those without a sequence number come last."""
    sort_keys = {}
    for file in get_backup_directory(path).glob("*"):
        with suppress(FileNotFoundError):  # another process renamed or pruned it
            if file.is_file():
                sort_keys[file] = (_get_sequence_number(file), file.stat().st_mtime)
    return sorted(sort_keys, key=sort_keys.__getitem__, reverse=True)


def _get_sequence_number(file: Path) -> int:
    match = _SEQUENCE_PREFIX.match(file.name)
    return int(match[1]) if match else 0


def _is_daily_backup(file: Path) -> bool:
    return file.name.endswith("-daily.db")
