"""Building an `Actor` from a Discord interaction or reaction."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import discord
from discord import Guild, Member, Thread, User

from bot.engine import limits
from bot.engine.text import normalize_whitespace, truncate_text
from bot.interactions.permissions import can_use_reactions
from bot.services.actor import Actor
from db.database import Database
from db.models import ChannelScope

_GUILD_TIMEOUT_SECONDS = 5


@dataclass(slots=True)
class CachedPermissions:
    """`MemberPermissions` from discord.py's cache, computed on demand: most rolls need none."""

    user: Member | User
    guild: Guild | None
    channel_id: int = 0  # for a thread, its parent's
    audience_id: int = 0

    @property
    def can_manage_guild(self) -> bool:
        return has_manage_guild(self.user)

    def has_role(self, role_id: int) -> bool:
        if not isinstance(self.user, Member):
            return False
        return role_id == self.user.guild.id or self.user.get_role(role_id) is not None

    @property
    def is_channel_public(self) -> bool:
        channel = self.guild and self.guild.get_channel(self.audience_id)
        return bool(channel and _is_public(channel))

    def can_view_channel(self, channel_id: int) -> bool | None:
        channel = self.guild and self.guild.get_channel(channel_id)
        if channel and isinstance(self.user, Member):
            return channel.permissions_for(self.user).view_channel
        return None

    def can_audience_view_channel(self, channel_id: int) -> bool | None:
        if not self.guild or not (channel := self.guild.get_channel(channel_id)):
            return None
        own_channel = self.guild.get_channel(self.channel_id)
        # Discord gives every channel that the bot cannot view the same made-up overwrites.
        is_known = self.guild.me is not None and channel.permissions_for(self.guild.me).view_channel
        has_same_overwrites = own_channel and own_channel.overwrites == channel.overwrites
        return bool(is_known and has_same_overwrites) or _is_public(channel)


def has_manage_guild(user: Member | User) -> bool:
    if not isinstance(user, Member):
        return False
    permissions = user.resolved_permissions or user.guild_permissions
    return permissions.manage_guild or permissions.administrator


def _is_public(channel: discord.abc.GuildChannel) -> bool:
    everyone = channel.guild.default_role
    if everyone is None or not channel.permissions_for(everyone).view_channel:
        return False
    return all(overwrite.view_channel is not False for overwrite in channel.overwrites.values())


def is_personal(interaction: discord.Interaction[Any]) -> bool:
    is_user_install = interaction.is_user_integration() and not interaction.is_guild_integration()
    return is_user_install or not interaction.guild_id


async def wait_for_guild(interaction: discord.Interaction[Any]) -> None:
    """Just after start-up, a guild's roles and channels may not be cached yet."""
    guild = interaction.guild
    if guild and guild.unavailable and interaction.client.get_guild(guild.id):
        with suppress(TimeoutError):
            await interaction.client.wait_for(
                "guild_available", check=guild.__eq__, timeout=_GUILD_TIMEOUT_SECONDS
            )


def make_actor(database: Database, interaction: discord.Interaction[Any]) -> Actor:
    user, channel, channel_id = interaction.user, interaction.channel, interaction.channel_id or 0
    name = get_display_name(user)
    if is_personal(interaction):
        scope, permissions = ChannelScope(user.id, channel_id), CachedPermissions(user, None)
        return Actor(database, user.id, name, scope, channel_id, channel_id, permissions)
    scope = _get_scope(interaction.guild_id or 0, channel, channel_id)
    is_private_thread = isinstance(channel, Thread) and channel.is_private()
    audience_id = channel_id if is_private_thread else scope.channel_id
    return Actor(
        database,
        user.id,
        name,
        scope,
        channel_id,
        audience_id,
        CachedPermissions(user, interaction.guild, scope.channel_id, audience_id),
        can_use_reactions=can_use_reactions(channel, interaction.app_permissions),
    )


def make_event_actor(database: Database, member: Member, channel_id: int) -> Actor:
    """For a gateway event. The scope is approximate: a reaction's roll stores its own table."""
    scope, name = ChannelScope(member.guild.id, channel_id), get_display_name(member)
    permissions = CachedPermissions(member, member.guild)
    return Actor(database, member.id, name, scope, channel_id, channel_id, permissions, True)


def get_mentioned_names(interaction: discord.Interaction[Any]) -> dict[int, str]:
    """Return the names of the guild's roles, and of the users that the options mention."""
    data: Any = interaction.data or {}
    resolved = data.get("resolved", {})
    names = {role.id: role.name for role in interaction.guild.roles} if interaction.guild else {}
    for user_id, user in resolved.get("users", {}).items():
        nickname = resolved.get("members", {}).get(user_id, {}).get("nick")
        names[int(user_id)] = nickname or user.get("global_name") or user["username"]
    return {id_: normalize_whitespace(name) for id_, name in names.items()}


def get_display_name(user: Member | User) -> str:
    name = normalize_whitespace(user.display_name)
    return truncate_text(name, limits.MAX_NAME_LENGTH) or user.name


def _get_scope(guild_id: int, channel: object, channel_id: int) -> ChannelScope:
    if isinstance(channel, Thread):  # `parent_id` is set even if the parent is not cached
        return _get_scope(guild_id, channel.parent, channel.parent_id)
    return ChannelScope(guild_id, channel_id, getattr(channel, "category_id", None))
