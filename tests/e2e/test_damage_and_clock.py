"""Play continues after a roll's record is damaged, or after a start with the clock far ahead."""

import sqlite3
import time
from contextlib import closing

from tests.support.bot_process import TENFOLD_COMMAND
from tests.support.fake_models import CALLBACK, CHANNEL_POST, Fault
from tests.support.launcher import SHORT_DELAYS, make_launcher_env
from tests.support.table_driver import KEYCAP_1, TableDriver

CLOCK_AHEAD = "import time; time.time = lambda get_time=time.time: get_time() + 3650 * 86400"


async def test_roll_with_damaged_json_is_marked_unreadable_and_play_continues(discord):
    table = TableDriver(discord)
    async with discord.run_bot(TENFOLD_COMMAND):
        await table.create_character()
        damaged_card = await table.roll_gt()
        with closing(sqlite3.connect(discord.database_path)) as connection, connection:
            connection.execute("UPDATE rolls SET result = substr(result, 1, 20)")
        await table.ann.send_reaction(damaged_card, KEYCAP_1)
        card = await table.roll_gt()
        await table.ann.send_reaction(card, KEYCAP_1)
        await table.wait_for_text(card, "DEX 64")
        assert "Unreadable" in (await table.bo.run_command("history")).message.text
        [log] = (await table.gm.run_command("session end")).message.files.values()
        assert (log.count(b"Unreadable"), log.count(b"4 successes")) == (1, 1)
        await discord.wait_until(lambda: damaged_card.title == "Unreadable")
        assert (await table.roll_gt()).title == "3 successes"
    assert (len(table.sessions), table.burned_points) == (2, 1)


async def test_start_with_clock_far_ahead_affects_neither_later_times_nor_catch_up(discord):
    table = TableDriver(discord)
    async with discord.run_bot(TENFOLD_COMMAND, env=make_launcher_env(discord, CLOCK_AHEAD)):
        await table.create_character()
        await table.roll_gt("dex vs 3 # earlier")
    env, started_at = make_launcher_env(discord, SHORT_DELAYS), int(time.time())
    async with discord.run_bot(TENFOLD_COMMAND, env=env):
        discord.faults += [
            Fault(CALLBACK, 404, is_persistent=True),
            Fault(CHANNEL_POST, 503, is_persistent=True),
        ]
        await table.ann.nowait.run_command("gt", "dex vs 3 # later")
        await discord.wait_until(lambda: discord.request_counts["POST message"])
        await table.ann.nowait.run_command("gt", "dex vs 3 # hidden", secret=True)
        await discord.wait_until(lambda: len(table.rolls) == 3)
    discord.faults.clear()
    async with discord.run_bot(TENFOLD_COMMAND, env=env):
        await table.wait_for_public_message("later")
        await table.wait_for_public_message("rolled in secret")
    earlier, later, _ = table.rolls
    assert (earlier["note"], later["note"]) == ("earlier", "later")
    assert started_at <= later["created_at"] <= time.time() < earlier["created_at"]
