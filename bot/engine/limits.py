"""Upper bounds on input sizes and counts."""

from bot.engine.errors import UserError

MAX_ROLL_LENGTH = 300
MAX_NAME_LENGTH = 60
MAX_TRAIT_LENGTH = 100
MAX_SHEET_LENGTH = 4000  # Discord's limit for a modal text input
MAX_OPTIONS = 25  # Discord's limit for select options and autocomplete choices
MAX_LABEL_LENGTH = 100  # Discord's limit for the label of an autocomplete choice
MAX_BUTTON_LENGTH = 80  # Discord's limit for the label of a button
MAX_POOL = 50
MAX_STAT_VALUE = 509
MAX_MODIFIER = 99
MAX_STATS = 30
MAX_SKILLS = 60
MAX_TRAITS = 20
MAX_CONDITIONS = 20
MAX_COUNTERS = 20
MAX_COUNTER_VALUE = 1_000_000
MAX_SPECIAL_SKILLS = 10
MAX_CHARACTERS = 200
MAX_COPIES = 20
MAX_CALL_STEPS = 30  # also the rolls of one command
MAX_CALL_TARGETS = 25
MAX_TABLES = 50
MAX_GMS = 25
MAX_IMPORT_KB = 64
MAX_DICE = 100
MAX_SIDES = 1000
MAX_EXTRA_DICE = 50  # added by explosions, in one command
MAX_TERMS = 20  # dice terms, numbers and brackets, as typed
MAX_REPEATED_TERMS = 60  # the same, with repeats expanded
MAX_EXPRESSIONS = 20  # with repeats expanded
MAX_CONSTANT = 1_000_000
MAX_TOTAL = 1_000_000_000

REMOVE_ENTRY_HINT = "Take one off the sheet with `/character edit`."


def check_limit(limit: int, amount: int, unit: str, hint: str = "") -> None:
    """Raise `UserError` if `amount` exceeds `limit`. `unit` and `hint` go in the message."""
    if amount > limit:
        amount_clause = f", and that makes {amount:,}" if amount < 10**12 else ""
        raise UserError(f"The limit is {limit:,} {unit}{amount_clause}. {hint}".rstrip())
