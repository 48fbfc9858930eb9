"""Questions about an entry that may be several, and about a score that may have another value."""

import re

from bot.engine import limits
from bot.engine.parsing.sheet_items import SheetItem, require_interpretation
from bot.engine.parsing.sheet_syntax import Vocabulary, has_words, mask_enclosed_text
from bot.engine.prompts import Answers
from bot.engine.text import format_count, truncate_text

CONJUNCTION = re.compile(r"(?i) (?:and|[&+/]) ")
# A period, unlike that of "Dr. Who", or a closing bracket before a capital letter.
_SENTENCE_END = re.compile(r"(?<=[a-z\0]{3})\. |(?<=\0) (?=[A-Z])")
_ADJUSTMENT = re.compile(r" ?(\+ ?\d{1,3}\b|- \d{1,3}(?=$| \())")
_NEW_VALUE = re.compile(r"(?i)(?:[→⇒➡➔➜]|[-=]>|\b(?:now|currently|(?:raised|up) to)\b)\W*+(\w+)")
_OTHER_NUMBER = re.compile(r"[ (–—-]++(?<!\(-)(\d{2,3})\b")  # but not a modifier, as in "(-10)"


def split_compound_entry(item: SheetItem, answers: Answers) -> tuple[list[str], str]:
    """Return the entries in the last `item` of a list on one line, and any note after them."""
    masked = mask_enclosed_text(item.text)
    sentence_ends = list(_SENTENCE_END.finditer(masked))
    separators = sentence_ends or list(CONJUNCTION.finditer(masked))
    starts = [0, *(match.end() for match in separators)]
    ends = [*(match.start() for match in separators), len(masked)]
    texts = [item.text[start:end] for start, end in zip(starts, ends, strict=True)]
    if len(texts) < 2 or not all(map(has_words, texts)) or ":" in masked[: ends[0]]:
        return [item.text], ""
    choices = {format_count(len(t), "entry", "entries"): (t, "") for t in ([item.text], texts)}
    if sentence_ends:
        label = f"“{truncate_text(texts[0], 40)}”, and then a note"
        choices = {label: (texts[:1], item.text[starts[1] :])} | choices
    return require_interpretation(answers, item, "how many entries is this?", choices)


def select_score(item: SheetItem, score: str, vocabulary: Vocabulary, answers: Answers) -> str:
    """Return the `score` that `item` starts with, or another that its remark gives: `60 → 63`."""
    remark = item.text.removeprefix(score)
    values = _NEW_VALUE.findall(remark)[-1:]
    if not values and (number := re.search(r"\b\d{2,3}$", score)):
        if match := _ADJUSTMENT.match(remark):
            values = [str(max(0, int(number[0]) + int(match[1].replace(" ", ""))))]
        elif match := _OTHER_NUMBER.match(remark):
            values = [match[1]]
    names = vocabulary.list_builtin_names(score)
    if not (values and names and vocabulary.is_score(other_score := f"{names[-1]} {values[0]}")):
        return score
    if len(names) > 1:  # in "DEX 65 STR 60 → 63", only the last score has the remark
        other_score = score[: score.rindex(names[-1])] + other_score
    choices = {text[-limits.MAX_BUTTON_LENGTH :]: text for text in (score, other_score)}
    if len(choices) < 2:
        return score
    return require_interpretation(answers, item, "which value goes on the sheet?", choices)
