"""The routes by which a message is sent or edited outside an interaction's response."""

import logging
from collections.abc import Awaitable, Callable, Iterable

import discord

from bot.interactions.errors import REQUEST_ERRORS, is_transient_error
from bot.interactions.rate_limits import RateLimiter
from bot.ui.components import format_keycap
from bot.ui.payload import MessagePayload

log = logging.getLogger(__name__)

type Attempt = Callable[[], Awaitable[int]]

GLOBAL_REQUESTS_PER_SECOND = 45  # of Discord's 50. Requests by token are exempt


class DeliveryError(Exception):
    """Every route failed, or there was none."""

    def __init__(self, *, is_transient: bool) -> None:
        self.is_transient = is_transient


async def try_routes(attempts: Iterable[Attempt], description: str) -> int:
    """Return the message id from the first attempt that succeeds."""
    is_transient = False
    for attempt in attempts:
        try:
            return await attempt()
        except REQUEST_ERRORS as error:
            log.warning("Failed to publish %s: %s", description, error)
            is_transient |= is_transient_error(error)
    raise DeliveryError(is_transient=is_transient)


class Routes:
    def __init__(self, client: discord.Client) -> None:
        self._client = client
        self._global_limiter = RateLimiter(GLOBAL_REQUESTS_PER_SECOND, 1)

    def can_edit_in_channel(self, guild_id: int, channel_id: int) -> bool:
        """Without Embed Links, Discord accepts the edit and drops the card's embed."""
        permissions = self._get_permissions(guild_id, channel_id)
        return permissions is None or (permissions.view_channel and permissions.embed_links)

    async def send_to_channel(
        self,
        guild_id: int,
        channel_id: int,
        payload: MessagePayload,
        nonce: int,
        reply_to: int | None = None,
    ) -> int:
        """A retry with the same `nonce` returns the first message, and creates no second one."""
        if permissions := self._get_permissions(guild_id, channel_id):
            payload = payload.adapt_to_permissions(permissions)
        kwargs = payload.to_send_kwargs()
        if reply_to:
            kwargs["reference"] = discord.MessageReference(
                message_id=reply_to, channel_id=channel_id, fail_if_not_exists=False
            )
        return int((await (await self._acquire_channel(channel_id)).send(nonce=nonce, **kwargs)).id)

    async def edit_in_channel(
        self, channel_id: int, message_id: int, payload: MessagePayload
    ) -> int:
        message = (await self._acquire_channel(channel_id)).get_partial_message(message_id)
        await message.edit(**payload.to_edit_kwargs())
        return message_id

    async def edit_by_token(self, token: str, message_id: int, payload: MessagePayload) -> int:
        await self._make_webhook(token).edit_message(message_id, **payload.to_edit_kwargs())
        return message_id

    async def send_by_token(self, token: str, payload: MessagePayload) -> int:
        return int((await self._make_webhook(token).send(wait=True, **payload.to_send_kwargs())).id)

    async def add_keycap(self, channel_id: int, message_id: int, number: int) -> None:
        message = (await self._acquire_channel(channel_id)).get_partial_message(message_id)
        await message.add_reaction(format_keycap(number))

    async def _acquire_channel(self, channel_id: int) -> discord.PartialMessageable:
        await self._global_limiter.wait_for_capacity()
        self._global_limiter.record_request()
        return self._client.get_partial_messageable(channel_id)

    def _make_webhook(self, token: str) -> discord.Webhook:
        return discord.Webhook.partial(self._client.application_id or 0, token, client=self._client)

    def _get_permissions(self, guild_id: int, channel_id: int) -> discord.Permissions | None:
        guild = self._client.get_guild(guild_id)  # `Client.get_channel` would scan every guild
        channel = guild and guild.get_channel_or_thread(channel_id)
        if isinstance(channel, discord.Thread):
            channel = channel.parent
        if isinstance(channel, discord.abc.GuildChannel) and channel.guild.me:
            return channel.permissions_for(channel.guild.me)
        return None
