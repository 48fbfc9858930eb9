"""Questions about a line that may be a heading."""

from bot.engine.parsing.name_matching import find_single_edit_names
from bot.engine.parsing.sheet_items import NOTE_OPTION, SheetItem, require_interpretation
from bot.engine.parsing.sheet_labels import split_label
from bot.engine.parsing.sheet_lines import Line
from bot.engine.parsing.sheet_syntax import (
    NOTE_LABEL,
    SCORE_GROUP_LABEL,
    SCORES_SECTION,
    Vocabulary,
)
from bot.engine.parsing.sheet_tables import LineKind
from bot.engine.prompts import Answers


def is_column_header(
    line: Line, next_line: Line | None, vocabulary: Vocabulary, answers: Answers
) -> bool:
    """Return whether a row like `Skill,Type` heads the rows below, asking if it may."""
    label, text = split_label(line.text)
    noun = label.lower().removesuffix("s")
    is_list_label = noun in {"skill", "trait", "condition"} and vocabulary.find_section(label)
    if not (line.kind is LineKind.ROW and is_list_label and next_line):
        return False
    next_label = split_label(next_line.text)[0]
    is_field = vocabulary.find_section(next_label) or NOTE_LABEL.fullmatch(next_label)
    is_score = vocabulary.is_builtin_name(next_label)
    # A plural label's list can continue in the single cells below it.
    row_kinds = {LineKind.ROW, LineKind.CELL} if noun == label.lower() else {LineKind.ROW}
    if next_line.kind not in row_kinds or is_field or is_score or "(" in text:
        return False
    return require_interpretation(
        answers,
        SheetItem(line.number, "", line.text),
        "is this row the table's header?",
        {"Yes, it names the columns": True, f"No, it is a {noun}": False},
    )


def resolve_misspelled_label(line: Line, vocabulary: Vocabulary, answers: Answers) -> str:
    """Return the label that the user confirms for a line like `Skils: Axe`, or ""."""
    label = split_label(line.text)[0]
    is_known = label.lower() in vocabulary.labels or NOTE_LABEL.fullmatch(label)
    if is_known or label == line.text or not label.isalpha():
        return ""
    # Scores parse without their label, and "Kills" is no typo.
    candidates = (
        name
        for name, section in vocabulary.sections.items()
        if section != SCORES_SECTION and name[0] == label[0].lower()
    )
    if not (similar := find_single_edit_names(label, candidates)):
        return ""
    return require_interpretation(
        answers,
        SheetItem(line.number, "", label),
        f"did you mean {similar[0].title()}?",
        {f"The heading {similar[0].title()}": similar[0], NOTE_OPTION: ""},
    )


def is_score_group(line: Line, label: str, answers: Answers) -> bool:
    """Return whether the scores under `label` are the character's, unlike a horse's."""
    return bool(SCORE_GROUP_LABEL.fullmatch(label)) or require_interpretation(
        answers,
        SheetItem(line.number, "", label),
        "are the scores under this heading the character's own?",
        {"Yes, put them on the sheet": True, "No, keep them in the notes": False},
    )
