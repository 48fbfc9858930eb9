"""Notation for phrases such as "adv" and "drop lowest". It is offered, and never assumed."""

import re
from collections.abc import Iterator

from bot.engine.parsing.roll_grammar import NUMBER_WORDS, parse_number_word

_COUNT = r"(?: (?:the )?(?:(?:high|low)(?:est)? )?(?P<count>\d+))?"
_TEMPLATES = {
    r"adv(?:antage)?": "{before}2d{sides}kh1{after}",
    r"dis(?:adv(?:antage)?)?": "{before}2d{sides}kl1{after}",
    rf"drop(?=.*high){_COUNT}": "{before}{dice}dh{count}{after}",
    rf"drop(?!.*high){_COUNT}": "{before}{dice}dl{count}{after}",
    rf"(?:keep(?!.*low)|best|highest){_COUNT}": "{before}{dice}kh{count}{after}",
    rf"(?:keep(?=.*low)|worst|lowest){_COUNT}": "{before}{dice}kl{count}{after}",
    r"explod\w+": "{before}{dice}!{after}",
    r"(?:target|above|over|(?:vs\.? |against )ac) (?P<count>\d+)": "{body}>={count}",
    r"(?:below|under) (?P<count>\d+)": "{body}<={count}",
    r"min (?P<count>\d+)": "max({body},{count})",
    r"max (?P<count>\d+)": "min({body},{count})",
    r"half|halved": "({body})/2",
    r"doubled?": "({body})*2",
    r"twice": "{body} x2",
}
_UNSUPPORTED_FORMS = {
    r"^1(?: ?- ?| to )(\d+)$": r"d\1",
    r"(?<=\d) (\d+)$": r"+\1",
    r" (\d+)\+$": r">=\1",
    r"(?<=[\d)])\(": "*(",
}
_COUNT_WORD = re.compile(rf"(?i)\b((?a:{'|'.join(NUMBER_WORDS)})) (?=d\d)")
_OPERATOR_WORDS = {"plus": "+", "minus": "-", "times": "*"}
_DICE = re.compile(r"(?i)\d*[dw](\d+)")
_PROSE = re.compile(r"(?<![\w%])[^\W\d]{2,}\b|[\[\]:,.]|\([^\d()]*\)")


def iter_rewrites(body: str, words: str) -> Iterator[str]:
    """Yield what the notation `body`, followed by `words`, may mean. Some may not parse."""
    words = words.lower()
    if dice := _DICE.search(body):
        fields = {"before": body[: dice.start()], "after": body[dice.end() :], "body": body}
        for pattern, template in _TEMPLATES.items():
            is_excluded = "keep" in pattern and "drop" in words  # "drop lowest" keeps nothing
            if not is_excluded and (match := re.search(rf"\b(?:{pattern})\b", words)):
                count = match.groupdict().get("count") or 1
                rewritten = template.format(dice=dice[0], sides=dice[1], count=count, **fields)
                yield _append_notation(rewritten, words.replace(match[0], "", 1))
    yield _append_notation(body, words)
    yield _append_notation(body, re.sub(r"\band\b", "+", words))


def rewrite_unsupported(text: str) -> str:
    """Return `text` with forms such as `two d6` and `5d6 4+` replaced by supported notation."""
    text = _COUNT_WORD.sub(lambda match: str(parse_number_word(match[1])), text)
    for pattern, replacement in _UNSUPPORTED_FORMS.items():
        text = re.sub(pattern, replacement, text)
    return text


def _append_notation(body: str, words: str) -> str:
    """Append whatever in `words` is not prose, such as the `+1d4` of `fire +1d4 cold`."""
    notation = _PROSE.sub(lambda match: _OPERATOR_WORDS.get(match[0], " "), words)
    return " ".join([body, *notation.split()])
