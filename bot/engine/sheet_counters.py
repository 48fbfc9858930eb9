"""Counters in sheet text: the `Counters:` list, and labeled numbers such as `HP: 22/30`."""

import re
from collections.abc import Iterable
from contextlib import suppress

from bot.engine.counters import (
    Counter,
    Refill,
    check_counter_count,
    get_default_refill,
    make_counter,
)
from bot.engine.errors import UserError
from bot.engine.parsing.name_matching import find_exact_name, is_alphabetic_name
from bot.engine.parsing.sheet_items import ScannedSheet, SheetItem, add_line_context
from bot.engine.parsing.sheet_syntax import (
    MAX_SCORE_LENGTH,
    NOTE_LABEL,
    NOTES_SECTION,
    Vocabulary,
    split_list,
    strip_markup,
)
from bot.engine.parsing.sheet_writer import format_labeled_list, format_name, quote_name

_NUMBER = r"\d{1,3}(?:,\d{3})+|\d+"
_COUNTER = re.compile(
    rf"(?i)(?P<name>.*?[^-+/.,:= ])(?: ?[:=] ?| - | )(?P<value>{_NUMBER})"
    rf"(?:(?: ?/ ?| (?:out )?of )(?P<maximum>{_NUMBER}))?"
    rf"(?: ?\((?:(?:per|each|every) )?(?P<refill>(?a:{'|'.join(Refill)}))\))?\.?"
)
_RESOURCE_LABEL = re.compile(
    r"(?i)luck|threat|xp|hp|(?:hit|health|experience|luck) ?(?:points|pts)|health|wounds"
    r"|ammo|ammunition|bullets"
)


def format_counters(counters: Iterable[Counter], system: str, vocabulary: Vocabulary) -> str:
    def format_counter(counter: Counter) -> str:
        name, parts = counter.name, f"{counter.name} {counter.value}".split(" and ")
        is_plain = is_alphabetic_name(name) and not any(map(vocabulary.find_score, parts))
        text = format_name(name, vocabulary) if is_plain else quote_name(name)
        has_period = {counter.refill, get_default_refill(name, system)} != {Refill.NEVER}
        return f"{text} {counter.format_value()}" + f" ({counter.refill})" * has_period

    return format_labeled_list("Counters", map(format_counter, counters))


def extract_counters(listed: list[SheetItem], scanned: ScannedSheet, system: str) -> list[Counter]:
    """Parse the `listed` items, and move resources out of `scanned.unparsed_items`."""
    counters: list[Counter] = []
    for item in listed:
        with add_line_context(item):
            counters = _append_counter(counters, item.text, system)
    for item in scanned.unparsed_items.copy():
        texts = [item.text] if _is_resource(item.text) else split_list(item.text)
        if item.section == NOTES_SECTION or not (texts and all(map(_is_resource, texts))):
            continue
        with suppress(UserError):  # a duplicate or out-of-range counter stays in the notes
            extended = counters
            for text in texts:
                extended = _append_counter(extended, text, system)
            counters = extended
            scanned.unparsed_items.remove(item)
    return counters


def _match_counter(text: str) -> re.Match[str] | None:
    return _COUNTER.fullmatch(text) if len(text) <= MAX_SCORE_LENGTH else None


def _is_resource(text: str) -> bool:
    """Return whether `text` is like `Luck: 3` or `Mana: 4/9`, and unlike `Born: 3/4`."""
    if not (match := _match_counter(text)):
        return False
    name = match["name"]
    is_fraction = match["maximum"] and ":" in text and name.isalpha()
    return bool(_RESOURCE_LABEL.fullmatch(name) or (is_fraction and not NOTE_LABEL.fullmatch(name)))


def _append_counter(counters: list[Counter], text: str, system: str) -> list[Counter]:
    if not (match := _match_counter(text)):
        raise UserError("Write counters like `Counters: Luck 6/7 (chapter), XP 2`.")
    counter = make_counter(
        strip_markup(match["name"]),
        int(match["value"].replace(",", "")),
        int(match["maximum"].replace(",", "")) if match["maximum"] else None,
        Refill(match["refill"].lower()) if match["refill"] else None,
        system,
    )
    if find_exact_name(counter.name, (existing.name for existing in counters)):
        raise UserError("That counter is listed twice.")
    check_counter_count(len(counters) + 1)
    return [*counters, counter]
