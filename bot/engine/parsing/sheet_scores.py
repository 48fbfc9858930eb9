"""Scores that share one value, and scores that end or are inside a sentence."""

import re

from bot.engine.parsing.sheet_ambiguities import CONJUNCTION
from bot.engine.parsing.sheet_items import (
    NOTE_OPTION,
    OTHER_SECTION,
    ScannedSheet,
    require_interpretation,
)
from bot.engine.parsing.sheet_labels import split_at_labels, split_label
from bot.engine.parsing.sheet_lists import is_labeled_number, split_items
from bot.engine.parsing.sheet_syntax import (
    MAX_SCORE_LENGTH,
    NOTES_SECTION,
    SCORE_GROUP_LABEL,
    SCORES_SECTION,
    Vocabulary,
    mask_enclosed_text,
)
from bot.engine.prompts import Answers
from bot.engine.text import format_list, quote_text

_NAME_SEPARATOR = re.compile(f"{CONJUNCTION.pattern}| ?/ ?")
_SCORE_END = re.compile(r"\. (?!\d++(?! \w))")  # unlike the period in "DEX 6. 5"


def split_shared_value(text: str, vocabulary: Vocabulary) -> tuple[str, str]:
    """Split `text` at its label, which is Fair in `Fair - Flair` or `Flair & Daring: Fair`."""
    label, labeled_text = split_label(text)
    value, _, names = text.partition(" - ")
    if vocabulary.is_value(value) and vocabulary.is_builtin_name(names.partition(",")[0]):
        return value, names
    is_named_value = vocabulary.is_value(labeled_text) and not labeled_text.isdecimal()
    if is_named_value and len(split_builtin_names(label, vocabulary)) > 1:
        return labeled_text, label
    return label, labeled_text


def split_builtin_names(text: str, vocabulary: Vocabulary) -> list[str]:
    """Split `Flair & Daring`, but not a name of the user's own, such as `Sword & board`."""
    names = _NAME_SEPARATOR.split(text.removeprefix("and "))
    return names if all(map(vocabulary.is_builtin_name, names)) else [text]


def find_sentence_break(text: str, vocabulary: Vocabulary) -> int:
    """Return the index of the first period that ends a list of scores, or else 0."""
    for period in _SCORE_END.finditer(mask_enclosed_text(text)[:MAX_SCORE_LENGTH]):
        label, sentence = split_at_labels(text[: period.start()], SCORES_SECTION, vocabulary)[-1]
        items = split_items(sentence, SCORES_SECTION, vocabulary) or [""]
        group, value = split_label(items[0])
        if SCORE_GROUP_LABEL.fullmatch(group):
            items[0] = value
        elif vocabulary.find_score(value) or (value and not vocabulary.has_outer_value(items[0])):
            continue  # a note, as in "Horse: STR 80" or "Bio: big, STR 80"
        last, rest = items[-1], text[period.end() :]
        if is_labeled_number(last):  # as in "Luck 7. Flair Great"
            items.append(re.split("[,;.]", rest)[0])
        is_name = vocabulary.is_builtin_name(last) and not rest[:1].isdecimal()  # unlike "Str. 45"
        is_complete = is_name or vocabulary.has_outer_value(last) or vocabulary.find_score(last)
        has_score = any(map(vocabulary.find_score, [*items, f"{label} {last}"]))
        if has_score and is_complete and vocabulary.labels.get(label.lower()) != NOTES_SECTION:
            return period.start()
    return 0


def resolve_embedded_scores(
    scanned: ScannedSheet, vocabulary: Vocabulary, answers: Answers
) -> None:
    """If the sheet has no scores, ask whether those inside a sentence are the character's."""
    if any(vocabulary.find_score(item.text) for item in scanned.items):
        return
    for item in scanned.items.copy():
        is_unlisted = item.section in {SCORES_SECTION, OTHER_SECTION}
        if is_unlisted and (scores := list_embedded_scores(item.text, vocabulary)):
            question = f"add {format_list(map(quote_text, scores))} to the sheet?"
            choices = {"Yes, add to the sheet": scores, NOTE_OPTION: []}
            selected = require_interpretation(answers, item, question, choices)
            scanned.items.remove(item)
            scanned.move_to_notes(item)
            scanned.items += (item._replace(section=SCORES_SECTION, text=text) for text in selected)


def list_embedded_scores(text: str, vocabulary: Vocabulary) -> list[str]:
    """Return the scores in a sentence, or [] if `text` starts with a name or has other values."""
    words = re.findall(r"\w+(?:[./]\d+)*", mask_enclosed_text(text[:MAX_SCORE_LENGTH]))
    if any(map(vocabulary.is_builtin_name, words[:2])):
        return []
    scores, index = [], 0
    while index < len(words):
        phrases = (" ".join(words[index : index + word_count]) for word_count in (2, 3))
        if score := next(filter(vocabulary.ends_notes, phrases), ""):
            scores.append(score)
        index += len(score.split()) or 1
    return scores if len(scores) == sum(map(vocabulary.is_value, words)) else []
