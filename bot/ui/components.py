"""Buttons and select menus. Each `custom_id` encodes its action, so it survives a restart.

A `custom_id` grants nothing: the service behind it authorizes the user.
"""

from collections.abc import Iterable
from enum import StrEnum
from itertools import islice
from typing import Any

from discord import ButtonStyle, SelectOption, ui

from bot.engine import limits
from bot.engine.prompts import Option
from bot.engine.text import truncate_text

type Component = ui.Button[Any] | ui.Select[Any]


class Action(StrEnum):
    """The prefix of a `custom_id`. The values are on posted messages, so they must not change."""

    BURN = "burn"
    ASSIGN_STAT = "name_stat"
    USE_TRAIT = "trait"
    TAKE_FORWARD = "forward"
    REVEAL_ROLL = "reveal"
    OPEN_ROLL = "open_roll"
    REPEAT_ROLL = "again"
    ANSWER_CALL = "answer_call"
    ROLL_REST = "roll_rest"
    ROLL_NPCS = "roll_npcs"
    CLOSE_CALL = "close_call"
    SHARE_SHEET = "share_sheet"
    EDIT_SHEET = "edit_sheet"
    SET_NPC = "set_npc"
    PLAY = "play"
    PLAY_AS = "play_as"
    PLAY_NEW = "play_new"
    PLAY_ROLL = "play_roll"
    PLAY_SHEET = "play_sheet"
    PLAY_COUNTER = "play_counter"
    PLAY_GM = "play_gm"
    LIST_PAGE = "list_page"
    STATUS_PAGE = "status_page"
    HISTORY_PAGE = "history_page"
    HELP_TOPIC = "help_topic"
    CHOOSE = "choose"
    CHOICE_PAGE = "choice_page"
    CANCEL = "cancel"
    OPEN_FORM = "open_form"
    SUBMIT_FORM = "submit_form"

    @property
    def template(self) -> str:
        """The pattern of the ids that `make_custom_id` returns for this action."""
        return rf"(?s){self}:(?P<subject_id>\d{{1,18}}):(?P<value>.*)"


def make_custom_id(action: Action, subject_id: int, value: object = "") -> str:
    return f"{action}:{subject_id}:{value}"


def format_keycap(number: int) -> str:
    return f"{number}\ufe0f\u20e3"


def make_button(
    action: Action,
    subject_id: int,
    label: str,
    value: object = "",
    *,
    style: ButtonStyle = ButtonStyle.secondary,
    emoji: str | None = None,
) -> Component:
    custom_id = make_custom_id(action, subject_id, value)
    return ui.Button(style=style, label=truncate_text(label, 80), custom_id=custom_id, emoji=emoji)


def make_select(
    action: Action,
    subject_id: int,
    placeholder: str,
    options: Iterable[Option],
    *,
    min_values: int = 1,
    max_values: int = 1,
) -> Component:
    select_options = [
        SelectOption(
            label=truncate_text(label, 100),
            value=value,
            description=truncate_text(description.strip(), 100) or None,
        )
        for value, label, description in islice(options, limits.MAX_OPTIONS)
    ]
    return ui.Select(
        custom_id=make_custom_id(action, subject_id),
        placeholder=placeholder,
        options=select_options,
        min_values=min_values,
        max_values=min(max_values, len(select_options)),
    )


def make_view(components: Iterable[Component]) -> ui.View:
    view = ui.View(timeout=None)
    for component in components:
        view.add_item(component)
    view.stop()  # or discord.py keeps one in memory for each message; DynamicItems get the clicks
    return view
