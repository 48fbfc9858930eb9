"""Splitting of a line at the labels in it."""

import re

from bot.engine.parsing.sheet_syntax import (
    NOTE_LABEL,
    NOTES_SECTION,
    Vocabulary,
    mask_enclosed_text,
)

_LEADING_LABEL = re.compile(r"([^\W_][^,;:=]{0,59})[:=](?!//)")
# A label that the game has no field for, after the text of another label.
_INLINE_LABEL = re.compile(
    r"(?<=[;|] )[^\W\d_]+(?: [^\W\d_]+){0,2}:"
    rf"|(?<![,:] )(?<= )(?=[A-Z])(?i:{NOTE_LABEL.pattern.removeprefix('(?i)')}):"
)


def split_label(text: str) -> tuple[str, str]:
    """Split `Hair: brown` into the label and the rest. Without a label, the rest is empty."""
    match = _LEADING_LABEL.match(mask_enclosed_text(text))
    return (text[: match.end(1)].strip(), text[match.end() :].strip()) if match else (text, "")


def split_at_labels(text: str, section: str, vocabulary: Vocabulary) -> list[tuple[str, str]]:
    """Return (label, text) pairs. The first has no label. An unknown label stays in its text."""
    masked = mask_enclosed_text(text)
    matches = [*vocabulary.label_pattern.finditer(masked), *_INLINE_LABEL.finditer(masked)]
    parts, start, label = [], 0, ""
    for match in sorted(matches, key=re.Match.start):
        is_known = match.re is not _INLINE_LABEL
        if match.start() < start or not (is_known or label):
            continue
        preceding_text = masked[start : match.start()].rstrip()
        in_notes = vocabulary.labels.get(label.lower(), section) == NOTES_SECTION
        if in_notes and match.start() and not (is_known and preceding_text.endswith(";")):
            continue
        follows_unknown = is_known and label.lower() not in vocabulary.labels
        if follows_unknown and _is_longer_label(preceding_text, match["label"], vocabulary):
            continue
        parts.append((label, text[start : match.start()].rstrip(" ;|")))
        label, start = (match["label"], match.end()) if is_known else (match[0], match.start())
    return [*parts, (label, text[start:])]


def _is_longer_label(preceding_text: str, label: str, vocabulary: Vocabulary) -> bool:
    """Return whether `label` is the end of another, as in `Player name:`."""
    return (
        vocabulary.labels[label.lower()] not in vocabulary.sections.values()
        and bool(re.fullmatch(r"[\w'’]+(?: [\w'’]+)?", preceding_text))
        and not vocabulary.is_score(preceding_text)
    )
