"""Responding to one interaction, within Discord's deadline."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from typing import Any

import discord
from discord import InteractionType

from bot.interactions.errors import REQUEST_ERRORS, is_transient_error
from bot.services.actor import Actor
from bot.ui.payload import MessagePayload

log = logging.getLogger(__name__)

type Handler = Callable[[InteractionContext], Awaitable[object]]

DEFER_DELAY_SECONDS = 1.5  # Discord allows 3, including the deferral's own latency
_ALREADY_ACKNOWLEDGED = 40060
_MAX_UNDEFERRED_UPLOAD_BYTES = 50_000  # the upload counts toward the deadline


class InteractionContext:
    """The send and edit methods return the message's id."""

    def __init__(self, interaction: discord.Interaction[Any], actor: Actor) -> None:
        self.interaction = interaction
        self.actor = actor
        self.prompt_summary = ""  # replaces the ephemeral prompt that this interaction answers
        self.has_responded = False
        self._has_placeholder = False  # an ephemeral "thinking" message must be replaced
        self._defer_task: asyncio.Task[None] | None = None
        loop = asyncio.get_running_loop()
        self._defer_timer = loop.call_later(DEFER_DELAY_SECONDS, self._start_deferral)

    @property
    def source_id(self) -> int | None:
        """The id of the message whose component was used."""
        return self.interaction.message.id if self.interaction.message else None

    @property
    def is_source_ephemeral(self) -> bool:
        return bool(self.interaction.message and self.interaction.message.flags.ephemeral)

    def close(self) -> None:
        self._defer_timer.cancel()

    async def send_ephemeral_message(self, payload: MessagePayload | str) -> int:
        payload = MessagePayload(payload) if isinstance(payload, str) else payload
        await self._cancel_defer_timer()
        if self._has_placeholder or self.prompt_summary:
            return await self.edit_message(payload)
        return await self._send_message(payload, ephemeral=True)

    async def send_public_reply(self, payload: MessagePayload) -> int:
        """For the publisher alone."""
        await self._cancel_defer_timer()
        if self._has_placeholder or self.prompt_summary:
            await self.edit_message(MessagePayload(self.prompt_summary or "Sorry for the wait."))
        return await self._send_message(payload, ephemeral=False)

    async def edit_message(self, payload: MessagePayload) -> int:
        """Replace the message whose component was used, or the placeholder."""
        await self._cancel_defer_timer()
        kwargs = payload.to_edit_kwargs()
        if self.has_responded:
            message_id = (await self.interaction.edit_original_response(**kwargs)).id
        else:
            await self._send_response(self.interaction.response.edit_message(**kwargs))
            message_id = self.source_id or 0
        self._has_placeholder, self.prompt_summary = False, ""
        return message_id

    async def send_modal(self, modal: discord.ui.Modal) -> bool:
        """Return False if Discord does not allow a modal at this point."""
        if self.interaction.type is InteractionType.modal_submit:
            return False
        await self._cancel_defer_timer()
        if self.has_responded:
            return False
        await self._send_response(self.interaction.response.send_modal(modal))
        return True

    async def _send_message(self, payload: MessagePayload, *, ephemeral: bool) -> int:
        is_large = payload.file and len(payload.file.data) > _MAX_UNDEFERRED_UPLOAD_BYTES
        if is_large and not self.has_responded:
            response = self.interaction.response
            await self._send_response(response.defer(ephemeral=ephemeral, thinking=True))
            return await self.edit_message(payload)
        kwargs = payload.to_send_kwargs()
        kwargs["ephemeral"] = ephemeral
        if self.has_responded:
            return int((await self.interaction.followup.send(wait=True, **kwargs)).id)
        try:
            sent = await self._send_response(self.interaction.response.send_message(**kwargs))
        except REQUEST_ERRORS as error:
            if not is_transient_error(error):
                raise
            sent = None  # it may have taken effect, and another route would then duplicate it
        return (sent and sent.message_id) or (await self.interaction.original_response()).id

    async def _send_response[T](self, request: Awaitable[T]) -> T | None:
        """Send the initial response. Only a definite rejection allows another attempt."""
        self.has_responded = True
        try:
            return await request
        except discord.HTTPException as error:
            if error.code == _ALREADY_ACKNOWLEDGED:
                return None  # discord.py retried a request that had taken effect
            self.has_responded = is_transient_error(error)
            raise

    async def _cancel_defer_timer(self) -> None:
        """Start no deferral, and wait for one that is in flight."""
        self._defer_timer.cancel()
        if self._defer_task:
            await self._defer_task

    def _start_deferral(self) -> None:
        self._defer_task = asyncio.create_task(self._send_deferral())

    async def _send_deferral(self) -> None:
        # Always ephemeral: the response may turn out to be an error or a secret.
        thinking = self.interaction.message is None
        try:
            request = self.interaction.response.defer(ephemeral=True, thinking=thinking)
            await self._send_response(request)
        except REQUEST_ERRORS as error:
            log.warning("Failed to defer an interaction: %s", error)
        self._has_placeholder = thinking and self.has_responded
