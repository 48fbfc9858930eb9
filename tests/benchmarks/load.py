"""Throughput and memory usage with many concurrent users."""

import asyncio
import gc
import time
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from statistics import median
from typing import NamedTuple

from bot.ui.components import Action
from tests.benchmarks import report
from tests.benchmarks.action_timer import list_components
from tests.benchmarks.processes import (
    BASELINE_COMMAND,
    BenchmarkError,
    get_cpu_seconds,
    get_rss_mb,
    run_measured_bot,
)
from tests.support.bot_process import TENFOLD_COMMAND
from tests.support.fake_discord import FakeDiscordServer
from tests.support.fake_user import FakeUser
from tests.support.table_driver import KEYCAP

GUILD_COUNT, USER_COUNT, CONCURRENCY, BURST_SIZE = 200, 1000, 50, 2000
UNLOADED_ROLL_COUNT = 15  # few enough that their reactions are within the global rate limit
SHEET_TEXTS = {
    "GT": "DEX 65, STR 47, PER 52; Skills: Glock 19 (specialist), Running",
    "TurboPulp": "Flair Great, Daring Good, Ferocity Fair; Traits: Pit fighter, Lucky",
}


class Case(NamedTuple):
    label: str
    bot_command: list[str]
    slash_command: tuple[str, str]
    sheet_systems: tuple[str, ...] = ()


CASES = [
    Case("Baseline: a fixed embed, nothing stored", BASELINE_COMMAND, ("gt", "6d10 vs 5")),
    Case("`/gt 6d10 vs 5`, no sheet", TENFOLD_COMMAND, ("gt", "6d10 vs 5")),
    Case("`/gt dex vs 5` from a sheet", TENFOLD_COMMAND, ("gt", "dex vs 5"), ("GT",)),
    Case("`/roll flair` from a sheet", TENFOLD_COMMAND, ("roll", "flair"), ("TurboPulp",)),
]
COLUMN_FORMATS = {
    "Rolls/s": "{:,.0f}",
    "CPU per roll": "{:.2f} ms",
    "Unloaded latency": "{:.2f} ms",
    "Memory": "{:.0f} MB",
    "Requests per roll": "{:.2f}",
}


async def benchmark_throughput(is_quick):
    rounds = await _measure_cases(round_count=1 if is_quick else 3)
    medians = [[*map(median, zip(*samples, strict=True))] for samples in zip(*rounds, strict=True)]
    rows = []
    for case, values in zip(CASES, medians, strict=True):
        columns = zip(COLUMN_FORMATS.values(), values, medians[0], strict=True)
        cells = (
            f"{template.format(value)} ({value / baseline:.2f}×)"
            for template, value, baseline in columns
        )
        rows.append([case.label, *cells])
    return (
        f"{GUILD_COUNT} guilds, {USER_COUNT:,} users, {CONCURRENCY} concurrent rolls. Medians of "
        f"{len(rounds)} bursts of {BURST_SIZE:,} rolls, with the ratio to the baseline.\n\n"
        + report.format_table(["", *COLUMN_FORMATS], rows)
    )


async def benchmark_memory(is_quick):
    batch_size, rows = 300 if is_quick else 2000, []
    async with _run_bot_with_users(TENFOLD_COMMAND, SHEET_TEXTS) as (discord, process, users):
        for batch_count in range(7):
            if batch_count:
                case = CASES[1 + batch_count % 3]
                await _run_commands(users, case.slash_command, batch_size, CONCURRENCY)
            await _reset_server(discord)
            rows.append([f"{batch_count * batch_size:,}", f"{get_rss_mb(process):.1f} MB"])
    summary = f"{USER_COUNT:,} users with sheets, cycling through the three types of roll.\n\n"
    return summary + report.format_table(["Roll count", "Resident set size"], rows)


async def _measure_cases(round_count):
    """Start a process for each case. Bursts are interleaved, so machine load affects all alike."""
    async with AsyncExitStack() as stack:
        targets = []
        for case in CASES:
            discord, process, users = await stack.enter_async_context(
                _run_bot_with_users(case.bot_command, case.sheet_systems)
            )
            await _run_commands(users, case.slash_command, USER_COUNT, concurrency=10)  # warm-up
            targets.append((discord, process, users, case.slash_command))
        return [[await _measure_burst(*target) for target in targets] for _ in range(round_count)]


async def _measure_burst(discord, process, users, slash_command):
    """Return one value for each entry of COLUMN_FORMATS."""
    await _reset_server(discord)
    unloaded_latencies = await _run_commands(
        users, slash_command, UNLOADED_ROLL_COUNT, concurrency=1
    )
    await _reset_server(discord)
    initial_cpu_seconds = get_cpu_seconds(process)
    with _disable_gc():
        started_at = time.perf_counter()
        await _run_commands(users, slash_command, BURST_SIZE, CONCURRENCY)
        elapsed_seconds = time.perf_counter() - started_at
    await discord.wait_for_idle(1.1)  # paced requests are at most 1 s apart
    return (
        BURST_SIZE / elapsed_seconds,
        (get_cpu_seconds(process) - initial_cpu_seconds) / BURST_SIZE * 1000,
        median(unloaded_latencies) * 1000,
        get_rss_mb(process),
        len(discord.request_log) / BURST_SIZE,
    )


@contextmanager
def _disable_gc():
    """A collection can pause the fake server for 100 ms, which would count as the bot's latency."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


async def _reset_server(discord):
    """Messages and interactions are kept, since a roll can redraw its character's last card."""
    await discord.wait_for_idle(0.1)
    discord.request_log.clear()


@asynccontextmanager
async def _run_bot_with_users(bot_command, sheet_systems):
    async with (
        FakeDiscordServer(GUILD_COUNT) as discord,
        run_measured_bot(discord, bot_command) as process,
    ):
        users = [
            FakeUser(discord, f"P{index}", channel=discord.channels[index % GUILD_COUNT])
            for index in range(USER_COUNT)
        ]
        for system in sheet_systems:
            slash_command = ("character new", f"{system} hero", system, SHEET_TEXTS[system])
            await _run_commands(users, slash_command, USER_COUNT, concurrency=10)
        yield discord, process, users


async def _run_commands(users, slash_command, count, concurrency):
    """Run `slash_command` `count` times, round-robin over `users`. Return latencies in seconds."""
    indices, latencies = iter(range(count)), []

    async def run_worker():
        for index in indices:
            interaction = await users[index % len(users)].run_command(*slash_command)
            if not interaction.message.payload["embeds"]:
                raise BenchmarkError(f"{slash_command} was rejected: {interaction.message.text}")
            latencies.append(interaction.latency_seconds)
            if concurrency == 1:
                await _wait_for_reactions(interaction.message)

    await asyncio.gather(*(run_worker() for _ in range(concurrency)))
    return latencies


async def _wait_for_reactions(card):
    """Keeps the reaction requests of `card` from overlapping the next roll."""
    has_buttons = list_components(card, Action.BURN)
    offer_count = 0 if has_buttons else card.text.count(KEYCAP)
    async with asyncio.timeout(3):
        while len(card.reactions) < offer_count:
            await asyncio.sleep(0)
