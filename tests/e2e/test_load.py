"""Sharding across many guilds, and throttling and fairness when one user floods the bot."""

import sqlite3
from contextlib import closing

from tests.support.bot_process import IS_SOAK, TENFOLD_COMMAND, assert_log_is_clean
from tests.support.hooked_discord import HookedDiscordServer
from tests.support.table_driver import KEYCAP_1, TableDriver

GUILD_COUNT, FLOOD_SIZE = (2600, 2000) if IS_SOAK else (4, 400)


def count_completed(interactions):
    responses = (interaction.original_response for interaction in interactions)
    return sum(bool(response and response.text) for response in responses)


async def test_bot_opens_recommended_shard_count():
    async with (
        HookedDiscordServer(GUILD_COUNT, shard_count=2) as discord,
        discord.run_bot(TENFOLD_COMMAND),
    ):
        tables = [TableDriver(discord, channel) for channel in discord.channels[:2]]
        assert {discord.gateway.get_shard_id(table.guild_id) for table in tables} == {0, 1}
        for table in tables:
            await table.create_character()
            card = await table.roll_gt()
            await table.ann.send_reaction(card, KEYCAP_1)
            await table.wait_for_text(card, "DEX 64")
        await discord.wait_until(lambda: f"in {GUILD_COUNT} servers" in discord.bot_log)
        assert_log_is_clean(discord.bot_log)
    print(f"{GUILD_COUNT} guilds on 2 shards")


async def test_flood_is_throttled_without_affecting_other_users(discord):
    table, other_table = TableDriver(discord), TableDriver(discord, discord.channels[1])
    async with discord.run_bot(TENFOLD_COMMAND):
        await other_table.create_character()
        flood = []
        for _ in range(FLOOD_SIZE // 100):
            flood += [await table.bo.nowait.run_command("gt", "50d10 vs 5") for _ in range(100)]
            assert (await other_table.ann.run_command("gt", "dex vs 3")).message.title
        await discord.wait_until(lambda: count_completed(flood) == FLOOD_SIZE)
        responses = [interaction.message for interaction in flood]
        throttled = [message for message in responses if "faster than I allow" in message.text]
        assert throttled
        assert all(message.is_ephemeral for message in throttled)
        await discord.wait_until(lambda: len(table.rolls) == FLOOD_SIZE - len(throttled))
        assert len(table.rolls) >= 240
        assert (await table.ann.run_command("dice", "d6")).message.title
    print(f"{FLOOD_SIZE} commands from one user: {len(throttled)} throttled")


async def test_expensive_queries_from_one_user_do_not_starve_others(discord):
    table, other_table = TableDriver(discord), TableDriver(discord, discord.channels[1])
    async with discord.run_bot(TENFOLD_COMMAND):
        await other_table.create_character()
        await table.bo.run_command("dice", "2d6")
        [(roll_id, *columns)] = await discord.wait_until(
            lambda: [roll for roll in table.rolls if roll["shown"]]
        )
        with closing(sqlite3.connect(discord.database_path)) as connection, connection:
            rows = [(roll_id - offset, *columns) for offset in range(1, 5000)]
            connection.executemany(f"INSERT INTO rolls VALUES (?{', ?' * len(columns)})", rows)
        flood = [await table.bo.nowait.run_command("stats") for _ in range(100)]
        card = (await other_table.ann.run_command("gt", "dex vs 3")).message
        await discord.wait_until(lambda: count_completed(flood) == len(flood))
    message_ids = list(discord.messages)  # in order of arrival
    earlier_ids = message_ids[: message_ids.index(card.payload["id"])]
    assert sum(query.message.payload["id"] in earlier_ids for query in flood) < len(flood) / 2
