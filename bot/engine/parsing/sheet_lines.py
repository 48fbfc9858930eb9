"""Separation of each line of sheet text into its content and its decoration."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from bot.engine import limits
from bot.engine.parsing.sheet_syntax import (
    EMPHASIS,
    NOTE_LABEL,
    VERBATIM_PREFIX,
    Vocabulary,
    has_words,
    mask_enclosed_text,
    split_bullet,
    strip_emphasis,
)
from bot.engine.parsing.sheet_tables import LineKind, SourceLine, iter_source_lines
from bot.engine.prompts import Answers
from bot.engine.text import normalize_whitespace

_FILE_SYNTAX = re.compile(r"```\w*|\"?sep=.?\"?")
_LEADER = re.compile(r"(?<=[^\W\d_]) ?(?:[.·…_-]{2,}+|[-=]>|[→⇒…]) ?(\w+)$")  # DEX ..... 65
_COLUMN_GAP = re.compile(r"(?<=[^\s:]) {2,}+(?=(?:[^\W\d_]++ ?){1,3}: )")  # A: 1    B: 2
_NUMBERED_LABEL = re.compile(r"(?i)^(skill|trait|condition) #?\d{1,2}:")
_SPOILER = re.compile(r"\|\|([^|]+)\|\|")
_MIRRORED = str.maketrans("<>«»◄►◀▶【】", "><»«►◄▶◀】【")


class Style(NamedTuple):
    """The formatting that distinguishes a heading from the items under it."""

    bullet: str  # "", "emoji", "symbol", or "aside" for Discord's subtext and block quote
    is_emphasized: bool
    is_uppercase: bool


class Line(NamedTuple):
    number: int
    raw_text: str
    text: str  # without decoration
    kind: LineKind
    style: Style
    is_heading: bool
    indent: int
    follows_gap: bool  # the previous line is blank or only decoration


def list_lines(text: str, vocabulary: Vocabulary, answers: Answers) -> list[Line]:
    """Return the lines that have content, with wrapped lines joined."""
    lines: list[Line] = []
    if len(text.splitlines()) > limits.MAX_SHEET_LENGTH:
        _check_length(text)
    length = 0
    for line in _iter_lines(text, vocabulary, answers):
        # Twice the sheet limit allows for titles and column keys, and bounds the parsing time.
        if (length := length + len(line.text)) > 2 * limits.MAX_SHEET_LENGTH:
            _check_length(text)
        if lines and _is_continuation(lines[-1], line):
            previous = lines.pop()
            line = _join_lines(previous, line, f"{previous.text} {line.text}")
        elif _is_detached_value(lines, line, vocabulary):
            previous = lines.pop()._replace(is_heading=False)
            line = _join_lines(previous, line, f"{previous.text.rstrip(':')}: {line.text}")
        lines.append(line)
    return lines


def _check_length(text: str) -> None:
    hint = "Shorten the notes."
    limits.check_limit(limits.MAX_SHEET_LENGTH, len(text), "characters on a sheet", hint)


def _iter_lines(text: str, vocabulary: Vocabulary, answers: Answers) -> Iterator[Line]:
    follows_gap = False
    for source in iter_source_lines(text, vocabulary, answers):
        line = _parse_line(source, vocabulary, follows_gap)
        has_content = has_words(line.text) or line.raw_text.startswith(VERBATIM_PREFIX)
        follows_gap = not has_content or bool(_FILE_SYNTAX.fullmatch(line.raw_text))
        if not follows_gap:
            yield line


def _parse_line(source: SourceLine, vocabulary: Vocabulary, follows_gap: bool) -> Line:
    text = strip_emphasis(normalize_whitespace(_COLUMN_GAP.sub("; ", source.text)))
    text = _SPOILER.sub(lambda match: match[1] if vocabulary.is_value(match[1]) else match[0], text)
    prefix, text = split_bullet(text)
    suffix = ""
    if prefix:
        stripped = text.rstrip(f"{prefix}{prefix.translate(_MIRRORED)} " * (not has_words(prefix)))
        # A border is spaced or repeated, unlike the end of "# C#".
        if len(text) - len(stripped) > 1:
            text, suffix = stripped, text[len(stripped) :].strip()
    if is_bracketed := bool(re.fullmatch(r"\[[^\[\]]+\]", text)):
        text = text[1:-1].strip()
    text = _NUMBERED_LABEL.sub(r"\1:", text)
    if (leader := _LEADER.search(text)) and vocabulary.is_value(leader[1]):
        text = f"{text[: leader.start()]}: {leader[1]}"
    if prefix == suffix and prefix in {"*", "#", "+"}:  # the sides of a box
        prefix = suffix = ""
    raw_text = normalize_whitespace(source.text)
    is_emoji = any(char >= "\u2600" and char not in "➤➢➔➜" for char in prefix)
    is_heading = prefix.startswith("#") or bool(suffix) or is_bracketed
    bullet = "emoji" if is_emoji else "aside" if prefix in {"-#", ">"} else "symbol"
    style = Style(
        bullet="" if is_heading or not prefix else bullet,
        is_emphasized=bool(EMPHASIS.fullmatch(raw_text.removeprefix(f"{prefix} "))),
        is_uppercase=text.isupper(),
    )
    is_heading |= text.endswith(":")
    indent = len(source.text) - len(source.text.lstrip())
    return Line(source.number, raw_text, text, source.kind, style, is_heading, indent, follows_gap)


def _join_lines(first: Line, second: Line, text: str) -> Line:
    return first._replace(raw_text=f"{first.raw_text} {second.raw_text}", text=text)


def _is_detached_value(lines: list[Line], line: Line, vocabulary: Vocabulary) -> bool:
    """Return whether `line` is the value of the name that ends `lines`, as in a pasted table."""
    if not lines or line.is_heading or line.style.bullet or not vocabulary.is_value(line.text):
        return False
    *earlier_texts, name = (previous.text.rstrip(":") for previous in lines[-2:])
    # After another name or value, the layout may be values above names, or column by column.
    return bool(vocabulary.is_builtin_name(name) or NOTE_LABEL.fullmatch(name)) and not any(
        vocabulary.is_builtin_name(text) or vocabulary.is_value(text) for text in earlier_texts
    )


def _is_continuation(previous: Line, line: Line) -> bool:
    if previous.raw_text.startswith(VERBATIM_PREFIX) or line.style.bullet or line.follows_gap:
        return False
    is_wrapped_item = previous.style.bullet and line.indent > previous.indent
    return bool(is_wrapped_item and line.text[:1].islower()) or (
        previous.text.endswith(",") and "(" in mask_enclosed_text(previous.text[-500:])
    )
