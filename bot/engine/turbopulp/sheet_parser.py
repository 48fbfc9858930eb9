"""Parsing of a TurboPulp sheet from scanned text."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import zip_longest

from msgspec import structs

from bot.engine import limits
from bot.engine.conditions import order_sheet_items, split_condition, validate_condition
from bot.engine.errors import UserError
from bot.engine.house_rules import HouseRules
from bot.engine.parsing.name_matching import (
    find_exact_name,
    find_prefix_matches,
    find_similar_names,
    validate_name,
)
from bot.engine.parsing.sheet_items import (
    NOTE_OPTION,
    ScannedSheet,
    SheetItem,
    add_line_context,
    require_interpretation,
)
from bot.engine.parsing.sheet_lists import is_labeled_number
from bot.engine.parsing.sheet_syntax import (
    CONDITIONS_SECTION,
    MAX_SCORE_LENGTH,
    NOTE_LABEL,
    has_words,
    is_quoted,
    mask_enclosed_text,
    split_list,
    strip_markup,
)
from bot.engine.prompts import Answers
from bot.engine.text import escape_markdown, format_list, normalize_punctuation
from bot.engine.turbopulp.conditions import require_affected_skills
from bot.engine.turbopulp.rules import CORE_SKILLS, RANKS, SPREADS, Rank
from bot.engine.turbopulp.sheet import (
    EXPERIENCE_SECTION,
    RAISED_IN_PLAY,
    SPECIAL_SECTION,
    TRAITS_SECTION,
    VOCABULARY,
    Condition,
    Sheet,
    is_ambiguous_trait,
    split_rank,
)
from bot.engine.turbopulp.skill_parser import (
    normalize_special_skill_name,
    parse_skill_list,
    parse_terms,
)

_USAGE_HINT = "Write skills like `Flair Great, Daring Good`, and Traits after `Traits:`."
_EXPERIENCE = re.compile(r"(?i)exp(?:erience)?(?: level)?:? (.+)|(\w+):? experience")
_DESCRIPTION_SEPARATOR = re.compile(r": | [-–—] | \(")
_OTHER_SKILLS = re.compile(r"(?i)(?:all |the )?(?:others?|rest|everything else|else)(?: skills)?")


def parse_sheet(scanned: ScannedSheet, rules: HouseRules, answers: Answers) -> Sheet:
    parser = _Parser(scanned, rules, answers)
    for item in order_sheet_items(scanned.items, VOCABULARY):
        with add_line_context(item):
            parser.parse_item(item)
    return parser.sheet


@dataclass
class _Parser:
    scanned: ScannedSheet
    rules: HouseRules
    answers: Answers
    sheet: Sheet = field(default_factory=Sheet)
    has_experience: bool = False
    has_descriptions: bool | None = None  # None until the user is asked

    def parse_item(self, item: SheetItem) -> None:
        match = item.section != SPECIAL_SECTION and _EXPERIENCE.fullmatch(item.text)
        if item.section == TRAITS_SECTION:
            self._parse_trait(item)
        elif item.section == CONDITIONS_SECTION:
            self._parse_condition(item)
        elif item.section == EXPERIENCE_SECTION:
            self._parse_experience(item, item.text)
        elif match and VOCABULARY.is_value(match[1] or match[2]):
            self._parse_experience(item, match[1] or match[2])
        else:
            self._parse_skill(item)

    def _parse_experience(self, item: SheetItem, text: str) -> None:
        word, _, rest = strip_markup(text).partition(" ")
        names = {name: rank for rank in SPREADS for name in (rank.label, str(rank.value))}
        if not (name := find_exact_name(word.removesuffix(".0"), names)):
            raise UserError(f"Experience is {format_list((rank.label for rank in SPREADS), 'or')}.")
        if self.has_experience and names[name] != self.sheet.experience:
            raise UserError("Experience is on the sheet twice.")
        self.sheet, self.has_experience = structs.replace(self.sheet, experience=names[name]), True
        rest = re.sub(rf"(?i)^(?:\(?(?:{names[name].value}|{names[name].label})\b\)?) ?", "", rest)
        if VOCABULARY.is_score(rest):
            self._add_ranks(rest)
        elif has_words(rest):
            self.scanned.move_to_notes(item._replace(text=f"Experience: {text}"))

    def _parse_skill(self, item: SheetItem) -> None:
        text = normalize_punctuation(strip_markup(item.text)).removeprefix("and ")
        skills = self.sheet.list_recognized_skills(self.rules)
        name, rank = split_rank(text) or ("", "")
        is_special = item.section == SPECIAL_SECTION
        is_prefix = len(name) > 2 and len(find_prefix_matches(name, skills)) == 1
        if name and (find_exact_name(name, skills) or (is_special and not is_labeled_number(text))):
            self._add_rank(name, rank)
        elif is_special or is_prefix or _starts_with_skill(text, skills):
            self._add_ranks(text)
        elif name and not (NOTE_LABEL.fullmatch(name) or _OTHER_SKILLS.fullmatch(name)):
            self._require_skill(item, name, rank, {})
        else:
            if VOCABULARY.is_score(score := " ".join(text.split()[:2])):
                self._add_ranks(score)  # as in "Flair Great with any sword"
            self.scanned.move_to_notes(item)

    def _require_skill(
        self, item: SheetItem, name: str, rank: str, other_choices: dict[str, str]
    ) -> None:
        """Ask about an unknown `name` with a rank. Each choice is a skill or a section."""
        similar = find_similar_names(name, self.sheet.list_recognized_skills(self.rules), 2)
        choices = {f"The skill {skill}": skill for skill in similar} | other_choices
        with suppress(UserError):
            choices[f"A special skill called {normalize_special_skill_name(name)}"] = name
        is_count = rank.isdecimal() and int(rank) not in Rank
        selected = ""
        if choices and (other_choices or not is_count):
            question = f"did you mean {similar[0]}?" if similar else "what is this?"
            selected = require_interpretation(
                self.answers, item, question, choices | {NOTE_OPTION: ""}
            )
        if selected == TRAITS_SECTION:
            self._add_trait(item.text)
            return
        if selected:
            self._add_rank(selected, rank)
        if len(re.findall(r"\w+", name)) > len(re.findall(r"\w+", selected)):
            self.scanned.move_to_notes(item)  # `name` has words that `selected` does not replace

    def _add_rank(self, name: str, rank: str) -> None:
        skills = self.sheet.list_recognized_skills(self.rules)
        skill = find_exact_name(name, skills) or normalize_special_skill_name(name)
        self._add_ranks(f"{skill} {rank}", skill)

    def _add_ranks(self, text: str, *new_skills: str) -> None:
        text, raised_count = re.subn(rf"(?i) ?\({RAISED_IN_PLAY}\)", "", text)
        if re.search(r"\+ ?\d| -\d", text):
            raise UserError(f"A skill has a rank, not a modifier. {_USAGE_HINT}")
        skills = [*self.sheet.list_recognized_skills(self.rules), *new_skills]
        usage_hint = f"{_USAGE_HINT} A skill of your setting's own goes after `Special:`."
        terms = parse_terms(normalize_punctuation(text), skills, usage_hint)
        for pair in zip_longest(terms, terms):
            ranks = [term for term in pair if isinstance(term, Rank)]
            names = [term for term in pair if isinstance(term, str)]
            if len(ranks) != 1 or len(names) != 1:
                raise UserError(f"Each skill takes one rank. {_USAGE_HINT}")
            if names[0] in self.sheet.ranks:
                raise UserError(f"{escape_markdown(names[0])} is on the sheet twice.")
            self.sheet = self.sheet.with_ranks({names[0]: ranks[0]})
            if raised_count and names[0] not in CORE_SKILLS:
                raised_skills = self.sheet.raised_in_play | {names[0]}
                self.sheet = structs.replace(self.sheet, raised_in_play=raised_skills)

    def _parse_trait(self, item: SheetItem) -> None:
        text = item.text if self.scanned.is_export else item.text.removeprefix("and ")
        if not self.scanned.is_export and is_ambiguous_trait(text) and (pair := split_rank(text)):
            self._require_skill(item, *pair, {"A Trait": TRAITS_SECTION})
        elif self._has_description(item, text):
            self._add_trait(text[: _find_description_start(text)])
            self.scanned.move_to_notes(item)
        else:
            self._add_trait(text)

    def _has_description(self, item: SheetItem, text: str) -> bool:
        """Return whether the Trait `text` ends in a description, asking once for the sheet."""
        if self.scanned.is_export or not _find_description_start(text):
            return False
        if len(text) > limits.MAX_TRAIT_LENGTH:
            return True
        if self.has_descriptions is None:
            self.has_descriptions = require_interpretation(
                self.answers,
                item,
                "is the text after a Trait's name a description?",
                {"Yes, keep each one in the notes": True, "No, keep each Trait as written": False},
            )
        return self.has_descriptions

    def _add_trait(self, text: str) -> None:
        trait = validate_name(strip_markup(text), "Trait", limits.MAX_TRAIT_LENGTH)
        if find_exact_name(trait, self.sheet.traits):
            raise UserError("That Trait is listed twice.")
        self.sheet = structs.replace(self.sheet, traits=(*self.sheet.traits, trait))

    def _parse_condition(self, item: SheetItem) -> None:
        name, penalty, skills_text = split_condition(item.text, "Wounded (-1 Daring, Ferocity)")
        quoted_skills = [
            normalize_special_skill_name(strip_markup(skill))
            for skill in split_list(skills_text)
            if is_quoted(skill)
        ]
        known_skills = [*self.sheet.list_recognized_skills(self.rules), *quoted_skills]
        name = validate_condition(self.sheet, name, penalty)  # before any prompt
        try:
            skills = parse_skill_list(skills_text, known_skills) if skills_text else None
        except UserError:  # a description, as in "Wounded (left leg)"
            skills = None
            self.scanned.move_to_notes(item)
        if skills is None:
            question = f"{item.location}: which skills does this Condition hit?"
            skills = require_affected_skills(question, self.sheet, self.rules, self.answers)
        self.sheet = self.sheet.with_condition(Condition(name, skills, penalty))


def _find_description_start(trait: str) -> int:
    """Return the index at which a description follows the name in `trait`, or else 0."""
    match = _DESCRIPTION_SEPARATOR.search(mask_enclosed_text(trait, mask_brackets=False))
    return match.start() if match else 0


def _starts_with_skill(text: str, skills: list[str]) -> bool:
    """Return whether `text` is skills and ranks, perhaps mistyped, as opposed to prose."""
    words = re.findall(r"[^\W\d_]+", text)
    if len(text) > MAX_SCORE_LENGTH or not words:
        return False
    is_abbreviated = all(len(w) > 2 and len(find_prefix_matches(w, skills)) == 1 for w in words)
    if is_abbreviated and len(re.findall(r"\d+", text)) == len(words) > 1:  # "Aud 4 / Dar 3"
        return True
    term_count = sum(bool(find_exact_name(word, [*skills, *RANKS])) for word in words)
    has_skill = any(find_exact_name(word, skills) for word in words[:2])
    is_short = len(words) <= 2 and bool(find_exact_name(words[0], skills))
    return is_short or (has_skill and term_count > len(words) / 2)
