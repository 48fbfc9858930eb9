"""The parts of adding, clearing and parsing Conditions that both games share."""

import re
from collections.abc import Sequence
from copy import replace
from typing import Any, cast

from bot.engine import limits
from bot.engine.errors import UserError
from bot.engine.models import SheetProtocol
from bot.engine.parsing.name_matching import (
    find_exact_name,
    find_unique_name,
    format_name_hint,
    validate_name,
)
from bot.engine.parsing.sheet_items import SheetItem
from bot.engine.parsing.sheet_syntax import (
    CONDITIONS_SECTION,
    MAX_SCORE_LENGTH,
    Vocabulary,
    mask_enclosed_text,
    split_brackets,
    strip_markup,
)
from bot.engine.prompts import Answers, ChoiceRequiredError, Option
from bot.engine.text import escape_markdown, normalize_punctuation, quote_text

ALL_TARGETS = "all"
MAX_PENALTY = 10

_MORE_OPTION = Option("#more", "More…", "Select this too, to see the rest of the list")
_PAGE_SIZE = limits.MAX_OPTIONS - 3  # reserves "all", "none" and `_MORE_OPTION`
_UNBRACKETED_EFFECT = re.compile(r":? (?=[-−–]\d)|: ")
_PENALTY = re.compile(r"(?i)-?(\d{1,9})(?: ?(?:d10s?|dice|die|d)\b)?")


def validate_condition(sheet: SheetProtocol, text: str, penalty: int) -> str:
    """Return the normalized name of a Condition that can be added to `sheet`."""
    name = validate_name(text, "Condition's name")
    if find_exact_name(name, (condition.name for condition in sheet.conditions)):
        raise UserError(
            f"The sheet already has {quote_text(name)}. To change it, `/condition clear` it first."
        )
    if not 1 <= penalty <= MAX_PENALTY:
        raise UserError(f"A Condition's penalty runs from 1 to {MAX_PENALTY}.")
    return name


def clear_condition[SheetT: SheetProtocol](sheet: SheetT, text: str) -> SheetT:
    names = [condition.name for condition in sheet.conditions]
    name = find_unique_name(text, names)
    if not name:
        existing_hint = (
            f" The sheet has: {escape_markdown(', '.join(names))}."
            if names
            else " The sheet has none."
        )
        hint = format_name_hint(text, names) or existing_hint
        raise UserError(f"There is no Condition {quote_text(text)}.{hint}")
    struct: Any = sheet  # a protocol cannot declare `__replace__`'s fields
    remaining = tuple(condition for condition in sheet.conditions if condition.name != name)
    return cast(SheetT, replace(struct, conditions=remaining))


def require_targets(
    question: str, targets: Sequence[Option], plural_noun: str, answers: Answers
) -> tuple[str, ...]:
    """Prompt for some of `targets`, in as many multi-selects as Discord's option limit needs."""
    fixed_options = [
        Option(ALL_TARGETS, f"All {plural_noun}"),
        Option("none", f"No {plural_noun}", "Only for the story"),
    ]
    selected: list[str] = []
    for page_index, start in enumerate(range(0, len(targets), _PAGE_SIZE)):
        options = [*targets[start : start + _PAGE_SIZE], *fixed_options]
        options += [_MORE_OPTION] * (start + _PAGE_SIZE < len(targets))
        text = f"{question} (Page {page_index + 1})" if page_index else question
        values = answers.require_choices(ChoiceRequiredError(text, options, 1, len(options)))
        if ALL_TARGETS in values:
            return (ALL_TARGETS,)
        selected += values
        if _MORE_OPTION.value not in values:
            break
    return tuple(target.value for target in targets if target.value in selected)


def parse_target_keyword(text: str) -> tuple[str, ...] | None:
    """Return the targets that `all` or `none` stands for, or None for any other `text`."""
    if text.casefold() in {ALL_TARGETS, "every", "everything", "*"}:
        return (ALL_TARGETS,)
    return () if text.casefold() in {"none", "no", "nothing"} else None


def split_condition(text: str, example: str) -> tuple[str, int, str]:
    """Split `Wounded (-1 Daring)` into the name, the penalty and the text of its targets."""
    name, effect = split_brackets(text)
    if not effect and (match := _UNBRACKETED_EFFECT.search(mask_enclosed_text(name))):
        name, effect = name[: match.start()], name[match.end() :]
    effect = normalize_punctuation(effect)
    if "+" in effect:
        raise UserError(f"Write a Condition and its penalty like `{example}`.")
    penalty = int(match[1]) if (match := _PENALTY.search(effect)) else 1
    return strip_markup(name), penalty, _PENALTY.sub("", effect, count=1).strip(" :")


def order_sheet_items(items: list[SheetItem], vocabulary: Vocabulary) -> list[SheetItem]:
    """Put Conditions last, since they can refer to later lines. Rejoin `Hurt: -1 DEX, STR`."""
    joined: list[SheetItem] = []
    for item in items:
        if (
            joined
            and item.section == joined[-1].section == CONDITIONS_SECTION
            and vocabulary.is_builtin_name(item.text)
            and _UNBRACKETED_EFFECT.search(mask_enclosed_text(joined[-1].text[:MAX_SCORE_LENGTH]))
        ):
            item = item._replace(text=f"{joined.pop().text}, {item.text}")
        joined.append(item)
    return sorted(joined, key=lambda item: item.section == CONDITIONS_SECTION)
