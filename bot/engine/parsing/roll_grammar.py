"""The grammar of every typed roll: `check` for a game's roll, and `dice` for other dice.

A skill's name can be any text, so `check` accepts all input. It labels each part, and a game's
parser then matches runs of parts against the sheet. Shift/reduce conflicts resolve as shifts, so
the longest rule applies. The input has single spaces, and case is ignored.
"""

import re
from enum import StrEnum, auto
from functools import lru_cache
from typing import NamedTuple, cast

from lark import Lark, Token, Tree

NUMBER_WORDS = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
_LETTER = r"[^\W\d_]"
_WORD_END = rf"(?!{_LETTER})"
_FUDGE = rf"f(?!{_LETTER}++(?!\d))"  # the F of 4dF and 4dFk2, but not the start of a word
_NOUN = r"(?:difficulty(?: of)?|diff?|target(?: number)?|dc|tn)"
_ASIDE_WORD = rf"(?!d{_FUDGE}|m(?:in|ax) ?\(|xd\d){_LETTER}{{2}}"
_PUNCTUATION = r",:;=\/&|()!?"

_GRAMMAR = rf"""
check: (pool | difficulty | modifier | dice_modifier | steps | number | marker | word | separator)*

pool:          AMOUNT? DIE | AMOUNT DICE_NOUN       // 6d10, six dice
difficulty:    VERSUS AMOUNT BOTCH?                 // vs 5, @5, t6, >=6f1
modifier:      SIGN AMOUNT                          // +1, minus two
dice_modifier: SIGN AMOUNT (DIE | DICE_NOUN)        // -1d
steps:         TIMES AMOUNT | AMOUNT TIMES_SUFFIX   // x3, 3 times
number:        AMOUNT
marker:        VERSUS
word:          WORD
separator:     SIGN | PUNCTUATION

AMOUNT.2:       /\d+(?:\.\d+)?|(?a:{"|".join(NUMBER_WORDS)}){_WORD_END}/
DIE.4:          /(?:x ?)?[dwд](?:\d+|%| 10(?=\D+\d))(?:s{_WORD_END})?/
DICE_NOUN.3:    /(?:dice|die|ds?){_WORD_END}|d(?=vs? ?\d)/
VERSUS.2:       /(?:versus|against|v[.\/]?s|v|at|{_NOUN}){_WORD_END}[.:=]?(?: ?{_NOUN}:?| ?>=)?/
              | />=|=>|>|@|t(?=\d)/
BOTCH.3:        /f1(?![\d.])/
TIMES.3:        /(?:[x*]|times)(?= ?\d++(?:vs|(?![.\w])))/
TIMES_SUFFIX.2: /(?:x|times){_WORD_END}/
SIGN.2:         /[-+](?: ?[-+])*|(?:plus|minus){_WORD_END}/
PUNCTUATION.1:  /[{_PUNCTUATION}."']/
WORD:           /(?:(?!vs ?\d)[^-+@>\s\d{_PUNCTUATION}])+/

dice: request ((_GAP | _SEMICOLON | _COMMA) request)* (_SEMICOLON | _COMMA)? (NOTE | ASIDE)?

request: sum COMPARISON? REPEAT_SUFFIX?             // d20+5>=15, 4d6k3 x6
       | REPEAT_PREFIX sum COMPARISON?              // 6 4d6k3, 6#4d6k3
       | _REPEAT sum COMPARISON? _COMMA INTEGER ")" // repeat(4d6k3, 6)
sum:     PLUS_MINUS? _operand ((PLUS_MINUS | OPERATOR PLUS_MINUS?) _operand)*
_operand: INTEGER | term | group
group:   "(" sum ")" | FUNCTION sum (_COMMA sum)+ ")"
term:    DICE (EXPLODE | KEEP | DROP | MINIMUM | MAXIMUM | TARGET | FAILURE | COMPARISON)*

DICE.3:          /(?:\d+ ?)?(?:d ?|[wд])(?:\d+|%|{_FUDGE})|\d+[ktк]\d+/
EXPLODE.4:       /!\d*|i?e\d+|(?<! )e{_WORD_END}/
KEEP.4:          /k(?:eep)? ?(?:h(?:igh(?:est)?)?|l(?:ow(?:est)?)?)? ?\d++(?![dw]\d)/
               | /(?:k|k(?:eep)? ?(?:h(?:igh(?:est)?)?|l(?:ow(?:est)?)?)){_WORD_END}/
DROP.5:          /(?<! )d\d+|d[hl](?:\d+|{_WORD_END})|(?<! )d{_WORD_END}(?! ?[\d%])/
MINIMUM.4:       /(?<! )min?\d+/
MAXIMUM.4:       /(?<! )max?\d+/
TARGET.4:        /t\d+/
FAILURE.4:       /f\d+/
COMPARISON.4:    /(?:[<>=]=?|=[<>]|vs\.?(?: dc)?|versus|against|dc|tn) ?-?\d++(?![dw]\d)/
REPEAT_PREFIX.4: /\d+(?: ?#| (?=\d+[dwд]))/
REPEAT_SUFFIX.7: / (?:x\d++|\d+ ?(?:x|times))(?=$|[;,.]| [^-+*\/<>=]| - ?{_ASIDE_WORD})/
_REPEAT.4:       /repeat ?\(/
FUNCTION.4:      /(?:min|max) ?\(/
INTEGER.2:       /\d+/
PLUS_MINUS.2:    /[-+](?: ?[-+])*/
OPERATOR.2:      /[*\/÷]|x(?= ?(?:[\d(]|d\d))/
_SEMICOLON.2:    /;|[.?]+$/
_COMMA.2:        ","
_GAP.5:          / (?=[\d(]|[dwд][\d%]|d{_FUDGE}|(?:min|max|repeat) ?\()/
ASIDE.6:         / (?:[-(] ?|\d+ ?){_ASIDE_WORD}.*/
NOTE:            /(?:(?<=[ ,;])[^-+*\/()<>=\d ]|[:\["]|<[@#:a]).*/

%ignore /\s/
"""

_PARSER = Lark(_GRAMMAR, parser="lalr", start=["check", "dice"], g_regex_flags=re.IGNORECASE)


class PartKind(StrEnum):
    """The alternatives of the `check` rule."""

    POOL = auto()
    DIFFICULTY = auto()
    MODIFIER = auto()
    DICE_MODIFIER = auto()
    STEPS = auto()
    NUMBER = auto()
    MARKER = auto()  # `vs` with no number after it
    WORD = auto()
    SEPARATOR = auto()


class Part(NamedTuple):
    kind: PartKind
    text: str
    start: int
    end: int
    amount: int | None = None  # unsigned; None if it is absent or has a fraction
    amount_text: str = ""
    keyword: str = ""  # the first token that is not the amount, in lower case: `vs`, `d10`, `-`


@lru_cache(maxsize=512)
def parse_check(text: str) -> tuple[Part, ...]:
    """Split `text` into parts, which cover every character except the spaces between them."""
    nodes = cast(list[Tree[Token]], _PARSER.parse(text, start="check").children)
    return tuple(_build_part(node, text) for node in nodes)


@lru_cache(maxsize=128)
def parse_dice(text: str) -> Tree[Token]:
    """Return a shared tree, which must not be mutated. Raise `lark.UnexpectedInput`."""
    return _PARSER.parse(text, start="dice")


def parse_number_word(word: str) -> int:
    return NUMBER_WORDS.index(word.lower()) + 1


def _build_part(node: Tree[Token], text: str) -> Part:
    tokens = cast(list[Token], node.children)
    start, end = tokens[0].start_pos or 0, tokens[-1].end_pos or 0
    amount_text = next((str(token) for token in tokens if token.type == "AMOUNT"), "")
    keyword = next((token.lower() for token in tokens if token.type != "AMOUNT"), "")
    kind, amount = PartKind(node.data), None
    if amount_text.isdecimal():
        amount = int(amount_text)
    elif amount_text.isalpha():
        amount = parse_number_word(amount_text)
        # On its own, "one" is as likely to be prose as a number.
        kind = PartKind.WORD if kind is PartKind.NUMBER else kind
    return Part(kind, text[start:end], start, end, amount, amount_text, keyword)
