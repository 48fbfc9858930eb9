"""Shutdown on a signal, or on a fatal gateway close code."""

import asyncio
import signal

import pytest

from bot import runner
from bot.interactions import dispatcher
from tests.support.bot_process import TENFOLD_COMMAND
from tests.support.fake_discord import TIMEOUT_SECONDS
from tests.support.fake_models import ANY_EDIT, CALLBACK, DISCONNECT, Fault
from tests.support.launcher import make_launcher_env
from tests.support.table_driver import KEYCAP_1, TableDriver

SLOW_CLOSE = """
import aiosqlite, asyncio

async def close_slowly(connection, close=aiosqlite.Connection.close):
    await close(connection)
    await asyncio.sleep(0.5)

aiosqlite.Connection.close = close_slowly
"""
LONG_TIMEOUTS = """
import db.writer
bot.interactions.dispatcher._DRAIN_TIMEOUT_SECONDS = db.writer._LOCK_TIMEOUT_SECONDS = 600
"""
# The drain timeout starts when the test creates the file "drain".
GATED_DRAIN = """
import asyncio
from bot.interactions.tasks import TaskSet

async def drain_after_marker(tasks, timeout_seconds, drain=TaskSet.drain_tasks):
    while not os.path.exists("drain"):
        await asyncio.sleep(0.02)
    await drain(tasks, timeout_seconds)

TaskSet.drain_tasks = drain_after_marker
"""


async def wait_for_exit_code(process):
    return await asyncio.wait_for(process.wait(), TIMEOUT_SECONDS)


@pytest.mark.parametrize("signal_number", [signal.SIGTERM, signal.SIGINT])
async def test_signal_lets_in_flight_interaction_finish(discord, signal_number):
    table = TableDriver(discord)
    env = make_launcher_env(discord, LONG_TIMEOUTS)
    async with discord.run_bot(TENFOLD_COMMAND, env=env) as process:
        await table.create_character()
        discord.faults.append(Fault(CALLBACK, delay_seconds=1))
        card = await table.roll_gt(reaction_count=0)
        process.send_signal(signal_number)
        assert await wait_for_exit_code(process) == 0
    assert card.reactions == [KEYCAP_1]
    assert len(table.rolls) == 1
    assert table.cards_match_database()


async def test_shutdown_with_locked_database_fails_pending_interaction_and_exits(discord):
    table = TableDriver(discord)
    env = make_launcher_env(discord, LONG_TIMEOUTS)
    async with discord.run_bot(TENFOLD_COMMAND, env=env) as process:
        await table.create_character()
        with table.lock_database():
            interaction = await table.ann.run_command("gt", "dex vs 3")
            process.terminate()
            assert await wait_for_exit_code(process) == 0
    assert "nothing was done" in interaction.message.text
    assert table.rolls == []
    assert runner._SHUTDOWN_LOCK_TIMEOUT_SECONDS < dispatcher._DRAIN_TIMEOUT_SECONDS


async def test_request_hanging_at_shutdown_is_retried_at_next_start(discord):
    table = TableDriver(discord)
    env = make_launcher_env(discord, GATED_DRAIN)
    async with discord.run_bot(TENFOLD_COMMAND, env=env) as process:
        await table.create_character()
        card = await table.roll_gt()
        discord.faults.append(Fault(ANY_EDIT, 503, delay_seconds=600))
        await table.ann.send_reaction(card, KEYCAP_1)
        await discord.wait_until(lambda: not discord.faults)
        process.terminate()
        await discord.wait_until(lambda: "Stopping" in discord.bot_log)
        assert "restarting" in (await table.bo.run_command("dice", "d6")).message.text
        (discord.directory / "drain").touch()
        assert await wait_for_exit_code(process) == 0
    async with discord.run_bot(TENFOLD_COMMAND):
        await table.wait_for_text(card, "4 successes")
    assert (len(table.rolls), table.burned_points) == (1, 1)


async def test_retry_scheduled_during_shutdown_waits_for_next_start(discord):
    table = TableDriver(discord)
    async with discord.run_bot(TENFOLD_COMMAND, env=make_launcher_env(discord, SLOW_CLOSE)):
        await table.create_character()
        card = await table.roll_gt()
        discord.faults.append(Fault(ANY_EDIT, DISCONNECT, is_persistent=True))
        await table.ann.send_reaction(card, KEYCAP_1)
        await discord.wait_until(lambda: discord.request_counts["PATCH message"])
    assert "Traceback" not in discord.bot_log
    discord.faults.clear()
    async with discord.run_bot(TENFOLD_COMMAND):
        await table.wait_for_text(card, "4 successes")


@pytest.mark.parametrize(
    ("close_code", "exit_code", "expected_error"),
    [(4004, 78, "rejected"), (4014, 78, "4014"), (4011, 75, "4011")],
)
async def test_fatal_close_code_exits_without_reconnecting(
    discord, close_code, exit_code, expected_error
):
    async with discord.run_bot(TENFOLD_COMMAND) as process:
        await discord.gateway.drop_connections(close_code)
        assert await wait_for_exit_code(process) == exit_code
    assert expected_error in discord.bot_log.splitlines()[-1]
    assert discord.request_counts["GET gateway"] == 1
