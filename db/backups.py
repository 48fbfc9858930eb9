"""Creating and restoring snapshots of the database."""

import asyncio
import shlex
import sqlite3
from contextlib import closing
from pathlib import Path

from db.backup_directory import (
    PARTIAL_SUFFIX,
    get_backup_directory,
    is_daily_backup_due,
    list_backups,
    list_restorable_backups,
    make_backup_path,
    prune_backups,
)
from db.connection import (
    acquire_process_lock,
    check_integrity,
    open_connection,
    reject_directory,
    require_database,
    require_free_space,
    require_tenfold_file,
    translate_file_errors,
)
from db.errors import DatabaseFileError, is_transient_error

_SELECT_USED_BYTES = """
    SELECT (page_count - freelist_count) * page_size
    FROM pragma_page_count, pragma_freelist_count, pragma_page_size
"""


async def require_no_backups(path: Path) -> None:
    """Call before creating a database: the backups of a new one would replace the good ones."""
    if backups := await list_restorable_backups(path, limit=1) or list_backups(path):
        raise DatabaseFileError(
            f"{path} is missing or empty, but it has backups. To restore the newest, run "
            f"`tenfold restore {shlex.quote(str(backups[0]))}`. To start afresh, move "
            f"{get_backup_directory(path)} elsewhere."
        )


async def create_backup(path: Path, target: Path) -> Path:
    """Write a snapshot atomically. Safe while the bot runs."""
    await require_database(path)
    with translate_file_errors(target):
        if target.exists():
            raise DatabaseFileError(f"{target} already exists. Choose another name.")
        target.parent.mkdir(parents=True, exist_ok=True)
    partial_path = target.with_name(target.name + PARTIAL_SUFFIX)
    try:
        with translate_file_errors(target):  # before the cleanup, which frees a full disk
            partial_path.unlink(missing_ok=True)
            await _copy_database(path, partial_path)
            return partial_path.replace(target)
    finally:
        if partial_path.is_file():
            partial_path.unlink()


async def create_daily_backup(path: Path) -> Path | None:
    """Prune the expired backups, and create today's unless it exists."""
    await prune_backups(path)  # first, because the new backup may need the space
    if not is_daily_backup_due(path):
        return None
    backup = await create_backup(path, make_backup_path(path, "daily"))
    await prune_backups(path)
    return backup


async def restore_backup(path: Path, backup: Path) -> list[Path]:
    """Replace the database with `backup`. Return the files that hold the replaced database."""
    if not await check_integrity(backup):
        raise DatabaseFileError(f"There is no Tenfold backup at {backup}.")
    reject_directory(path)
    with acquire_process_lock(path), translate_file_errors(path):
        staged_path = path.with_name(f"{path.name}.restoring")
        staged_path.unlink(missing_ok=True)
        try:
            await create_backup(backup, staged_path)
            replaced_files = _move_database_to_backups(path)
            staged_path.replace(path)
        finally:
            staged_path.unlink(missing_ok=True)
    return replaced_files


async def _copy_database(path: Path, target: Path) -> None:
    async with open_connection(path, read_only=True) as connection:
        # A copy that fills the disk would also fail the bot's writes.
        [(used_bytes,)] = await connection.execute_fetchall(_SELECT_USED_BYTES)
        require_free_space(target.parent, used_bytes)
        try:
            await connection.execute_fetchall("VACUUM INTO ?", [str(target.resolve())])
        except asyncio.CancelledError:
            await connection.interrupt()  # or a large copy would delay shutdown
            raise
        except sqlite3.DatabaseError as error:
            if is_transient_error(error):
                raise
            raise DatabaseFileError(f"Cannot copy {path}: {error}. Run `tenfold check`.") from error


def _move_database_to_backups(path: Path) -> list[Path]:
    """Moved, not copied: the database may be too damaged to read."""
    if path.exists() and path.stat().st_size:
        _merge_wal(path)
    Path(f"{path}-shm").unlink(missing_ok=True)
    replaced_path = make_backup_path(path, "replaced")
    replaced_path.parent.mkdir(exist_ok=True)
    moved_files = []
    for suffix in ("", "-wal"):
        if (file := Path(f"{path}{suffix}")).exists():
            moved_files.append(file.move(Path(f"{replaced_path}{suffix}")))
            moved_files[-1].touch()  # retention counts from the modification time
    return moved_files


def _merge_wal(path: Path) -> None:
    """Make the database a single file, unless it is too damaged to open."""
    try:
        with closing(sqlite3.connect(path)) as connection:
            [(application_id,)] = connection.execute("PRAGMA application_id")
            if connection.execute("SELECT 1 FROM sqlite_master").fetchall():
                require_tenfold_file(path, application_id)
            connection.execute("PRAGMA journal_mode = DELETE")
    except sqlite3.DatabaseError as error:
        if is_transient_error(error):
            raise
