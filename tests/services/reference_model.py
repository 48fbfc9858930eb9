"""A reference model of each character's balances. It shares no code with the bot.

The bot sums a ledger. The model keeps counters, and replaces each one when its period ends.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass, field


@dataclass(eq=False)
class ModelCharacter:
    id: int
    owner_id: int
    name: str
    sheet: dict[str, int] | tuple[str, ...]  # GT's stats, or TurboPulp's Traits
    exists: bool = True


@dataclass(eq=False)
class ModelSpend:
    counter: Counter
    key: tuple
    amount: int = 1

    def __post_init__(self):
        self.counter[self.key] += self.amount

    def refund(self):
        self.counter[self.key] -= self.amount
        self.amount = 0


@dataclass(eq=False)
class ModelSession:
    uses: Counter = field(default_factory=Counter)  # shared by the sessions of a chapter
    traits: Counter = field(default_factory=Counter)
    burned: Counter = field(default_factory=Counter)
    started: bool = False
    rolls: list[ModelRoll] = field(default_factory=list)
    actions: list[UndoableAction] = field(default_factory=list)  # oldest first


@dataclass(eq=False)
class ModelTable:
    channel_id: int
    sessions: list[ModelSession] = field(default_factory=lambda: [ModelSession()])
    forward: dict = field(default_factory=lambda: defaultdict(list))  # rolls that granted it

    @property
    def session(self):
        return self.sessions[-1]

    @property
    def has_just_ended(self):
        session = self.session
        return len(self.sessions) > 1 and not (session.started or session.rolls or session.actions)

    def end_session(self, chapter):
        self.sessions.append(ModelSession() if chapter else ModelSession(self.session.uses))

    def start_scene(self):
        self.session.traits, self.session.started = Counter(), True

    def get_points_left(self, character, stat):
        return max(0, character.sheet[stat] % 10 - self.session.burned[character, stat])

    def get_forward(self, character):
        return sum(roll.gave_forward for roll in self.forward[character])

    def list_rolls(self, character):
        return [
            roll for roll in self.session.rolls if roll.character is character and not roll.void
        ]


@dataclass(eq=False)
class ModelRoll:
    id: int
    table: ModelTable
    character: ModelCharacter
    roller_id: int
    skill: str  # or stat
    dice: tuple[int, ...]
    target: int  # GT's difficulty, or TurboPulp's score
    upgrade_level: int = 0  # the offer taken, or 1 for a Trait
    void: bool = False
    use: ModelSpend | None = None
    gave_forward: bool = False
    consumed_forward: list[ModelRoll] = field(default_factory=list)
    is_hidden_from_owner: bool = False  # a GM's secret roll for a player

    def __post_init__(self):
        self.scene_traits = self.table.session.traits

    @property
    def is_in_current_scene(self):
        return self.scene_traits is self.table.session.traits

    @property
    def is_live(self):
        return self in self.table.session.rolls and self.character.exists and not self.void

    @property
    def is_latest(self):
        rolls = self.table.list_rolls(self.character)
        known = [r for r in rolls if self.is_hidden_from_owner or not r.is_hidden_from_owner]
        return self.is_live and known[-1] is self

    @property
    def hit_count(self):
        return self.upgrade_level + sum(die <= self.target for die in self.dice)

    @property
    def offers(self):
        """Each success count and its minimum cost, found by raising one die at a time."""
        dice, cost, costs = list(self.dice), 0, {}
        while cost <= 9:
            net_hits = sum(die >= self.target for die in dice) - dice.count(1)
            costs.setdefault(max(0, net_hits), cost)
            if not (misses := [die for die in dice if 1 < die < self.target]):
                break
            dice[dice.index(max(misses))] += 1
            cost += 1
        return list(costs.items())

    def mark_void(self):
        self.void = True
        for action in reversed(self.table.session.actions):
            if action.roll is self:
                action.undo()
        if self.use:
            self.use.refund()
        self.gave_forward = False
        self.table.forward[self.character] += self.consumed_forward


@dataclass(eq=False)
class UndoableAction:
    """A burn or a Trait at one table, or a sheet edit at all of the character's tables."""

    tables: list[ModelTable]
    actor_id: int
    character: ModelCharacter
    previous_state: object  # the roll's upgrade_level, or the sheet
    roll: ModelRoll | None = None
    spend: ModelSpend | None = None

    def __post_init__(self):
        self.sheet_after = self.character.sheet
        self.rolls_before = self.get_character_rolls()
        self.action_lists = [table.session.actions for table in self.tables]
        for actions in self.action_lists:
            actions.append(self)

    def get_character_rolls(self):
        rolls = (
            roll for table in self.tables for session in table.sessions for roll in session.rolls
        )
        return {roll for roll in rolls if roll.character is self.character and not roll.void}

    @property
    def has_rolled_since(self):
        later_rolls = self.get_character_rolls() - self.rolls_before
        return not all(roll.is_hidden_from_owner for roll in later_rolls)

    @property
    def is_overwritten(self):
        return not self.roll and self.character.sheet != self.sheet_after

    def undo(self):
        if not self.roll:
            for actions in self.action_lists:
                actions.remove(self)
            self.character.sheet = self.previous_state
            return
        [actions] = self.action_lists
        for action in actions[actions.index(self) :]:
            if action.roll is self.roll:
                actions.remove(action)
                action.spend.refund()
        self.roll.upgrade_level, self.roll.gave_forward = self.previous_state, False
