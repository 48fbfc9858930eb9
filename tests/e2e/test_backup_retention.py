"""Daily backups and their pruning, as days pass, the clock jumps and the disk fills."""

import asyncio
import os
import resource
import sys
import time

import psutil
import pytest

from db.backup_directory import get_backup_directory, list_backups
from db.backups import create_backup
from db.database import open_database
from tests.support.bot_process import TENFOLD_COMMAND
from tests.support.launcher import make_launcher_env
from tests.support.sqlite_queries import passes_integrity_checks
from tests.support.table_driver import TableDriver

SECONDS_PER_DAY = 24 * 3600
SHORT_PERIODS = "bot.runner._BACKUP_PERIOD_SECONDS = bot.runner._DISK_FULL_RETRY_SECONDS = 0.05"
# Sets the wall clock, and each new backup's modification time, to noon of the day in a symlink.
SHIFTED_CLOCK = """
import datetime, time, db.backup_directory, db.backups
noon = time.time() // 86400 * 86400 + 43200 - time.monotonic()
time.time = lambda: noon + time.monotonic() + int(os.readlink("day")) * 86400

class ShiftedDatetime(datetime.datetime):
    @classmethod
    def now(cls, tz=None):
        return cls.fromtimestamp(time.time(), tz)

async def copy_database(path, target, copy=db.backups._copy_database):
    await copy(path, target)
    os.utime(target, (time.time(),) * 2)

datetime.datetime = db.backup_directory.datetime = ShiftedDatetime
db.backups._copy_database = copy_database
"""
# While RLIMIT_FSIZE is set, SQLite fails as on a full disk, and the disk reports no free space.
FULL_DISK = """
import resource, shutil
resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, resource.RLIM_INFINITY))

def get_disk_usage(path, get_usage=shutil.disk_usage):
    is_full = resource.getrlimit(resource.RLIMIT_FSIZE)[0] != resource.RLIM_INFINITY
    return get_usage(path)._replace(free=0) if is_full else get_usage(path)

shutil.disk_usage = get_disk_usage
"""
requires_prlimit = pytest.mark.skipif(sys.platform != "linux", reason="requires prlimit")


def set_day(discord, day):
    (link := discord.directory / "next-day").symlink_to(str(day))
    link.replace(discord.directory / "day")


async def wait_for_backups(discord, days):
    """Move the clock to each of `days` in turn, and return the backup made on each."""
    backups = []
    for day in days:
        count = discord.bot_log.count("Backed up")
        set_day(discord, day)
        await discord.wait_until(lambda count=count: discord.bot_log.count("Backed up") > count)
        backups.append(list_backups(discord.database_path)[0])
    return backups


@pytest.fixture
async def first_backup(discord):
    """The backup of day 0, made by a running bot whose clock `set_day` moves."""
    set_day(discord, 0)
    env = make_launcher_env(discord, SHORT_PERIODS, SHIFTED_CLOCK)
    async with discord.run_bot(TENFOLD_COMMAND, env=env):
        await discord.wait_until(lambda: "Backed up" in discord.bot_log)
        [backup] = list_backups(discord.database_path)
        yield backup


async def test_backups_are_made_daily_and_kept_for_a_week(discord, first_backup):
    backups = await wait_for_backups(discord, range(1, 7))
    assert first_backup.exists()
    backups += await wait_for_backups(discord, [8])
    assert list_backups(discord.database_path)[:6] == backups[:0:-1]
    assert not first_backup.exists()
    assert passes_integrity_checks(backups[-1])


async def test_clock_that_jumps_ahead_and_back_keeps_the_last_backups(discord, first_backup):
    good_backups = await wait_for_backups(discord, [1, 2, 3])
    [future_backup] = await wait_for_backups(discord, [3650])
    assert list_backups(discord.database_path) == [future_backup, *good_backups[:0:-1]]
    await wait_for_backups(discord, range(3, 9))  # day 3 already has a backup
    assert future_backup.exists()
    await wait_for_backups(discord, [9])
    assert not future_backup.exists()
    assert discord.bot_log.count("Backed up") == 12


async def create_expired_backups(discord, count):
    """Return backups with the released format's names, newest first."""
    directory = get_backup_directory(discord.database_path)
    async with open_database(discord.database_path):
        backups = [directory / f"2020-01-{20 - index}T000000.0-daily.db" for index in range(count)]
        for index, backup in enumerate(backups):
            await create_backup(discord.database_path, backup)
            os.utime(backup, (time.time() - (8 + index) * SECONDS_PER_DAY,) * 2)
    return backups


async def test_damaged_and_partial_files_do_not_count_as_the_last_backups(discord):
    empty, truncated, partial, *good_backups = await create_expired_backups(discord, 6)
    for backup, size in ((empty, 0), (truncated, 8192)):
        modified_at = backup.stat().st_mtime
        os.truncate(backup, size)
        os.utime(backup, (modified_at,) * 2)
    partial.rename(f"{partial}.partial")
    (subdirectory := partial.with_name("unrelated")).mkdir()
    async with discord.run_bot(TENFOLD_COMMAND):
        await discord.wait_until(lambda: "Backed up" in discord.bot_log)
    new_backup = list_backups(discord.database_path)[0]
    assert set(partial.parent.iterdir()) == {new_backup, *good_backups[:2], subdirectory}


@requires_prlimit
async def test_start_on_a_full_disk_prunes_and_waits_for_space(discord, run_cli):
    backups = await create_expired_backups(discord, 5)
    env = make_launcher_env(discord, SHORT_PERIODS, FULL_DISK)
    expected_error = f"Cannot write {discord.database_path}: the disk is full"
    (await run_cli("check", **env)).assert_failure(75, expected_error)

    async def remove_file_size_limit():
        await discord.wait_until(lambda: list_backups(discord.database_path) == backups[:3])
        assert expected_error in discord.bot_log
        [process] = [
            child for child in psutil.Process().children() if child.cwd() == str(discord.directory)
        ]
        process.rlimit(psutil.RLIMIT_FSIZE, resource.getrlimit(resource.RLIMIT_FSIZE))

    removal_task = asyncio.create_task(remove_file_size_limit())
    async with discord.run_bot(TENFOLD_COMMAND, env=env):
        await removal_task
        assert (await TableDriver(discord).ann.run_command("dice", "2d6")).message.title


async def test_backup_without_space_prunes_first_and_is_retried(discord):
    backups = await create_expired_backups(discord, 5)
    (marker_path := discord.directory / "full").touch()
    low_space = """
import shutil
usage = shutil.disk_usage(".")
shutil.disk_usage = lambda path: usage._replace(free=300_000) if os.path.exists("full") else usage
"""
    env = make_launcher_env(discord, SHORT_PERIODS, low_space)
    async with discord.run_bot(TENFOLD_COMMAND, env=env):
        await discord.wait_until(
            lambda: f"{backups[0].parent}: the disk is full" in discord.bot_log
        )
        assert list_backups(discord.database_path) == backups[:3]
        marker_path.unlink()
        await discord.wait_until(lambda: "Backed up" in discord.bot_log)
    assert list_backups(discord.database_path)[1:] == backups[:2]
