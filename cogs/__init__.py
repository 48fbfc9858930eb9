"""One cog for each feature: read the options, call a service, and send the rendered result."""

from cogs.calls import CallsCog
from cogs.characters import CharactersCog
from cogs.conditions import ConditionsCog
from cogs.counters import CountersCog
from cogs.dice import DiceCog
from cogs.gt import GTCog
from cogs.help import HelpCog
from cogs.history import HistoryCog
from cogs.play import PlayCog
from cogs.privacy import PrivacyCog
from cogs.prompts import PromptsCog
from cogs.sessions import SessionsCog
from cogs.tables import TablesCog
from cogs.turbopulp import TurboPulpCog

COG_TYPES = (
    PlayCog, TurboPulpCog, GTCog, DiceCog, CharactersCog, CountersCog, ConditionsCog, SessionsCog,
    CallsCog, HistoryCog, TablesCog, HelpCog, PrivacyCog, PromptsCog,
)  # fmt: skip
