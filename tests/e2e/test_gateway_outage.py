"""The gateway fails in each way. The bot backs off, resumes if it can, and keeps running."""

import asyncio
from itertools import pairwise

import pytest

from tests.support.bot_process import TENFOLD_COMMAND, assert_log_is_clean
from tests.support.fake_discord import TIMEOUT_SECONDS
from tests.support.fake_gateway import GatewayFault
from tests.support.hooked_discord import HookedDiscordServer
from tests.support.launcher import make_launcher_env
from tests.support.table_driver import KEYCAP_1, TableDriver

SHORT_RETRY_DELAY = "bot.gateway._MAX_RETRY_DELAY_SECONDS = 0.01"
NO_IDENTIFY_DELAY = """
async def skip_delay(*args, **kwargs): pass
discord.Client.before_identify_hook = skip_delay
"""
OUTAGE = [
    GatewayFault.HTTP_503,
    GatewayFault.CLOSE_BEFORE_HELLO,
    GatewayFault.CLOSE_AFTER_HANDSHAKE,
]


async def test_outage_is_retried_with_back_off_and_missed_events_are_replayed(discord):
    table, gateway = TableDriver(discord), discord.gateway
    async with discord.run_bot(TENFOLD_COMMAND):
        await table.create_character()
        card = await table.roll_gt()
        gateway.faults += OUTAGE
        await gateway.drop_connections()
        await table.ann.send_reaction(card, KEYCAP_1)
        await table.wait_for_text(card, "4 successes")
    assert gateway.identify_count == 1
    delays = [end - start for start, end in pairwise(gateway.connection_times[1:])]
    assert all(delay >= minimum for delay, minimum in zip(delays, [0.5, 1, 2], strict=True))


async def test_long_outage_at_startup_is_retried_until_it_ends(discord):
    discord.gateway.faults += OUTAGE[:2] * 550  # more attempts than the recursion limit
    no_retry_delay = "bot.gateway._MAX_RETRY_DELAY_SECONDS = 0"
    env = make_launcher_env(discord, no_retry_delay, NO_IDENTIFY_DELAY)
    async with discord.run_bot(TENFOLD_COMMAND, env=env):
        assert (await TableDriver(discord).ann.run_command("dice", "2d6")).message.title
    assert (discord.gateway.faults, discord.gateway.identify_count) == ([], 1)


@pytest.mark.parametrize("fault", [GatewayFault.INVALID_SESSION, None])
async def test_lost_session_is_replaced(discord, fault):
    gateway = discord.gateway
    async with discord.run_bot(TENFOLD_COMMAND, env=make_launcher_env(discord, NO_IDENTIFY_DELAY)):
        old_shard = gateway.shards[0]
        gateway.faults += [fault] if fault else []
        await gateway.drop_connections(4000 if fault else 4009)
        await discord.wait_until(lambda: gateway.shards[0] is not old_shard)
        assert (await TableDriver(discord).ann.run_command("dice", "2d6")).message.title
    assert gateway.identify_count == 2


async def test_identify_rate_is_limited_and_a_signal_ends_the_wait(discord):
    env = make_launcher_env(discord, SHORT_RETRY_DELAY, NO_IDENTIFY_DELAY)
    async with discord.run_bot(TENFOLD_COMMAND, env=env) as process:
        discord.gateway.faults += [GatewayFault.INVALID_SESSION] * 50
        await discord.gateway.drop_connections()
        await discord.wait_until(lambda: "before its next login" in discord.bot_log)
        process.terminate()
        assert await asyncio.wait_for(process.wait(), TIMEOUT_SECONDS) == 0
    assert discord.gateway.identify_count == 5


async def test_every_shard_connects_and_resumes_after_an_outage():
    async with HookedDiscordServer(guild_count=12, shard_count=3) as discord:
        gateway = discord.gateway
        channels = {gateway.get_shard_id(item["guild_id"]): item for item in discord.channels}
        assert len(channels) == 3
        env = make_launcher_env(discord, SHORT_RETRY_DELAY, NO_IDENTIFY_DELAY)
        async with discord.run_bot(TENFOLD_COMMAND, env=env):
            await discord.wait_until(lambda: "in 12 servers" in discord.bot_log)
            gateway.faults += OUTAGE * 8
            await gateway.drop_connections()
            await discord.wait_until(lambda: discord.bot_log.count("RESUMED") == 3)
            for channel in channels.values():
                table = TableDriver(discord, channel)
                assert (await table.ann.run_command("dice", "2d6")).message.title
        assert gateway.identify_count == 3
        assert_log_is_clean(discord.bot_log)
