"""Recognition of a sheet's title, and of the character's name in it."""

import re

from bot.engine import limits
from bot.engine.parsing.name_matching import find_exact_name
from bot.engine.parsing.sheet_items import (
    NOTE_OPTION,
    ScannedSheet,
    SheetItem,
    require_interpretation,
)
from bot.engine.parsing.sheet_labels import split_label
from bot.engine.parsing.sheet_lines import Line
from bot.engine.parsing.sheet_lists import is_labeled_number, split_items
from bot.engine.parsing.sheet_scores import list_embedded_scores
from bot.engine.parsing.sheet_syntax import (
    NOTE_LABEL,
    NOTES_SECTION,
    SCORE_GROUP_LABEL,
    SCORES_SECTION,
    Vocabulary,
    is_quoted,
    strip_markup,
)
from bot.engine.prompts import Answers

_GENERIC = r"(?:character|sheet|record|gt|turbo ?pulp|genome transcendence)\b"
_GENERIC_PREFIX = re.compile(
    rf"(?i)^(?:(?:my )?{_GENERIC}\W*(?:for |of |is (?:called |named )?)?)+"
)
_GENERIC_SUFFIX = re.compile(rf"(?i)(?:['’]s)?(?:[^\w\"”]+{_GENERIC})+\W*$")
_REVISION = re.compile(r"(?i)\b(?:saved|exported|generated|updated|printed|v\d+)\b")
_METADATA = re.compile(rf"{_REVISION.pattern}|\d[./-]\d|\d{{4}}")
_SUBTITLE_SEPARATOR = re.compile(r" ?[,;(—]| [-–|] ")
_NAME_AND_BRACKET = re.compile(r"([^\W_][^()]*) \([^()]+\)")
_NAME_QUESTION = "which is the character's name?"
_MAX_TITLE_LENGTH = 100
_MAX_NAME_WORDS = 5


def list_title_names(line: Line) -> list[str]:
    """Return the names that a title may give: for `Rex, ex-marine`, `Rex` and all of it."""
    text = _strip_generic_words(strip_markup(line.text))
    first_part = text if is_quoted(line.text) else _SUBTITLE_SEPARATOR.split(text)[0]
    return [
        name
        for name in dict.fromkeys([] if _METADATA.search(text) else [first_part, text])
        if 0 < len(name) <= limits.MAX_NAME_LENGTH
        and (line.is_heading or len(name.split()) <= _MAX_NAME_WORDS)
    ]


def apply_title(line: Line, scanned: ScannedSheet, answers: Answers, given_name: str) -> None:
    """Take `scanned.name` from the title `line`, asking which part it is unless `given_name` is."""
    title, names = strip_markup(line.text), list_title_names(line)
    scanned.name = whole_name = _strip_generic_words(title)
    item = SheetItem(line.number, NOTES_SECTION, title)
    if names != [whole_name] and given_name:
        scanned.name = find_exact_name(given_name, names) or ""
    elif names != [whole_name]:
        choices = {name: name for name in names} | {NOTE_OPTION: ""}
        scanned.name = require_interpretation(answers, item, _NAME_QUESTION, choices)
    if scanned.name != whole_name:
        scanned.move_to_notes(item)
    if scanned.name != whole_name or scanned.name == title:
        scanned.titles.remove(title)


def apply_name(item: SheetItem, scanned: ScannedSheet, answers: Answers, given_name: str) -> None:
    """Take `scanned.name` from the `Name:` field `item`, asking if a bracket is part of it."""
    scanned.name = whole_name = strip_markup(item.text)
    match = len(whole_name) <= _MAX_TITLE_LENGTH and _NAME_AND_BRACKET.fullmatch(whole_name)
    if not match or is_quoted(item.text):
        return
    names = [name for name in (match[1], whole_name) if len(name) <= limits.MAX_NAME_LENGTH]
    if given_name or not names:
        scanned.name = find_exact_name(given_name, names) or whole_name
    else:
        choices = {name: name for name in names}
        scanned.name = require_interpretation(answers, item, _NAME_QUESTION, choices)
    if scanned.name != whole_name:
        scanned.move_to_notes(item)


def _strip_generic_words(title: str) -> str:
    """Return `Rex` for `Rex - Character sheet`."""
    text = _GENERIC_PREFIX.sub("", title)
    name = _GENERIC_SUFFIX.sub("", text).rstrip(": ")
    # In "Rex (Bob's character)", the suffix is only a part of the bracket.
    return text if name.count("(") > name.count(")") else name


def _is_prose(text: str) -> bool:
    """Return whether a line with a generic word or a date says more than a title does."""
    word_count = len(re.findall(r"[^\W\d_]+", _strip_generic_words(text)))
    max_words = _MAX_NAME_WORDS if _GENERIC_PREFIX.match(text) else 2
    return word_count > max_words and not _REVISION.search(text)


def is_title(line: Line, vocabulary: Vocabulary, *, has_name: bool) -> bool:
    """Return whether a leading `line` is a title. If `has_name`, only a generic one can be."""
    text = line.text.rstrip(":")
    label, labeled_text = split_label(text)
    if len(text) > _MAX_TITLE_LENGTH or NOTE_LABEL.fullmatch(label):
        return False
    words = re.findall(r"[^\W\d_]+|\d+", text)
    value_flags = list(map(vocabulary.is_value, words))
    starts_with_name = any(map(vocabulary.is_builtin_name, words[:1]))
    has_score = any(map(vocabulary.is_score, split_items(text, SCORES_SECTION, vocabulary)))
    if has_score or (starts_with_name and value_flags[1:2] == [True] and not line.is_heading):
        return False
    if not line.is_heading and list_embedded_scores(text, vocabulary):
        return False
    if (_GENERIC_PREFIX.match(text) or _METADATA.search(text)) and not is_labeled_number(text):
        return line.is_heading or not _is_prose(text)
    if has_name or labeled_text or SCORE_GROUP_LABEL.fullmatch(text):
        return False
    ends_in_value = value_flags[-1:] == [True] and "the" not in words  # Melody the Great
    is_mistyped_score = ends_in_value or value_flags == [True, False]
    return len(text) <= limits.MAX_NAME_LENGTH and (
        line.is_heading or not (is_mistyped_score or starts_with_name or text.endswith("."))
    )
