"""The state of the fake Discord server, which its gateway and its REST API share."""

import asyncio
import re
import time
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from tests.support import payloads
from tests.support.payloads import Json

BOT_TOKEN = "MTAwMDAwMDAwMDAwMDAwMDAw.fake-1.not-a-real-token-but-shaped-like-one"
RESPONSE_TIMEOUT_SECONDS = 3.0

# Values for Fault.pattern, one for each type of request.
CALLBACK, FOLLOWUP, WEBHOOK_EDIT = "/callback$", "POST .*/webhooks/", "PATCH .*/webhooks/"
CHANNEL_POST, CHANNEL_EDIT = "POST .*/channels/", "PATCH .*/channels/"
ADD_REACTION, REGISTER_COMMANDS = "PUT .*/reactions/", "PUT .*/commands$"
ANY_EDIT, CREATE_EMOJI = "^PATCH ", "POST .*/emojis$"
# A value for Fault.status: close the connection without a response.
DISCONNECT = -1


class Fault(NamedTuple):
    """A failure to inject into the next request whose "METHOD path" matches `pattern`."""

    pattern: str
    status: int = 0  # an HTTP status, DISCONNECT, or 0 for the normal response
    is_persistent: bool = False  # affects every match until removed from DiscordState.faults
    applies_request: bool = False  # the request takes effect although its response is an error
    delay_seconds: float = 0  # before the response


class RequestRecord(NamedTuple):
    received_at: float  # time.perf_counter()
    route: str  # such as "POST callback"


@dataclass
class Message:
    payload: Json
    reactions: list[str] = field(default_factory=list)  # added by the bot
    files: dict[str, bytes] = field(default_factory=dict)
    pings: list[str] = field(default_factory=list)
    embed_history: list[tuple[float, list[Json]]] = field(default_factory=list)  # by time.time()

    @property
    def text(self) -> str:
        return payloads.get_message_text(self.payload)

    @property
    def title(self) -> str:
        return next((embed.get("title", "") for embed in self.payload["embeds"]), "")

    @property
    def raw_mentions(self) -> list[str]:
        """The user mentions in embeds, which a client without that user cached shows as ids."""
        embed_text = payloads.get_message_text({"embeds": self.payload["embeds"]})
        return re.findall(r"<@!?\d+>", embed_text)

    @property
    def is_ephemeral(self) -> bool:
        return bool(self.payload["flags"] & payloads.EPHEMERAL_FLAG)

    @property
    def components(self) -> list[Json]:
        """The interactive components: buttons and select menus."""
        components = payloads.walk_components(self.payload["components"])
        return [component for component in components if "custom_id" in component]

    def apply_edit(self, body: Json, files: dict[str, bytes]) -> None:
        for key, default in (("content", ""), ("embeds", []), ("components", [])):
            if key in body:
                self.payload[key] = body[key] or default
        self.embed_history.append((time.time(), self.payload["embeds"]))
        if "attachments" in body:  # lists every file to retain
            retained = {attachment.get("filename") for attachment in body["attachments"] or []}
            self.files = {name: data for name, data in self.files.items() if name in retained}
        self.files |= files


@dataclass
class Interaction:
    """An INTERACTION_CREATE event and the bot's responses to it."""

    event: Json
    sent_at: float = field(default_factory=time.perf_counter)
    acknowledged: asyncio.Event = field(default_factory=asyncio.Event)
    latency_seconds: float = 0.0
    original_response: Message | None = None
    is_deferred: bool = False  # True until the loading placeholder is replaced
    is_token_expired: bool = False  # Discord expires a token after 15 minutes
    followups: list[Message] = field(default_factory=list)
    modal: Json | None = None
    choices: list[Json] = field(default_factory=list)

    @property
    def message(self) -> Message:
        """The last message that this interaction created or updated."""
        message = self.followups[-1] if self.followups else self.original_response
        if message is None:
            raise LookupError("The interaction has no response message")
        return message


class DiscordState:
    def __init__(self, guild_count: int) -> None:
        self.address = ""  # host:port, set when the server starts
        self.bot = payloads.make_user("100000000000000000", "Bot", bot=True)
        self.bot_permissions = payloads.DEFAULT_PERMISSIONS
        self.channels = [
            payloads.make_channel(str(3 * 10**17 + index), str(2 * 10**17 + (index << 22)), "table")
            for index in range(guild_count)
        ]
        self.guild_id_by_channel: dict[str, str | None] = {}  # channels with an interaction
        self.inaccessible_channel_ids: set[str] = set()
        self.archived_thread_ids: set[str] = set()
        self.locked_thread_ids: set[str] = set()
        self.channels_by_id: dict[str, Json] = {}  # those created or used after the start
        self.joined_thread_ids: set[str] = set()  # the private threads that the bot was added to
        self.mentionable_role_ids: set[str] = set()
        self.response_timeout_seconds = RESPONSE_TIMEOUT_SECONDS
        self.upload_bytes_per_second: float | None = None  # None for no delay
        self.enforces_rate_limits = False
        self.rate_limited_requests: list[str] = []
        self.accepts_emojis = False  # if not, an upload gets a 403 and the cards' dice stay text
        self.emojis: list[Json] = []  # the application's
        self.commands: list[Json] = []
        self.uploads: dict[str, bytes] = {}
        self.messages: dict[str, Message] = {}
        self.interactions: dict[str, Interaction] = {}  # by token
        self.faults: list[Fault] = []
        self.request_log: list[RequestRecord] = []
        self.rejected_requests: list[str] = []  # each with the reason that Discord would give

    @property
    def request_counts(self) -> Counter[str]:
        return Counter(record.route for record in self.request_log)

    def store_message(self, channel_id: str, body: Json, files: dict[str, bytes]) -> Message:
        message = Message(payloads.make_message(channel_id, self.bot))
        message.payload["guild_id"] = self.guild_id_by_channel.get(channel_id)
        message.payload["flags"] = body.get("flags") or 0
        message.apply_edit(body, files)
        can_ping_all = self.get_bot_permissions(channel_id) & payloads.MENTION_EVERYONE
        message.pings = [
            mention
            for mention in payloads.list_pings(body)
            if can_ping_all
            or not mention.startswith(("@", "<@&"))
            or mention.strip("<@&>") in self.mentionable_role_ids
        ]
        self.messages[message.payload["id"]] = message
        return message

    def get_bot_permissions(self, channel_id: str) -> int:
        """Apply the channel's overwrites, and the denials that follow from Send Messages."""
        channel, permissions = self.channels_by_id.get(channel_id, {}), self.bot_permissions
        overwrites = {entry["id"]: entry for entry in channel.get("permission_overwrites", [])}
        for target_id in (channel.get("guild_id"), self.bot["id"]):
            if overwrite := overwrites.get(target_id):
                permissions = permissions & ~int(overwrite["deny"]) | int(overwrite["allow"])
        if not permissions & payloads.SEND_MESSAGES:
            permissions &= ~(
                payloads.EMBED_LINKS | payloads.ATTACH_FILES | payloads.MENTION_EVERYONE
            )
        return permissions

    def can_access_channel(self, channel_id: str) -> bool:
        """Whether the channel routes work. An interaction's token works regardless."""
        channel_type = self.channels_by_id.get(channel_id, {}).get("type")
        if channel_type == payloads.PRIVATE_THREAD and channel_id not in self.joined_thread_ids:
            return False
        required = payloads.VIEW_CHANNEL
        if channel_type == payloads.VOICE_CHANNEL:
            required |= payloads.CONNECT
        has_permissions = self.get_bot_permissions(channel_id) & required == required
        return has_permissions and channel_id not in self.inaccessible_channel_ids
