"""Runs Tenfold or the baseline bot against FakeDiscordServer, and reads its resource usage."""

import asyncio
import sys
from contextlib import asynccontextmanager
from pathlib import Path

import psutil

from bot.ui.dice import ALL_DICE
from tests.support.payloads import make_emoji

BASELINE_COMMAND = [sys.executable, str(Path(__file__).with_name("baseline_bot.py"))]
FIXED_DICE_COMMAND = [sys.executable, str(Path(__file__).with_name("fixed_dice_bot.py"))]


class BenchmarkError(Exception):
    """The bot did not perform the measured work, so the results are invalid."""


@asynccontextmanager
async def run_measured_bot(discord, command):
    discord.emojis = [make_emoji(die.emoji_name) for die in ALL_DICE]  # as after a first start
    env = {"ACTIONS_PER_MINUTE": "100000000"}
    # The dice queue would add a file read to every die.
    async with discord.run_bot(command, use_dice_queue=False, env=env) as subprocess:
        process = psutil.Process(subprocess.pid)
        await asyncio.sleep(2)  # discord.py's guild_ready_timeout
        await _wait_for_cpu_idle(process)
        yield process
        await discord.wait_for_idle()
        if discord.rejected_requests or "Traceback" in discord.bot_log:
            raise BenchmarkError(
                f"The bot had errors. Rejected requests: {discord.rejected_requests[:3]}\n"
                + discord.bot_log[-2000:]
            )


def get_cpu_seconds(process):
    cpu_times = process.cpu_times()
    return cpu_times.user + cpu_times.system


def get_rss_mb(process):
    return process.memory_info().rss / 2**20


async def _wait_for_cpu_idle(process):
    """Wait for startup work, including the database backup, to finish."""
    cpu_seconds = None
    while cpu_seconds != (cpu_seconds := get_cpu_seconds(process)):
        await asyncio.sleep(0.25)
