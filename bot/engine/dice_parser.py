"""Conversion of `/dice` text into expressions, prompting where it has two interpretations."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from lark import Token, Tree, UnexpectedInput
from msgspec import structs

from bot.engine import limits
from bot.engine.dice import DieRoller
from bot.engine.dice_expression import (
    USAGE_HINT,
    Comparison,
    DiceTerm,
    Expression,
    ExpressionResult,
    iter_terms,
    roll_expressions,
)
from bot.engine.dice_phrases import iter_rewrites, rewrite_unsupported
from bot.engine.errors import UserError
from bot.engine.parsing.roll_grammar import parse_dice
from bot.engine.parsing.roll_text import (
    build_note,
    format_note_prompt,
    make_note_option,
    parse_roll_text,
    resembles_notation,
)
from bot.engine.prompts import NO_ANSWERS, Answers, ChoiceRequiredError, Option
from bot.engine.text import normalize_whitespace, quote_text, truncate_text

_Node = Tree[Token]

_DICE_FIELDS = re.compile(r"(\d*)( ?)(\D) ?(.+)")
_OPTION_FIELDS = re.compile(r"(\D*?) ?(-?\d+)?")
_OPERATOR_ALIASES = {"=>": ">=", "=<": "<=", "==": "=", "÷": "/", "x": "*"}
# Here × multiplies or repeats, so it must not normalize to the `x6` that always repeats.
_DICE_SYMBOLS = str.maketrans({"×": " x ", "≤": "<="})
_SPACED_REPEAT = re.compile(r"^(\s*\d+) ?# ?(?=\d*[dD][\d%])")
_CONFLICT_GROUPS = {"DROP": "KEEP", "TARGET": "COMPARISON"}


class DicePlan(NamedTuple):
    expressions: tuple[Expression, ...]
    note: str = ""

    @property
    def description(self) -> str:
        return ExpressionResult(expressions=self.expressions).subject

    def roll_dice(self, roller: DieRoller) -> ExpressionResult:
        return roll_expressions(self.expressions, roller)


def plan_dice(text: str, answers: Answers) -> DicePlan:
    """Parse `text` as it was typed, including its note, and check it against the limits."""
    roll, hash_note = parse_roll_text(_SPACED_REPEAT.sub(r"\1#", text))
    if "×" in text or "≤" in text:
        roll = parse_roll_text(text.translate(_DICE_SYMBOLS)).roll
    try:
        expressions, words = _parse_expressions(roll, answers)
    except UserError:
        if not (rewritten := _confirm_rewrite(roll, answers)):
            raise
        expressions, words = _parse_expressions(roll := rewritten, answers)
    if resembles_notation(words):
        expressions = _prompt_for_words(roll.removesuffix(words), words, expressions, answers)
    return DicePlan(expressions, build_note(text, words.lstrip(": "), hash_note))


def _confirm_rewrite(text: str, answers: Answers) -> str:
    """Return the supported form of invalid `text` once the user confirms it, or else ""."""
    rewritten = rewrite_unsupported(text)
    try:
        description = DicePlan(_parse_expressions(rewritten, NO_ANSWERS)[0]).description
    except UserError, ChoiceRequiredError:
        return ""
    option = Option("roll", _make_label(f"Roll {description}"))
    answers.require_choice(
        f"I can't roll {quote_text(text)} as typed. Did you mean this?", [option]
    )
    return rewritten


def _parse_expressions(text: str, answers: Answers) -> tuple[tuple[Expression, ...], str]:
    """Return the expressions in `text`, with repeats expanded, and its trailing words."""
    if not text:
        raise UserError(f"There are no dice in that. {USAGE_HINT}")
    # Checked before the recursive conversion, to bound its depth.
    limits.check_limit(limits.MAX_TERMS, text.count("("), "brackets", USAGE_HINT)
    try:
        tree = parse_dice(text)
    except UnexpectedInput as error:
        is_incomplete = getattr(getattr(error, "token", None), "type", "") == "$END"
        if is_incomplete:
            raise UserError(f"{quote_text(text)} is not complete. {USAGE_HINT}") from None
        unparsed = quote_text(text[error.pos_in_stream :])
        raise UserError(f"I can't read {unparsed} as dice or a number. {USAGE_HINT}") from None
    if rewritten := _resolve_collision(tree, text, answers):
        return _parse_expressions(rewritten, answers)
    requests = [_build_request(node) for node in tree.children if isinstance(node, Tree)]
    words = "".join(node for node in tree.children if isinstance(node, Token))
    return _expand_repeats(requests), words.strip()


def _expand_repeats(requests: Sequence[tuple[Expression, int]]) -> tuple[Expression, ...]:
    typed_terms = list(iter_terms(expression for expression, _ in requests))
    limits.check_limit(limits.MAX_TERMS, len(typed_terms), "parts in a sum", USAGE_HINT)
    roll_count = sum(count for _, count in requests)
    limits.check_limit(limits.MAX_EXPRESSIONS, roll_count, "rolls at once", USAGE_HINT)
    expressions = tuple(expression for expression, count in requests for _ in range(count))
    terms = list(iter_terms(expressions))
    dice_count = sum(term.count for term in terms if term.sides)
    limits.check_limit(limits.MAX_DICE, dice_count, "dice", USAGE_HINT)
    limits.check_limit(limits.MAX_REPEATED_TERMS, len(terms), "parts with repeats", USAGE_HINT)
    return expressions


def _prompt_for_words(
    body: str, words: str, expressions: tuple[Expression, ...], answers: Answers
) -> tuple[Expression, ...]:
    """Prompt for whether `words` change the dice in `body`. They stay in the note either way."""
    plain = DicePlan(expressions)
    candidates: dict[str, tuple[Expression, ...]] = {}
    for rewritten in iter_rewrites(body.rstrip(" ,;"), words):
        with suppress(UserError, ChoiceRequiredError):
            candidate, unparsed = _parse_expressions(rewritten, NO_ANSWERS)
            if candidate != expressions and not unparsed:
                candidates[_make_label(f"Roll {DicePlan(candidate).description}")] = candidate
    options = [Option(label, label) for label in candidates]
    note_option = make_note_option(words, f"{truncate_text(plain.description, 30)}, with the note")
    selected = answers.require_choice(format_note_prompt(words), [*options, note_option])
    return candidates.get(selected, expressions)


def _make_label(text: str) -> str:
    return truncate_text(text, limits.MAX_BUTTON_LENGTH)


def _resolve_collision(tree: _Node, text: str, answers: Answers) -> str:
    """Return `text` with its first ambiguous token rewritten as the user chose, or else ""."""
    for token, replacements in _iter_collisions(tree):
        start, end = token.start_pos or 0, token.end_pos or 0
        options = [
            Option(str(index), _make_label(label)) for index, label in enumerate(replacements)
        ]
        # Answers are keyed by the prompt's text, so equal tokens need different context.
        context = text[max(0, end - 60) : end + 20]
        prompt_text = f"What does {quote_text(token)} mean in {quote_text(context)}?"
        replacement = list(replacements.values())[int(answers.require_choice(prompt_text, options))]
        rewritten = normalize_whitespace(text[:start] + replacement + text[end:])
        if rewritten == text:  # the same answer would apply again, without end
            raise UserError(f"I can't read what follows {quote_text(token)}. Put a note after `#`.")
        return rewritten
    return ""


def _iter_collisions(tree: _Node) -> Iterator[tuple[Token, dict[str, str]]]:
    """Yield each token that has two interpretations, with their replacement texts by label."""
    for request in tree.find_data("request"):
        sum_node = next(node for node in request.children if isinstance(node, Tree))
        items = sum_node.children
        if len(request.children) == 1 and len(items) > 2 and not _is_token(items[0], "PLUS_MINUS"):
            yield from _iter_times_collisions(items)
        for index, item in enumerate(items):
            if isinstance(item, Tree) and item.data == "term":
                yield from _iter_term_collisions(item, index > 1, len(items) == 1)


def _iter_times_collisions(items: list[Token | _Node]) -> Iterator[tuple[Token, dict[str, str]]]:
    for times, count, is_prefix in ((items[-2], items[-1], False), (items[1], items[0], True)):
        if isinstance(times, Token) and times.lower() == "x" and isinstance(count, Token):
            first, last = (count, times) if is_prefix else (times, count)
            span = _join_tokens(first, last, first + last)
            multiply, repeat = (
                (f"{count}*", f"{count}#") if is_prefix else (f"*{count}", f" x{count}")
            )
            yield span, {f"Multiply by {count}": multiply, f"Roll {count} times": repeat}


def _iter_term_collisions(
    term: _Node, follows_operator: bool, is_alone: bool
) -> Iterator[tuple[Token, dict[str, str]]]:
    dice, *options = _list_tokens(term)
    count, space, letter, sides = _split_dice(dice)
    if space and follows_operator and dice.count(" ") == 1:  # `+5 d6`, but not `+5 d 6`
        yield dice, {
            f"Add {count}d{sides}": f"{count}d{sides}",
            f"Add {count}, and roll d{sides} separately": f"{count}; d{sides}",
        }  # fmt: skip
    if letter == "k" and int(sides) <= int(count):
        yield dice, {
            f"{count}d{sides}": f"{count}d{sides}",
            f"{count}d10, keeping {sides}": f"{count}d10k{sides}",
        }  # fmt: skip
    if not (is_alone and options and options[-1].type == "COMPARISON" and options[-1][0].isalpha()):
        return
    threshold, pool = _split_option(options[-1])[1], "".join([dice, *options[:-1]])
    span = _join_tokens(dice, options[-1], options[-1])
    if int(count or 1) > 1:
        yield span, {
            f"Count the dice that reach {threshold}": f"{pool}>={threshold}",
            f"Compare the total with {threshold}": f"({pool})>={threshold}",
        }  # fmt: skip
    elif sides in {"100", "00", "%"}:  # percentile games usually roll under
        yield span, {
            f"Roll {threshold} or less": f"({pool})<={threshold}",
            f"Roll {threshold} or more": f"({pool})>={threshold}",
        }  # fmt: skip


def _build_request(node: _Node) -> tuple[Expression, int]:
    """Return the expression and how many times to roll it."""
    sum_node = next(child for child in node.children if isinstance(child, Tree))
    comparison, repeat_count = None, 1
    for token in _list_tokens(node):
        if token.type == "COMPARISON":
            comparison = _build_comparison(token)
        else:
            repeat_count = int("".join(filter(str.isdecimal, token)))
    terms, trailing_comparison = _build_sum(sum_node, allows_comparison=not comparison)
    expression = Expression(terms, comparison or trailing_comparison)
    if not any(term.sides for term in iter_terms([expression])):
        notation = quote_text(expression.format_notation())
        raise UserError(f"There are no dice in {notation}. {USAGE_HINT}")
    if not repeat_count:
        raise UserError(f"A roll can't be repeated 0 times. {USAGE_HINT}")
    return expression, repeat_count


def _build_sum(
    node: _Node, *, allows_comparison: bool = False
) -> tuple[tuple[DiceTerm, ...], Comparison | None]:
    """Return the terms, and a comparison that follows the last of several."""
    terms: list[DiceTerm] = []
    negative, operator, comparison = False, "", None
    for item in node.children:
        if isinstance(item, Token) and item.type == "PLUS_MINUS":
            negative = item.count("-") % 2 == 1
        elif isinstance(item, Token) and item.type == "OPERATOR":
            operator = _OPERATOR_ALIASES.get(item.lower(), str(item))
        else:
            term = _build_operand(item)
            if terms and _is_compared(item) and not any(other.success for other in terms):
                if not allows_comparison or item is not node.children[-1] or term.failure:
                    raise UserError(
                        f"I can't tell what {quote_text(str(term.success))} compares. Put those "
                        f"dice in brackets, as in `/dice 2+(5d10>=7)`. {USAGE_HINT}"
                    )
                comparison, term = term.success, structs.replace(term, success=None)
            terms.append(structs.replace(term, negative=negative, operator=operator))
            negative, operator = False, ""
    return tuple(terms), comparison


def _build_operand(item: Token | _Node) -> DiceTerm:
    if isinstance(item, Token):
        return DiceTerm(_check_number(int(item)))
    if item.data == "term":
        return _build_dice(_list_tokens(item))
    function = "".join(_list_tokens(item)).lower().rstrip(" (")
    arguments = tuple(_build_sum(child)[0] for child in item.children if isinstance(child, Tree))
    return DiceTerm(0, function=function, arguments=arguments)


def _build_dice(tokens: list[Token]) -> DiceTerm:
    dice, *options = tokens
    count_text, _, _, sides_text = _split_dice(dice)
    count = int(count_text or 1)
    sides = int({"%": "100", "00": "100", "f": "3"}.get(sides_text, sides_text))
    limits.check_limit(limits.MAX_DICE, count, "dice", USAGE_HINT)
    limits.check_limit(limits.MAX_SIDES, sides, "sides on a die", USAGE_HINT)
    term = DiceTerm(count, sides, is_fudge=sides_text == "f")
    source = quote_text("".join(tokens))
    if not count or not sides:
        raise UserError(f"{source} has no dice, or dice with no sides. {USAGE_HINT}")
    if len({_CONFLICT_GROUPS.get(option.type, option.type) for option in options}) < len(options):
        raise UserError(f"{source} has two options of the same kind. {USAGE_HINT}")
    # A failure's direction depends on the success comparison, so it is applied last.
    for option in sorted(options, key=lambda option: option.type == "FAILURE"):
        fields, problem = _build_option(term, option)
        if problem:
            raise UserError(f"{source} {problem}. {USAGE_HINT}")
        term = structs.replace(term, **fields)
    return term


def _build_option(term: DiceTerm, option: Token) -> tuple[dict[str, Any], str]:
    """Return the fields that `option` sets on `term`, and the reason if it is invalid."""
    keyword, number = _split_option(option)
    amount = 1 if number is None else number
    match option.type:
        case "KEEP":
            problem = "" if 1 <= amount <= term.count else f"must keep from 1 to {term.count} dice"
            return {"keep": -amount if "l" in keyword else amount}, problem
        case "DROP":
            problem = (
                "" if 1 <= amount < term.count else "must drop at least one die, and leave one"
            )
            return {"drop": amount if "h" in keyword else -amount}, problem
        case "EXPLODE":
            face = term.sides if number is None else number
            is_valid = 1 < face <= term.sides and not term.is_fudge
            return {"explode": face}, "" if is_valid else "must explode on some faces, but not all"
        case "MINIMUM" | "MAXIMUM":
            problem = "" if amount <= term.sides else f"has no face {amount}"
            return {option.type.lower(): amount}, problem
        case "FAILURE":
            is_roll_under = term.success and "<" in term.success.operator
            failure = Comparison(">=" if is_roll_under else "<=", amount)
            problem = "" if term.success else "counts failures, so it needs a target such as `t8`"
            return {"failure": failure}, problem
        case _:
            return {"success": _build_comparison(option)}, ""


def _build_comparison(token: Token) -> Comparison:
    keyword, threshold = _split_option(token)
    operator = ">=" if keyword[0].isalpha() else _OPERATOR_ALIASES.get(keyword, keyword)
    return Comparison(operator, threshold or 0)


def _check_number(number: int) -> int:
    limits.check_limit(limits.MAX_CONSTANT, abs(number), "for a number", USAGE_HINT)
    return number


def _split_dice(token: Token) -> tuple[str, ...]:
    """Return the count, the space after it, the die letter and the sides."""
    match = _DICE_FIELDS.fullmatch(token.lower())
    assert match
    return match.groups()


def _split_option(token: Token) -> tuple[str, int | None]:
    match = _OPTION_FIELDS.fullmatch(token.lower())
    assert match
    return match[1], _check_number(int(match[2])) if match[2] else None


def _join_tokens(first: Token, last: Token, text: str) -> Token:
    """Return a token that spans `first` to `last`, and is quoted as `text`."""
    return Token("SPAN", text, first.start_pos, end_pos=last.end_pos)


def _list_tokens(node: _Node) -> list[Token]:
    return [child for child in node.children if isinstance(child, Token)]


def _is_token(item: Token | _Node, token_type: str) -> bool:
    return isinstance(item, Token) and item.type == token_type


def _is_compared(item: Token | _Node) -> bool:
    return isinstance(item, Tree) and any(_is_token(child, "COMPARISON") for child in item.children)
