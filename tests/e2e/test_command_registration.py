"""Slash commands are registered at every start, with retries until the request succeeds."""

import pytest

from tests.support.bot_process import TENFOLD_COMMAND
from tests.support.fake_models import DISCONNECT, REGISTER_COMMANDS, Fault
from tests.support.table_driver import TableDriver


async def test_every_start_registers_commands_once(discord):
    for start_count in (1, 2):
        discord.commands.clear()
        async with discord.run_bot(TENFOLD_COMMAND):
            assert discord.request_counts["PUT commands"] == start_count
    assert discord.request_counts["GET commands"] == 0


@pytest.mark.parametrize("status", [429, 500, 503, 403, 404, DISCONNECT])
async def test_failed_registration_is_retried_without_restart(discord, status):
    discord.faults.append(Fault(REGISTER_COMMANDS, status))
    async with discord.run_bot(TENFOLD_COMMAND, wait_for_commands=False):
        await discord.wait_until(lambda: discord.commands)
        assert (await TableDriver(discord).ann.run_command("gt", "6d10 vs 5")).message.title
        await discord.wait_for_handlers()
    assert (discord.faults, discord.request_counts["PUT commands"]) == ([], 2)
