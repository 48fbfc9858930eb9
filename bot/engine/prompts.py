"""Prompts for input that an action needs before it can complete.

An action that lacks an answer raises a `Prompt`, which aborts it with nothing written. After the
user responds, the action is retried from the start with the response in `Answers`, so all of its
validation runs again.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from bot.engine import limits


class Option(NamedTuple):
    value: str
    label: str
    description: str = ""


class FormField(NamedTuple):
    label: str
    value: str = ""
    placeholder: str = ""
    description: str = ""
    max_length: int = 100
    required: bool = True


NAME_FIELD = FormField("Name", max_length=limits.MAX_NAME_LENGTH)


@dataclass
class ChoiceRequiredError(Exception):
    text: str
    options: Sequence[Option]
    min_values: int = 1
    max_values: int = 1
    is_destructive: bool = False  # confirming deletes or overwrites data


@dataclass
class FormRequiredError(Exception):
    title: str
    fields: Sequence[FormField]
    error_message: str = ""  # shown before the modal opens
    base_state: str = ""  # the state that the form was built from, to detect concurrent edits

    def with_input(self, values: Sequence[str], error_message: str) -> FormRequiredError:
        """Return a copy prefilled with the submitted `values`, showing `error_message`."""
        fields = [
            form_field._replace(value=value)
            for form_field, value in zip(self.fields, values, strict=True)
        ]
        return replace(self, fields=fields, error_message=error_message)


Prompt = ChoiceRequiredError | FormRequiredError


@dataclass(frozen=True, slots=True)
class Answers:
    """The responses so far, keyed by the choice's text or the form's title."""

    entries: Mapping[str, tuple[Prompt, Sequence[str]]] = field(default_factory=dict)

    def with_answer(self, prompt: Prompt, values: Sequence[str]) -> Answers:
        key = prompt.text if isinstance(prompt, ChoiceRequiredError) else prompt.title
        return Answers({**self.entries, key: (prompt, values)})

    def require_choices(self, choice: ChoiceRequiredError) -> Sequence[str]:
        _, selected = self.entries.get(choice.text, (choice, ()))
        valid_values = {option.value for option in choice.options}
        is_valid_count = choice.min_values <= len(set(selected)) <= choice.max_values
        if is_valid_count and valid_values.issuperset(selected):
            return selected
        raise choice

    def require_choice(self, text: str, options: Iterable[Option]) -> str:
        return self.require_choices(ChoiceRequiredError(text, list(options)))[0]

    def require_confirmation(self, text: str, label: str, subject_id: int) -> None:
        """Raise `ChoiceRequiredError` unless the user confirmed for this `subject_id`."""
        self.require_choices(
            ChoiceRequiredError(text, [Option(str(subject_id), label)], is_destructive=True)
        )

    def require_form(self, form: FormRequiredError) -> Sequence[str]:
        submitted_form, values = self.entries.get(form.title, (None, ()))
        if not isinstance(submitted_form, FormRequiredError):
            raise form
        if submitted_form.base_state != form.base_state:
            raise form.with_input(
                values,
                "The sheet changed while your form was open, so nothing was saved. See it with "
                "`/character show`. Your text is kept: send it again to replace the sheet.",
            )
        return values


NO_ANSWERS = Answers()
