"""Interaction tokens, which can edit their messages for 15 minutes. Kept only in memory."""

import time
from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass, field

from bot.services.visibility import Audience
from db.models import UserOrRole

_LIFETIME_SECONDS = 14 * 60
_MAX_SUBJECTS = 4000  # an older card is edited through its channel


@dataclass(slots=True)
class EditableMessage:
    message_id: int
    token: str
    viewer: Audience | None = None  # set for an ephemeral card
    digest: int = 0  # of an ephemeral card; a public one's is stored
    gm_entries: Sequence[UserOrRole] = ()  # those that made the viewer a GM
    expires_at: float = field(default_factory=lambda: time.monotonic() + _LIFETIME_SECONDS)


class TokenStore:
    """By the id of the roll or call that the messages show, or of the user whose panel it is."""

    def __init__(self) -> None:
        self._messages: OrderedDict[int, list[EditableMessage]] = OrderedDict()

    def add_message(self, subject_id: int, message: EditableMessage) -> None:
        others = [m for m in self.list_messages(subject_id) if m.message_id != message.message_id]
        self._messages[subject_id] = [*others, message]
        self._messages.move_to_end(subject_id)
        if len(self._messages) > _MAX_SUBJECTS:
            self._messages.popitem(last=False)

    def remove_messages(self, subject_id: int) -> None:
        self._messages.pop(subject_id, None)

    def list_messages(self, subject_id: int) -> list[EditableMessage]:
        now = time.monotonic()
        return [m for m in self._messages.get(subject_id, ()) if m.expires_at > now]

    def remove_expired(self) -> None:
        while self._messages and not self.list_messages(next(iter(self._messages))):
            self._messages.popitem(last=False)
