"""A roll's ephemeral cards: a secret roll, an NPC's offers, or a copy from the history.

They can be edited only by token, so they are tracked in memory. After that, a tap redraws one.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from bot.interactions.context import InteractionContext
from bot.interactions.routes import DeliveryError, Routes, try_routes
from bot.interactions.tokens import EditableMessage, TokenStore
from bot.services import visibility
from bot.services.roll_state import RollState
from bot.services.visibility import Audience
from bot.ui.dice import DiceEmojis
from bot.ui.payload import MessagePayload
from bot.ui.roll_card import RollCard, render_roll_card
from db.models import GameTable, MessageKey


class PrivateCards:
    def __init__(
        self,
        routes: Routes,
        tokens: TokenStore,
        emojis: DiceEmojis,
        schedule_retry: Callable[[MessageKey], None],
    ) -> None:
        self._routes, self._tokens, self._emojis = routes, tokens, emojis
        self._schedule_retry = schedule_retry

    async def send_card(
        self, context: InteractionContext, state: RollState, *, replaces_source: bool = False
    ) -> None:
        """The actor must be able to see the roll."""
        viewer = _get_viewer(context, state)
        payload = self._render_card(state, viewer).payload
        respond = context.edit_message if replaces_source else context.send_ephemeral_message
        message_id = await try_routes([partial(respond, payload)], f"roll {state.roll.id}")
        gm_entries = list(filter(context.actor.is_user_or_has_role, state.table.gms))
        token = context.interaction.token
        card = EditableMessage(message_id, token, viewer, payload.digest, gm_entries)
        self._tokens.add_message(state.roll.id, card)

    async def send_npc_offers(self, context: InteractionContext, state: RollState) -> None:
        """An NPC's public card has no offers, so its roller gets them in private."""
        is_redacted = state.roll.is_npc and not state.roll.is_secret
        if is_redacted and self._render_card(state, _get_viewer(context, state)).has_offers:
            with suppress(DeliveryError):  # `/history` opens the same card
                await self.send_card(context, state)

    async def answer_tap(self, context: InteractionContext, state: RollState) -> None:
        """Respond to a tap that came from a private card or a prompt, not the public card."""
        if context.prompt_summary:
            is_private_roll = state.roll.is_secret or state.roll.is_npc
            if is_private_roll and not self._list_cards(state):
                await self.send_card(context, state)
            else:
                summary = MessagePayload(context.prompt_summary)
                await try_routes([partial(context.edit_message, summary)], "a prompt's answer")
        elif context.is_source_ephemeral or not context.has_responded:
            await self.send_card(context, state, replaces_source=context.is_source_ephemeral)

    async def redraw_cards(self, state: RollState) -> bool:
        """Return whether any card had changed."""
        is_changed = False
        for card in self._list_cards(state):
            assert card.viewer
            payload = self._render_card(state, card.viewer).payload
            if payload.digest != card.digest:
                is_changed, card.digest = True, 0
                edit = partial(self._routes.edit_by_token, card.token, card.message_id, payload)
                try:
                    await try_routes([edit], f"roll {state.roll.id}")
                    card.digest = payload.digest
                except DeliveryError as error:
                    if error.is_transient:
                        self._schedule_retry(state.roll.key)
        return is_changed

    def _render_card(self, state: RollState, viewer: Audience) -> RollCard:
        return render_roll_card(visibility.view_card(state, viewer), self._emojis)

    def _list_cards(self, state: RollState) -> list[EditableMessage]:
        messages = self._tokens.list_messages(state.roll.id)
        return [m for m in messages if m.viewer and not _is_gm_removed(m, m.viewer, state.table)]


def _is_gm_removed(card: EditableMessage, viewer: Audience, table: GameTable) -> bool:
    """Return whether `viewer` opened `card` as a GM, and has since been removed as one."""
    if card.gm_entries:
        return set(card.gm_entries).isdisjoint(table.gms)
    return viewer.is_gm and viewer.user_id in table.excluded_gm_ids


def _get_viewer(context: InteractionContext, state: RollState) -> Audience:
    """Without the live permissions, which would keep the whole interaction in memory."""
    actor = context.actor
    return Audience(actor.audience_id, user_id=actor.user_id, is_gm=actor.is_gm(state.table))
