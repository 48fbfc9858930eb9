"""Resolution of a roll's words into a skill, the character's training in it, and a note."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from bot.engine import limits
from bot.engine.gt.roll_parser import USAGE_HINT, ParsedRoll
from bot.engine.gt.rules import Training
from bot.engine.gt.sheet import STAT_ABBREVIATIONS
from bot.engine.parsing.name_matching import (
    find_exact_name,
    find_prefix_matches,
    find_similar_names,
)
from bot.engine.parsing.roll_grammar import PartKind, parse_check
from bot.engine.parsing.roll_text import (
    STOP_WORDS,
    confirm_note,
    format_note_prompt,
    make_note_option,
    resembles_notation,
)
from bot.engine.prompts import Answers, Option
from bot.engine.text import make_name_key, quote_text

_TRAINING_KEYWORDS = {
    **{training.value: training for training in Training},
    **dict.fromkeys(("spec", "specialised", "specialized", "specialty"), Training.SPECIALIST),
    "skilled": Training.TRAINED,
    "unskilled": Training.UNTRAINED,
}
_MAX_SUGGESTIONS = 18
_NOTE_OPENERS = {"to", "for", "while", "because", "as", "so", "when", "after", "before", "trying"}


class SkillChoice(NamedTuple):
    skill: str = ""
    training: Training = Training.TRAINED
    is_new: bool = False  # the user chose to add it to the sheet
    words: str = ""  # for the note
    is_explicit: bool = False  # the user stated the training


def resolve_skill(
    parsed: ParsedRoll, trainings: Mapping[str, Training], answers: Answers
) -> SkillChoice:
    text, words = _split_skill_and_note(parsed, trainings, answers)
    choice = _resolve_training(text, trainings, answers)
    return choice._replace(words=f"{choice.words} {words}".strip()) if words else choice


def split_call_words(
    parsed: ParsedRoll, skills: Collection[str], answers: Answers
) -> tuple[str, str]:
    """Return a call's skill text, which each player's sheet resolves, and its note."""
    text, words = _split_skill_and_note(parsed, skills, answers)
    is_known = not text or find_prefix_matches(text, skills) or split_training_keyword(text)[1]
    is_after_stat = parsed.skill and not parsed.has_leading_words
    if not is_known and (not is_after_stat or text.split()[0].lower() in _NOTE_OPENERS):
        options = [make_note_option(text), Option("skill", "A skill")]
        if answers.require_choice(format_note_prompt(text), options) == "note":
            return "", f"{text} {words}".strip()
    limits.check_limit(limits.MAX_NAME_LENGTH * 2, len(text), "characters in a skill", USAGE_HINT)
    return text, words


def _split_skill_and_note(
    parsed: ParsedRoll, skills: Collection[str], answers: Answers
) -> tuple[str, str]:
    """Return the text that may name a skill, and the trailing words that are a note."""
    text, words = _strip_stop_words(parsed.skill, skills), parsed.trailing_words
    if not words:
        return text, ""
    trailing_skill = _strip_stop_words(words, skills)
    is_keyword = make_name_key(trailing_skill) in _TRAINING_KEYWORDS
    if not text:
        is_note = _is_plain_note(words, skills) and words.split()[0].lower() in _NOTE_OPENERS
        return ("", words) if is_note else (trailing_skill, "")
    if not trailing_skill or is_keyword != (make_name_key(text) in _TRAINING_KEYWORDS):
        return f"{text} {trailing_skill}".strip(), ""
    if not _is_plain_note(words, skills):
        confirm_note(words, answers)
    return text, words


def _strip_stop_words(text: str, skills: Collection[str]) -> str:
    """Strip leading stop words and separators, until the rest of `text` abbreviates a skill."""
    if text.endswith(("!", "?")) and not find_exact_name(text, skills):
        stripped = _strip_stop_words(text.rstrip("!? "), skills)
        if not stripped or find_prefix_matches(stripped, [*skills, *Training]):
            return stripped
    while text:
        first_word, _, rest = text.partition(" ")
        if (first_part := parse_check(text)[0]).kind is PartKind.SEPARATOR:
            rest = text[first_part.end :].lstrip()
        elif first_word.casefold().rstrip(".") not in STOP_WORDS:
            break
        if find_prefix_matches(text, skills):
            break
        text = rest
    return text


def _is_plain_note(words: str, skills: Collection[str]) -> bool:
    return not (
        " " not in words
        or resembles_notation(words)
        or _list_mentioned_skills(words, skills)
        or _list_mentioned_trainings(words)
        or find_prefix_matches(words, skills)
    )


def _list_mentioned_skills(text: str, skills: Collection[str]) -> list[str]:
    """Return the skills whose first word is one of the words of `text`."""
    keys = {make_name_key(word.strip("(),!?")) for word in text.split()}
    return [name for name in skills if make_name_key(name.split()[0]) in keys]


def _list_mentioned_trainings(text: str) -> list[Training]:
    keys = (make_name_key(word.strip("(),!?")) for word in text.split())
    return [_TRAINING_KEYWORDS[key] for key in keys if key in _TRAINING_KEYWORDS]


def _resolve_training(
    text: str, trainings: Mapping[str, Training], answers: Answers
) -> SkillChoice:
    if not text:
        return SkillChoice()
    if skill := text if text in trainings else find_exact_name(text, trainings):
        return SkillChoice(skill, trainings[skill])
    prefix_matches = find_prefix_matches(text, trainings)
    skill, explicit_training = split_training_keyword(text)
    if explicit_training or " " not in skill:
        limits.check_limit(limits.MAX_NAME_LENGTH, len(skill), "characters in a skill", USAGE_HINT)
    if explicit_training and (not prefix_matches or make_name_key(text) == explicit_training):
        skill = _strip_stop_words(skill, trainings)
        skill_matches = find_prefix_matches(skill, trainings)
        return SkillChoice(
            skill_matches[0] if len(skill_matches) == 1 else skill,
            explicit_training,
            is_explicit=True,
        )
    if len(prefix_matches) == 1:
        return SkillChoice(prefix_matches[0], trainings[prefix_matches[0]])
    return _prompt_for_training(text, prefix_matches, trainings, answers)


def split_training_keyword(text: str) -> tuple[str, Training | None]:
    """Split a training keyword such as "untrained" from either end of `text`."""
    words = text.split()
    # Accept a prefix only as the sole word: "Special Forces" must not match "specialist".
    if (
        len(words) == 1
        and len(make_name_key(text)) > 2
        and (prefix_matches := find_prefix_matches(text, Training))
    ):
        return "", Training(prefix_matches[0])
    is_negated = any(word.lower() in {"not", "no", "non", "un"} for word in words)
    for word, rest in () if is_negated else ((words[-1], words[:-1]), (words[0], words[1:])):
        if explicit_training := _TRAINING_KEYWORDS.get(make_name_key(word.strip("(),"))):
            return " ".join(rest).strip(" ,"), explicit_training
    return text, None


def _prompt_for_training(
    text: str, prefix_matches: list[str], trainings: Mapping[str, Training], answers: Answers
) -> SkillChoice:
    choices: list[tuple[str, SkillChoice]] = []
    mentioned_skills = _list_mentioned_skills(text, trainings)
    similar_skills = [*mentioned_skills, *find_similar_names(text, trainings, 3)]
    for name in list(dict.fromkeys(prefix_matches or similar_skills))[:_MAX_SUGGESTIONS]:
        # Unless `text` only abbreviates or misspells the skill, it stays in the note.
        is_misspelling = all(
            word.isdecimal() or find_similar_names(word, [name]) for word in text.split()
        )
        words = "" if prefix_matches or is_misspelling else text
        choices.append((name, SkillChoice(name, trainings[name], words=words)))
    choices += _list_training_choices(text)
    choices.append((make_note_option(text).label, SkillChoice(words=text)))
    problem = "could be more than one skill" if prefix_matches else "isn't a skill on your sheet"
    selected = answers.require_choice(
        f"{quote_text(text)} {problem}. How should it be rolled? "
        "You can also say so outright: `/gt dex untrained vs 5`.",
        (Option(f"{index} {label}", label) for index, (label, _) in enumerate(choices)),
    )
    return choices[int(selected.split()[0])][1]


def _list_training_choices(text: str) -> list[tuple[str, SkillChoice]]:
    """Return the labeled trainings at which the unknown skill `text` can be rolled."""
    is_name = len(text) <= limits.MAX_NAME_LENGTH
    typos = [] if " " in text else find_similar_names(text, Training)
    similar_trainings = [Training(word) for word in typos]
    choices = []
    for training in dict.fromkeys([*similar_trainings, Training.RELATED, Training.UNTRAINED]):
        if training in similar_trainings:
            choice = SkillChoice("", training)
        else:
            choice = (
                SkillChoice(text, training) if is_name else SkillChoice("", training, words=text)
            )
        label = f"{training.title()} ({training.shift:+})"
        choices.append((label, choice._replace(is_explicit=True)))
    if is_name and not similar_trainings and make_name_key(text) not in STAT_ABBREVIATIONS:
        choices += [
            (
                f"{training.title()} ({training.shift:+}), and add it to my sheet",
                SkillChoice(text, training, is_new=True),
            )
            for training in (Training.TRAINED, Training.SPECIALIST)
        ]
    return choices
