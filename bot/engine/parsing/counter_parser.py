"""Parser for `/counter`'s text: a name, with a value, a change or `remove` at either end."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from bot.engine import limits
from bot.engine.errors import UserError
from bot.engine.parsing.roll_grammar import Part, PartKind, parse_check
from bot.engine.parsing.roll_text import get_signed_amount
from bot.engine.parsing.suggestions import strip_suggestion
from bot.engine.text import normalize_punctuation, normalize_whitespace, quote_text

USAGE_HINT = "Try `/counter luck 7`, `/counter hp 22/30`, `/counter luck -1` or `luck remove`."

_REMOVAL_WORDS = {"remove", "delete"}
_THOUSANDS_SEPARATOR = re.compile(r"(?<=\d),(?=\d{3}\b)")
_MAXIMUM_WORDS = re.compile(r"(?i)(?<=\d) (?:out )?of (?=\d)")
_ASSIGNMENT_WORDS = re.compile(r"(?i)^(?:set )?(.+) to (?=\d)")
# A name that ends like this is the start of arithmetic or of a malformed number.
_INCOMPLETE_NAME = re.compile(r"(?i)(?:[-+*/=.,]|[-+/] ?\d+|\b(?:remove|delete))$")


class Operation(NamedTuple):
    name: str  # as typed, with any quotes
    value: int | None = None
    maximum: int | None = None
    delta: int | None = None
    is_removal: bool = False


def parse_operation(text: str, names: Collection[str]) -> Operation:
    """One of `names` on its own is only a name, even if it ends in a number, as in Glock 19."""
    text = normalize_whitespace(normalize_punctuation(strip_suggestion(text)))
    limits.check_limit(limits.MAX_ROLL_LENGTH, len(text), "characters in a change", USAGE_HINT)
    if text.casefold() in map(str.casefold, names):
        return Operation(text)
    text = _MAXIMUM_WORDS.sub("/", _THOUSANDS_SEPARATOR.sub("", text)).rstrip(".! ")
    text = _ASSIGNMENT_WORDS.sub(r"\1 ", text)
    parts = parse_check(text)
    operation = Operation(text)
    for run in (parts[-3:], parts[-1:], parts[:3], parts[:1]) if parts else ():
        if parsed := _parse_run(run):
            name = text[: run[0].start] if run[-1] is parts[-1] else text[run[-1].end :]
            if run[0].kind is PartKind.DIFFICULTY:  # "target 5"
                name = text.removesuffix(run[0].amount_text)
            operation = parsed._replace(name=name.strip(" :="))
            break
    is_malformed = operation.name not in names and _INCOMPLETE_NAME.search(operation.name)
    if is_malformed or not operation.name.strip("0123456789 "):
        raise UserError(f"I can't read {quote_text(text)} as a name and one number. {USAGE_HINT}")
    return operation


def _parse_run(run: Sequence[Part]) -> Operation | None:
    """Return the unnamed operation that all of `run` gives, or None."""
    match run:
        case [Part(text=word)] if word.casefold() in _REMOVAL_WORDS:
            return Operation("", is_removal=True)
        case [Part(kind=PartKind.MODIFIER) as part]:
            return Operation("", delta=get_signed_amount(_validate_amount(part), USAGE_HINT))
        case [Part(kind=PartKind.NUMBER | PartKind.DIFFICULTY) as part]:
            return Operation("", _validate_amount(part).amount)
        case [Part(kind=PartKind.NUMBER) as value, Part(text="/"), Part(kind=PartKind.NUMBER)]:
            return Operation("", _validate_amount(value).amount, _validate_amount(run[-1]).amount)
    return None


def _validate_amount(part: Part) -> Part:
    if part.amount is None:
        raise UserError(f"{quote_text(part.text)} is not a whole number. {USAGE_HINT}")
    limits.check_limit(limits.MAX_COUNTER_VALUE, part.amount, "for a counter")
    return part
