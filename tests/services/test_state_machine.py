"""Any sequence of service calls leaves the same state as the reference model."""

import asyncio
import os
from contextlib import AsyncExitStack, ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from bot.engine.balances import EntryKind
from bot.engine.errors import UserError
from bot.engine.registry import GAMES
from bot.services import characters, gt, roll_updates, rolls, sessions, tables, turbopulp, undo
from db.database import open_database
from tests.services.reference_model import (
    ModelCharacter,
    ModelRoll,
    ModelSpend,
    ModelTable,
    UndoableAction,
)
from tests.support.services import (
    ANN_ID,
    BO_ID,
    GM_ID,
    MAIN_CHANNEL_ID,
    SIDE_CHANNEL_ID,
    choose_first_option,
    make_actor,
    run_with_answers,
)

STATS, TRAITS = ("DEX", "STR"), ("Brave", "Lucky", "Sly")
RANKS = {"Flair": 6, "Occult": 3}
INITIAL_SHEETS = {"GT": {"DEX": 45, "STR": 43}, "TurboPulp": TRAITS[:2]}

# Skewed, so that most actions involve one character at one table, where they can interact.
channel_ids = st.sampled_from([MAIN_CHANNEL_ID, MAIN_CHANNEL_ID, MAIN_CHANNEL_ID, SIDE_CHANNEL_ID])
player_ids = st.sampled_from([ANN_ID, ANN_ID, ANN_ID, BO_ID])
rare_booleans = st.sampled_from([False, False, False, False, True])
offsets = st.sampled_from([0, 0, 0, 0, 0, 1, 1, 2, 3, 5, 8, 13])  # from the newest item
faces = st.sampled_from([6, 5, 9, 2, 1, 7, 4, 10, 3, 8])
offers = st.sampled_from([1, 1, 1, 2, 2, 3, 4])
systems = st.sampled_from(list(INITIAL_SHEETS))
sheets = st.fixed_dictionaries(dict.fromkeys(STATS, st.integers(40, 49))) | st.lists(
    st.sampled_from(TRAITS), min_size=1, unique=True
).map(tuple)


def format_sheet(sheet):
    if isinstance(sheet, dict):
        return ", ".join(f"{stat} {value}" for stat, value in sheet.items())
    return f"Flair Great, Daring Good, Ferocity Fair\nTraits: {', '.join(sheet)}"


def get_system(sheet):
    return "GT" if isinstance(sheet, dict) else "TurboPulp"


def get_from_end(items, offset):
    return items[-1 - offset % len(items)]


class SessionStateMachine(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.exit_stack, self.database_stack = ExitStack(), AsyncExitStack()
        self.path = Path(self.exit_stack.enter_context(TemporaryDirectory())) / "test.db"
        self.run_coroutine = self.exit_stack.enter_context(asyncio.Runner()).run
        self.exit_stack.callback(lambda: self.run_coroutine(self.database_stack.aclose()))
        self.reopen_database()
        self.tables = {
            channel_id: ModelTable(channel_id) for channel_id in (MAIN_CHANNEL_ID, SIDE_CHANNEL_ID)
        }
        self.rolls = {system: [] for system in INITIAL_SHEETS}
        self.characters = {}
        self.call_service(True, tables.create_table, GM_ID, SIDE_CHANNEL_ID, "Side")
        for player_id in (ANN_ID, BO_ID):
            for system in INITIAL_SHEETS:
                self.create_character(player_id, system)

    def teardown(self):
        self.exit_stack.close()

    def call_service(
        self,
        is_allowed,
        service,
        user_id,
        channel_id,
        *args,
        answer_prompt=choose_first_option,
        **options,
    ):
        """Call `service`, and assert that it commits a change if and only if `is_allowed`."""
        actor = make_actor(self.database, user_id, channel_id)
        data_version, result = self.get_data_version(), None
        try:
            result = self.run_coroutine(
                run_with_answers(answer_prompt, service, actor, *args, **options)
            )
        except UserError:
            if is_allowed:
                raise
        assert (self.get_data_version() != data_version) == is_allowed, result
        return result

    def get_data_version(self):
        return self.run_coroutine(self.database.reader.execute_fetchall("PRAGMA data_version", ()))

    def query_service(self, service, channel_id, *args):
        return self.run_coroutine(service(make_actor(self.database, GM_ID, channel_id), *args))

    def create_character(self, player_id, system):
        # The name is reused after a deletion, to detect old rolls that charge the new character.
        name, sheet = f"{system} of {player_id}", INITIAL_SHEETS[system]
        result = self.call_service(
            True,
            characters.create_character,
            player_id,
            MAIN_CHANNEL_ID,
            name,
            GAMES[system],
            format_sheet(sheet),
        )
        self.call_service(True, characters.bind_character, player_id, SIDE_CHANNEL_ID, name)
        self.characters[player_id, system] = ModelCharacter(
            result.state.character.id, player_id, name, sheet
        )

    def make_roll(self, table, character, by_gm, secret, text, skill, dice, target):
        system, roller_id = get_system(character.sheet), GM_ID if by_gm else character.owner_id
        with patch.object(rolls, "roll_die", side_effect=dice):
            stored_roll = self.call_service(
                True, rolls.make_roll, roller_id, table.channel_id, GAMES[system], text,
                is_secret=secret, character=character.name if by_gm else "",
            ).roll  # fmt: skip
        roll = ModelRoll(stored_roll.id, table, character, roller_id, skill, dice, target)
        roll.is_hidden_from_owner = by_gm and secret
        table.session.rolls.append(roll)
        self.rolls[system].append(roll)
        return roll, stored_roll.result.check

    def call_as_roller(self, is_allowed, service, roll, by_other_user, *args):
        other_user_id = {ANN_ID: BO_ID, BO_ID: GM_ID, GM_ID: ANN_ID}[roll.roller_id]
        user_id = other_user_id if by_other_user else roll.roller_id
        is_allowed = is_allowed and not by_other_user
        self.call_service(is_allowed, service, user_id, roll.table.channel_id, roll.id, *args)
        return is_allowed

    @rule(
        channel_id=channel_ids, player_id=player_ids, by_gm=rare_booleans, secret=rare_booleans,
        stat=st.sampled_from(STATS), dice=st.tuples(faces, faces, faces, faces), offer=offers,
        burns=st.booleans(),
    )  # fmt: skip
    def roll_gt(self, channel_id, player_id, by_gm, secret, stat, dice, offer, burns):
        table, character = self.tables[channel_id], self.characters[player_id, "GT"]
        _, check = self.make_roll(table, character, by_gm, secret, f"{stat} vs 7", stat, dice, 7)
        assert check.stat.adjusters == table.get_points_left(character, stat)
        if burns:
            self.burn_points(offset=0, offer=offer, by_other_user=False)

    @rule(
        channel_id=channel_ids, player_id=player_ids, by_gm=rare_booleans, secret=rare_booleans,
        skill=st.sampled_from(list(RANKS)), dice=st.tuples(faces, faces),
        uses_latest_roll=st.booleans(),
    )  # fmt: skip
    def roll_turbopulp(self, channel_id, player_id, by_gm, secret, skill, dice, uses_latest_roll):
        table, character = self.tables[channel_id], self.characters[player_id, "TurboPulp"]
        score = RANKS[skill] + (0 if by_gm and secret else table.get_forward(character))
        roll, check = self.make_roll(table, character, by_gm, secret, skill, skill, dice, score)
        assert check.score == score
        if not roll.is_hidden_from_owner:
            roll.consumed_forward = table.forward.pop(character)
        if skill == "Occult" and not roll.is_hidden_from_owner:
            roll.use = ModelSpend(table.session.uses, (character, skill))
            assert check.use_count == (table.session.uses[character, skill], 3)
        offset = 0 if uses_latest_roll else 1  # the previous roll is usually no longer eligible
        self.use_trait(offset, character.sheet[0], by_other_user=False)
        self.take_forward(offset, by_other_user=False)

    @precondition(lambda self: self.rolls["GT"])
    @rule(offset=offsets, offer=offers, by_other_user=rare_booleans)
    def burn_points(self, offset, offer, by_other_user):
        roll = get_from_end(self.rolls["GT"], offset)
        table, character, costs = roll.table, roll.character, [cost for _, cost in roll.offers]
        cost = costs[offer] - costs[roll.upgrade_level] if offer < len(costs) else 0
        is_allowed = roll.is_live and 0 < cost <= table.get_points_left(character, roll.skill)
        self.call_as_roller(False, gt.burn_adjusters, roll, by_other_user, offer, cost - 1)
        if self.call_as_roller(is_allowed, gt.burn_adjusters, roll, by_other_user, offer, cost):
            spend = ModelSpend(table.session.burned, (character, roll.skill), cost)
            UndoableAction([table], roll.roller_id, character, roll.upgrade_level, roll, spend)
            roll.upgrade_level = offer

    @precondition(lambda self: self.rolls["TurboPulp"])
    @rule(offset=offsets, trait=st.sampled_from(TRAITS), by_other_user=rare_booleans)
    def use_trait(self, offset, trait, by_other_user):
        roll = get_from_end(self.rolls["TurboPulp"], offset)
        character, trait_uses = roll.character, roll.table.session.traits
        is_ready = trait in character.sheet and not trait_uses[character, trait]
        is_ready = is_ready and roll.is_in_current_scene
        is_allowed = is_ready and roll.is_latest and not roll.upgrade_level and roll.hit_count < 2
        if self.call_as_roller(is_allowed, turbopulp.use_trait, roll, by_other_user, trait):
            spend = ModelSpend(trait_uses, (character, trait))
            UndoableAction([roll.table], roll.roller_id, character, 0, roll, spend)
            roll.upgrade_level = 1

    @precondition(lambda self: self.rolls["TurboPulp"])
    @rule(offset=offsets, by_other_user=rare_booleans)
    def take_forward(self, offset, by_other_user):
        roll = get_from_end(self.rolls["TurboPulp"], offset)
        is_allowed = roll.is_latest and roll.hit_count == 2 and not roll.gave_forward
        if self.call_as_roller(is_allowed, turbopulp.take_forward, roll, by_other_user):
            roll.gave_forward = True
            if roll not in (granting_rolls := roll.table.forward[roll.character]):
                granting_rolls.append(roll)

    @rule(channel_id=channel_ids, player_id=player_ids, by_gm=rare_booleans, sheet=sheets)
    def edit_sheet(self, channel_id, player_id, by_gm, sheet):
        character = self.characters[player_id, get_system(sheet)]
        actor_id = GM_ID if by_gm else player_id
        previous_sheet, character.sheet = character.sheet, sheet
        modal_values = [format_sheet(sheet)]
        self.call_service(
            sheet != previous_sheet,
            characters.edit_character,
            actor_id,
            channel_id,
            character.name,
            answer_prompt=lambda _: modal_values,
        )
        if sheet != previous_sheet:
            UndoableAction(list(self.tables.values()), actor_id, character, previous_sheet)

    @rule(player_id=st.sampled_from([BO_ID, BO_ID, ANN_ID]), system=systems)
    def recreate_character(self, player_id, system):
        character = self.characters[player_id, system]
        self.call_service(
            True, characters.delete_character, player_id, MAIN_CHANNEL_ID, character.name
        )
        character.exists = False
        for table in self.tables.values():
            for session in table.sessions:
                session.actions[:] = [
                    action for action in session.actions if action.character is not character
                ]
        self.create_character(player_id, system)

    @rule(channel_id=channel_ids, player_id=player_ids)
    def undo_as_player(self, channel_id, player_id):
        own_actions = [
            action
            for action in self.tables[channel_id].session.actions
            if action.actor_id == player_id
        ]
        is_allowed = bool(own_actions) and not (
            own_actions[-1].has_rolled_since or own_actions[-1].is_overwritten
        )
        self.call_service(is_allowed, undo.undo_action, player_id, channel_id)
        if is_allowed:
            own_actions[-1].undo()

    @rule(channel_id=channel_ids, offset=offsets)
    def undo_as_gm(self, channel_id, offset):
        table = self.tables[channel_id]
        if table.has_just_ended:
            self.call_service(True, undo.undo_action, GM_ID, channel_id)
            table.sessions.pop()
        elif actions := table.session.actions:
            offset %= len(actions)
            action = get_from_end(actions, offset)
            is_allowed = not action.is_overwritten
            self.call_service(
                is_allowed,
                undo.undo_action,
                GM_ID,
                channel_id,
                answer_prompt=lambda prompt: [prompt.options[offset].value],
            )
            if is_allowed:
                action.undo()
        else:
            self.call_service(False, undo.undo_action, GM_ID, channel_id)

    @rule(channel_id=channel_ids, offset=offsets, by_player=rare_booleans)
    def void_roll(self, channel_id, offset, by_player):
        valid_rolls = [roll for roll in self.tables[channel_id].session.rolls if not roll.void]
        if by_player or not valid_rolls:
            self.call_service(False, undo.void_roll, ANN_ID if by_player else GM_ID, channel_id)
        else:
            roll = get_from_end(valid_rolls, offset)
            self.call_service(
                True, undo.void_roll, GM_ID, channel_id, answer_prompt=lambda _: [str(roll.id)]
            )
            roll.mark_void()

    # Random generation rarely produces the sequences in the next two rules.

    @rule(channel_id=channel_ids, player_id=player_ids, burns_again=st.booleans())
    def undo_after_rolling_again(self, channel_id, player_id, burns_again):
        for burns in (True, burns_again):
            self.roll_gt(
                channel_id, player_id, False, False, "DEX", (6, 6, 5, 9), offer=1, burns=burns
            )
        self.undo_as_player(channel_id, player_id)

    @rule(
        channel_id=channel_ids,
        player_id=player_ids,
        skill=st.sampled_from(list(RANKS)),
        offset=offsets,
    )
    def void_with_forward_in_play(self, channel_id, player_id, skill, offset):
        self.roll_turbopulp(
            channel_id, player_id, False, False, "Flair", (1, 9), uses_latest_roll=True
        )
        self.roll_turbopulp(
            channel_id, player_id, False, False, skill, (1, 2), uses_latest_roll=offset > 0
        )
        self.void_roll(channel_id, offset, by_player=False)

    @rule(channel_id=channel_ids, by_player=rare_booleans)
    def start_scene(self, channel_id, by_player):
        self.call_service(
            not by_player, sessions.start_scene, ANN_ID if by_player else GM_ID, channel_id
        )
        if not by_player:
            self.tables[channel_id].start_scene()

    @rule(
        channel_id=channel_ids,
        chapter=st.booleans(),
        by_player=rare_booleans,
        is_undone=st.booleans(),
    )
    def end_session(self, channel_id, chapter, by_player, is_undone):
        self.call_service(
            not by_player,
            sessions.end_session,
            ANN_ID if by_player else GM_ID,
            channel_id,
            ends_chapter=chapter,
        )
        if not by_player:
            self.tables[channel_id].end_session(chapter)
            if is_undone:
                self.undo_as_gm(channel_id, offset=0)

    @rule()
    def reopen_database(self):
        self.run_coroutine(self.database_stack.aclose())
        self.database = self.run_coroutine(
            self.database_stack.enter_async_context(open_database(self.path))
        )

    @invariant()
    def check_balances_match_model(self):
        for channel_id, table in self.tables.items():
            session, status = table.session, self.query_service(sessions.get_status, channel_id)
            states = {state.character.id: state for state in status.characters}
            assert status.table.session.number == len(table.sessions)
            assert states.keys() == {character.id for character in self.characters.values()}
            for (_, system), character in self.characters.items():
                sheet, balances = (
                    states[character.id].character.sheet,
                    states[character.id].balances,
                )
                if system == "GT":
                    assert sheet.stats == character.sheet
                    for stat in sheet.list_stats(balances):
                        assert 0 <= stat.burned == session.burned[character, stat.name] <= 9
                        assert 0 <= stat.adjusters == table.get_points_left(character, stat.name)
                else:
                    assert sheet.traits == character.sheet
                    for trait in TRAITS:
                        expected_uses = session.traits[character, trait]
                        assert 0 <= balances.get_total(EntryKind.TRAIT, trait) == expected_uses <= 1
                    assert (
                        0
                        <= balances.get_total(EntryKind.SKILL_USE, "Occult")
                        == session.uses[character, "Occult"]
                    )
                    assert balances.get_total(EntryKind.FORWARD) == table.get_forward(character)

    @invariant()
    def check_rolls_match_model(self):
        for system, model_rolls in self.rolls.items():
            for roll in model_rolls[-3:]:
                stored_roll = self.query_service(
                    roll_updates.get_roll, roll.table.channel_id, roll.id
                ).roll
                result = stored_roll.result
                assert (result.dice, stored_roll.is_void) == (roll.dice, roll.void)
                if not roll.character.exists:
                    continue  # its ledger entries were deleted, so nothing can be refunded
                if system == "GT":
                    assert (result.successes, result.burned_points) == roll.offers[
                        roll.upgrade_level
                    ]
                else:
                    assert result.title == ("Miss", "Weak Hit", "Strong Hit")[roll.hit_count]


TestSessionStateMachine = SessionStateMachine.TestCase
TestSessionStateMachine.settings = settings(
    max_examples=40 * (15 if os.environ.get("SOAK") else 1),
    stateful_step_count=60,
    derandomize=True,
    database=None,
    deadline=None,
    phases=[Phase.generate],  # shrinking a long sequence takes minutes
    suppress_health_check=[HealthCheck.too_slow],
)
