"""The message that the bot posts when it joins a guild."""

from discord import ButtonStyle

from bot.ui.components import Action, make_button
from bot.ui.payload import MessagePayload


def render_welcome() -> MessagePayload:
    text = (
        "👋 I roll dice for **TurboPulp** and **GT**, and keep your sheets. There is nothing to "
        "set up: tap **Play**, or type `/play` at any time. `/help` has the rest."
    )
    button = make_button(Action.PLAY, 0, "Play", style=ButtonStyle.primary, emoji="🎲")
    return MessagePayload(text, components=[button])
