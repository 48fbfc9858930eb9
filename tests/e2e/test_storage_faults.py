"""The database is locked, full or unwritable. Every user gets a response, and the bot recovers."""

import asyncio
import sqlite3
import sys
from contextlib import closing, contextmanager

import psutil
import pytest

from bot.interactions.context import DEFER_DELAY_SECONDS
from tests.support.bot_process import ERROR_LEVEL_PATTERN, TENFOLD_COMMAND
from tests.support.fake_models import RESPONSE_TIMEOUT_SECONDS
from tests.support.sqlite_queries import passes_integrity_checks
from tests.support.table_driver import KEYCAP_1, ONE_OFFER_DICE, TableDriver, list_character_names

STORAGE_ERROR_TEXT = "nothing was done"


async def test_lock_defers_responses_loses_nothing_and_keeps_secret_roll_ephemeral(discord):
    table = TableDriver(discord)
    ann, gm = table.ann, table.gm
    async with discord.run_bot(TENFOLD_COMMAND):
        await table.create_character()
        card = await table.roll_gt()
        discord.queue_dice(*ONE_OFFER_DICE, *[10] * 6)
        with table.lock_database():
            public_task = asyncio.create_task(ann.run_command("gt", "dex vs 3 # open"))
            secret_task = asyncio.create_task(
                gm.run_command("gt", "6d10 vs 5 # hidden", secret=True)
            )
            await ann.send_reaction(card, KEYCAP_1)
            assert (await ann.request_autocomplete("gt", "pool", "de")).choices
            await table.wait_for_text((await ann.run_command("character show")).message, "Gregory")
            public_roll, secret_roll = await asyncio.gather(public_task, secret_task)
            assert (public_roll.is_deferred, secret_roll.is_deferred) == (True, True)
        await table.wait_for_public_message("open")
        await table.wait_for_text(secret_roll.message, "hidden")
        await table.wait_for_text(card, "4 successes")
        await discord.wait_until(table.cards_match_database)
        assert secret_roll.message.is_ephemeral
        assert (len(table.public_messages), len(table.rolls), table.burned_points) == (2, 3, 1)


def test_deferral_leaves_half_of_the_response_timeout_for_its_request():
    assert DEFER_DELAY_SECONDS <= RESPONSE_TIMEOUT_SECONDS / 2


async def test_lock_timeout_fails_every_queued_interaction(discord):
    table = TableDriver(discord)
    async with discord.run_bot(TENFOLD_COMMAND):
        await table.create_character()
        with table.lock_database():
            interactions = await asyncio.gather(
                *(table.ann.run_command("gt", "dex vs 3") for _ in range(5))
            )
            await discord.wait_until(
                lambda: all(
                    STORAGE_ERROR_TEXT in interaction.message.text for interaction in interactions
                )
            )
        assert table.rolls == []
        await table.roll_gt()
        assert len(table.rolls) == 1


@pytest.mark.parametrize("trigger_body", ["SELECT RAISE(ABORT, 'missing')", "DELETE FROM missing"])
async def test_faulty_write_is_logged_and_not_reported_as_transient(discord, trigger_body):
    table = TableDriver(discord)
    async with discord.run_bot(TENFOLD_COMMAND):
        with closing(sqlite3.connect(discord.database_path)) as connection:
            connection.execute(
                f"CREATE TRIGGER fault AFTER INSERT ON rolls BEGIN {trigger_body}; END"
            )
        interaction = await table.ann.run_command("dice", "2d6")
        await table.wait_for_text(interaction.message, "It is in the host's log")
        await table.create_character()
    assert (table.rolls, list_character_names(discord.database_path)) == ([], ["Gregory"])
    log = discord.drain_bot_log()
    assert ERROR_LEVEL_PATTERN.search(log)
    assert "missing" in log.partition("Traceback")[2]


@contextmanager
def limit_file_size(pid, max_bytes):
    """Fail writes beyond `max_bytes`. Unlike a file mode, RLIMIT_FSIZE also applies to root."""
    process = psutil.Process(pid)
    soft_limit, hard_limit = process.rlimit(psutil.RLIMIT_FSIZE)
    process.rlimit(psutil.RLIMIT_FSIZE, (max_bytes, hard_limit))
    yield
    process.rlimit(psutil.RLIMIT_FSIZE, (soft_limit, hard_limit))


@pytest.mark.skipif(sys.platform != "linux", reason="requires prlimit")
async def test_full_or_unwritable_disk_causes_no_partial_write(discord):
    table = TableDriver(discord)
    wal_path = discord.database_path.with_name("bot.db-wal")
    async with discord.run_bot(TENFOLD_COMMAND) as process:
        await table.create_character()
        card = await table.roll_gt()
        await discord.wait_for_handlers()
        await discord.wait_until(lambda: "Backed up" in discord.bot_log)
        size_with_one_more_page = wal_path.stat().st_size + 5000
        for max_bytes in (size_with_one_more_page, 0):
            with limit_file_size(process.pid, max_bytes):
                for interaction in (
                    await table.bo.run_command("gt", "str 47 vs 5"),
                    await table.gm.run_command("session end"),
                ):
                    await table.wait_for_text(interaction.message, STORAGE_ERROR_TEXT)
                    assert interaction.message.is_ephemeral
                message_count = len(table.public_messages)
                await table.ann.send_reaction(card, KEYCAP_1)
                await discord.wait_until(
                    lambda count=message_count: len(table.public_messages) > count
                )
                assert STORAGE_ERROR_TEXT in table.public_messages[-1].text
            assert (len(table.rolls), table.burned_points, card.title) == (1, 0, "3 successes")
            assert list_character_names(discord.database_path) == ["Gregory"]
        await table.ann.send_reaction(card, KEYCAP_1)
        await table.wait_for_text(card, "DEX 64")
    assert passes_integrity_checks(discord.database_path)
    # The limit also applied to the log file, so it contains the logging module's own tracebacks.
    log = discord.drain_bot_log()
    assert "A write to the database failed" in log
    assert not ERROR_LEVEL_PATTERN.search(log)
