"""Sends and edits every public message, and keeps each equal to its stored state.

A transaction records which messages it makes stale. Those that a user is waiting for are published
at once, and the rest through the queue. A message is loaded and published under its lock, so
edits reach Discord in commit order.
"""

from contextlib import suppress

import discord
from msgspec.structs import replace

from bot.engine.errors import UserError
from bot.interactions.context import InteractionContext
from bot.interactions.delivery import MessageDelivery
from bot.interactions.message_queue import MessageQueue
from bot.interactions.play_panels import PlayPanels
from bot.interactions.private_cards import PrivateCards
from bot.interactions.reactions import ReactionQueue
from bot.interactions.rendering import PublicMessage, render_message
from bot.interactions.routes import DeliveryError, Routes
from bot.interactions.tasks import TaskSet
from bot.interactions.tokens import TokenStore
from bot.services import publication
from bot.services.actor import Actor
from bot.services.call_state import CallState
from bot.services.publication import MessageState
from bot.services.roll_state import RollState
from bot.services.roll_updates import RollUpdate
from bot.ui.payload import MessagePayload
from db import messages
from db.database import Database, KeyedLocks
from db.errors import StorageError
from db.models import MessageKey, MessageKind, Roll


class Publisher:
    def __init__(self, client: discord.Client, database: Database, tasks: TaskSet) -> None:
        self._client, self._database = client, database
        routes = Routes(client)
        self._tokens, self._locks = TokenStore(), KeyedLocks()
        self.dice_emojis: dict[str, str] = {}  # filled in the background
        self._delivery = MessageDelivery(database, routes, self._tokens)
        self._queue = MessageQueue(self._publish_queued, tasks)
        self._reactions = ReactionQueue(routes, database, tasks, self._switch_to_buttons)
        self.private_cards = PrivateCards(
            routes, self._tokens, self.dice_emojis, self._queue.schedule_retry
        )
        self.play_panels = PlayPanels(routes)
        self._sending: dict[int, int] = {}  # the user id behind each new card that is in flight
        self._has_queued_stale_messages = False

    async def send_card(self, context: InteractionContext, state: RollState | CallState) -> None:
        """Send a new roll or call as the interaction's response."""
        record = state.roll if isinstance(state, RollState) else state.call
        _claim_message(context.actor, record.key)
        self._sending[record.id] = context.actor.user_id
        try:
            async with self._locks.get_lock(record.id):
                if isinstance(state, RollState) and state.roll.is_secret:
                    with suppress(DeliveryError):  # the channel then gets a button that opens it
                        await self.private_cards.send_card(context, state)
                        state = state._replace(roll=replace(state.roll, published_revision=1))
                await self._publish_state(state, context)
                if isinstance(state, RollState):
                    await self.private_cards.send_npc_offers(context, state)
        finally:
            del self._sending[record.id]

    async def update_card(self, context: InteractionContext, key: MessageKey) -> bool:
        """Answer a tap by redrawing its roll or call. Return False if it could not be shown."""
        _claim_message(context.actor, key)
        async with self._locks.get_lock(key.id):
            state = await self._load_or_retry(key)
            is_published = await self._publish_state(state, context) if state else True
            if is_published and isinstance(state, RollState):
                with suppress(DeliveryError):  # the next tap redraws it
                    await self.private_cards.answer_tap(context, state)
                await self.private_cards.redraw_cards(state)
        return is_published

    async def show_update(self, context: InteractionContext, update: RollUpdate) -> None:
        if not await self.update_card(context, update.state.roll.key) and update.spend:
            raise UserError("I couldn't show that on the roll's own card, so it is refunded.")
        roll = update.state.roll
        if update.spend and roll.group_id and not roll.has_own_card:
            await self.redraw_card(context.actor, roll.key._replace(id=roll.group_id))
        if update.warning:
            await context.send_ephemeral_message(update.warning)

    async def redraw_tapped_card(self, context: InteractionContext) -> None:
        """Redraw the public card of a tap that failed, in case it was out of date."""
        if context.source_id and not context.is_source_ephemeral:
            with suppress(StorageError):
                if key := await publication.find_card(self._database, context.source_id):
                    await self._publish_queued(key, context, only_if_changed=True)

    async def redraw_card(self, actor: Actor, key: MessageKey) -> None:
        """Redraw a card at once, ahead of the queue, and replace it if it is lost."""
        _claim_message(actor, key)
        await self._publish_queued(key, must_show=True)

    async def publish_changes(
        self, actor: Actor, context: InteractionContext | None = None
    ) -> None:
        """Publish what is left of the actor's transactions. Notices here answer `context`."""
        keys, actor.stale_messages = dict.fromkeys(actor.stale_messages), []
        replies = [
            key
            for key in keys
            if context and key.kind is MessageKind.NOTICE and key.channel_id == actor.channel_id
        ]
        for key in sorted(keys.keys() - replies, key=lambda key: -key.id):
            self._enqueue_message(key)
        for key in replies:
            await self._publish_queued(key, context)
        await self.play_panels.redraw_panel(actor)

    async def send_reply(
        self, actor: Actor, payload: MessagePayload, context: InteractionContext | None = None
    ) -> None:
        """Send a public message that reports no change of state, and so is not retried."""
        await self._delivery.send_unstored_message(actor, payload, context)

    async def find_card(self, message_id: int, user_id: int) -> MessageKey | None:
        """A reaction can arrive before the request that sent its card has returned the id."""
        for card_id, sender_id in list(self._sending.items()):
            if sender_id == user_id:
                async with self._locks.get_lock(card_id):
                    pass
        return await publication.find_card(self._database, message_id)

    async def run_maintenance(self) -> None:
        """Free memory and, the first time, queue what a crash or a stop left unpublished."""
        self._tokens.remove_expired()
        self.play_panels.remove_expired()
        self._queue.remove_idle_limiters()
        if not self._has_queued_stale_messages:
            keys = await publication.list_stale_messages(self._database)
            self._delivery.unverified_ids.update(key.id for key in keys)
            await self._client.wait_until_ready()  # the routes depend on the cached permissions
            for key in keys:
                self._enqueue_message(key)
            self._has_queued_stale_messages = True

    def _enqueue_message(self, key: MessageKey) -> None:
        self._queue.enqueue_message(key, has_token=bool(self._tokens.list_messages(key.id)))

    async def _load_or_retry(self, key: MessageKey) -> MessageState | None:
        try:
            return await publication.load_message(self._database, key)
        except StorageError:
            self._queue.schedule_retry(key)
            return None

    async def _publish_queued(
        self,
        key: MessageKey,
        context: InteractionContext | None = None,
        *,
        only_if_changed: bool = False,
        must_show: bool = False,
    ) -> bool:
        """Load and publish a message. Return whether it differed from what was displayed."""
        async with self._locks.get_lock(key.id):
            state = await self._load_or_retry(key)
            if not state:
                return False
            message = await self._render_within_limits(state)
            is_changed = self._delivery.is_changed(message)
            if is_changed or not only_if_changed:
                await self._publish_message(message, context, must_show=must_show)
            if isinstance(state, RollState):
                is_changed |= await self.private_cards.redraw_cards(state)
            return is_changed

    async def _publish_state(self, state: MessageState, context: InteractionContext) -> bool:
        return await self._publish_message(await self._render_within_limits(state), context)

    async def _render_within_limits(self, state: MessageState) -> PublicMessage:
        """Render with buttons if the reactions would be slow to arrive."""
        if not isinstance(state, RollState) or state.roll.expected_reaction_count:
            return await self._render_message(state)
        if not self._reactions.is_saturated:
            message = await self._render_message(state)
            if self._reactions.has_capacity(state.roll.channel_id, message.reaction_count):
                return message
        roll = replace(state.roll, uses_buttons=True)
        return await self._render_message(state._replace(roll=roll))

    async def _render_message(self, state: MessageState) -> PublicMessage:
        return await render_message(self._client, state, self.dice_emojis)

    async def _publish_message(
        self, message: PublicMessage, context: InteractionContext | None, *, must_show: bool = False
    ) -> bool:
        """Deliver `message` and record that. Return False if it was given up on."""
        record, _, reaction_count = message
        is_published, previous_id = True, record.message_id if isinstance(record, Roll) else None
        try:
            with self._reactions.reserve_capacity(record.channel_id, reaction_count):
                record = await self._delivery.deliver_message(message, context, must_show=must_show)
        except DeliveryError as error:
            if error.is_transient:
                self._delivery.unverified_ids.add(record.id)
                self._queue.schedule_retry(record.key)
                return True
            is_published = False
            record, stale_keys = await self._delivery.abandon_message(record)
            for key in stale_keys:
                self._enqueue_message(key)
        self._delivery.unverified_ids.discard(record.id)
        self._queue.reset_retries(record.key)
        messages.mark_published(self._database, record)
        if isinstance(record, Roll) and is_published:
            self._reactions.enqueue_missing(record)
            if record.call_id and record.message_id != previous_id:
                # The call's card links to each answer's.
                call_key = record.key._replace(kind=MessageKind.CALL, id=record.call_id)
                messages.mark_call_outdated(self._database, call_key)
                self._enqueue_message(call_key)
        return is_published

    async def _switch_to_buttons(self, key: MessageKey, error: Exception) -> None:
        with suppress(StorageError):  # the next start tries the reactions again
            async with self._locks.get_lock(key.id):
                await publication.switch_to_buttons(self._database, key)
            await self._publish_queued(key, must_show=not isinstance(error, discord.NotFound))


def _claim_message(actor: Actor, key: MessageKey) -> None:
    """Take `key` from the messages that `publish_changes` would queue."""
    actor.stale_messages = [stale for stale in actor.stale_messages if stale.id != key.id]
