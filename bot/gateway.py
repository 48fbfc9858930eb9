"""Keeping each shard connected through any outage.

discord.py's own shard loop exits if a socket closes before HELLO, retries some failures with no
delay, and discards a resumable session after one failed handshake. This loop replaces it.
"""

import asyncio
import logging
import random
import time
from typing import Any

import aiohttp
import discord
from discord.app_commands import Cooldown
from discord.ext import commands
from discord.gateway import DiscordWebSocket, ReconnectWebSocket
from yarl import URL

log = logging.getLogger(__name__)

_MAX_RETRY_DELAY_SECONDS = 60
_HANDSHAKE_TIMEOUT_SECONDS = 60
_STABLE_CONNECTION_SECONDS = 60  # a connection that lasts this long resets the back-off
_MAX_RESUME_URL_FAILURES = 5
# At most 720 a day. Discord resets the token after 1,000.
_MAX_IDENTIFIES, _IDENTIFY_PERIOD_SECONDS = 5, 600
_NORMAL_CLOSE_CODE, _RESUMABLE_CLOSE_CODE = 1000, 4000
_SESSION_LOST_CLOSE_CODES = (4007, 4009)


class ReconnectingBot(commands.AutoShardedBot):
    async def connect(self, *, reconnect: bool = True) -> None:
        """Run until the bot is closed. Raise `ConnectionClosed` for a fatal close code."""
        self._identify_lock = asyncio.Lock()
        try:
            async with asyncio.TaskGroup() as self._shard_tasks:
                await super().connect(reconnect=reconnect)
                self._shard_tasks.cancel()
        except ExceptionGroup as group:
            raise group.exceptions[0] from None

    async def launch_shard(self, gateway: URL, shard_id: int, *, initial: bool = False) -> None:
        shard = _ShardConnection(self, gateway, shard_id, self._identify_lock, is_initial=initial)
        self._shard_tasks.create_task(shard.run_forever())


class _ShardConnection:
    def __init__(
        self,
        bot: ReconnectingBot,
        url: URL,
        shard_id: int,
        identify_lock: asyncio.Lock,
        *,
        is_initial: bool,
    ) -> None:
        self._bot, self._url, self._shard_id = bot, url, shard_id
        self._identify_lock, self._is_initial = identify_lock, is_initial
        self._identify_limit = Cooldown(_MAX_IDENTIFIES, _IDENTIFY_PERIOD_SECONDS * bot.shard_count)
        self._websocket: DiscordWebSocket | None = None  # the latest, while it can be resumed
        self._retry_delay_seconds = self._failure_count = 0

    async def run_forever(self) -> None:
        while True:
            try:
                await self._receive_events(await self._open_websocket())
            except discord.ConnectionClosed:
                raise
            except (ReconnectWebSocket, aiohttp.ClientError, OSError) as error:
                level = logging.WARNING if self._failure_count else logging.INFO
                reason = str(error) if isinstance(error, aiohttp.ClientError) else repr(error)
                log.log(level, "Shard %d is disconnected; reconnecting: %s", self._shard_id, reason)
            except Exception:
                log.exception("Shard %d failed; reconnecting", self._shard_id)
            await asyncio.sleep(self._retry_delay_seconds * random.uniform(0.5, 1))
            self._failure_count += 1
            self._retry_delay_seconds = min(
                2 * self._retry_delay_seconds or 1, _MAX_RETRY_DELAY_SECONDS
            )

    async def _open_websocket(self) -> DiscordWebSocket:
        if (previous := self._websocket) and previous.session_id:
            is_resume_url_down = self._failure_count > _MAX_RESUME_URL_FAILURES
            return await self._perform_handshake(
                gateway=self._url if is_resume_url_down else previous.gateway,
                resume=True,
                session=previous.session_id,
                sequence=previous.sequence,
            )
        if delay_seconds := self._identify_limit.get_retry_after(time.monotonic()):
            log.warning("Shard %d waits %d s before its next login", self._shard_id, delay_seconds)
            await asyncio.sleep(delay_seconds)
        is_initial, self._is_initial = self._is_initial, False
        async with self._identify_lock:  # discord.py waits 5 s before each but the initial one
            websocket = await self._perform_handshake(gateway=self._url, initial=is_initial)
        self._identify_limit.update_rate_limit(time.monotonic())
        return websocket

    async def _perform_handshake(self, **options: Any) -> DiscordWebSocket:
        async with asyncio.timeout(_HANDSHAKE_TIMEOUT_SECONDS):
            return await DiscordWebSocket.from_client(self._bot, shard_id=self._shard_id, **options)

    async def _receive_events(self, websocket: DiscordWebSocket) -> None:
        connected_at, close_code = time.monotonic(), _RESUMABLE_CLOSE_CODE
        try:
            while True:
                await websocket.poll_event()
        except asyncio.CancelledError:
            close_code = _NORMAL_CLOSE_CODE
            raise
        finally:
            is_session_lost = websocket.socket.close_code in _SESSION_LOST_CLOSE_CODES
            self._websocket = None if is_session_lost else websocket
            if time.monotonic() - connected_at >= _STABLE_CONNECTION_SECONDS:
                self._retry_delay_seconds = self._failure_count = 0
            await websocket.close(close_code)
