from unittest.mock import patch

import discord
import pytest
from simcord.backend.models.message import Reaction
from simcord.results import ResponseMessage

from db.database import open_database
from tests.compatibility.releases import RELEASES
from tests.support.simulator import SimulatedMessage, run_simulation


@pytest.fixture(params=RELEASES, ids=lambda release: release.version)
def release(request):
    return request.param


@pytest.fixture
def database_path(release, tmp_path):
    return release.database_path.copy_into(tmp_path)


@pytest.fixture
async def database(database_path):
    """A copy of the release's database, opened and migrated by the current version."""
    async with open_database(database_path) as database:
        yield database


@pytest.fixture
async def guild(database, monkeypatch, caplog):
    async with run_simulation(database, monkeypatch, caplog) as guild:
        yield guild


def patch_next_id(guild, recorded):
    """Make the simulator allocate `recorded["id"]`, which the database refers to."""
    return patch.object(guild.env.backend, "snowflake", side_effect=[recorded["id"]])


@pytest.fixture
def users(guild, release):
    """The recorded guild's members by name, with its roles and channels restored."""
    recording, roles, users = release.recording, {}, {}
    guild.handle = guild.create_guild(id=recording["guild_id"])
    for role in recording["roles"]:
        with patch_next_id(guild, role):
            roles[role["name"]] = guild.handle.create_role(role["name"])
    for member in recording["members"]:
        with patch_next_id(guild, member):
            user = guild.env.create_user(member["name"])
        member_roles = [roles[name] for name in member["roles"]]
        users[user.name] = guild.add_member(
            user.name, user=user, can_manage_guild=member["can_manage_guild"], roles=member_roles
        )
    deny_view = discord.PermissionOverwrite(view_channel=False)
    guild.channels = {}
    for channel in recording["channels"]:
        overwrites = {users[name].handle: deny_view for name in channel["hidden_from"]}
        with patch_next_id(guild, channel):
            guild.channels[channel["name"]] = guild.handle.create_text_channel(
                channel["name"], overwrites=overwrites
            )
    guild.channel = guild.channels["table"]
    return {name: user.with_channel(guild.channel) for name, user in users.items()}


@pytest.fixture
async def messages(guild, release, users):
    """Restores every recorded message, and maps the named ones by name."""
    backend, messages = guild.env.backend, {}
    bot_id = backend.bot_user.id
    for recorded in release.recording["messages"]:
        with patch_next_id(guild, recorded):
            message = backend.create_message(author_id=bot_id, broadcast=False, **recorded["body"])
        message.reactions = [Reaction(emoji, [bot_id]) for emoji in recorded["reactions"]]
        if recorded["name"]:
            messages[recorded["name"]] = SimulatedMessage(ResponseMessage(guild.env, message))
    await guild.env.settle()
    return messages
