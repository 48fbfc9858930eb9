"""A fake Discord server on a loopback socket, which runs a real bot process against itself."""

import asyncio
import contextlib
import os
import tempfile
import time
from collections.abc import AsyncIterator, Callable
from pathlib import Path
from typing import Self

from aiohttp import web

from tests.support import payloads
from tests.support.fake_gateway import FakeGateway
from tests.support.fake_models import BOT_TOKEN, DiscordState, Interaction
from tests.support.fake_rest_api import FakeRestApi
from tests.support.payloads import Json

TIMEOUT_SECONDS = 120  # only a failing test waits this long
POLL_INTERVAL_SECONDS = 0.02


class FakeDiscordServer(DiscordState):
    """Enter `FakeDiscordServer() as discord`, and then `discord.run_bot(command)`."""

    def __init__(self, guild_count: int = 1, shard_count: int = 1) -> None:
        super().__init__(guild_count)
        self.gateway = FakeGateway(self, shard_count)
        self._temporary_directory = tempfile.TemporaryDirectory()
        self.directory = Path(self._temporary_directory.name)
        self.database_path = self.directory / "bot.db"
        self._dice_path, self._log_path = self.directory / "dice", self.directory / "bot.log"
        self._log_path.touch()

    async def __aenter__(self) -> Self:
        application = FakeRestApi(self, self.gateway).create_application()
        self._runner = web.AppRunner(application, access_log=None, shutdown_timeout=0.1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0, backlog=4096).start()
        self.address = f"127.0.0.1:{self._runner.addresses[0][1]}"
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._runner.cleanup()
        self._temporary_directory.cleanup()

    @property
    def bot_environment(self) -> dict[str, str]:
        """The environment in which a process connects to this server and uses `database_path`."""
        return os.environ | {
            "PYTHONPATH": str(Path(__file__).parent / "redirect"),
            "FAKE_DISCORD_ADDRESS": self.address, "DISCORD_TOKEN": BOT_TOKEN,
            "DATABASE_PATH": str(self.database_path), "NO_PROXY": "127.0.0.1",
        }  # fmt: skip

    @property
    def bot_log(self) -> str:
        return self._log_path.read_text(errors="replace")

    def drain_bot_log(self) -> str:
        """Return the log, and truncate its file."""
        log = self.bot_log
        self._log_path.write_bytes(b"")
        return log

    @contextlib.asynccontextmanager
    async def run_bot(
        self,
        command: list[str],
        *,
        env: dict[str, str] | None = None,
        use_dice_queue: bool = True,
        wait_for_commands: bool = True,
    ) -> AsyncIterator[asyncio.subprocess.Process]:
        """Start `command` in `directory`, wait until it is ready, and terminate it on exit."""
        environment = self.bot_environment | (env or {})
        if use_dice_queue:
            self.queue_dice()
            environment["FAKE_DISCORD_DICE"] = str(self._dice_path)
        self.gateway.shards.clear()
        with self._log_path.open("ab") as log_file:
            process = await asyncio.create_subprocess_exec(
                *command, cwd=self.directory, env=environment,
                stdin=asyncio.subprocess.DEVNULL, stdout=log_file, stderr=log_file,
            )  # fmt: skip

        def is_ready() -> bool:
            if process.returncode is not None:
                raise RuntimeError(
                    f"The bot exited with {process.returncode}:\n{self.bot_log[-3000:]}"
                )
            is_connected = len(self.gateway.shards) == self.gateway.shard_count
            return is_connected and (bool(self.commands) or not wait_for_commands)

        try:
            await self.wait_until(is_ready)
            await self.wait_for_idle()
            yield process
        finally:
            await terminate_process(process)

    def queue_dice(self, *faces: int) -> None:
        """Replace the queue of faces that the bot's next d10s will show."""
        staged_path = self._dice_path.with_suffix(".new")  # the bot may be rewriting the queue
        staged_path.write_text(" ".join(map(str, faces)))
        staged_path.replace(self._dice_path)

    async def create_channel(self, channel: Json) -> Json:
        """Announce `channel` to the bot, obfuscated if the bot cannot view it."""
        self.channels_by_id[channel["id"]] = channel
        can_view = self.get_bot_permissions(channel["id"]) & payloads.VIEW_CHANNEL
        event = channel if can_view else payloads.obfuscate_channel(channel)
        await self.gateway.dispatch_event("CHANNEL_CREATE", event)
        return channel

    async def create_role(self, guild_id: str, name: str, *, mentionable: bool) -> Json:
        role = payloads.make_role(payloads.make_snowflake(), name, mentionable=mentionable)
        if mentionable:
            self.mentionable_role_ids.add(role["id"])
        await self.gateway.dispatch_event("GUILD_ROLE_CREATE", {"guild_id": guild_id, "role": role})
        return role

    async def deny_permissions(self, channel: Json, permissions: int) -> None:
        """Deny `permissions` to the bot in `channel`, by an overwrite."""
        overwrite = payloads.make_overwrite(self.bot["id"], deny=permissions)
        channel["permission_overwrites"] = [overwrite]
        self.channels_by_id[channel["id"]] = channel
        is_hidden = permissions & payloads.VIEW_CHANNEL
        event = payloads.obfuscate_channel(channel) if is_hidden else channel
        await self.gateway.dispatch_event("CHANNEL_UPDATE", event)

    def expire_tokens(self) -> None:
        for interaction in self.interactions.values():
            interaction.is_token_expired = True

    async def wait_for_idle(self, idle_seconds: float = 0.3) -> None:
        """Wait until the bot has made no request for `idle_seconds`."""
        idle_since = time.perf_counter()
        while (remaining_seconds := idle_since + idle_seconds - time.perf_counter()) > 0:
            await asyncio.sleep(remaining_seconds)
            if self.request_log:
                idle_since = max(idle_since, self.request_log[-1].received_at)

    async def wait_until[T](
        self, predicate: Callable[[], T], timeout_seconds: float = TIMEOUT_SECONDS
    ) -> T:
        """Poll `predicate`, and return its first truthy result."""
        deadline = time.monotonic() + timeout_seconds
        while not (result := predicate()):
            if time.monotonic() > deadline:
                last_messages = [message.text for message in self.messages.values()][-3:]
                raise AssertionError(
                    f"Timed out after {timeout_seconds} s. Last messages: {last_messages}\n"
                    + self.bot_log[-3000:]
                )
            await asyncio.sleep(POLL_INTERVAL_SECONDS)
        return result

    async def dispatch_interaction(
        self, event: Json, *, wait_for_response: bool = True
    ) -> Interaction:
        interaction = self.interactions[event["token"]] = Interaction(event)
        self.guild_id_by_channel[event["channel_id"]] = event.get("guild_id")
        self.channels_by_id[event["channel_id"]] = event.get("channel", {})
        await self.gateway.dispatch_event("INTERACTION_CREATE", event)
        if not wait_for_response:
            return interaction
        timeout_seconds = min(self.response_timeout_seconds, TIMEOUT_SECONDS)
        try:
            async with asyncio.timeout(timeout_seconds):
                await interaction.acknowledged.wait()
        except TimeoutError:
            name = event["data"].get("name") or event["data"].get("custom_id")
            raise TimeoutError(
                f"No response to {name} in {timeout_seconds} s: {self.bot_log[-300:]}"
            ) from None
        return interaction


async def terminate_process(process: asyncio.subprocess.Process) -> None:
    if process.returncode is None:
        process.terminate()
        try:
            await asyncio.wait_for(process.wait(), TIMEOUT_SECONDS)
        except TimeoutError:
            process.kill()
            await process.wait()
