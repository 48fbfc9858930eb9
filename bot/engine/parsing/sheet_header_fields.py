"""Parsing of the `Name:` and `System:` fields, which other text can follow on their line."""

import re

from bot.engine.parsing.sheet_labels import split_label
from bot.engine.parsing.sheet_syntax import NOTE_LABEL, Vocabulary, mask_enclosed_text, strip_markup
from bot.engine.text import make_name_key

# A game's name, with an optional expansion in brackets: GT (Genome Transcendence).
_SYSTEM_NAME = re.compile(
    r"(?i)((?:turbo |genome )?[^\s,;]*)(?: \((?:gt|tp|genome transcendence|turbo ?pulp)\))?"
)


def split_system(text: str) -> tuple[str, str]:
    """Return the key of the game that `text` starts with, and the rest."""
    _, system, rest = _SYSTEM_NAME.split(strip_markup(text), maxsplit=1)
    return make_name_key(system), rest


def split_name(text: str, vocabulary: Vocabulary) -> tuple[str, str]:
    """Return the name that `text` starts with, including any quotes, and the rest."""
    end = _find_name_end(text, vocabulary)
    return text[:end].rstrip(", "), text[end:]


def _find_name_end(text: str, vocabulary: Vocabulary) -> int:
    """Return the index of the first semicolon, score or label. A name may contain commas."""
    masked = re.split(r";| \| ", mask_enclosed_text(text))[0]
    for cell in re.finditer(r",([^,]+)", masked):
        if ":" in cell[1] or vocabulary.is_score(cell[1].strip()):
            return cell.start()
    return len(masked)


def is_field(text: str, vocabulary: Vocabulary) -> bool:
    """Return whether `text` is another field, and not the value of a blank `Name:` line."""
    label, labeled_text = split_label(text)
    return bool(labeled_text or NOTE_LABEL.fullmatch(label) or vocabulary.is_builtin_name(label))
