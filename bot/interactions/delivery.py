"""Delivering one public message: choosing its routes, sending or editing it, or abandoning it."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from msgspec.structs import replace

from bot.interactions.context import InteractionContext
from bot.interactions.rendering import PublicMessage
from bot.interactions.routes import Attempt, DeliveryError, Routes, try_routes
from bot.interactions.tokens import EditableMessage, TokenStore
from bot.services import publication
from bot.services.actor import Actor
from bot.ui.payload import MessagePayload
from db import messages
from db.database import Database
from db.models import Call, MessageKey, Notice, Roll

type Card = Roll | Call


class MessageDelivery:
    """The caller holds the message's lock, and stores the record that is returned."""

    def __init__(self, database: Database, routes: Routes, tokens: TokenStore) -> None:
        self._database, self._routes, self._tokens = database, routes, tokens
        self.unverified_ids: set[int] = set()  # a request may have landed since the stored digest

    def is_changed(self, message: PublicMessage) -> bool:
        record, payload, _ = message
        if not payload or isinstance(record, Notice) or not record.message_id:
            return payload is not None
        return record.id in self.unverified_ids or record.digest != payload.digest

    async def deliver_message(
        self, message: PublicMessage, context: InteractionContext | None, *, must_show: bool
    ) -> Card | Notice:
        """Return the message's record with its new location and digest, or raise DeliveryError."""
        record, payload, reaction_count = message
        if not payload:
            return record
        if isinstance(record, Notice):
            routes = self._list_send_routes(
                record.guild_id,
                record.channel_id,
                payload,
                record.id,
                context,
                reply_to=record.reply_to,
            )
            routes += self._list_retry_routes(record, payload, context)
            await try_routes(routes, _describe_record(record))
            return record
        if not record.message_id:
            record = await self._send_card(record, payload, context)
        elif self.is_changed(message) or _is_tapped(record, context):
            try:
                await self._edit_card(record, payload, context)
            except DeliveryError as error:
                if error.is_transient or not await self._needs_new_card(record, must_show):
                    raise
                record = await self._send_card(record, payload, None)
        if isinstance(record, Roll):
            expected_count = max(reaction_count, record.reaction_count)
            return replace(record, digest=payload.digest, expected_reaction_count=expected_count)
        return replace(record, digest=payload.digest)

    async def abandon_message(
        self, record: Card | Notice
    ) -> tuple[Card | Notice, list[MessageKey]]:
        """Refund what `record` cannot show. Return it, and the messages that this makes stale."""
        stale_keys: list[MessageKey] = []
        if isinstance(record, Notice):
            return record, stale_keys
        if isinstance(record, Roll) and not record.is_secret:
            stale_keys = await publication.refund_unpublished_spends(self._database, record.key)
            messages.keep_prices_outdated(self._database, record)
            record = replace(record, expected_reaction_count=0)
        return replace(record, digest=0), stale_keys

    async def send_unstored_message(
        self, actor: Actor, payload: MessagePayload, context: InteractionContext | None
    ) -> None:
        routes = self._list_send_routes(
            actor.guild_id, actor.channel_id, payload, self._database.generate_id(), context
        )
        with suppress(DeliveryError):
            await try_routes(routes, f"a reply in channel {actor.channel_id}")

    async def _send_card(
        self, card: Card, payload: MessagePayload, context: InteractionContext | None
    ) -> Card:
        nonce = hash((card.id, card.message_id or 0, card.channel_id)) % 2**63
        routes = self._list_send_routes(
            card.guild_id, card.channel_id, payload, nonce, context, card_id=card.id
        )
        routes += self._list_retry_routes(card, payload, context)
        card = replace(card, message_id=await try_routes(routes, _describe_record(card)))
        if card.id in self.unverified_ids:
            # A repeated nonce returns the earlier attempt's message, with that attempt's content.
            try:
                await self._edit_card(card, payload, None)
            except DeliveryError as error:
                if error.is_transient:
                    raise
        if isinstance(card, Roll) and card.reaction_count:
            card = replace(card, reaction_count=0, expected_reaction_count=0)
            messages.set_reaction_count(self._database, card.id, 0)
        return card

    async def _edit_card(
        self, card: Card, payload: MessagePayload, context: InteractionContext | None
    ) -> None:
        await try_routes(self._iter_edit_routes(card, payload, context), _describe_record(card))

    def _iter_edit_routes(
        self, card: Card, payload: MessagePayload, context: InteractionContext | None
    ) -> Iterator[Attempt]:
        message_id = card.message_id
        assert message_id
        if context and _is_tapped(card, context):
            yield partial(self._respond, context, payload, card.id, is_edit=True)
        for editable in self._tokens.list_messages(card.id):
            if editable.message_id == message_id:
                yield partial(self._routes.edit_by_token, editable.token, message_id, payload)
        if self._routes.can_edit_in_channel(card.guild_id, card.channel_id):
            yield partial(self._routes.edit_in_channel, card.channel_id, message_id, payload)

    def _list_send_routes(
        self,
        guild_id: int,
        channel_id: int,
        payload: MessagePayload,
        nonce: int,
        context: InteractionContext | None,
        *,
        reply_to: int | None = None,
        card_id: int = 0,
    ) -> list[Attempt]:
        routes: list[Attempt] = [
            partial(self._routes.send_to_channel, guild_id, channel_id, payload, nonce, reply_to)
        ]
        if context and context.actor.channel_id == channel_id:  # a reply needs no permission
            routes.insert(0, partial(self._respond, context, payload, card_id, is_edit=False))
        return routes

    def _list_retry_routes(
        self, record: Card | Notice, payload: MessagePayload, context: InteractionContext | None
    ) -> list[Attempt]:
        """A user install cannot post in its channel, so a retry needs the first attempt's token."""
        if context and context.actor.is_personal:
            self._tokens.add_message(record.id, EditableMessage(0, context.interaction.token))
            return []
        unsent = (entry for entry in self._tokens.list_messages(record.id) if not entry.message_id)
        return [partial(self._routes.send_by_token, entry.token, payload) for entry in unsent]

    async def _respond(
        self, context: InteractionContext, payload: MessagePayload, card_id: int, *, is_edit: bool
    ) -> int:
        message_id = await (context.edit_message if is_edit else context.send_public_reply)(payload)
        if card_id:
            self._tokens.add_message(
                card_id, EditableMessage(message_id, context.interaction.token)
            )
        return message_id

    async def _needs_new_card(self, card: Card, must_show: bool) -> bool:
        """A card that cannot be edited is replaced only to answer a tap: deleted stays deleted."""
        return isinstance(card, Roll) and (
            must_show or await publication.has_unpublished_spend(self._database, card)
        )


def _is_tapped(card: Card, context: InteractionContext | None) -> bool:
    return context is not None and context.source_id == card.message_id


def _describe_record(record: Card | Notice) -> str:
    return f"{record.key.kind.name.lower()} {record.id}"
