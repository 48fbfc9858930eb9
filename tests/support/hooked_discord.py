"""A fake Discord server whose bot process runs `bot_hooks`. Benchmarks use the plain server."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tests.support.fake_discord import FakeDiscordServer
from tests.support.payloads import make_snowflake


class HookedDiscordServer(FakeDiscordServer):
    def __init__(self, guild_count: int = 1, shard_count: int = 1) -> None:
        super().__init__(guild_count, shard_count)
        self.response_timeout_seconds = math.inf
        self._control_directory = self.directory / "control"
        self._control_directory.mkdir()

    @property
    def bot_environment(self) -> dict[str, str]:
        return super().bot_environment | {
            "FAKE_DISCORD_HOOKS": str(Path(__file__).with_name("bot_hooks.py")),
            "FAKE_DISCORD_CONTROL": str(self._control_directory),
        }

    async def wait_for_handlers(self) -> None:
        """Wait until the bot has handled and published all of shard 0's events, except retries."""
        barrier_id = make_snowflake()
        event = {"channel_id": barrier_id, "user_id": barrier_id, "timestamp": 0}
        await self.gateway.dispatch_event("TYPING_START", event)
        await self.wait_until((self._control_directory / barrier_id).exists)

    @contextmanager
    def allow_deferral(self) -> Iterator[None]:
        """Let the bot defer the interactions that it receives in this block."""
        (marker_path := self._control_directory / "defer").touch()
        try:
            yield
        finally:
            marker_path.unlink()
