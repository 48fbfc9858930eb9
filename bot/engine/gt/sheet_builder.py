"""The form that creates a GT character."""

from msgspec import structs

from bot.engine import limits
from bot.engine.errors import UserError
from bot.engine.gt.sheet import STANDARD_STATS, VOCABULARY, Sheet, format_stat
from bot.engine.gt.sheet_parser import parse_sheet
from bot.engine.house_rules import HouseRules
from bot.engine.parsing.sheet_scanner import scan_sheet
from bot.engine.prompts import NAME_FIELD, Answers, FormField, FormRequiredError
from bot.engine.text import normalize_whitespace

_UNNAMED_TITLE = "A new GT character"


def require_name(initial_sheet: Sheet, rules: HouseRules, answers: Answers) -> str:
    """Ask for the sheet in the same form, since Discord cannot open one modal from another."""
    return answers.require_form(_make_form("", initial_sheet, rules))[0]


def build_sheet(name: str, initial_sheet: Sheet, rules: HouseRules, answers: Answers) -> Sheet:
    form = _make_form("" if _UNNAMED_TITLE in answers.entries else name, initial_sheet, rules)
    *_, stats, skills, notes = values = answers.require_form(form)
    separator = "\n" if "\n" in skills.strip() else " "
    try:
        scanned = scan_sheet(f"Stats: {stats}\nSkills:{separator}{skills}", VOCABULARY, answers)
        scanned.notes[:0] = filter(None, map(normalize_whitespace, notes.splitlines()))
        sheet = parse_sheet(scanned, rules, answers)
    except UserError as error:
        raise form.with_input(values, str(error)) from None
    return structs.replace(
        initial_sheet,
        conditions=sheet.merge_with(initial_sheet).conditions,
        stats=sheet.stats,
        skills=sheet.skills,
        notes=scanned.notes_text,
    )


def _make_form(name: str, initial_sheet: Sheet, rules: HouseRules) -> FormRequiredError:
    stat_lines = {stat: f"{stat} " for stat in STANDARD_STATS} | {
        stat: format_stat(stat, value) for stat, value in initial_sheet.stats.items()
    }
    slot_hint = f" You have {rules.skill_slots} slots." if rules.skill_slots else ""
    fields = [
        FormField(
            "Stats",
            "\n".join(stat_lines.values()),
            description="A number after each one you use, like DEX 65. Add any others.",
            max_length=limits.MAX_SHEET_LENGTH,
        ),
        FormField(
            "Skills",
            ", ".join(skill.format_text() for skill in initial_sheet.skills),
            placeholder="Glock 19 (specialist), Running, Military Training (swimming, sneaking)",
            description=f"Anything at all, with commas between.{slot_hint}",
            max_length=limits.MAX_SHEET_LENGTH,
            required=False,
        ),
        FormField("Notes", initial_sheet.notes, max_length=limits.MAX_SHEET_LENGTH, required=False),
    ]
    if name:
        return FormRequiredError(f"New GT character: {name}", fields)
    return FormRequiredError(_UNNAMED_TITLE, [NAME_FIELD, *fields])
