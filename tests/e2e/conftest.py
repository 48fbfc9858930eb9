"""Fixtures that start the fake server, the bot process and the command-line interface."""

import asyncio
from typing import NamedTuple

import pytest
import pytest_asyncio

from tests.support import payloads
from tests.support.bot_process import TENFOLD_COMMAND, UNTHROTTLED_ENV, assert_log_is_clean
from tests.support.fake_discord import TIMEOUT_SECONDS
from tests.support.fake_models import BOT_TOKEN
from tests.support.hooked_discord import HookedDiscordServer
from tests.support.payloads import make_snowflake
from tests.support.table_driver import TableDriver


@pytest.fixture
async def discord():
    """A server without a bot, for a test that starts and stops its own process."""
    async with HookedDiscordServer(guild_count=4) as discord:
        yield discord
        assert_log_is_clean(discord.bot_log)


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def shared_discord():
    """A server with a running bot, shared by all the tests of a module."""
    async with (
        HookedDiscordServer(guild_count=0) as discord,
        discord.run_bot(TENFOLD_COMMAND, env=UNTHROTTLED_ENV),
    ):
        yield discord


@pytest_asyncio.fixture(loop_scope="module")
async def table(shared_discord):
    """A new guild on `shared_discord`, in which Ann plays Gregory."""
    discord = shared_discord
    channel = payloads.make_channel(make_snowflake(), make_snowflake(), "table")
    guild = payloads.make_guild(channel["guild_id"], [channel], discord.bot)
    await discord.gateway.dispatch_event("GUILD_CREATE", guild)
    table = TableDriver(discord, channel)
    await table.create_character()
    await discord.wait_for_handlers()
    yield table
    discord.faults.clear()
    await discord.wait_for_handlers()  # or a late request would consume the next test's fault
    discord.bot_permissions = payloads.DEFAULT_PERMISSIONS
    discord.upload_bytes_per_second = None
    assert [message.text for message in table.public_messages if message.raw_mentions] == []
    assert_log_is_clean(discord.drain_bot_log())
    assert [reason for reason in discord.rejected_requests if "Invalid Form Body" in reason] == []


class CliResult(NamedTuple):
    exit_code: int
    stdout: str
    stderr: str

    def assert_failure(self, exit_code, text):
        """Assert `exit_code`, and that stderr is one line, so no traceback, containing `text`."""
        assert self.exit_code == exit_code, self
        assert text in self.stderr
        assert self.stderr.count("\n") == 1, self.stderr


@pytest.fixture
def run_cli(discord):
    """A function that runs `tenfold` to completion, without a terminal."""

    async def run_cli(*arguments, command_prefix=(), **env):
        process = await asyncio.create_subprocess_exec(
            *command_prefix, *TENFOLD_COMMAND, *arguments,
            cwd=discord.directory, env=discord.bot_environment | env,
            stdin=asyncio.subprocess.DEVNULL, stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.PIPE,
        )  # fmt: skip
        try:
            stdout, stderr = await asyncio.wait_for(process.communicate(), TIMEOUT_SECONDS)
        finally:
            if process.returncode is None:
                process.kill()
        assert BOT_TOKEN.encode() not in stdout + stderr
        return CliResult(process.returncode, stdout.decode(), stderr.decode())

    return run_cli
