"""Each user's latest play panel, which is redrawn after their actions while its token lasts."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from bot.engine.errors import UserError
from bot.interactions.context import InteractionContext
from bot.interactions.routes import DeliveryError, Routes, try_routes
from bot.interactions.tokens import EditableMessage, TokenStore
from bot.services import play_panel
from bot.services.actor import Actor
from bot.services.play_panel import PanelSubject
from bot.ui.play_panel import render_play_panel
from db.errors import StorageError


@dataclass(slots=True, kw_only=True)
class _PanelMessage(EditableMessage):
    channel_id: int
    subject: PanelSubject


class PlayPanels:
    def __init__(self, routes: Routes) -> None:
        self._routes, self._tokens = routes, TokenStore()

    def remove_expired(self) -> None:
        self._tokens.remove_expired()

    async def show_panel(
        self,
        context: InteractionContext,
        subject: PanelSubject,
        remarks: Sequence[str] = (),
        *,
        replaces_source: bool = False,
    ) -> None:
        actor = context.actor
        panel = await play_panel.get_panel(actor, subject)
        respond = context.edit_message if replaces_source else context.send_ephemeral_message
        message_id = await respond(render_play_panel(panel, remarks))
        self._tokens.remove_messages(actor.user_id)
        self._tokens.add_message(
            actor.user_id,
            _PanelMessage(
                message_id,
                context.interaction.token,
                digest=render_play_panel(panel).digest,
                channel_id=actor.channel_id,
                subject=subject,
            ),
        )

    async def redraw_panel(self, actor: Actor, *, force: bool = False) -> None:
        """`force` also clears a menu's selection, which would block choosing it twice."""
        for message in self._tokens.list_messages(actor.user_id):
            if isinstance(message, _PanelMessage) and message.channel_id == actor.channel_id:
                with suppress(UserError, StorageError, DeliveryError):  # `/play` opens a new one
                    payload = render_play_panel(await play_panel.get_panel(actor, message.subject))
                    if force or payload.digest != message.digest:
                        edit = self._routes.edit_by_token
                        attempt = partial(edit, message.token, message.message_id, payload)
                        await try_routes([attempt], "a play panel")
                        message.digest = payload.digest
