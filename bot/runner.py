"""Running the bot and its background tasks until a stop signal."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack, suppress
from pathlib import Path

from bot.client import Tenfold
from bot.config import Settings
from bot.interactions.dice_emojis import sync_dice_emojis
from bot.interactions.permissions import get_invite_url
from bot.login import translate_connection_errors
from bot.signals import install_stop_handlers
from cogs import COG_TYPES
from db import backups
from db.backup_directory import prune_backups
from db.database import Database, open_database
from db.errors import DatabaseFileError, DiskFullError, StorageError

log = logging.getLogger(__name__)

type Job = Callable[[], Awaitable[object]]

_SHUTDOWN_LOCK_TIMEOUT_SECONDS = 1.0  # leaves time to send waiting users their error
_DISCONNECT_TIMEOUT_SECONDS = 1.0
_DISK_FULL_RETRY_SECONDS = 5
_MAINTENANCE_PERIOD_SECONDS = 60
_BACKUP_PERIOD_SECONDS = _EMOJI_PERIOD_SECONDS = 600


async def run_bot(settings: Settings) -> None:
    stop_event = install_stop_handlers()
    async with AsyncExitStack() as stack:
        database = await _open_database_with_retry(stack, settings.database_path, stop_event)
        if not database:
            return
        bot = Tenfold(database, COG_TYPES, actions_per_minute=settings.actions_per_minute)
        bot_task = asyncio.create_task(_connect_bot(bot, settings))
        stop_task = asyncio.create_task(stop_event.wait())
        try:
            await asyncio.wait([bot_task, stop_task], return_when=asyncio.FIRST_COMPLETED)
            if bot_task.done():
                bot_task.result()
            log.info("Stopping")
        finally:
            database.writer.lock_timeout_seconds = _SHUTDOWN_LOCK_TIMEOUT_SECONDS
            await bot.dispatcher.drain_tasks()
            stop_task.cancel()
            bot_task.cancel()
            await asyncio.wait([bot_task], timeout=_DISCONNECT_TIMEOUT_SECONDS)


async def _open_database_with_retry(
    stack: AsyncExitStack, path: Path, stop_event: asyncio.Event
) -> Database | None:
    """Wait for as long as the disk is full. Return None after a stop signal."""
    is_first_attempt = True
    while not stop_event.is_set():
        try:
            return await stack.enter_async_context(open_database(path))
        except DiskFullError as error:
            if is_first_attempt:
                log.warning("%s The bot will then start by itself.", error)
        is_first_attempt = False
        with suppress(DatabaseFileError):
            await prune_backups(path)
        with suppress(TimeoutError):
            await asyncio.wait_for(stop_event.wait(), _DISK_FULL_RETRY_SECONDS)
    return None


async def _connect_bot(bot: Tenfold, settings: Settings) -> None:
    async def maintain_client() -> None:
        bot.dispatcher.cooldowns.remove_expired()
        await bot.publisher.run_maintenance()

    async def upload_dice_pictures() -> None:
        await sync_dice_emojis(bot, bot.publisher.dice_emojis)

    async def back_up_database() -> None:
        if backup_path := await backups.create_daily_backup(settings.database_path):
            log.info("Backed up to %s", backup_path)

    with translate_connection_errors():
        async with bot:
            await bot.login(settings.token)
            await _log_configuration(bot, settings)
            jobs: dict[Job, float] = {
                maintain_client: _MAINTENANCE_PERIOD_SECONDS,
                bot.database.writer.purge_deleted_data: _MAINTENANCE_PERIOD_SECONDS,
                back_up_database: _BACKUP_PERIOD_SECONDS,
                upload_dice_pictures: _EMOJI_PERIOD_SECONDS,
            }
            tasks = [asyncio.create_task(_run_periodically(*item)) for item in jobs.items()]
            try:
                await bot.connect()
            finally:
                for task in tasks:
                    task.cancel()


async def _log_configuration(bot: Tenfold, settings: Settings) -> None:
    log.info("Using settings from %s", settings.describe_sources())
    log.info("Using the database %s", settings.database_path)
    if await bot.database.is_empty():
        log.warning(
            "This database is new and empty. If you expected existing games, stop the bot, and "
            "check DATABASE_PATH and the current directory."
        )
    log.info("Invite the bot to a server: %s", get_invite_url(bot.application_id or 0))


async def _run_periodically(job: Job, period_seconds: float) -> None:
    """Uses the monotonic clock. `tasks.loop` would spin or stall when the wall clock jumps."""
    message = "Background task %s failed; retrying in %d s: %s"
    while True:
        try:
            await job()
        except (StorageError, DatabaseFileError) as error:
            log.warning(message, job.__name__, period_seconds, error)
        except Exception as error:
            log.exception(message, job.__name__, period_seconds, error)
        await asyncio.sleep(period_seconds)
