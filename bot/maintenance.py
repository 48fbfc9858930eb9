"""The host's subcommands: check, backup, restore and forget."""

import asyncio
import time
from pathlib import Path

from bot.config import ConfigError, Settings
from bot.engine.errors import UserError
from bot.engine.text import format_count
from bot.interactions.permissions import get_invite_url
from bot.login import fetch_application
from bot.services import privacy
from db import backups, connection
from db.backup_directory import RETENTION, make_backup_path
from db.database import Database, open_database
from db.errors import DatabaseFileError, StorageError
from db.validation import list_unreadable_values

_PURGE_RETRY_SECONDS = 0.5


async def check_installation(settings: Settings) -> None:
    rate = f"{settings.actions_per_minute} actions a minute for each user"
    print(f"Settings: from {settings.describe_sources()}; {rate}")
    await _check_database(settings.database_path)
    if not settings.token:
        raise ConfigError(
            "DISCORD_TOKEN is not set. Run `tenfold` in a terminal to be asked for it."
        )
    application = await fetch_application(settings.token)
    print(f"Token: accepted, for the application {application.name}")
    print(f"Invite link: {get_invite_url(application.id)}")


async def _check_database(path: Path) -> None:
    version = await connection.check_integrity(path)
    if not version:
        await backups.require_no_backups(path)
    elif descriptions := await list_unreadable_values(path):
        print(*(f"Unreadable: {description}" for description in descriptions), sep="\n")
        raise DatabaseFileError(
            f"{path} has {format_count(len(descriptions), 'unreadable value')}. "
            "The rest is sound. An earlier backup may hold the original."
        )
    connection.require_writable(path)
    connection.require_free_space(path)
    state = f"sound, schema {version}" if version else "new: it will be made at the first start"
    print(f"Database: {path} ({state})")


async def back_up_database(settings: Settings, file: Path | None) -> None:
    path = settings.database_path
    target = await backups.create_backup(path, file or make_backup_path(path, "manual"))
    print(f"Backed up to {target}, from {path}")


async def restore_database(settings: Settings, file: Path) -> None:
    replaced_files = await backups.restore_backup(settings.database_path, file)
    print(f"Restored {file} to {settings.database_path}")
    if replaced_files:
        print(f"The database that it replaced is now {' with '.join(map(str, replaced_files))}")
        print(f"It is deleted after {RETENTION.days} days, unless you move it elsewhere.")


async def erase_data(settings: Settings, kind: str, subject_id: int) -> None:
    """Safe while the bot runs, since the bot caches no stored data."""
    path = settings.database_path
    await connection.require_database(path)
    async with open_database(path, exclusive=False) as database:
        try:
            counts = await privacy.erase_as_host(database, subject_id, is_guild=kind == "server")
        except (UserError, StorageError) as error:
            if isinstance(error, UserError):  # finishes an earlier run whose purge failed
                database.writer.needs_vacuum = True
                await _purge_deleted_data(database, path)
            raise DatabaseFileError(f"Nothing was deleted from {path}: {error}.") from None
        summary = ", ".join(format_count(count, noun) for noun, count in counts.items())
        print(f"Forgot {kind} {subject_id} in {path}: erased {summary}.")
        await _purge_deleted_data(database, path)
    print(f"Backups age out in {RETENTION.days} days.")


async def _purge_deleted_data(database: Database, path: Path) -> None:
    deadline = time.monotonic() + database.writer.lock_timeout_seconds
    while not await database.writer.purge_deleted_data():
        if time.monotonic() > deadline:
            raise DatabaseFileError(
                f"Erased text may remain in {path} or its WAL. Close any other program that reads "
                "it, check that the disk has room for two more copies, and repeat this command."
            )
        await asyncio.sleep(_PURGE_RETRY_SECONDS)
