"""Adding Conditions to a TurboPulp sheet."""

from bot.engine.conditions import require_targets, validate_condition
from bot.engine.house_rules import HouseRules
from bot.engine.prompts import Answers, Option
from bot.engine.text import quote_text
from bot.engine.turbopulp.rules import CORE_SKILLS
from bot.engine.turbopulp.sheet import Condition, Sheet
from bot.engine.turbopulp.skill_parser import parse_skill_list


def add_condition(
    sheet: Sheet, name: str, skills: str, penalty: int, rules: HouseRules, answers: Answers
) -> Sheet:
    name = validate_condition(sheet, name, penalty)
    if skills.strip():
        targets = parse_skill_list(skills, sheet.list_recognized_skills(rules))
    else:
        question = f"Which skills does {quote_text(name)} hit?"
        targets = require_affected_skills(question, sheet, rules, answers)
    return sheet.with_condition(Condition(name, targets, penalty))


def require_affected_skills(
    question: str, sheet: Sheet, rules: HouseRules, answers: Answers
) -> tuple[str, ...]:
    options = [Option(name, name, CORE_SKILLS.get(name, "")) for name in sheet.list_skills(rules)]
    return require_targets(question, options, "skills", answers)
