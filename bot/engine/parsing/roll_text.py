"""Roll syntax common to all commands: the length limit, notes, and a step count."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from bot.engine import limits
from bot.engine.errors import UserError
from bot.engine.parsing.roll_grammar import Part, PartKind, parse_check
from bot.engine.parsing.suggestions import strip_suggestion
from bot.engine.prompts import Answers, Option
from bot.engine.text import normalize_punctuation, normalize_whitespace, quote_text, truncate_text

STOP_WORDS = frozenset({"roll", "check", "test", "and", "with", "using", "at", "my"})
"""Words that are ignored in a roll, unless they are part of a name."""

_LENGTH_HINT = "Keep the note after the `#` short, as in `# off the chandelier`."
_COMMAND_PREFIX = re.compile(r"(?i)^(?:[/!]\w+ |gt |roll )?(?:(?:skill|pool|roll|dice): ?)?")
# A repeat count (`6#4d6`), and the end of a skill's name in a call (`DEX C# vs 5`).
_NON_NOTE_HASH = re.compile(
    r"(?i)(?:^|;|^[/!]\w+) ?\d+#(?= ?(?:\d*[dwд][\d%f]|\(|m(?:in|ax)\())|[^\W\d]#(?= vs \d+$)"
)
_NOTATION = re.compile(
    r"(?i)[-+*/<>=] ?\d|^[-\d]|[a-z]\d"
    r"|^(?!(?:to|at|on|in|my|as|so|if|up|a|i) )[a-z]{1,2}\b"
    r"|\b(?:(?:dis)?adv(?:antage)?|dis|drop|keep|(?:high|low)est|best|worst|explod\w+|re-?roll\w*"
    r"|twice|times|half|halved|doubled?|plus|minus|min|max|bonus|penalty|success(?:es)?|vs|dc"
    r"|difficulty|secret(?:ly)?|character(?=:))\b|\b(?:target|against|over|under|above|below) \d"
)


class RollText(NamedTuple):
    roll: str
    note: str


def parse_roll_text(text: str, names: Iterable[str] = ()) -> RollText:
    """Split `text` into roll and note. A `#` inside one of `names`, as in C#, is no delimiter."""
    text = strip_suggestion(text)
    limits.check_limit(limits.MAX_ROLL_LENGTH, len(text), "characters in a roll", _LENGTH_HINT)
    has_hash = "#" in text or "＃" in text
    return _split_note(text, tuple(name for name in names if "#" in name) if has_hash else ())


@lru_cache(maxsize=512)
def _split_note(text: str, names: tuple[str, ...]) -> RollText:
    text = normalize_whitespace(text).replace("＃", "#")
    if len(text) > 1 and text[0] == text[-1] == "`":
        text = text.strip("` ")
    masked = _NON_NOTE_HASH.sub(lambda match: "_" * len(match[0]), text)
    phrases = {part for name in names for part in (name, *name.split()) if "#" in part}
    for phrase in sorted(phrases - {"#"}, key=len, reverse=True):
        masked = re.sub(rf"(?i)(?<!\w){re.escape(phrase)}", "_" * len(phrase), masked)
    note_index = masked.find("#") if "#" in masked else len(text)
    roll = normalize_whitespace(normalize_punctuation(text[:note_index]))
    if roll.startswith(("`", '"', "'")):
        roll = roll[1:].removesuffix(roll[0])
    roll = _COMMAND_PREFIX.sub("", roll.strip())
    # NFKC expands some code points into whole phrases, so check the length again.
    limits.check_limit(limits.MAX_ROLL_LENGTH, len(roll), "characters in a roll", _LENGTH_HINT)
    return RollText(roll, text[note_index + 1 :].strip())


def build_note(source: str, words: str, hash_note: str) -> str:
    """Join the roll's unparsed `words`, spelled as in `source`, and the note after the `#`."""
    if not words:
        return hash_note
    spellings = {normalize_punctuation(word): word for word in normalize_whitespace(source).split()}
    return " ".join([*(spellings.get(word, word) for word in words.split()), hash_note]).strip()


def resembles_notation(words: str) -> bool:
    """Return whether `words` may be meant to change the roll, rather than to describe it."""
    return bool(_NOTATION.search(words))


def make_note_option(words: str, prefix: str = "A note:") -> Option:
    return Option("note", truncate_text(f"{prefix} “{words}”", limits.MAX_BUTTON_LENGTH))


def format_note_prompt(words: str) -> str:
    hint = " To hide a roll, use the `secret` option." if "secret" in words.casefold() else ""
    return f"How should I read {quote_text(words)}? Text after a `#` is always a note.{hint}"


def confirm_note(words: str, answers: Answers) -> None:
    answers.require_choice(format_note_prompt(words), [make_note_option(words)])


def is_filler(part: Part) -> bool:
    return part.kind is PartKind.SEPARATOR or part.text.casefold().rstrip(".") in STOP_WORDS


def join_parts(parts: Sequence[Part]) -> str:
    """Return the text of `parts`, with a space wherever two of them were not adjacent."""
    return "".join(
        f" {part.text}" if index and parts[index - 1].end != part.start else part.text
        for index, part in enumerate(parts)
    )


def split_steps(parts: Sequence[Part]) -> tuple[list[Part], int | None]:
    """Return `parts` without the step count (`x3`), and that count if there is one."""
    steps = [part for part in parts if part.kind is PartKind.STEPS]
    if not steps:
        return list(parts), None
    hint = "Try `flair x3` or `dex vs 5 x3`."
    if len(steps) > 1:
        raise UserError(f"{quote_text(join_parts(steps))} gives two numbers of rolls. {hint}")
    if not steps[0].amount:
        raise UserError(f"Give a whole number of rolls or steps, and at least one. {hint}")
    limits.check_limit(limits.MAX_CALL_STEPS, steps[0].amount, "rolls or steps", hint)
    return [part for part in parts if part is not steps[0]], steps[0].amount


def resolve_step_count(words: str, noun: str, answers: Answers) -> int:
    """Return a call's step count, prompting if its note `words` may give one, as in "need 4"."""
    counts = range(2, limits.MAX_CALL_STEPS + 1)
    amounts = dict.fromkeys(part.amount for part in parse_check(words) if part.amount in counts)
    if not amounts:
        return 1
    options = [Option(str(amount), f"{amount} {noun}") for amount in amounts]
    prompt_text = f"Does {quote_text(words)} give the number of {noun}? `x3` always does."
    return int(answers.require_choice(prompt_text, [*options, Option("1", "No, one roll each")]))


def reject_repeat(step_count: int | None, usage_hint: str) -> None:
    if step_count is not None:
        raise UserError(f"A correction is for one roll, so leave out “x{step_count}”. {usage_hint}")


def get_signed_amount(part: Part, usage_hint: str) -> int:
    """Return the amount of a modifier, rejecting a fraction or a doubled minus sign."""
    if part.amount is None or part.keyword.count("-") > 1:
        raise UserError(f"{quote_text(part.text)} is not one sign and a whole number. {usage_hint}")
    return -part.amount if "-" in part.keyword or part.keyword == "minus" else part.amount
