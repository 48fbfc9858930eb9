"""The fake Discord gateway: identify, resume, sharding, compression and event dispatch."""

import contextlib
import json
import time
from collections import defaultdict
from compression.zstd import ZstdCompressor
from dataclasses import dataclass, field
from enum import Enum, auto

from aiohttp import web

from tests.support import payloads
from tests.support.fake_models import DiscordState, Message
from tests.support.payloads import Json

DISPATCH, HEARTBEAT, IDENTIFY, RESUME, INVALID_SESSION, HELLO, HEARTBEAT_ACK = 0, 1, 2, 6, 9, 10, 11


class GatewayFault(Enum):
    """How the gateway fails one connection."""

    HTTP_503 = auto()
    CLOSE_BEFORE_HELLO = auto()
    CLOSE_AFTER_HANDSHAKE = auto()
    INVALID_SESSION = auto()


class GatewayConnection:
    """A websocket that uses zstd-stream compression if the client requested it."""

    def __init__(self, request: web.Request) -> None:
        self.socket = web.WebSocketResponse(max_msg_size=0)
        self.compression = request.query.get("compress")
        self.uncompressed_byte_count = self.sent_byte_count = 0
        self._compressor = ZstdCompressor() if self.compression == "zstd-stream" else None

    async def send_frame(self, frame: str) -> None:
        data = frame.encode()
        self.uncompressed_byte_count += len(data)
        if self._compressor:
            data = self._compressor.compress(data, ZstdCompressor.FLUSH_BLOCK)
        self.sent_byte_count += len(data)
        await (self.socket.send_bytes(data) if self._compressor else self.socket.send_str(frame))


@dataclass
class Shard:
    connection: GatewayConnection
    replay_buffer: list[str] = field(default_factory=list)

    async def send_event(self, name: str, data: Json) -> None:
        frame = json.dumps({"op": DISPATCH, "t": name, "s": len(self.replay_buffer) + 1, "d": data})
        self.replay_buffer.append(frame)
        if not self.connection.socket.closed:
            with contextlib.suppress(ConnectionError):  # the bot process has exited
                await self.connection.send_frame(frame)

    async def resume_session(self, connection: GatewayConnection, sequence: int) -> None:
        while sequence < len(self.replay_buffer):  # the buffer can grow during an await
            await connection.send_frame(self.replay_buffer[sequence])
            sequence += 1
        self.connection = connection
        await self.send_event("RESUMED", {})


class FakeGateway:
    def __init__(self, state: DiscordState, shard_count: int) -> None:
        self.shard_count = shard_count
        self.shards: dict[int, Shard] = {}
        self.intents = self.identify_count = 0
        self.faults: list[GatewayFault] = []  # each new connection takes the first
        self.connection_times: list[float] = []
        self._state = state

    def get_shard_id(self, guild_id: str | int | None) -> int:
        return (int(guild_id or 0) >> 22) % self.shard_count

    async def dispatch_event(self, name: str, data: Json) -> None:
        if shard := self.shards.get(self.get_shard_id(data.get("guild_id"))):
            await shard.send_event(name, data)

    async def dispatch_reaction(
        self, message: Message, emoji: str, member: Json, *, add: bool = True, burst: bool = False
    ) -> None:
        if not self.intents & payloads.GUILD_REACTIONS_INTENT:
            return
        event = {
            "user_id": member["user"]["id"], "channel_id": message.payload["channel_id"],
            "guild_id": message.payload["guild_id"], "message_id": message.payload["id"],
            "emoji": {"id": None, "name": emoji}, "burst": burst, "type": int(burst),
        }  # fmt: skip
        if add:
            event |= {"member": member, "message_author_id": self._state.bot["id"]}
        await self.dispatch_event(
            "MESSAGE_REACTION_ADD" if add else "MESSAGE_REACTION_REMOVE", event
        )

    async def drop_connections(self, close_code: int = 4000) -> None:
        """Close every shard's socket. After code 4000, missed events are replayed on resume."""
        for shard in list(self.shards.values()):
            await shard.connection.socket.close(code=close_code)

    async def serve_connection(self, request: web.Request) -> web.StreamResponse:
        self.connection_times.append(time.monotonic())
        fault = self.faults.pop(0) if self.faults else None
        if fault is GatewayFault.HTTP_503:
            return web.Response(status=503)
        connection = GatewayConnection(request)
        await connection.socket.prepare(request)
        if fault is GatewayFault.CLOSE_BEFORE_HELLO:
            await connection.socket.close(code=1011)
            return connection.socket
        await connection.send_frame(json.dumps({"op": HELLO, "d": {"heartbeat_interval": 41250}}))
        async for frame in connection.socket:
            packet = json.loads(frame.data)
            opcode, data = packet["op"], packet["d"]
            self.identify_count += opcode == IDENTIFY
            if opcode == HEARTBEAT:
                await connection.send_frame(json.dumps({"op": HEARTBEAT_ACK}))
            elif fault is GatewayFault.CLOSE_AFTER_HANDSHAKE:
                await connection.socket.close(code=1011)
            elif fault is GatewayFault.INVALID_SESSION:
                await connection.send_frame(json.dumps({"op": INVALID_SESSION, "d": False}))
            elif opcode == IDENTIFY:
                self.intents = data["intents"]
                await self._send_initial_state(Shard(connection), data.get("shard", [0])[0])
            elif opcode == RESUME:
                await self.shards[int(data["session_id"])].resume_session(connection, data["seq"])
        return connection.socket

    async def _send_initial_state(self, shard: Shard, shard_id: int) -> None:
        bot, channels_by_guild = self._state.bot, defaultdict(list)
        for channel in self._state.channels:
            if self.get_shard_id(channel["guild_id"]) == shard_id:
                channels_by_guild[channel["guild_id"]].append(channel)
        await shard.send_event("READY", {
            "v": 10, "user": bot, "session_id": str(shard_id),
            "shard": [shard_id, self.shard_count],
            "resume_gateway_url": f"ws://{self._state.address}/ws",
            "application": {"id": bot["id"], "flags": 0},
            "guilds": [{"id": guild_id, "unavailable": True} for guild_id in channels_by_guild],
        })  # fmt: skip
        for guild_id, channels in channels_by_guild.items():
            await shard.send_event("GUILD_CREATE", payloads.make_guild(guild_id, channels, bot))
        self.shards[shard_id] = shard
