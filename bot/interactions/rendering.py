"""From a public message's stored state to what it must display."""

import asyncio
from typing import NamedTuple

from discord import Client
from discord.utils import DEFAULT_FILE_SIZE_LIMIT_BYTES

from bot.interactions.usernames import fetch_unique_names
from bot.services import visibility
from bot.services.call_state import CallState
from bot.services.publication import MessageState, NoticeState
from bot.services.recap import Recap
from bot.services.roll_state import RollState
from bot.services.tables import TableOverview
from bot.ui.call_card import render_call_card
from bot.ui.dice import DiceEmojis
from bot.ui.payload import MessagePayload
from bot.ui.recap import render_recap
from bot.ui.roll_card import render_roll_card, render_secret_fallback
from bot.ui.tables import render_table_overview
from bot.ui.welcome import render_welcome
from db.models import Call, Notice, Roll, TextNotice, UserOrRole, WelcomeNotice


class PublicMessage(NamedTuple):
    record: Roll | Call | Notice
    payload: MessagePayload | None  # None if the channel is to see nothing
    reaction_count: int = 0


async def render_message(client: Client, state: MessageState, emojis: DiceEmojis) -> PublicMessage:
    match state:
        case RollState(roll) if not roll.has_own_card:
            return PublicMessage(roll, None)
        case RollState(roll) if roll.is_secret:
            is_undelivered = roll.is_announced and not roll.published_revision
            return PublicMessage(roll, render_secret_fallback(roll.id) if is_undelivered else None)
        case RollState(roll):
            card = render_roll_card(visibility.view_card(state), emojis)
            return PublicMessage(roll, card.payload, card.reaction_count)
        case CallState(call):
            return PublicMessage(call, render_call_card(visibility.view_call(state)))
        case NoticeState(notice, Recap() as recap):
            owners = ((character.owner_id, character.name) for character in recap.characters)
            recap = recap.with_names(await fetch_unique_names(client, owners))
            payload = await asyncio.to_thread(render_recap, recap, DEFAULT_FILE_SIZE_LIMIT_BYTES)
            return PublicMessage(notice, payload)
        case NoticeState(notice, TableOverview() as overview):
            return PublicMessage(notice, render_table_overview(overview))
        case NoticeState(notice, WelcomeNotice()):
            return PublicMessage(notice, render_welcome())
        case NoticeState(notice, TextNotice(text, user_id)) if text:
            pings = [UserOrRole(user_id)] if user_id else []
            return PublicMessage(notice, MessagePayload(text, pings=pings))
    assert isinstance(state, NoticeState)
    return PublicMessage(state.notice, None)
