"""The user behind a request, the channel that it came from, and their authorization."""

from dataclasses import dataclass, field
from typing import Protocol

from bot.engine.errors import UserError
from bot.engine.prompts import NO_ANSWERS, Answers
from db.database import Database
from db.models import ChannelScope, GameTable, MessageKey, UserOrRole


class MemberPermissions(Protocol):
    """What only Discord knows about the actor and their channel."""

    @property
    def can_manage_guild(self) -> bool: ...

    def has_role(self, role_id: int) -> bool: ...

    @property
    def is_channel_public(self) -> bool: ...

    def can_view_channel(self, channel_id: int) -> bool | None:
        """Return None if the channel is unknown, as it is once it has been deleted."""

    def can_audience_view_channel(self, channel_id: int) -> bool | None:
        """Return whether everyone who can view the actor's channel can view `channel_id`."""


@dataclass(slots=True)
class Actor:
    database: Database
    user_id: int
    user_name: str
    scope: ChannelScope
    channel_id: int
    audience_id: int  # the channel whose permissions decide who can read `channel_id`
    permissions: MemberPermissions
    can_use_reactions: bool = False  # the bot can add reactions here, and edit a card after one
    answers: Answers = NO_ANSWERS
    # What each lookup resolved to before a prompt, so that the answer applies to that character.
    pinned_character_ids: dict[tuple[str, str], int] = field(default_factory=dict)
    stale_messages: list[MessageKey] = field(default_factory=list)  # committed, and unpublished

    @property
    def guild_id(self) -> int:
        return self.scope.guild_id

    @property
    def is_personal(self) -> bool:
        """Whether this is a DM, or a channel where only the user has installed the app."""
        return self.guild_id == self.user_id

    def is_user_or_has_role(self, target: UserOrRole) -> bool:
        return self.permissions.has_role(target.id) if target.is_role else target.id == self.user_id

    def is_gm(self, table: GameTable) -> bool:
        if self.is_personal or any(map(self.is_user_or_has_role, table.gms)):
            return True
        return self.permissions.can_manage_guild and self.user_id not in table.excluded_gm_ids

    def require_gm(self, table: GameTable, action: str) -> None:
        if self.is_gm(table):
            return
        hint = "Anyone with Manage Server is one, and a GM can make you one with `/table gm add`."
        if self.permissions.can_manage_guild:
            hint = "You are only a player here. `/table gm add` with your own name changes that."
        raise UserError(f"Only a GM can {action}. {hint}")
