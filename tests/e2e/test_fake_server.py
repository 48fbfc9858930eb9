"""The fake server's routes and limits that a correct bot does not otherwise exercise."""

import aiohttp
import pytest

from tests.support import payloads
from tests.support.fake_models import CREATE_EMOJI, Fault, Interaction

EMOJI = {"name": "success_7", "image": "data:image/png;base64,AAAA"}


@pytest.fixture
async def client(discord):
    async with aiohttp.ClientSession(f"http://{discord.address}/api/v10/") as client:
        yield client


async def send_requests(client, method, path, body, count=1):
    """Return the statuses."""
    return [(await client.request(method, path, json=body)).status for _ in range(count)]


async def test_emoji_upload_is_rejected_unless_enabled(discord, client):
    path = "applications/1/emojis"
    assert await send_requests(client, "POST", path, EMOJI) == [403]
    discord.accepts_emojis = True
    discord.faults.append(Fault(CREATE_EMOJI, 503))
    assert await send_requests(client, "POST", path, EMOJI, 3) == [503, 201, 400]
    [emoji] = (await (await client.get(path)).json())["items"]
    assert emoji["name"] == EMOJI["name"]


async def test_channel_and_token_have_separate_edit_limits(discord, client):
    discord.enforces_rate_limits = True
    message = discord.store_message("1", {}, {})
    discord.interactions["token"] = interaction = Interaction({}, original_response=message)
    interaction.acknowledged.set()
    for route in ("channels/1", "webhooks/1/token"):
        path = f"{route}/messages/{message.payload['id']}"
        assert await send_requests(client, "PATCH", path, {}, 6) == [200] * 5 + [429]


async def test_edit_without_embed_links_succeeds_and_loses_the_embed(discord, client):
    body = {"embeds": [{"title": "Card"}]}
    message = discord.store_message("1", body, {})
    discord.bot_permissions &= ~payloads.SEND_MESSAGES
    path = f"channels/1/messages/{message.payload['id']}"
    assert (await send_requests(client, "PATCH", path, body), message.title) == ([200], "")


async def test_media_channel_type_is_rejected(client):
    commands = [{"name": "table", "options": [{"channel_types": [payloads.MEDIA_CHANNEL]}]}]
    assert await send_requests(client, "PUT", "applications/1/commands", commands) == [400]
