"""Parser for GT roll text: a pool or a stat, an optional skill, and a difficulty."""

import re
from collections.abc import Sequence
from itertools import dropwhile, takewhile
from typing import NamedTuple

from bot.engine import limits
from bot.engine.errors import UserError
from bot.engine.gt import name_lookup
from bot.engine.gt.name_lookup import NameMatch, Names
from bot.engine.gt.rules import DIFFICULTIES, Training
from bot.engine.gt.sheet import STANDARD_STATS, normalize_stat_name
from bot.engine.parsing.name_matching import find_exact_name, find_prefix_matches
from bot.engine.parsing.roll_grammar import Part, PartKind, parse_check
from bot.engine.parsing.roll_text import get_signed_amount, is_filler, join_parts, split_steps
from bot.engine.prompts import Answers, Option
from bot.engine.text import escape_markdown, format_list, quote_text

USAGE_HINT = "Try `/gt 6d10 vs 5` or `/gt dex vs 5`."

_PROSE_MARKERS = {"at", "target"}  # also ordinary words: "shoot at 3 guards"
_MODIFIER_KINDS = {PartKind.MODIFIER, PartKind.DICE_MODIFIER}
_NOTATION_KINDS = {PartKind.STEPS, PartKind.DIFFICULTY, PartKind.DICE_MODIFIER}
_SKILL_OPTION = Option("#skill", "A skill")
_OTHER_OPTION = Option("#other", "Another stat")


class ParsedRoll(NamedTuple):
    stat: str = ""
    is_unconfirmed_stat: bool = False  # on no sheet, not standard, and not confirmed as new
    dice_count: int | None = None
    number: int | None = None  # a stat's value; without `stat`, possibly a dice count
    skill: str = ""  # the unresolved words before the difficulty, with any training keyword
    difficulty: int | None = None
    trailing_words: str = ""  # after the difficulty: a skill, a training keyword or a note
    step_count: int | None = None
    dice_modifier: int | None = None
    has_leading_words: bool = False  # `skill` starts before the stat, as in `everyone dex vs 5`


class _Head(NamedTuple):
    """The stat that a roll starts with, and the parts that remain."""

    stat: str
    rest: Sequence[Part]
    is_unconfirmed: bool = False
    has_leading_words: bool = False


def parse_roll(
    text: str, names: Names, answers: Answers, *, is_stat_form: bool = False
) -> ParsedRoll:
    """`is_stat_form` means that `text` was given as a stat and its value, so it is no skill."""
    parts, dice_modifier = _split_dice_modifier(_parse_parts(text), names)
    if not parts:
        raise UserError(f"Say what to roll. {USAGE_HINT}")
    if parts[0].kind not in {PartKind.POOL, PartKind.NUMBER}:
        parts = _move_leading_parts(parts, names)
    if not parts or parts[0].kind in {PartKind.DIFFICULTY, PartKind.STEPS, *_MODIFIER_KINDS}:
        raise UserError(
            f"{quote_text(text)} doesn't begin with a stat or a number of dice. {USAGE_HINT}"
        )
    if _starts_with_amount(parts, names):
        dice_count, number, rest = _consume_amount(parts)
        head = _consume_stat_after_amount(rest, names)
        rest = head.rest
    else:
        head = _consume_stat(parts, names, answers, is_stat_form)
        dice_count, number, rest = _consume_amount_after_stat(head.rest, names)
    parsed = ParsedRoll(
        head.stat,
        head.is_unconfirmed,
        dice_count,
        number,
        dice_modifier=dice_modifier,
        has_leading_words=head.has_leading_words,
    )
    if len(rest) == 1 and rest[0].kind is PartKind.DIFFICULTY:
        return parsed._replace(difficulty=_parse_difficulty(rest[0], answers))
    parsed = _parse_remainder(parsed, rest, names, answers)
    if parsed.stat and not parsed.difficulty and number and number < max(DIFFICULTIES):
        # In `7 dex`, the number is too low for a value, but could be a dice count.
        options = [
            Option("difficulty", f"Difficulty {number}"),
            Option("dice", "The number of dice"),
        ]
        if (
            answers.require_choice(f"What is the {number} in {quote_text(text)}?", options)
            == "dice"
        ):
            return parsed._replace(number=None, dice_count=number)
        return parsed._replace(number=None, difficulty=number)
    return parsed


def quote_notation(skill: str) -> str:
    """Return `skill`, quoted if a roll could otherwise take part of it for notation."""
    return f'"{skill}"' if _has_notation(skill) and '"' not in skill else skill


def _has_notation(text: str) -> bool:
    # A pool with a count, as in 3D Printing, is delimited by a plus sign instead.
    return any(
        part.kind in _NOTATION_KINDS
        or (part.kind is PartKind.POOL and not part.amount_text)
        or (part.kind is PartKind.MODIFIER and " " in part.text)  # unlike the -22 of Catch-22
        for part in parse_check(text)
    )


def _parse_parts(text: str) -> Sequence[Part]:
    """Return the parts of `text`, in which a name from `quote_notation` is one word."""
    match = re.search(r'(?<= )"([^"]+)"(?= |$)', text)
    if not (match and _has_notation(match[1])):
        return parse_check(text)
    parts, (start, end) = parse_check(text), match.span()
    return [
        *(part for part in parts if part.end <= start),
        Part(PartKind.WORD, match[1], start, end),
        *(part for part in parts if part.start >= end),
    ]


def has_difficulty(text: str) -> bool:
    return any(part.kind is PartKind.DIFFICULTY for part in parse_check(text))


def _split_dice_modifier(parts: Sequence[Part], names: Names) -> tuple[Sequence[Part], int | None]:
    """Return `parts` without `-1d` and `+1d`, and the sum of those if there are any."""
    if not any(part.kind is PartKind.DICE_MODIFIER for part in parts):
        return parts, None
    skill = name_lookup.search_skill(parts, names)
    rest, amounts = [], []
    for index, part in enumerate(parts):
        is_name = skill and (skill.end - skill.start > 1 or part.text[0].isalpha())
        is_in_skill = skill and is_name and skill.start <= index < skill.end
        precedes_word = index + 1 < len(parts) and parts[index + 1].kind is PartKind.WORD
        if part.kind is not PartKind.DICE_MODIFIER or is_in_skill:
            rest.append(part)
        elif part.text.startswith("+ ") and part.text[-1] in "dD" and precedes_word:
            rest.append(part._replace(kind=PartKind.WORD, text=part.text[2:]))  # + 3D Printing
        else:
            _check_sides(part, part.text.partition(part.amount_text)[2])
            amounts.append(get_signed_amount(part, USAGE_HINT))
    limits.check_limit(limits.MAX_POOL, sum(map(abs, amounts)), "dice in a modifier", USAGE_HINT)
    return rest, sum(amounts) if amounts else None


def _check_sides(part: Part, die_text: str) -> None:
    sides = "".join(filter(str.isdecimal, die_text))
    if "%" in die_text or (sides and int(sides) != 10):
        raise UserError(
            f"GT rolls d10s, not {quote_text(part.text)}. {USAGE_HINT} `/dice` rolls others."
        )


def _move_leading_parts(parts: Sequence[Part], names: Names) -> Sequence[Part]:
    """Drop leading filler, and move a leading difficulty or step count to the end."""
    moved_parts = []
    for index, part in enumerate(parts):
        if part.kind in {PartKind.DIFFICULTY, PartKind.STEPS}:
            moved_parts.append(part._replace(start=parts[-1].end + 1))
        elif not is_filler(part) or name_lookup.match_stat(parts, index, names):
            return [*parts[index:], *moved_parts]
    return moved_parts


def _starts_with_amount(parts: Sequence[Part], names: Names) -> bool:
    if parts[0].kind not in {PartKind.POOL, PartKind.NUMBER}:
        return False
    could_be_name = len(parts) > 1 and parts[1].kind is PartKind.WORD
    skill = name_lookup.match_skill(parts, 0, names) if could_be_name else None
    return not (skill and skill.end > 1)


def _drop_separators(parts: Sequence[Part]) -> Sequence[Part]:
    if parts and parts[0].kind is not PartKind.SEPARATOR:
        return parts
    return list(dropwhile(lambda part: part.kind is PartKind.SEPARATOR, parts))


def _consume_amount(parts: Sequence[Part]) -> tuple[int | None, int | None, Sequence[Part]]:
    """Parse a leading pool or number. Return (dice count, number, remaining parts)."""
    part, rest = parts[0], parts[1:]
    if part.amount_text and part.amount is None:
        raise UserError(f"{quote_text(part.text)} is not a whole number. {USAGE_HINT}")
    if part.kind is PartKind.NUMBER:
        return None, part.amount, rest
    _check_sides(part, part.keyword)
    if rest and rest[0].text == "!" and rest[0].start == part.end:
        raise UserError(f"GT's dice don't explode. {USAGE_HINT} `/dice 6d10!` does.")
    return 1 if part.amount is None else part.amount, None, rest


def _consume_amount_after_stat(
    parts: Sequence[Part], names: Names
) -> tuple[int | None, int | None, Sequence[Part]]:
    rest = _drop_separators(parts)
    if not rest or rest[0].kind not in {PartKind.POOL, PartKind.NUMBER}:
        return None, None, parts
    # "dex 5" gives a difficulty, not a value, unless another follows.
    later_parts = [p for p in rest[1:] if p.kind not in {PartKind.STEPS, PartKind.SEPARATOR}]
    is_difficulty = _is_bare_difficulty(rest[0]) and not (
        any(part.kind in {PartKind.DIFFICULTY, PartKind.MARKER} for part in later_parts)
        or any(map(_is_bare_difficulty, later_parts[:1] + later_parts[-1:]))
    )
    starts = range(len(parts) - len(rest) + 1)  # a name can begin with a separator, such as "plus"
    if is_difficulty or any(name_lookup.match_skill(parts, start, names) for start in starts):
        return None, None, parts
    return _consume_amount(rest)


def _consume_stat_after_amount(parts: Sequence[Part], names: Names) -> _Head:
    """Parse the optional stat after an amount. Only a full name matches."""
    rest = _drop_separators(parts)
    stat = name_lookup.match_stat(rest, 0, names)
    if not stat or name_lookup.is_prose(rest, stat, names):
        return _Head("", parts)
    if _is_skill_longer(rest, stat.end - 1, names):
        return _Head("", parts)
    return _Head(stat.name, rest[stat.end :])


def _is_skill_longer(parts: Sequence[Part], part_count: int, names: Names) -> bool:
    skill = name_lookup.match_skill(parts, 0, names)
    return bool(skill and skill.end > part_count)


def _consume_stat(
    parts: Sequence[Part], names: Names, answers: Answers, is_stat_form: bool
) -> _Head:
    if stat := name_lookup.match_stat(parts, 0, names):
        if parts[0].text == "for" and (next_stat := name_lookup.match_stat(parts, 1, names)):
            stat = next_stat  # "roll for dex"
        has_more_words = stat.end < len(parts) and parts[stat.end].kind is PartKind.WORD
        if not (has_more_words and _is_skill_longer(parts, stat.end, names)):
            return _Head(stat.name, parts[stat.end :])
    word, skill = parts[0].text, name_lookup.match_skill(parts, 0, names)
    stats = [] if skill else name_lookup.find_stats_by_prefix(word, names)
    is_prose = len(word) < 3 and len(parts) > 1 and parts[1].kind is PartKind.WORD
    if len(stats) == 1 and (stats[0] in names.stats or not is_prose):
        return _Head(stats[0], parts[1:])
    skill_end = skill.end - 1 if skill else 0
    if stat := name_lookup.search_stat(parts[skill_end:], names):
        before = list(dropwhile(is_filler, reversed(parts[: skill_end + stat.start])))
        rest = [*reversed(before), *parts[skill_end + stat.end :]]
        return _Head(stat.name, rest, has_leading_words=True)
    if stats:
        options = format_list(map(escape_markdown, stats[:8]), "or")
        prompt_text = f"{quote_text(word)} could be {options}. Which do you mean?"
        selected = _prompt_for_name(prompt_text, stats, [_SKILL_OPTION], answers)
        if selected != _SKILL_OPTION.value:
            return _Head(selected, parts[1:])
        return _Head(_prompt_for_stat(_format_leading_words(parts), names, answers), parts)
    if skills := [skill.name] if skill else find_prefix_matches(word, names.skills):
        words = _format_leading_words(parts)
        if skill or find_prefix_matches(words, skills):
            subject = skills[0] if len(skills) == 1 else words
            return _Head(_prompt_for_stat(subject, names, answers), parts)
    return _consume_unknown_stat(parts, names, answers, is_stat_form)


def _format_leading_words(parts: Sequence[Part]) -> str:
    return join_parts(list(takewhile(_is_name_part, parts))) or parts[0].text


def _is_name_part(part: Part) -> bool:
    is_word = part.kind is PartKind.WORD or part.text == "-"
    return is_word and not find_exact_name(part.text, Training)


def _consume_unknown_stat(
    parts: Sequence[Part], names: Names, answers: Answers, is_stat_form: bool
) -> _Head:
    """Parse leading words that name no stat: a typo, a new stat, or a skill without its stat."""
    skill = name_lookup.search_skill(parts[1:], names)
    name_parts = list(takewhile(_is_name_part, parts[: skill.start + 1] if skill else parts))
    words, end = join_parts(name_parts).rstrip(" -") or parts[0].text, max(1, len(name_parts))
    limits.check_limit(
        limits.MAX_NAME_LENGTH, len(words), "characters in a stat's name", USAGE_HINT
    )
    typos = dict.fromkeys(name_lookup.find_similar_stats(parts[0].text, names, is_strict=True), 1)
    for name in name_lookup.find_similar_stats(words, names):
        typos.setdefault(name, end if end == 1 or " " in name else 1)
    if not typos and _is_plainly_new_stat(name_parts, parts[end:], is_stat_form):
        return _Head(normalize_stat_name(words), parts[end:], is_unconfirmed=True)
    prompt_text = f"{quote_text(parts[0].text if typos else words)} isn't a stat that I know."
    prompt_text += (
        f" Did you mean **{escape_markdown(next(iter(typos)))}**?" if typos else " What is it?"
    )
    new_stat = Option("#new", f"A new stat, {words}")
    other_options = [new_stat, _SKILL_OPTION] if words[0].isalpha() else [_SKILL_OPTION]
    selected = _prompt_for_name(prompt_text, list(typos), other_options, answers)
    if selected == new_stat.value:
        return _Head(normalize_stat_name(words), parts[end:])
    if selected == _SKILL_OPTION.value:
        return _Head(_prompt_for_stat(words, names, answers), parts)
    return _Head(selected, parts[typos[selected] :])


def _is_plainly_new_stat(
    name_parts: Sequence[Part], rest: Sequence[Part], is_stat_form: bool
) -> bool:
    """Return whether this is like `Luck vs 5`, and unlike `Colt 45 vs 5`, which may be a skill."""
    rest = [part for part in rest if part.kind not in {PartKind.SEPARATOR, PartKind.DIFFICULTY}]
    if not name_parts or not all(part.text[0].isalpha() or part.text == "-" for part in name_parts):
        return False
    if not rest:
        return len(name_parts) == 1  # the prompt for its value confirms it
    return is_stat_form and len(rest) == 1 and rest[0].kind is PartKind.NUMBER


def _prompt_for_name(
    text: str, names: Sequence[str], other_options: Sequence[Option], answers: Answers
) -> str:
    options = [Option(name, name) for name in names[: limits.MAX_OPTIONS - len(other_options)]]
    return answers.require_choice(text, [*options, *other_options])


def _prompt_for_stat(skill: str, names: Names, answers: Answers) -> str:
    prompt_text = f"Which stat goes with **{escape_markdown(skill)}**?"
    other_stats = [name for name in STANDARD_STATS if name not in names.stats]
    if names.stats:
        other_options = [_OTHER_OPTION] if other_stats else []
        selected = _prompt_for_name(prompt_text, list(names.stats), other_options, answers)
        if selected != _OTHER_OPTION.value:
            return selected
    return _prompt_for_name(f"{prompt_text} You can also type it first.", other_stats, [], answers)


def _parse_remainder(
    parsed: ParsedRoll, parts: Sequence[Part], names: Names, answers: Answers
) -> ParsedRoll:
    """Add the skill, difficulty, trailing words and step count in `parts` to `parsed`."""
    # A skill's name can end in a number or contain "vs", so it takes precedence over notation.
    skill = name_lookup.search_skill(parts, names)
    parts, step_count = split_steps(_merge_skill(parts, skill) if skill else parts)
    parts = _demote_prose(parts)
    before, difficulty_part, after = _split_at_difficulty(parts)
    difficulty = _parse_difficulty(difficulty_part, answers) if difficulty_part else None
    skill_text, trailing_words = _format_words(before), _format_words(after)
    if not parsed.stat and (stat := name_lookup.find_stat(trailing_words, names)):
        parsed, trailing_words = parsed._replace(stat=stat), ""
    return parsed._replace(
        skill=skill_text,
        difficulty=difficulty,
        trailing_words=trailing_words,
        step_count=step_count,
    )


def _merge_skill(parts: Sequence[Part], skill: NameMatch) -> list[Part]:
    """Replace the parts of `skill` with one word."""
    run = parts[skill.start : skill.end]
    is_prose = len(run) == 1 and run[0].kind is PartKind.WORD and run[0].text.isalpha()
    has_words_before = skill.start and parts[skill.start - 1].kind is PartKind.WORD
    text = run[0].text if is_prose and has_words_before else skill.name
    word = Part(PartKind.WORD, text, run[0].start, run[-1].end)
    return [*parts[: skill.start], word, *parts[skill.end :]]


def _demote_prose(parts: Sequence[Part]) -> list[Part]:
    """Relabel as words the notation inside a phrase: `Catch-22`, `shoot at 3 guards`."""
    difficulty_count = sum(part.kind is PartKind.DIFFICULTY for part in parts)
    demoted = list(parts)
    if len(parts) > 1 and parts[0].text.startswith("+ ") and parts[1].kind is PartKind.WORD:
        # In `DEX + 50 Cal`, the plus sign introduces a skill that the sheet lacks.
        demoted[0] = parts[0]._replace(kind=PartKind.WORD, text=parts[0].text[2:])
    for index, part in enumerate(parts[1:], 1):
        previous = parts[index - 1]
        if previous.kind is not PartKind.WORD:
            continue
        precedes_word = index + 1 < len(parts) and parts[index + 1].kind is PartKind.WORD
        is_hyphenated = part.keyword == "-" and previous.end == part.start and " " not in part.text
        if is_hyphenated or (
            part.keyword in _PROSE_MARKERS and (difficulty_count > 1 or precedes_word)
        ):
            difficulty_count -= part.kind is PartKind.DIFFICULTY
            demoted[index] = part._replace(kind=PartKind.WORD)
    return demoted


def _is_bare_difficulty(part: Part) -> bool:
    return part.kind is PartKind.NUMBER and (part.amount or 0) <= max(DIFFICULTIES)


def _split_at_difficulty(parts: list[Part]) -> tuple[list[Part], Part | None, list[Part]]:
    difficulties = [part for part in parts if part.kind is PartKind.DIFFICULTY]
    if len(difficulties) > 1:
        raise UserError(f"{quote_text(join_parts(parts))} gives two difficulties. {USAGE_HINT}")
    content = [part for part in parts if part.kind is not PartKind.SEPARATOR]
    if content and not difficulties:
        first, last = content[0], content[-1]
        if last.kind is PartKind.MARKER:  # "dex vs" is prompted for its difficulty
            return parts[: parts.index(last)], None, []
        if (
            (len(content) > 1 and content[-2].kind is PartKind.MARKER)
            or _is_bare_difficulty(last)
            or (len(content) == 1 and last.text == last.amount_text)
        ):
            difficulties = [last]
        elif _is_bare_difficulty(first):
            difficulties = [first]
    if not difficulties:
        return parts, None, []
    index = parts.index(difficulties[0])
    return parts[:index], difficulties[0], parts[index + 1 :]


def _format_words(parts: Sequence[Part]) -> str:
    """Return `parts` without the punctuation around them. Reject notation that GT lacks."""
    content = [part for part in parts if part.kind is not PartKind.SEPARATOR]
    if not content:
        return ""
    has_words = any(part.kind in {PartKind.WORD, PartKind.MARKER} for part in content)
    if not has_words or any(part.kind in _MODIFIER_KINDS for part in content):
        raise UserError(
            f"I can't place {quote_text(join_parts(content))}. A GT roll has no modifiers: the GM "
            f"sets the difficulty. {USAGE_HINT} `-1d` or `+1d` changes the number of dice."
        )
    if any("<" in part.text and part.text.strip("<") == "" for part in content):
        raise UserError(f"A GT die succeeds at or above the difficulty, never below. {USAGE_HINT}")
    start, end = parts.index(content[0]), parts.index(content[-1]) + 1
    for part in parts[end:]:
        text = join_parts(parts[start:end])
        if not (part.text in "!?" or (part.text == ")" and text.count("(") > text.count(")"))):
            break
        end += 1
    return join_parts(parts[start:end])


def _parse_difficulty(part: Part, answers: Answers) -> int:
    if part.amount is None or part.amount not in DIFFICULTIES:
        raise UserError(
            "A difficulty is a whole number from 1 to 10, not "
            f"{quote_text(part.amount_text or part.text)}. {USAGE_HINT}"
        )
    if part.keyword != ">" or part.amount == max(DIFFICULTIES):
        return part.amount
    prompt_text = (
        f"A die that equals the difficulty succeeds. Which do you mean by {quote_text(part.text)}?"
    )
    options = (
        Option(str(value), f"Difficulty {value}") for value in (part.amount, part.amount + 1)
    )
    return int(answers.require_choice(prompt_text, options))
