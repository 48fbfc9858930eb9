"""The latency of each action, with the scenario interleaved between two databases."""

import asyncio
from collections import Counter
from contextlib import AsyncExitStack
from statistics import median

from bot.engine import limits
from tests.benchmarks import report
from tests.benchmarks.action_table import REFERENCE_ROLL
from tests.benchmarks.action_timer import ActionTimer
from tests.benchmarks.processes import BASELINE_COMMAND, run_measured_bot
from tests.benchmarks.scenario import Scenario
from tests.benchmarks.seeding import CHARACTERS_PER_GUILD, ROLLS_PER_GUILD, TableSize, open_seeder
from tests.support.bot_process import TENFOLD_COMMAND
from tests.support.fake_discord import FakeDiscordServer
from tests.support.fake_user import FakeUser
from tests.support.sqlite_queries import fetch_rows

ROUND_COUNT = 3  # excludes one warm-up round, which triggers the lazy import of charts
SMALL_TABLE = TableSize(
    has_max_size_sheets=False, character_count=2, party_size=4, session_count=2, roll_count=30
)
LARGE_TABLE = TableSize(
    has_max_size_sheets=True,
    character_count=limits.MAX_CHARACTERS - 1,
    party_size=limits.MAX_CALL_TARGETS - 1,
    session_count=200,
    roll_count=3000,
)


async def benchmark_actions(is_quick):
    baseline_ms, small, large = await _measure_databases(
        [(SMALL_TABLE, 0), (LARGE_TABLE, 0)], is_quick
    )
    roll_ms = _get_median_response_ms(small[REFERENCE_ROLL])
    baseline_cell = f"{baseline_ms:.1f} ({baseline_ms / roll_ms:.1f}×)"
    rows = [["Baseline: a fixed embed", baseline_cell, "", "", "1 callback"]]
    for label in small:
        medians_ms = (_get_median_response_ms(timings[label]) for timings in (small, large))
        cells = (f"{median_ms:.1f} ({median_ms / roll_ms:.1f}×)" for median_ms in medians_ms)
        last_request_ms = median(timing.last_request_ms for timing in large[label])
        rows.append([label, *cells, f"{last_request_ms:.1f}", _format_requests(large[label])])
    return (
        "Median milliseconds to the bot's first response, with the ratio to "
        f"{REFERENCE_ROLL} at the small table. The last two columns can include paced redraws "
        "that an earlier action queued.\n\n"
        f"- Small: {_describe_size(SMALL_TABLE)}.\n- Large: {_describe_size(LARGE_TABLE)}.\n\n"
    ) + report.format_table(["", "Small", "Large", "Large, to the last request", "Requests"], rows)


async def benchmark_scale(is_quick):
    guild_count = 500 if is_quick else 3000
    databases = [(SMALL_TABLE, guild_count // 100), (SMALL_TABLE, guild_count)]
    _, reduced, full = await _measure_databases(databases, is_quick)
    ratios, rows = {}, []
    for label in reduced:
        reduced_ms, full_ms = map(_get_median_response_ms, (reduced[label], full[label]))
        ratios[label] = full_ms / reduced_ms
        rows.append([label, f"{reduced_ms:.1f}", f"{full_ms:.1f}", f"{ratios[label]:.2f}"])
    worst_label = max(ratios, key=ratios.get)
    return (
        "Median milliseconds to the first response, at a small table in a database of "
        f"{guild_count:,} other guilds, {guild_count * CHARACTERS_PER_GUILD:,} characters and "
        f"{guild_count * ROLLS_PER_GUILD:,} rolls, and in one 1% of that size. "
        f"The median ratio is {median(ratios.values()):.2f}, "
        f"and the maximum is {ratios[worst_label]:.2f} ({worst_label}).\n\n"
    ) + report.format_table(["", "1% size", "Full size", "Ratio"], rows)


async def _measure_databases(databases, is_quick):
    """Return the baseline's median, then timings by label for each (table_size, guild_count)."""
    lock, round_count = asyncio.Lock(), 1 if is_quick else ROUND_COUNT
    async with AsyncExitStack() as stack:
        disposable_users = {}  # by scenario; each round deletes the data of one
        for table_size, guild_count in databases:
            discord = await stack.enter_async_context(FakeDiscordServer())
            scenario = Scenario(discord, ActionTimer(discord, lock), table_size)
            users = [FakeUser(discord, f"Guest {index}") for index in range(round_count + 1)]
            player_id, *user_ids = (
                int(user.user["id"]) for user in (scenario.users["player"], *users)
            )
            async with open_seeder(discord.database_path) as seeder:
                seeder.seed_other_guilds(guild_count)
                seeder.seed_scenario_table(discord.channels[0], table_size, player_id, user_ids)
            _store_seeded_cards(discord)
            disposable_users[scenario] = users
        # Seeding blocks the event loop, so no bot starts until every database is seeded.
        for scenario in disposable_users:
            await stack.enter_async_context(run_measured_bot(scenario.discord, TENFOLD_COMMAND))
        discord = await stack.enter_async_context(FakeDiscordServer())
        await stack.enter_async_context(run_measured_bot(discord, BASELINE_COMMAND))
        baseline_timer, baseline_user = ActionTimer(discord, lock), FakeUser(discord, "Ann")
        timers = [scenario.timer for scenario in disposable_users]
        for round_index in range(round_count + 1):
            async with asyncio.TaskGroup() as group:
                tasks = [
                    group.create_task(scenario.run_round(users[round_index]))
                    for scenario, users in disposable_users.items()
                ]
                # Machine speed drifts, so the baseline is sampled throughout the round.
                while not all(task.done() for task in tasks):
                    action = baseline_user.run_command("gt", "6d10 vs 5")
                    await baseline_timer.time_action("Baseline", action)
                    await asyncio.sleep(0.25)
            if round_index == 0:
                for timer in (baseline_timer, *timers):
                    timer.timings.clear()
    baseline_ms = _get_median_response_ms(baseline_timer.timings["Baseline"])
    return baseline_ms, *(timer.timings for timer in timers)


def _store_seeded_cards(discord):
    """The bot redraws the open session's cards, so they must exist on the server."""
    channel_id, guild_id = discord.channels[0]["id"], discord.channels[0]["guild_id"]
    discord.guild_id_by_channel[channel_id] = guild_id
    sql = "SELECT message_id FROM rolls WHERE server_id = ?"
    for row in fetch_rows(discord.database_path, sql, int(guild_id)):
        card = discord.store_message(channel_id, {}, {})
        del discord.messages[card.payload["id"]]
        card.payload["id"] = str(row["message_id"])
        discord.messages[card.payload["id"]] = card


def _get_median_response_ms(timings):
    return median(timing.first_response_ms for timing in timings)


def _format_requests(timings):
    """Use the round with the median request count, since reactions vary with the dice."""
    routes = sorted((timing.routes for timing in timings), key=len)[len(timings) // 2]
    counts = Counter(route.removeprefix("POST ").removeprefix("PUT ") for route in routes)
    return ", ".join(f"{count} {name}" for name, count in counts.items())


def _describe_size(size):
    return (
        f"{'maximum-size' if size.has_max_size_sheets else 'typical'} sheets, a player with "
        f"{size.character_count} characters, {size.party_size} other players, "
        f"{size.session_count} past sessions, and {size.roll_count:,} rolls in the open one"
    )
