"""The latency that players see with a network round trip and Discord's rate limits."""

import asyncio
import time
from dataclasses import dataclass, field
from statistics import median

from bot.ui.components import Action
from tests.benchmarks import report
from tests.benchmarks.action_timer import list_components
from tests.benchmarks.processes import FIXED_DICE_COMMAND, run_measured_bot
from tests.benchmarks.rate_limited_discord import (
    MESSAGE_LIMIT,
    ROUND_TRIP_SECONDS,
    RateLimitedDiscordServer,
)
from tests.support.table_driver import KEYCAP_1, TableDriver

PARTY_SIZE, STEP_COUNT, READING_SECONDS = 6, 3, 1
TWO_OFFER_DICE = (9, 9, 4, 4, 9, 9)  # vs 5
POLL_INTERVAL_SECONDS, TIMEOUT_SECONDS = 0.01, 30


@dataclass
class Latencies:
    offer_seconds: list[float] = field(default_factory=list)  # from a card to its first offer
    tap_seconds: list[float] = field(default_factory=list)  # from a tap to its result


async def benchmark_rate_limits(is_quick):
    table_count = 5 if is_quick else 30
    scenes = [
        ("All type a roll at once", _run_typed_rolls, 1),
        (f"A call of {STEP_COUNT} steps", _run_call, 1),
        ("All tap Again, then their panel", _run_repeats, 1),
        (f"{table_count} tables type at once", _run_typed_rolls, table_count),
    ]
    rows = [[label, *await _measure_scene(*scene)] for label, *scene in scenes]
    headings = ["", "Card to first offer", "Tap to result", "Last result to idle", "429s"]
    return (
        f"Tables of {PARTY_SIZE} players who burn on every roll, with Discord's rate limits and a "
        f"round trip of {ROUND_TRIP_SECONDS} s. Maximum seconds, with the median. A request takes "
        "effect after half a round trip.\n\n"
    ) + report.format_table(headings, rows)


async def _measure_scene(run_scene, table_count):
    async with (
        RateLimitedDiscordServer(table_count) as discord,
        run_measured_bot(discord, [*FIXED_DICE_COMMAND, *map(str, TWO_OFFER_DICE)]),
    ):
        tables = [TableDriver(discord, channel) for channel in discord.channels]
        parties = [
            [table.create_user(f"P{table.guild_id}.{index}") for index in range(PARTY_SIZE)]
            for table in tables
        ]
        for party in parties:
            for player in party:
                await player.run_command("character new", player.name, "GT", "DEX 69")
        await discord.wait_for_idle()
        discord.is_rate_limited, latencies = True, Latencies()
        async with asyncio.TaskGroup() as group:
            for table, party in zip(tables, parties, strict=True):
                group.create_task(run_scene(table.gm, party, latencies))
        finished_at = time.perf_counter()
        await discord.wait_for_idle(MESSAGE_LIMIT[1] + 0.5)  # the longest period of any limit
        return [
            _format_latencies(latencies.offer_seconds),
            _format_latencies(latencies.tap_seconds),
            f"{max(discord.request_log[-1].received_at - finished_at, 0):.2f}",
            str(discord.rate_limit_count),
        ]


async def _run_typed_rolls(_gm, party, latencies):
    async def run_player(player):
        roll = await player.run_command("gt", "dex vs 5")
        await _burn_first_offer(player, await _wait_for_card(roll), latencies)

    await asyncio.gather(*map(run_player, party))


async def _run_repeats(_gm, party, latencies):
    async def run_player(player):
        card = await _wait_for_card(await player.run_command("gt", "dex vs 5"))
        panel = (await player.run_command("play")).message
        for source in (card, panel):
            await asyncio.sleep(READING_SECONDS)
            started_at = time.perf_counter()
            [button] = list_components(source, Action.REPEAT_ROLL)
            new_card = await _wait_for_card(await player.click_component(source, button))
            latencies.tap_seconds.append(time.perf_counter() - started_at)
        await _burn_first_offer(player, new_card, latencies)

    await asyncio.gather(*map(run_player, party))


async def _run_call(gm, party, latencies):
    call_card = (await gm.run_command("call", f"dex vs 5 x{STEP_COUNT}")).message

    async def run_player(player):
        card = call_card
        for _ in range(STEP_COUNT):
            [button] = list_components(card, Action.ANSWER_CALL)
            card = await _wait_for_card(await player.click_component(card, button))
            await _burn_first_offer(player, card, latencies)

    await asyncio.gather(*map(run_player, party))


async def _wait_for_card(interaction):
    await _measure_wait(lambda: interaction.message.title)  # a deferred response has none
    return interaction.message


async def _burn_first_offer(player, card, latencies):
    latencies.offer_seconds.append(
        await _measure_wait(lambda: card.reactions or list_components(card, Action.BURN))
    )
    await asyncio.sleep(READING_SECONDS)
    old_title = card.title
    if buttons := list_components(card, Action.BURN):
        await player.nowait.click_component(card, buttons[0])
    else:
        await player.send_reaction(card, KEYCAP_1)
    latencies.tap_seconds.append(await _measure_wait(lambda: card.title != old_title))


async def _measure_wait(predicate):
    """Return the seconds until `predicate` is true."""
    started_at = time.perf_counter()
    async with asyncio.timeout(TIMEOUT_SECONDS):
        while not predicate():
            await asyncio.sleep(POLL_INTERVAL_SECONDS)
    return time.perf_counter() - started_at


def _format_latencies(seconds):
    return f"{max(seconds):.2f} ({median(seconds):.2f})"
