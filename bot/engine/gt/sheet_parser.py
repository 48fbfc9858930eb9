"""Parsing of a GT sheet from scanned text."""

import re
from dataclasses import dataclass, field

from msgspec import structs

from bot.engine import limits
from bot.engine.conditions import order_sheet_items, split_condition, validate_condition
from bot.engine.errors import UserError
from bot.engine.gt.conditions import parse_stat_list, require_affected_stats
from bot.engine.gt.rules import MAX_ADJUSTERS, Stat, Training
from bot.engine.gt.sheet import (
    COMMON_STAT_PATTERN,
    PROFICIENCY_PATTERN,
    SKILLS_SECTION,
    STAT_ABBREVIATIONS,
    VOCABULARY,
    Condition,
    Sheet,
    Skill,
    find_misspelled_stat,
    is_ambiguous_stat,
    is_non_stat_number,
    normalize_stat_name,
    parse_training,
)
from bot.engine.house_rules import HouseRules
from bot.engine.parsing.name_matching import find_exact_name, is_alphabetic_name, validate_name
from bot.engine.parsing.sheet_items import (
    NOTE_OPTION,
    ScannedSheet,
    SheetItem,
    add_line_context,
    require_interpretation,
)
from bot.engine.parsing.sheet_syntax import (
    CONDITIONS_SECTION,
    EMPTY_MARKERS,
    EXPORT_EMPTY_MARKERS,
    MAX_SCORE_LENGTH,
    NOTES_SECTION,
    SCORES_SECTION,
    SECOND_VALUE,
    has_words,
    is_quoted,
    mask_enclosed_text,
    split_brackets,
    split_list,
    strip_markup,
)
from bot.engine.prompts import Answers
from bot.engine.text import (
    escape_markdown,
    make_name_key,
    normalize_punctuation,
)

_USAGE_HINT = "Write stats like `DEX 65, STR 47`, and skills like `Skills: Glock 19 (specialist)`."
_NAME_THEN_VALUE = (
    r"(?P<name>[^\d:=(]*[^\d:=( -])(?: ?\([A-Za-z]{3}\))?"  # as in "Dexterity (DEX)"
    r"(?: ?[:=(] ?| - |[ -]?)(?P<value>\d{1,99})"
    rf"(?:[.,]00?|{SECOND_VALUE.pattern})?\)?"
)
_VALUE_THEN_NAME = r"(?P<value>\d{1,99}) (?P<name>[^\W\d_]+)"
_STAT_SEPARATOR = r"(?:\.?$| ?[|/&] ?|\.? )(?:and )?"
_STAT_PATTERNS = [
    re.compile(pattern + _STAT_SEPARATOR) for pattern in (_NAME_THEN_VALUE, _VALUE_THEN_NAME)
]
# "Glock 19: specialist", "Glock 19 x2" and the like, for "Glock 19 (specialist)".
_DETAIL_SEPARATOR = re.compile(
    r"(?i): ?| [-–—] | (?=(?:x2|spec\.?|speciali(?:st|[sz]ed)|[12] slots?)$)"
)
# A mark whose meaning only the author knows, as in "Glock 19 *".
_TRAILING_MARK = re.compile(r"(?<=\w) ?([*†★☆⭐🌟✓✔✅●○◆][*†★☆⭐🌟✓✔✅●○◆\ufe0f ]*)$")


def parse_sheet(scanned: ScannedSheet, rules: HouseRules, answers: Answers) -> Sheet:
    parser = _Parser(scanned, answers)
    for item in order_sheet_items(scanned.items, VOCABULARY):
        with add_line_context(item):
            parser.parse_item(item)
    return parser.sheet


@dataclass
class _Parser:
    scanned: ScannedSheet
    answers: Answers
    sheet: Sheet = field(default_factory=Sheet)

    def parse_item(self, item: SheetItem) -> None:
        text = item.text if self.scanned.is_export else item.text.removeprefix("and ")
        pairs = _split_stats(text)
        if item.section == CONDITIONS_SECTION:
            self._parse_condition(item)
        elif VOCABULARY.is_value(text) and not self.scanned.is_export:
            self.scanned.move_to_notes(item)
        elif item.section == SKILLS_SECTION:
            if self.scanned.is_export or not find_misspelled_stat(text):
                self._parse_skill(item, text)
            elif stat := self._require_stat_or_skill(item, text):
                self._add_stat(stat, pairs[0][1])
        elif pairs and not _has_explicit_training(text):
            for name, value, source in pairs:
                self._parse_stat(item._replace(text=source), name, value)
                alias = re.search(r"\(([A-Za-z]{3})\)", source.removeprefix(name))
                is_remark = alias and alias[1].upper() != STAT_ABBREVIATIONS.get(name.lower())
                if is_remark and source not in self.scanned.moved_lines:  # "DEX (old) 65"
                    self.scanned.move_to_notes(item._replace(text=source))
        elif _is_malformed_stat(text):
            raise UserError(
                f"I expected a stat and a number from 0 to {limits.MAX_STAT_VALUE}. {_USAGE_HINT}"
            )
        elif _has_explicit_training(text):
            self._parse_skill(item, text)
        else:
            self.scanned.move_to_notes(item)

    def _parse_condition(self, item: SheetItem) -> None:
        name, penalty, stats_text = split_condition(item.text, "Wounded (-1d DEX, AGI)")
        name = validate_condition(self.sheet, name, penalty)  # before any prompt
        try:
            stats = parse_stat_list(stats_text, self.sheet) if stats_text else None
        except UserError:  # a description, as in "Wounded (left leg)"
            stats = None
            self.scanned.move_to_notes(item)
        if stats is None:
            question = f"{item.location}: which stats does this Condition take dice from?"
            stats = require_affected_stats(question, self.sheet, self.answers)
        self.sheet = self.sheet.with_condition(Condition(name, stats, penalty))

    def _require_stat_or_skill(self, item: SheetItem, text: str) -> str | None:
        stat = find_misspelled_stat(text)
        choices = {f"The stat {stat}": stat, "A skill": None}
        if not require_interpretation(self.answers, item, f"did you mean {stat}?", choices):
            self._add_skill(Skill(_parse_skill_name(text)))
            return None
        return stat

    def _parse_stat(self, item: SheetItem, name: str, value: int) -> None:
        is_literal = self.scanned.is_export or is_quoted(name)
        if is_literal or make_name_key(name) in STAT_ABBREVIATIONS:
            self._parse_stat_value(item, strip_markup(name), value)
            return
        is_counter = SECOND_VALUE.search(item.text)  # as in "Mana: 40/90"
        if is_counter or is_non_stat_number(name, value) or not is_alphabetic_name(name):
            self.scanned.move_to_notes(item)
            return
        selected: str | None = normalize_stat_name(name)
        is_among_stats = item.section == SCORES_SECTION or COMMON_STAT_PATTERN.fullmatch(name)
        if is_ambiguous_stat(name, value) or not is_among_stats:
            similar = find_misspelled_stat(item.text)
            choices: dict[str, str | None] = {f"The stat {similar}": similar} if similar else {}
            choices[f"A stat called {name}"] = name
            if not is_among_stats and ":" not in item.text:
                choices["A skill"] = item.text
            choices[NOTE_OPTION] = None
            question = f"did you mean {similar}?" if similar else "is this a stat that you roll?"
            selected = require_interpretation(self.answers, item, question, choices)
        if selected == item.text:
            self._add_skill(Skill(_parse_skill_name(item.text)))
        elif selected:
            self._add_stat(selected, value)
        else:
            self.scanned.move_to_notes(item)

    def _parse_stat_value(self, item: SheetItem, name: str, value: int) -> None:
        """Add a stat whose `value` may be followed by another, as in `DEX 64/65`."""
        match = SECOND_VALUE.search(item.text)
        second_value = int(re.sub(r"\D", "", match[0])) if match else value
        if not match or second_value == value:
            self._add_stat(name, value)
            return
        # A sheet has no field for burned points, so the text is also kept as a note.
        self.scanned.move_to_notes(item._replace(section=NOTES_SECTION))  # and not as a counter
        selected: int | None = second_value
        if "(" in match[0] or not Stat(name, second_value, MAX_ADJUSTERS).matches_value(value):
            name = normalize_stat_name(name)
            values = (number for number in (value, second_value) if number <= limits.MAX_STAT_VALUE)
            choices = {f"{name} {number}": number for number in values}
            question = "which is the stat's value before any burn?"
            selected = require_interpretation(
                self.answers, item, question, {**choices, NOTE_OPTION: None}
            )
        if selected is not None:
            self._add_stat(name, selected)

    def _add_stat(self, text: str, value: int) -> None:
        name = normalize_stat_name(text)
        if find_exact_name(name, self.sheet.stats):
            raise UserError(f"{escape_markdown(name)} is on the sheet twice.")
        self.sheet = self.sheet.with_stat(name, value)

    def _parse_skill(self, item: SheetItem, text: str) -> None:
        head, _, remark = text.partition(") ")
        if (
            remark
            and not self.scanned.is_export
            and "(" in mask_enclosed_text(head)
            and '"' not in head
        ):
            text = f"{head})"
            self.scanned.move_to_notes(item)
            if parse_training(remark.strip("()-–: ")):  # "Driving (cars) (specialist)"
                text = f"{split_brackets(text)[0]} ({remark.strip('()-–: ')})"
        name, detail = split_brackets(text) if self.scanned.is_export else _split_detail(text)
        name = _parse_skill_name(name)
        empty_markers = EXPORT_EMPTY_MARKERS if self.scanned.is_export else EMPTY_MARKERS
        details = split_list(detail, empty_markers)
        trainings = set(map(parse_training, details))
        is_list = self.scanned.is_export or (
            trainings == {None} and len(details) > 1 and split_brackets(text)[1]
        )
        if match := re.match(r"(?i)(?:category|covers):", detail):
            self._add_skill(_make_category(name, split_list(detail[match.end() :])))
        elif len(trainings) <= 1 and None not in trainings:
            self._add_skill(Skill(name, next(iter(trainings), None) or Training.TRAINED))
        elif trainings == {Training.NOVICE, Training.TRAINED} and "slot" in detail:
            self._add_skill(Skill(name, Training.NOVICE))
        elif is_list and not any(map(PROFICIENCY_PATTERN.fullmatch, details)):
            self._add_skill(_make_category(name, details))
        else:
            self._require_training(item, text, name, details)

    def _require_training(self, item: SheetItem, text: str, name: str, details: list[str]) -> None:
        """Ask what the text after a skill's name means. Text that is not used becomes a note."""
        covers = [detail for detail in details if not parse_training(detail)]
        choices: dict[str, tuple[Skill | None, bool]] = {
            "Trained": (Skill(name), True),
            "Specialist (−2, two slots)": (Skill(name, Training.SPECIALIST), True),
        }
        if all(len(cover) <= limits.MAX_NAME_LENGTH and has_words(cover) for cover in covers):
            choices["A category (+2) that covers them"] = _make_category(name, covers), False
        if len(text) <= limits.MAX_NAME_LENGTH:
            choices["One trained skill, named as written"] = Skill(_parse_skill_name(text)), False
        choices[NOTE_OPTION] = None, True
        skill, is_note = require_interpretation(
            self.answers, item, "which training is this?", choices
        )
        if skill:
            self._add_skill(skill)
        if is_note and item not in self.scanned.unparsed_items:
            self.scanned.move_to_notes(item)

    def _add_skill(self, skill: Skill) -> None:
        if find_exact_name(skill.name, (existing.name for existing in self.sheet.skills)):
            raise UserError(
                "That skill is listed twice. For two slots, put `(specialist)` after it."
            )
        self.sheet = structs.replace(self.sheet, skills=(*self.sheet.skills, skill))


def _split_stats(text: str) -> list[tuple[str, int, str]]:
    """Return each (name, value, source text), or [] unless `text` consists of such pairs."""
    text, pairs, index = normalize_punctuation(text), [], 0
    while index < len(text) <= MAX_SCORE_LENGTH:
        match = next(filter(None, (pattern.match(text, index) for pattern in _STAT_PATTERNS)), None)
        if not match:
            return []
        pairs.append((match["name"], int(match["value"]), match[0].rstrip(" |/&")))
        index = match.end()
    return pairs


def _is_malformed_stat(text: str) -> bool:
    """Return whether `text` is a standard stat with an invalid value, as opposed to prose."""
    first_word, *other_words = re.findall(r"[^\W\d_]+|\d+", text) or [""]
    return VOCABULARY.is_builtin_name(first_word) and (
        len(other_words) < 2 or other_words[0].isdecimal()
    )


def _split_detail(text: str) -> tuple[str, str]:
    name, detail = split_brackets(text)
    if not detail and (mark := _TRAILING_MARK.search(name)):
        return name[: mark.start()], mark[1]
    if not detail and (match := _DETAIL_SEPARATOR.search(mask_enclosed_text(name), 1)):
        return name[: match.start()], name[match.end() :].rstrip(".")
    return name, detail


def _has_explicit_training(text: str) -> bool:
    is_one_item = not re.search("[(,;]", mask_enclosed_text(text))
    return is_one_item and bool(parse_training(_split_detail(text)[1]))


def _make_category(name: str, covers: list[str]) -> Skill:
    return Skill(name, Training.NOVICE, tuple(map(_parse_skill_name, covers)))


def _parse_skill_name(text: str) -> str:
    return validate_name(strip_markup(text.rstrip(".")), "skill's name")
