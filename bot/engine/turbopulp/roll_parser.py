"""Parser for TurboPulp roll text: a skill, a rank, modifiers, and trailing words."""

from collections.abc import Sequence
from typing import NamedTuple

from bot.engine import limits
from bot.engine.errors import UserError
from bot.engine.parsing.name_matching import (
    find_exact_name,
    find_prefix_matches,
    find_similar_names,
    find_single_edit_names,
)
from bot.engine.parsing.roll_grammar import Part, PartKind, parse_check
from bot.engine.parsing.roll_text import (
    format_note_prompt,
    get_signed_amount,
    is_filler,
    join_parts,
    make_note_option,
    resembles_notation,
    split_steps,
)
from bot.engine.prompts import Answers, Option
from bot.engine.text import escape_markdown, format_list, quote_text, truncate_text
from bot.engine.turbopulp.rules import RANKS, Rank

USAGE_HINT = "Try `/roll flair`, `/roll great` or `/roll flair +1 # a note`."

_MAX_NAME_PARTS = 12
_MIN_PREFIX_LENGTH = 3  # shorter words, such as "a" and "go", are as likely to be prose
_GT_KINDS = {PartKind.POOL, PartKind.DICE_MODIFIER, PartKind.DIFFICULTY}


class ParsedRoll(NamedTuple):
    skill: str = ""
    rank: Rank | None = None
    modifier: int = 0
    words: str = ""  # for the note
    step_count: int | None = None
    has_score: bool = False  # the rank was given as a number, so it is no typo


class _Term(NamedTuple):
    value: str | Rank | int  # a skill, a rank or a modifier
    start: int  # indexes of parts
    end: int


def parse_roll(
    text: str, skills: Sequence[str], answers: Answers, *, is_call: bool = False
) -> ParsedRoll:
    parts, step_count = split_steps(parse_check(text))
    if not parts:
        raise UserError(f"Say what to roll. {USAGE_HINT}")
    terms, index = _scan_terms(parts, int(starts_with_game_dice(parts, skills)), skills)
    words = ""
    if index < len(parts):
        has_skill = any(isinstance(term.value, str) for term in terms)
        if is_call and has_skill and isinstance(terms[-1].value, Rank):
            terms.pop()  # a called skill has no rank: "tinkering 3 successes"
            terms, words = _resolve_modifiers(parts[terms[-1].end :], terms, answers)
        elif all(_is_modifier(term) for term in terms):
            terms, words = _resolve_unknown_word(parts, terms, index, skills, answers)
        else:
            terms, words = _resolve_trailing_words(parts, terms, index, skills, answers)
    names = [term.value for term in terms if isinstance(term.value, str)]
    ranks = {term.value for term in terms if isinstance(term.value, Rank)}
    if not (names or ranks) or len(ranks) > 1 or len(names) > 1:
        raise UserError(
            f"A roll takes one skill or one rank, which {quote_text(text)} is not. {USAGE_HINT}"
        )
    modifier = sum(int(term.value) for term in terms if _is_modifier(term))
    limits.check_limit(limits.MAX_MODIFIER, abs(modifier), "for a modifier", USAGE_HINT)
    has_score = any(parts[term.start].kind is PartKind.NUMBER for term in terms)
    skill, rank = names[0] if names else "", ranks.pop() if ranks else None
    return ParsedRoll(skill, rank, modifier, words, step_count, has_score)


def starts_with_game_dice(parts: Sequence[Part], skills: Sequence[str]) -> bool:
    """Return whether `parts` spell out the game's own dice before a skill: `2d10 daring`."""
    return (
        len(parts) > 1
        and parts[0].text.lower() == "2d10"
        and bool(find_exact_name(parts[1].text, skills))
    )


def match_name(parts: Sequence[Part], start: int, skills: Sequence[str]) -> tuple[list[str], int]:
    """Return the skills or ranks that the longest run of `parts` from `start` abbreviates."""
    word = parts[start].text
    if rank_name := find_exact_name(word, RANKS):
        return [rank_name], start + 1
    matches, end = [], start + 1
    for index in range(start, min(len(parts), start + _MAX_NAME_PARTS)):
        if parts[index].kind is not PartKind.SEPARATOR:
            if not (longer := find_prefix_matches(join_parts(parts[start : index + 1]), skills)):
                break
            matches, end = longer, index + 1
    if end == start + 1 and is_filler(parts[start]):
        return [], end
    return matches or find_prefix_matches(
        word, RANKS if len(word) >= _MIN_PREFIX_LENGTH else ()
    ), end


def _is_modifier(term: _Term) -> bool:
    return not isinstance(term.value, str | Rank)


def _scan_terms(
    parts: Sequence[Part], index: int, skills: Sequence[str], *, has_skill: bool = False
) -> tuple[list[_Term], int]:
    """Return the terms from `index` on, and the index of the first part that is not one."""
    terms: list[_Term] = []
    while index < len(parts):
        part, end = parts[index], index + 1
        matches: list[str] = []
        if part.text[0].isalpha():
            matches, end = match_name(parts, index, skills)
        is_second_skill = has_skill and matches and matches[0] not in RANKS
        if len(matches) > 1 or (is_second_skill and not _is_last_name(parts, index, end)):
            break
        if matches:
            terms.append(_Term(RANKS.get(matches[0], matches[0]), index, end))
            has_skill = has_skill or matches[0] not in RANKS
        elif (value := _parse_number(parts, index)) is not None:
            terms.append(_Term(value, index, end))
        elif not is_filler(part):
            break
        index = end
    return terms, index


def _is_last_name(parts: Sequence[Part], start: int, end: int) -> bool:
    has_more_words = any(part.kind is PartKind.WORD for part in parts[end:])
    return len(parts[start].text) >= _MIN_PREFIX_LENGTH and not has_more_words


def _parse_number(parts: Sequence[Part], index: int) -> Rank | int | None:
    """Return the rank or modifier at `index`, or None. Reject notation that TurboPulp lacks."""
    part = parts[index]
    if part.kind is PartKind.NUMBER or (part.amount_text and part.keyword in {"at", "@"}):
        if part.amount not in set(Rank):
            raise UserError(
                f"A rank's score runs from 1 to 10, so {quote_text(part.amount_text)} isn't one. "
                f"{USAGE_HINT}"
            )
        return Rank(part.amount)
    if part.kind in _GT_KINDS:
        raise UserError(
            f"{quote_text(join_parts(parts))} has dice or a difficulty in it, and TurboPulp needs "
            f"neither. {USAGE_HINT} For GT, use `/gt 6d10 vs 5`, and for other dice `/dice d20`."
        )
    if part.kind is PartKind.MODIFIER and part.amount is not None and part.keyword.count("-") < 2:
        return get_signed_amount(part, USAGE_HINT)
    is_last = index == len(parts) - 1
    if part.kind is PartKind.MODIFIER or (is_last and part.text[-1] in "+-"):
        raise UserError(
            f"{quote_text(join_parts(parts))} has a sign with no whole number after it. "
            f"{USAGE_HINT}"
        )
    return None


def _resolve_unknown_word(
    parts: Sequence[Part], terms: list[_Term], index: int, skills: Sequence[str], answers: Answers
) -> tuple[list[_Term], str]:
    """Prompt for the skill or rank of a roll that does not start with one."""
    word = parts[index].text
    matches, end = match_name(parts, index, skills)
    if len(matches) > 1:
        options = format_list(map(escape_markdown, matches[:8]), "or")
        prompt_text = f"{quote_text(word)} could be {options}. Which do you mean?"
    elif mentioned := _list_mentioned_skills(parts[index:], skills):
        # The skill is inside a sentence, all of which becomes the note.
        name = _prompt_for_name(
            f"Which skill should I roll for {quote_text(join_parts(parts))}?", mentioned, answers
        )
        return _resolve_modifiers(parts[index:], [*terms, _Term(name, index, end)], answers)
    elif matches := find_similar_names(word, [*skills, *RANKS], 3):
        suggestion = escape_markdown(matches[0])
        prompt_text = f"{quote_text(word)} isn't a skill or a rank. Did you mean **{suggestion}**?"
    else:
        raise UserError(f"{quote_text(word)} isn't a skill or a rank. {USAGE_HINT}")
    name = _prompt_for_name(prompt_text, matches, answers)
    later_terms, stop = _scan_terms(parts, end, skills, has_skill=name not in RANKS)
    terms = [*terms, _Term(RANKS.get(name, name), index, end), *later_terms]
    if stop == len(parts):
        return terms, ""
    return _resolve_trailing_words(parts, terms, stop, skills, answers)


def _prompt_for_name(text: str, names: Sequence[str], answers: Answers) -> str:
    options = [Option(name, name) for name in dict.fromkeys(names[: limits.MAX_OPTIONS])]
    return answers.require_choice(text, options)


def _list_mentioned_skills(parts: Sequence[Part], skills: Sequence[str]) -> list[str]:
    return [name for part in parts if (name := find_exact_name(part.text, skills))]


def _resolve_trailing_words(
    parts: Sequence[Part], terms: list[_Term], index: int, skills: Sequence[str], answers: Answers
) -> tuple[list[_Term], str]:
    """Return the terms and the note, prompting if the words could belong to the roll."""
    if parts[index - 1].text in {"+", "plus", "minus"}:
        raise UserError(f"{quote_text(parts[index].text)} isn't a number to add. {USAGE_HINT}")
    last = terms[-1]
    tail = parts[last.end :]
    words, last_text = _format_words(tail), join_parts(parts[last.start : last.end])
    prompt_text = format_note_prompt(words)
    # "flair great escape" and "flair - 2 guards" may continue a phrase that the last term starts.
    is_adjacent = parts[last.end].kind is not PartKind.SEPARATOR
    is_phrase = " " in last_text if _is_modifier(last) else isinstance(last.value, Rank)
    if is_adjacent and is_phrase and not all(map(_is_modifier, terms[:-1])):
        phrase = _format_words(parts[last.start :])
        options = [
            make_note_option(words, f"Use {truncate_text(last_text, 20)}, with the note")._replace(
                value="term"
            ),
            make_note_option(phrase),
        ]
        if answers.require_choice(format_note_prompt(phrase), options) == "note":
            return terms[:-1], phrase
        return _resolve_modifiers(tail, terms, answers)
    has_rank = any(isinstance(term.value, Rank) for term in terms)
    similar_ranks = [] if has_rank else find_single_edit_names(parts[index].text, RANKS)
    # In "she runs away", the first word only happens to abbreviate Shenanigans.
    is_abbreviated = last_text.isalpha() and not find_exact_name(last_text, [*skills, *RANKS])
    has_modifier = any(part.kind is PartKind.MODIFIER for part in tail)
    is_doubtful = (
        " " not in words
        or (resembles_notation(words) and not has_modifier)
        or _list_mentioned_skills(tail, [*skills, *RANKS, "Forward", "Trait"])
    )
    if similar_ranks or is_abbreviated or is_doubtful:
        subject = next((f"{term.value}, with" for term in terms if isinstance(term.value, str)), "")
        options = [Option(name, f"The rank {name}") for name in similar_ranks]
        options.append(make_note_option(words, f"{subject} the note" if subject else "A note:"))
        other_skills = dict.fromkeys(_list_mentioned_skills(tail, skills) if subject else ())
        options += [Option(name, f"{name} instead") for name in other_skills]
        if (selected := answers.require_choice(prompt_text, options)) in other_skills:
            terms = [t._replace(value=selected) if isinstance(t.value, str) else t for t in terms]
        elif selected != "note":
            terms, tail = [*terms, _Term(RANKS[selected], index, index + 1)], parts[index + 1 :]
    return _resolve_modifiers(tail, terms, answers)


def _resolve_modifiers(
    tail: Sequence[Part], terms: list[_Term], answers: Answers
) -> tuple[list[_Term], str]:
    """Return the terms and the note `tail`, prompting for whether modifiers inside it apply."""
    modifiers = [part for part in tail if part.kind is PartKind.MODIFIER]
    if modifiers:
        modifier_text = join_parts(modifiers)
        options = [Option("apply", "Add it to the score"), Option("note", "Only part of the note")]
        prompt_text = f"Does {quote_text(modifier_text)} change the roll?"
        if answers.require_choice(prompt_text, options) == "apply":
            values = (_parse_number(modifiers, index) or 0 for index in range(len(modifiers)))
            terms = [*terms, *(terms[-1]._replace(value=value) for value in values)]
            tail = [part for part in tail if part not in modifiers]
    return terms, _format_words(tail)


def _format_words(parts: Sequence[Part]) -> str:
    words = join_parts(parts).lstrip(" ,:;.)")
    if "(" not in words and words[-2:-1].isalnum():  # the bracket opened before a modifier
        words = words.removesuffix(")")
    return words if parts and parts[0].kind is PartKind.MODIFIER else words.removeprefix("- ")
