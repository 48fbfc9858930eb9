"""Prompts, as buttons, select menus and modals."""

from collections.abc import Sequence
from itertools import batched
from typing import Any

from discord import ButtonStyle, TextStyle, ui

from bot.engine.limits import MAX_OPTIONS
from bot.engine.prompts import ChoiceRequiredError, FormRequiredError
from bot.engine.text import truncate_text
from bot.ui.components import Action, make_button, make_custom_id, make_select
from bot.ui.payload import FilePayload, MessagePayload

_MAX_BUTTONS = 10
_MAX_SINGLE_LINE_LENGTH = 100


def render_choice(
    prompt_id: int, choice: ChoiceRequiredError, page_index: int = 0
) -> MessagePayload:
    """Use buttons, which take one tap, if the options are few and have no descriptions."""
    options = choice.options
    has_descriptions = any(option.description for option in options)
    if choice.max_values == 1 and len(options) <= _MAX_BUTTONS and not has_descriptions:
        style = ButtonStyle.danger if choice.is_destructive else ButtonStyle.primary
        components = [
            make_button(Action.CHOOSE, prompt_id, option.label, option.value, style=style)
            for option in options
        ]
    else:
        counts = {"min_values": choice.min_values, "max_values": choice.max_values}
        pages = list(batched(options, MAX_OPTIONS, strict=False))
        index = page_index % len(pages)
        placeholder = f"Choose (page {index + 1} of {len(pages)})" if len(pages) > 1 else "Choose"
        components = [make_select(Action.CHOOSE, prompt_id, placeholder, pages[index], **counts)]
        if len(pages) > 1:
            components.append(make_button(Action.CHOICE_PAGE, prompt_id, "Next page", index + 1))
    components.append(make_button(Action.CANCEL, prompt_id, "Cancel"))
    return MessagePayload(choice.text, components=components)


def render_modal(prompt_id: int, form: FormRequiredError) -> ui.Modal:
    custom_id = make_custom_id(Action.SUBMIT_FORM, prompt_id)
    modal = ui.Modal(title=truncate_text(form.title, 45), custom_id=custom_id)
    for index, field in enumerate(form.fields):
        is_multiline = field.max_length > _MAX_SINGLE_LINE_LENGTH
        text_input: ui.TextInput[Any] = ui.TextInput(
            custom_id=str(index),
            style=TextStyle.paragraph if is_multiline else TextStyle.short,
            default=field.value or None,
            placeholder=truncate_text(field.placeholder, 100) or None,
            required=field.required,
            max_length=field.max_length,
        )
        label, description = truncate_text(field.label, 45), truncate_text(field.description, 100)
        modal.add_item(ui.Label(text=label, description=description or None, component=text_input))
    modal.stop()  # a listener takes the submission, so that it is answered after a restart too
    return modal


def render_form_button(prompt_id: int, form: FormRequiredError) -> MessagePayload:
    components = [
        make_button(Action.OPEN_FORM, prompt_id, form.title, style=ButtonStyle.primary),
        make_button(Action.CANCEL, prompt_id, "Cancel"),
    ]
    return MessagePayload(form.error_message or "The form is ready.", components=components)


def render_expired_form(values: Sequence[str]) -> MessagePayload:
    return MessagePayload(
        "That form had lapsed, so nothing was saved. Here is your text: run the command again.",
        file=FilePayload("your-text.txt", "\n".join(values).encode()),
    )
