"""Lexical rules of sheet text: sections, labels, quotes, brackets and lists."""

import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import cached_property

from bot.engine.errors import UserError
from bot.engine.text import normalize_whitespace

NAME_SECTION = "name"
SYSTEM_SECTION = "system"
NOTES_SECTION = "notes"
SCORES_SECTION = "scores"
CONDITIONS_SECTION = "conditions"
COUNTERS_SECTION = "counters"
_COMMON_LABELS = {
    "name": NAME_SECTION,
    "character name": NAME_SECTION,
    "character": NAME_SECTION,
    "system": SYSTEM_SECTION,
    "game": SYSTEM_SECTION,
    "notes": NOTES_SECTION,
    "note": NOTES_SECTION,
}
# Common on paper sheets, with no field in either game.
NOTE_LABEL = re.compile(
    r"(?i)(?:(?:max|current|total|starting) )?"
    r"(?:age|height|weight|born|gender|sex|pronouns|race|species|class|occupation|player|concept"
    r"|level|lvl|xp|exp|experience|hp|(?:hit|health|experience|skill|luck) ?(?:points|pts)|health"
    r"|wounds|damage|ac|ammo|ammunition|bullets|rounds|money|cash|credits|gold|dollars|luck|threat"
    r"|(?:skill )?slots|total|points|adjusters|dice|session|chapter|page|year|date|version"
    r"|gear|equipment|inventory|items|possessions|loot|background|backstory|bio|biography"
    r"|description|appearance|personality|goals?|contacts|allies|enemies|life ?paths?|extras"
    r"|(?:session|campaign|gm|other) notes)"
)
SCORE_GROUP_LABEL = re.compile(
    r"(?i)(?:(?:physical|mental|social|body|mind|core|main|base|primary|secondary|my|ability"
    r"|abilities|characteristics|attributes?|stats?|statistics|scores|ranks|skills?|and|&) ?)+"
)
EMPHASIS = re.compile(r"(?<!\w)(\*{1,3}|_{1,2}|`)(?=\S)([^*_`]+)\1(?!\w)")
_QUOTED = re.compile(r'(?<!\w)"(?:[^"]|"")*"|“[^“”]*”')
_QUOTED_OR_EMPHASIS = re.compile(f"{_QUOTED.pattern}|{EMPHASIS.pattern}")
_BRACKETED = re.compile(r"\([^()]*\)")
_BULLET = re.compile(
    r"(?:\d{1,2}[.)]\s|\[[ xX]\]|<a?:\w+:\d+>|:[a-z_]{2,32}:|\d\ufe0f?\u20e3|\.{2,}+|_{2,}+"
    r"""|[-+#~](?!\d)|[^-+#~\w"“'‘(\[$€£¥.¿¡@])*+"""
)
_REMARK_START = re.compile(r"[(!]|(?<=\d\d) ?\+| [-–—]+ | ?(?:#|//|<-|[-=]>|[^\x00-\x7f\w\s–—])")
SECOND_VALUE = re.compile(r"(?<=\d)(?:(?: ?/ ?| (?:out )?of )\d++| ?\(\d{2,3}\))")  # DEX 64/65
VERBATIM_PREFIX = "> "  # marks a line of notes that would otherwise parse as sheet data
EXPORT_EMPTY_MARKERS = frozenset({"", "none", "n/a", "-"})  # every export quotes these as names
EMPTY_MARKERS = EXPORT_EMPTY_MARKERS | {"none yet", "nothing yet"}
LIST_REMARK = re.compile(r"(?i)no .{0,30}(?:skill|trait)s\.?|etc\.?")  # in a list, but no entry
_DELIMITER_VARIANTS = str.maketrans("，；：（）、[]", ",;:(),()")
MAX_SCORE_LENGTH = 300  # longer text is not matched against the score patterns, which backtrack


@dataclass(frozen=True)
class Vocabulary:
    """The section labels and token predicates of one game's sheets."""

    sections: Mapping[str, str]  # maps a label to its section
    value_pattern: re.Pattern[str]  # a number, rank or training
    normalize_value: Callable[[str], str]  # gives equal results for synonyms, as Great and 6 are
    matches_score: Callable[[str], bool]  # whether text is a built-in name with its value
    is_builtin_name: Callable[[str], bool]  # whether text names a built-in stat or skill
    default_list_section: str  # the section offered for a list that has no label
    valueless_sections: Collection[str] = ()  # sections whose items have no value
    phrase_sections: Collection[str] = ()  # sections whose items often contain commas
    scalar_sections: Collection[str] = ()  # sections with one item
    unescaped_words: Collection[str] = ()  # labels and values that the first release lacks
    abbreviations: Collection[str] = ()  # of built-in names, but also ordinary words

    def is_value(self, text: str) -> bool:
        return bool(self.value_pattern.fullmatch(text))

    def is_score(self, text: str) -> bool:
        return len(text) <= MAX_SCORE_LENGTH and self.matches_score(text)

    def find_score(self, text: str) -> str | None:
        """Return the score that `text` consists of, without a remark as in `DEX 65 (quick)`."""
        starts = [match.start() for match in _REMARK_START.finditer(text[:MAX_SCORE_LENGTH])]
        prefixes = [text, *(text[:start].rstrip() for start in reversed(starts[:3]))]
        return next(filter(self.is_score, prefixes), None)

    def ends_notes(self, text: str) -> bool:
        """Return whether `text` is a score even among notes, unlike `for 3` or `DEX 64/65`."""
        if SECOND_VALUE.search(text):
            return False
        return self.is_score(text) and bool(self.list_builtin_names(text))

    def list_builtin_names(self, text: str) -> list[str]:
        """Return the distinct built-in names in `text`. Only a leading one can have two words."""
        words = re.findall(r"[^\W\d_]+", text)
        return list(filter(self.is_builtin_name, dict.fromkeys([*words, " ".join(words[:2])])))

    def has_outer_value(self, text: str) -> bool:
        """Return whether the first or last word of `text` is a value."""
        words = re.findall(r"\w+", text)
        return any(map(self.is_value, words[:1] + words[-1:]))

    def find_section(self, text: str) -> str | None:
        """Return the section that `text` is the label of, ignoring trailing symbols."""
        match = re.fullmatch(r'([a-z]+(?: [a-z]+)?)[^\w":]*+(?::[ _.,;-]*)?', text.casefold())
        return match and self.labels.get(match[1])

    @cached_property
    def labels(self) -> dict[str, str]:
        return {**_COMMON_LABELS, **self.sections}

    @cached_property
    def label_pattern(self) -> re.Pattern[str]:
        """Matches a label in masked text. `remark` is a bracket, as in `Skills (5 slots):`."""
        label = f"(?P<label>(?ai:{'|'.join(sorted(self.labels, key=len, reverse=True))}))"
        # A dash replaces the colon only at the start of a line, unlike in "Big game - hunting".
        return re.compile(
            rf"(^)?(?<![^\s;,.|]){label}(?(1)(?P<remark> \0+)?)"
            r"(?: ?[:=]|(?(1)(?: [-–—] |(?(remark)$|(?!)))|(?!)))"
        )


def split_list(text: str, empty_markers: Collection[str] = EMPTY_MARKERS) -> list[str]:
    """Split `text` at commas, semicolons and tabs that are outside quotes and brackets."""
    spans = (match.span() for match in re.finditer(r"[^,;\t]+", mask_enclosed_text(text)))
    items = (text[start:end].strip() for start, end in spans)
    return [item for item in items if item.casefold() not in empty_markers and item != '""']


def split_brackets(item: str) -> tuple[str, str]:
    """Split `Military Training (swimming)` into the name and the bracketed text."""
    masked = mask_enclosed_text(item, mask_brackets=False).rstrip("*_. ")
    if (start := masked.find("(")) >= 0 and masked.endswith(")"):
        return item[:start].strip(), item[start + 1 : len(masked) - 1].strip()
    if "(" in mask_enclosed_text(item):
        raise UserError("A bracket is opened and never closed.")
    return item.strip(), ""


def split_bullet(text: str) -> tuple[str, str]:
    """Split leading decoration, such as a bullet, border or emoji, from `text`."""
    match = _BULLET.match(text)
    end = match.end() if match else 0
    return text[:end].strip(), text[end:]


def has_words(text: str) -> bool:
    return any(map(str.isalnum, text))


def is_quoted(text: str) -> bool:
    return bool(_QUOTED.fullmatch(text))


def strip_emphasis(text: str) -> str:
    """Return `text` without the Markdown emphasis that is outside quotes."""
    return _QUOTED_OR_EMPHASIS.sub(lambda match: match[2] or match[0], text)


def strip_markup(text: str) -> str:
    """Return `text` without enclosing quotes or Markdown emphasis."""
    text = text.strip()
    if is_quoted(text):
        return normalize_whitespace(text[1:-1].replace('""', '"'))
    return normalize_whitespace(strip_emphasis(text))


def mask_enclosed_text(text: str, *, mask_brackets: bool = True) -> str:
    """Replace quoted and bracketed spans with NUL characters, preserving every index."""
    text = _QUOTED.sub(lambda match: "\0" * len(match[0]), text).translate(_DELIMITER_VARIANTS)
    return _BRACKETED.sub(lambda match: "\0" * len(match[0]), text) if mask_brackets else text
