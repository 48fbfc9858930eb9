"""The stored models of a `/dice` roll, and their evaluation and formatting."""

import operator
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby

from msgspec import Struct, structs

from bot.engine import limits
from bot.engine.dice import DieRoller
from bot.engine.errors import UserError
from bot.engine.text import escape_markdown, format_count, truncate_text

USAGE_HINT = "Try `/dice d100`, `/dice 4d6kh3` or `/dice 2d6+1 # a note`."

_COMPARATORS: dict[str, Callable[[int, int], bool]] = {
    ">=": operator.ge, ">": operator.gt, "<=": operator.le, "<": operator.lt, "=": operator.eq,
}  # fmt: skip
_DISPLAY_SYMBOLS = {"*": "×", "/": "÷"}
_FUDGE_SYMBOLS = {-1: "−", 0: "0", 1: "+"}
_MAX_TITLE_LENGTH = 240


class Comparison(Struct, frozen=True):
    operator: str
    threshold: int

    def matches_value(self, value: int) -> bool:
        return _COMPARATORS[self.operator](value, self.threshold)

    def __str__(self) -> str:
        return f"{self.operator}{self.threshold}"


class DiceTerm(Struct, frozen=True, omit_defaults=True):
    """`count` dice; or, if `sides` is 0, the bracketed `arguments` or else the constant `count`."""

    count: int
    sides: int = 0
    negative: bool = False
    keep: int = 0  # keep the highest N dice; if negative, the lowest; if 0, all
    faces: tuple[int, ...] = ()  # an extra die follows the die that exploded
    operator: str = ""  # "*" or "/" applies the term to the preceding product; "" adds it
    drop: int = 0  # drop the highest N dice; if negative, the lowest
    explode: int = 0  # the lowest face that adds a die
    minimum: int | None = None  # the least that one die counts as
    maximum: int | None = None
    success: Comparison | None = None  # if set, the value is a count of dice
    failure: Comparison | None = None  # each match subtracts a success
    is_fudge: bool = False  # the three faces are -1, 0 and 1
    function: str = ""  # "min" or "max" of `arguments`
    arguments: tuple[tuple[DiceTerm, ...], ...] = ()

    @property
    def dropped_indexes(self) -> set[int]:
        """The indexes in `faces` of the dice that `keep` or `drop` excludes."""
        selected_count = self.keep or self.drop
        if not selected_count:
            return set()
        ranked_indexes = sorted(
            range(len(self.faces)), key=self.faces.__getitem__, reverse=selected_count > 0
        )
        split = abs(selected_count)
        return set(ranked_indexes[split:] if self.keep else ranked_indexes[:split])

    @property
    def is_capped(self) -> bool:
        """Whether `MAX_EXTRA_DICE` stopped a die from exploding."""
        return len(self.faces) < self.count + sum(map(self.explodes_on, self.faces))

    def explodes_on(self, face: int) -> bool:
        return 0 < self.explode <= face

    def clamp_face(self, face: int) -> int:
        face = face if self.minimum is None else max(face, self.minimum)
        return face if self.maximum is None else min(face, self.maximum)

    def score_face(self, face: int) -> int:
        face = self.clamp_face(face)
        if not self.success:
            return face
        return self.success.matches_value(face) - bool(
            self.failure and self.failure.matches_value(face)
        )

    def compute_unsigned_value(self) -> int:
        if self.arguments:
            return (min if self.function == "min" else max)(map(_compute_total, self.arguments))
        if not self.sides:
            return self.count
        dropped = self.dropped_indexes
        return sum(
            self.score_face(face) for index, face in enumerate(self.faces) if index not in dropped
        )

    def format_notation(self) -> str:
        if self.arguments:
            return f"{self.function}({','.join(map(_format_notation, self.arguments))})"
        if not self.sides:
            return str(self.count)
        options = [
            self.explode and ("!" if self.explode == self.sides else f"e{self.explode}"),
            self.keep and f"k{'h' if self.keep > 0 else 'l'}{abs(self.keep)}",
            self.drop and f"d{'h' if self.drop > 0 else 'l'}{abs(self.drop)}",
            self.minimum is not None and f"min{self.minimum}",
            self.maximum is not None and f"max{self.maximum}",
            self.success,
            self.failure and f"f{self.failure.threshold}",
        ]
        sides = "F" if self.is_fudge else self.sides
        return f"{self.count}d{sides}{''.join(map(str, filter(None, options)))}"

    def format_faces(self) -> str:
        if self.arguments:
            return f"{self.function}({', '.join(map(_format_faces, self.arguments))})"
        if not self.sides:
            return str(self.count)
        dropped = self.dropped_indexes
        faces = (self._format_face(face, index in dropped) for index, face in enumerate(self.faces))
        return f"({' '.join(faces)})"

    def _format_face(self, face: int, is_dropped: bool) -> str:
        text = _FUDGE_SYMBOLS[face] if self.is_fudge else str(face)
        text += "!" * self.explodes_on(face)
        if (clamped := self.clamp_face(face)) != face:
            text += f"→{clamped}"
        style = {1: "**", -1: "__"}.get(self.score_face(face), "") if self.success else ""
        style = "~~" if is_dropped else style
        return f"{style}{text}{style}"


class Expression(Struct, frozen=True, omit_defaults=True):
    terms: tuple[DiceTerm, ...]
    comparison: Comparison | None = None  # applies to the total

    @property
    def total(self) -> int:
        return _compute_total(self.terms)

    @property
    def outcome(self) -> str:
        total = self.total
        if self.comparison:
            return f"{'Success' if self.comparison.matches_value(total) else 'Failure'} ({total})"
        if len(self.terms) == 1 and self.terms[0].success:
            return format_count(total, "success", "successes")
        return str(total)

    def format_notation(self) -> str:
        return f"{_format_notation(self.terms)}{self.comparison or ''}"


class ExpressionResult(Struct, frozen=True, omit_defaults=True, tag="sum"):
    terms: tuple[DiceTerm, ...] = ()  # the short form of one expression that has no comparison
    expressions: tuple[Expression, ...] = ()  # with repeats expanded

    def list_expressions(self) -> Sequence[Expression]:
        return self.expressions or [Expression(self.terms)]

    @property
    def title(self) -> str:
        outcomes = (expression.outcome for expression in self.list_expressions())
        return truncate_text(", ".join(outcomes), _MAX_TITLE_LENGTH)

    @property
    def subject(self) -> str:
        """The expressions as plain text, in a notation that parses to the same expressions."""
        return "; ".join(notation for notation, _ in self._group_repeats())

    @property
    def dice(self) -> tuple[int, ...]:
        return tuple(face for term in iter_terms(self.list_expressions()) for face in term.faces)

    @property
    def spend_description(self) -> str:
        return ""

    def format_lines(self) -> list[str]:
        """Return the card's Markdown: each expression as it was parsed, and each of its dice."""
        lines = []
        has_several = len(self.expressions) > 1
        for notation, repeats in self._group_repeats():
            lines.append(f"**{escape_markdown(notation)}**")
            for expression in repeats:
                outcome = f" → **{expression.outcome}**" if has_several else ""
                lines.append(f"🎲 {_format_faces(expression.terms)}{outcome}")
        return [*lines, *dict.fromkeys(self._iter_remarks())]

    def _group_repeats(self) -> Iterator[tuple[str, list[Expression]]]:
        for notation, group in groupby(self.list_expressions(), Expression.format_notation):
            repeats = list(group)
            yield f"{notation} x{len(repeats)}" if len(repeats) > 1 else notation, repeats

    def _iter_remarks(self) -> Iterator[str]:
        for term in iter_terms(self.list_expressions()):
            if term.success:
                yield "Dice are counted: each **success** is bold."
            if term.failure:
                yield "Each __failure__ is underlined, and takes one away."
            if term.operator == "/":
                yield "Division rounds down."
            if term.explode and term.is_capped:
                yield f"Exploding stopped at the limit of {limits.MAX_EXTRA_DICE} extra dice."


def roll_expressions(expressions: Sequence[Expression], roller: DieRoller) -> ExpressionResult:
    extra_dice_left = limits.MAX_EXTRA_DICE

    def roll_term(term: DiceTerm) -> DiceTerm:
        nonlocal extra_dice_left
        if term.arguments:
            arguments = tuple(tuple(map(roll_term, terms)) for terms in term.arguments)
            return structs.replace(term, arguments=arguments)
        faces: list[int] = []
        for _ in range(term.count if term.sides else 0):
            faces.append(roller(term.sides) - 2 * term.is_fudge)
            while extra_dice_left and term.explodes_on(faces[-1]):
                extra_dice_left -= 1
                faces.append(roller(term.sides))
        return structs.replace(term, faces=tuple(faces))

    rolled = tuple(
        structs.replace(expression, terms=tuple(map(roll_term, expression.terms)))
        for expression in expressions
    )
    for expression in rolled:
        limits.check_limit(limits.MAX_TOTAL, abs(expression.total), "for a total", USAGE_HINT)
    if len(rolled) == 1 and not rolled[0].comparison:
        return ExpressionResult(rolled[0].terms)
    return ExpressionResult(expressions=rolled)


def iter_terms(expressions: Iterable[Expression]) -> Iterator[DiceTerm]:
    """Yield every term, including brackets and the terms inside them, in roll order."""
    for expression in expressions:
        for term in expression.terms:
            yield term
            if term.arguments:
                yield from iter_terms(map(Expression, term.arguments))


def _compute_total(terms: Sequence[DiceTerm]) -> int:
    # An addend's sign applies after its division, so that 10 - 7/2 is 10 - 3.
    signs: list[int] = []
    products: list[int] = []
    for term in terms:
        sign, value = -1 if term.negative else 1, term.compute_unsigned_value()
        if not term.operator:
            signs.append(sign)
            products.append(value)
        elif term.operator == "*":
            products[-1] *= sign * value
        elif value:
            products[-1] //= sign * value
        else:
            raise UserError(f"That divides by zero. {USAGE_HINT}")
    return sum(map(operator.mul, signs, products, strict=True))


def _format_notation(terms: Sequence[DiceTerm]) -> str:
    def format_term(term: DiceTerm) -> str:
        # Without brackets, a comparison at the end of a sum would apply to the total.
        needs_brackets = term.success and len(terms) > 1
        notation = f"({term.format_notation()})" if needs_brackets else term.format_notation()
        return f"{term.operator}{'-' if term.negative else '' if term.operator else '+'}{notation}"

    return "".join(map(format_term, terms)).removeprefix("+")


def _format_faces(terms: Sequence[DiceTerm]) -> str:
    def format_prefix(term: DiceTerm) -> str:
        if term.operator:
            return f"{_DISPLAY_SYMBOLS[term.operator]} {'−' * term.negative}"
        return "− " if term.negative else "+ "

    return " ".join(format_prefix(term) + term.format_faces() for term in terms).removeprefix("+ ")
