"""Runs every command and component as each type of user, on Ann's data at the main table."""

from copy import copy
from types import SimpleNamespace

import pytest
from discord import app_commands

from bot.ui.components import Action, make_custom_id
from tests.support.samples import GREGORY_SHEET, MELODY_SHEET, TWO_OFFER_DICE, WEAK_HIT_DICE

USER_TYPES = ("owner", "player", "gm", "other gm", "outsider")
OWNER_ONLY, GM_ONLY, OWNER_AND_GM = {"owner"}, {"gm"}, {"owner", "gm"}
GUILD_MEMBERS = set(USER_TYPES) - {"outsider"}


async def answer_prompts(user, reply, follow_ups):
    """Each of `follow_ups` is a label to click or, after a leading `>`, a modal's texts."""
    for follow_up in follow_ups:
        if follow_up.startswith(">") and reply.result.modal:
            reply = await user.submit_modal(reply, *follow_up[1:].split("|"))
        elif reply.message and any(label.startswith(follow_up) for label in reply.labels):
            reply = await user.click(reply, follow_up)
    return reply


def make_command_case(name, *options, follow_ups=(), **named_options):
    async def run_case(user, scenario):
        arguments = [option(scenario) if callable(option) else option for option in options]
        reply = await user.run_command(name, *arguments, **named_options)
        return await answer_prompts(user, reply, follow_ups)

    return name, run_case


def make_component_case(action, message_name, *values, label="", follow_ups=()):
    async def run_case(user, scenario):
        components = getattr(scenario, message_name).components
        component = next(
            item
            for item in components
            if item["custom_id"].startswith(f"{action}:")
            and item.get("label", "").startswith(label)
        )
        arguments = [value(scenario) if callable(value) else value for value in values]
        reply = await user.send_component_interaction(component, *arguments)
        return await answer_prompts(user, reply, follow_ups)

    return action, run_case


def get_subject_id(message):
    return message.components[0]["custom_id"].split(":")[1]


def get_secret_roll_id(scenario):
    return get_subject_id(scenario.secret_card)


def get_gregory_id(scenario):
    return get_subject_id(scenario.sheet)


def make_forged_message(*buttons):
    """Each of `buttons` is the arguments of `make_custom_id`."""
    return SimpleNamespace(
        components=[{"type": 2, "custom_id": make_custom_id(*button)} for button in buttons]
    )


# Each case is the action, the evidence of success (text in the reply, or a database change
# outside the outsider's guild), and the user types for which it must succeed.
DB_CHANGE = None
CASES = [
    (make_command_case("gt", "dex vs 5", character="Gregory"), DB_CHANGE, OWNER_AND_GM),
    (make_command_case("roll", "flair", character="Melody"), DB_CHANGE, OWNER_AND_GM),
    (make_command_case("character use", "Gregory"), "Glock", OWNER_ONLY),
    (make_command_case("character show", "Gregory"), "Glock", OWNER_AND_GM),
    (make_command_case("character list"), "Gregory", OWNER_AND_GM),
    (make_command_case("character export", "Gregory"), "reads it back", OWNER_AND_GM),
    (
        make_command_case("character edit", "Gregory", follow_ups=[">DEX 10"]),
        DB_CHANGE,
        OWNER_AND_GM,
    ),
    (
        make_command_case("character delete", "Gregory", follow_ups=["Delete"]),
        DB_CHANGE,
        OWNER_AND_GM,
    ),
    (
        make_command_case("character advance", "Melody", follow_ups=["Rise", "Tinkering"]),
        DB_CHANGE,
        OWNER_AND_GM,
    ),
    (
        make_command_case("condition add", "Lost", "all", character="Melody"),
        DB_CHANGE,
        OWNER_AND_GM,
    ),
    (make_command_case("condition clear", "Wounded", character="Melody"), DB_CHANGE, OWNER_AND_GM),
    (make_command_case("character copy", "Gregory", "Twin"), DB_CHANGE, OWNER_AND_GM),
    (make_command_case("character copy", "Villain", "Twin"), DB_CHANGE, GM_ONLY),
    (make_command_case("character retire", "Gregory"), DB_CHANGE, OWNER_AND_GM),
    (make_command_case("counter", "ammo -1", "Gregory"), DB_CHANGE, OWNER_AND_GM),
    (make_command_case("counter", "threat +5", table=True), DB_CHANGE, GM_ONLY),
    (make_command_case("counter", "threat +5"), DB_CHANGE, GM_ONLY),
    (make_command_case("correct", "vs 5", "Gregory"), DB_CHANGE, OWNER_AND_GM),
    (make_command_case("correct", "vs 5", follow_ups=["Gregory"]), DB_CHANGE, OWNER_AND_GM),
    (make_command_case("play", "Gregory"), "Ammo 6", OWNER_AND_GM),
    (make_command_case("play", "Villain"), "Flair 6", GM_ONLY),
    (make_command_case("session start", "Mine", follow_ups=["Go on"]), DB_CHANGE, GM_ONLY),
    (make_command_case("session scene"), DB_CHANGE, GM_ONLY),
    (make_command_case("session end"), DB_CHANGE, GM_ONLY),
    (make_command_case("session status"), "Gregory", GUILD_MEMBERS),
    (make_command_case("session status"), "Villain", GM_ONLY),
    (
        make_command_case("call", "flair", lambda scenario: scenario.admin.mention),
        DB_CHANGE,
        GM_ONLY,
    ),
    (make_command_case("undo", follow_ups=["Melody"]), DB_CHANGE, OWNER_AND_GM),
    (make_command_case("undo", void=True, follow_ups=["Gregory"]), DB_CHANGE, GM_ONLY),
    (make_command_case("table create", "Mine", follow_ups=["Create"]), DB_CHANGE, GM_ONLY),
    (make_command_case("table show"), "Annex", GUILD_MEMBERS),
    (make_command_case("table settings", buttons=False), DB_CHANGE, GM_ONLY),
    (make_command_case("table delete", "Annex", follow_ups=["Delete"]), DB_CHANGE, {"other gm"}),
    (make_command_case("table channel add", "Annex"), DB_CHANGE, set()),
    (
        make_command_case("table channel remove", lambda scenario: scenario.second_channel),
        DB_CHANGE,
        {"other gm"},
    ),
    (make_command_case("table gm add", lambda scenario: scenario.role), DB_CHANGE, GM_ONLY),
    (make_command_case("table gm remove", lambda scenario: scenario.gm), DB_CHANGE, GM_ONLY),
    (make_command_case("history"), "in the open", GUILD_MEMBERS),
    (make_command_case("history"), "hush", OWNER_AND_GM),
    (make_command_case("stats"), "GT:", GUILD_MEMBERS),
    (make_command_case("odds", "dex vs 5"), "Burning", OWNER_ONLY),
    (
        make_command_case("privacy delete", follow_ups=["Delete"]),
        DB_CHANGE,
        {"owner", "gm", "other gm"},
    ),
    (make_component_case(Action.BURN, "burnable_card"), DB_CHANGE, OWNER_ONLY),
    (make_component_case(Action.ASSIGN_STAT, "statless_card"), DB_CHANGE, OWNER_ONLY),
    (
        make_component_case(Action.USE_TRAIT, "miss_card", follow_ups=["Pit fighter"]),
        DB_CHANGE,
        OWNER_ONLY,
    ),
    (make_component_case(Action.TAKE_FORWARD, "strong_hit_card"), DB_CHANGE, OWNER_ONLY),
    (make_component_case(Action.REVEAL_ROLL, "secret_card"), DB_CHANGE, OWNER_AND_GM),
    (make_component_case(Action.OPEN_ROLL, "history", get_secret_roll_id), "hush", OWNER_AND_GM),
    (make_component_case(Action.HISTORY_PAGE, "history"), "hush", OWNER_AND_GM),
    (make_component_case(Action.REPEAT_ROLL, "burnable_card"), "DEX 65", OWNER_ONLY),
    (make_component_case(Action.REPEAT_ROLL, "statless_card"), DB_CHANGE, GUILD_MEMBERS),
    (
        make_component_case(Action.REPEAT_ROLL, "secret_card", follow_ups=[">65"]),
        DB_CHANGE,
        OWNER_AND_GM,
    ),
    (make_component_case(Action.REPEAT_ROLL, "forged_npc_card"), DB_CHANGE, GM_ONLY),
    (make_component_case(Action.ANSWER_CALL, "call"), DB_CHANGE, OWNER_ONLY),
    (
        make_component_case(Action.ANSWER_CALL, "call", follow_ups=["Gregory"]),
        DB_CHANGE,
        OWNER_AND_GM,
    ),
    (make_component_case(Action.ROLL_REST, "first_step"), DB_CHANGE, OWNER_ONLY),
    (make_component_case(Action.ROLL_NPCS, "npc_call"), DB_CHANGE, GM_ONLY),
    (
        make_component_case(Action.ROLL_REST, "forged_npc_card", follow_ups=["Villain"]),
        DB_CHANGE,
        GM_ONLY,
    ),
    (make_component_case(Action.PLAY, "forged_panel"), "Villain", GM_ONLY),
    (make_component_case(Action.PLAY_AS, "panel", get_gregory_id), "Ammo 6", OWNER_AND_GM),
    (make_component_case(Action.PLAY_AS, "forged_panel"), "Flair 6", GM_ONLY),
    (
        make_component_case(Action.PLAY_NEW, "forged_panel", follow_ups=[">Vi|DEX 65"]),
        DB_CHANGE,
        GUILD_MEMBERS,
    ),
    (
        make_component_case(Action.PLAY_ROLL, "panel", "GT:DEX", follow_ups=["No skill", "5"]),
        DB_CHANGE,
        OWNER_AND_GM,
    ),
    (make_component_case(Action.PLAY_ROLL, "forged_panel"), DB_CHANGE, GM_ONLY),
    (make_component_case(Action.PLAY_SHEET, "panel"), "Glock", OWNER_AND_GM),
    (make_component_case(Action.PLAY_SHEET, "forged_panel"), "Pit fighter", GM_ONLY),
    (
        make_component_case(Action.PLAY_COUNTER, "panel", follow_ups=[">-1"]),
        DB_CHANGE,
        OWNER_AND_GM,
    ),
    (
        make_component_case(Action.PLAY_COUNTER, "gm_panel", label="Table", follow_ups=[">doom 3"]),
        DB_CHANGE,
        GM_ONLY,
    ),
    (
        make_component_case(Action.PLAY_GM, "gm_panel", label="Call", follow_ups=[">flair|Melody"]),
        DB_CHANGE,
        OWNER_AND_GM,
    ),
    (make_component_case(Action.PLAY_GM, "gm_panel", label="Status"), "Villain", GM_ONLY),
    (make_component_case(Action.PLAY_GM, "gm_panel", label="New scene"), DB_CHANGE, GM_ONLY),
    (
        make_component_case(Action.PLAY_GM, "gm_panel", label="End", follow_ups=["End the"]),
        DB_CHANGE,
        GM_ONLY,
    ),
    (make_component_case(Action.CLOSE_CALL, "call"), DB_CHANGE, GM_ONLY),
    (make_component_case(Action.SHARE_SHEET, "sheet"), "Glock", OWNER_AND_GM),
    (make_component_case(Action.EDIT_SHEET, "sheet"), "Glock", OWNER_AND_GM),
    (make_component_case(Action.SET_NPC, "npc_sheet"), DB_CHANGE, GM_ONLY),
    (make_component_case(Action.CHOICE_PAGE, "choice_page"), "Delete Max", OWNER_ONLY),
    (make_component_case(Action.CHOOSE, "confirmation"), DB_CHANGE, OWNER_ONLY),
    (make_component_case(Action.CANCEL, "confirmation"), "Cancelled", OWNER_ONLY),
    (make_component_case(Action.OPEN_FORM, "retry_prompt"), "STR lots", OWNER_ONLY),
]
# These act only on the caller's own data, or render again the output of a command in CASES.
EXEMPT_ACTIONS = {
    "character new", "character import", "dice", "help", "privacy export",
    Action.LIST_PAGE, Action.STATUS_PAGE, Action.HELP_TOPIC, Action.SUBMIT_FORM,
}  # fmt: skip


async def create_scenario(guild):
    """The GMs are appointed by `/table gm add`. The outsider manages a different guild."""
    guild.switch_to_new_guild()
    admin, ann = guild.gm, guild.ann
    gm, other_gm = guild.add_member("Gil"), guild.add_member("Oz")
    second_channel = guild.handle.create_text_channel("annex")
    await admin.with_channel(second_channel).run_command("table create", "Annex")
    await admin.with_channel(second_channel).run_command("table gm add", other_gm.handle)
    await admin.run_command("table gm add", gm.handle)
    await admin.run_command("table settings", buttons=True)
    npc_sheet = await gm.run_command("character new", "Villain", "TurboPulp", MELODY_SHEET)
    await ann.run_command("character new", "Gregory", "GT", f"PER 61, {GREGORY_SHEET}")
    await ann.run_command("character new", "Max", "TurboPulp", MELODY_SHEET)
    scenario = SimpleNamespace(
        second_channel=second_channel,
        npc_sheet=npc_sheet,
        gm=gm.handle,
        admin=admin,
        role=guild.handle.default_role,
    )
    await ann.run_command("counter", "ammo 6", "Gregory")
    await gm.run_command("counter", "threat 40", table=True)
    scenario.first_step = await ann.click(
        await admin.run_command("call", "2d10 vs 2 x3", ann.mention), "Roll"
    )
    scenario.npc_call = await gm.run_command("call", "daring x3", "Villain")
    npc_step = await gm.run_command("roll", "daring", dice=WEAK_HIT_DICE)
    *_, npc_roll_id = npc_step.first_message.components[0]["custom_id"].split(":")
    scenario.forged_npc_card = make_forged_message(
        (Action.REPEAT_ROLL, npc_roll_id),
        (Action.ROLL_REST, get_subject_id(scenario.npc_call), npc_roll_id),
    )
    npc_id = get_subject_id(npc_sheet)
    scenario.forged_panel = make_forged_message(
        (Action.PLAY, npc_id), (Action.PLAY_AS, 0, npc_id), (Action.PLAY_NEW, npc_id, "GT"),
        (Action.PLAY_ROLL, npc_id, "TurboPulp:Flair"), (Action.PLAY_SHEET, npc_id),
    )  # fmt: skip
    scenario.panel = await ann.run_command("play", "Gregory")
    scenario.gm_panel = await gm.run_command("play")
    scenario.secret_card = (
        await ann.run_command("gt", "dex vs 7 # hush", secret=True, dice=TWO_OFFER_DICE)
    ).first_message
    scenario.strong_hit_card = await ann.run_command("roll", "flair", dice=(1, 1))
    await ann.run_command("character new", "Melody", "TurboPulp", MELODY_SHEET)
    scenario.miss_card = await ann.run_command("roll", "flair", dice=(10, 10))
    scenario.statless_card = await ann.run_command("gt", "6d10 vs 7", dice=TWO_OFFER_DICE)
    scenario.burnable_card = await ann.run_command(
        "gt", "dex vs 7 # in the open", dice=TWO_OFFER_DICE
    )
    scenario.call = await admin.run_command("call", "dex vs 5", ann.mention)
    await ann.run_command("condition add", "Wounded", "daring")
    scenario.sheet = await ann.run_command("character show", "Gregory")
    scenario.confirmation = await ann.run_command("character delete", "Max")
    prompt_id = scenario.confirmation.components[0]["custom_id"].split(":")[1]
    scenario.choice_page = SimpleNamespace(
        components=[{"custom_id": f"{Action.CHOICE_PAGE}:{prompt_id}:1", "type": 2}]
    )
    scenario.retry_prompt = await ann.run_command("character new", "Ivy", "GT", "STR lots")
    scenario.history = SimpleNamespace(
        components=[
            {"custom_id": "open_roll:0:", "type": 3},
            {"custom_id": f"history_page:{10**17}:older,0,0", "type": 2},
        ]
    )
    other_guild = scenario.other_guild = guild.create_guild()
    outsider = guild.add_member(
        "Zed",
        can_manage_guild=True,
        guild_handle=other_guild,
        channel=other_guild.create_text_channel("table"),
    )
    scenario.users = dict(zip(USER_TYPES, (ann, guild.bo, gm, other_gm, outsider), strict=True))
    return scenario


@pytest.mark.parametrize(
    ("case", "expected_text", "allowed_user_types"),
    CASES,
    ids=[str(name) for (name, _), _, _ in CASES],
)
async def test_only_allowed_users_succeed(guild, case, expected_text, allowed_user_types):
    _, run_case = case
    scenario = None
    # Denied users run first: they change nothing, so they can share one scenario.
    for user_type in sorted(USER_TYPES, key=allowed_user_types.__contains__):
        scenario = scenario or await create_scenario(guild)
        user, user_scenario = scenario.users[user_type], copy(scenario)
        if user_type == "outsider":  # Discord resolves options only within their own guild
            user_scenario.second_channel, user_scenario.gm = user.channel, user.handle
            user_scenario.role = scenario.other_guild.default_role
        dump_before = await guild.dump_database(excluded_guild=scenario.other_guild)
        reply = await run_case(user, user_scenario)
        has_changed = await guild.dump_database(excluded_guild=scenario.other_guild) != dump_before
        has_succeeded = has_changed if expected_text is DB_CHANGE else expected_text in repr(reply)
        assert has_succeeded == (user_type in allowed_user_types), (user_type, reply)
        assert has_succeeded or not has_changed, (user_type, reply)
        scenario = None if has_changed else scenario


async def use_components(user, components):
    """Use each of `components`, or its first option, and answer every prompt that follows."""
    follow_ups = [">ammo 5", "End the", "No skill", "5"]
    for component in components:
        values = [option["value"] for option in component.get("options", [])[:1]]
        reply = await user.send_component_interaction(component, *values)
        yield component["custom_id"], await answer_prompts(user, reply, follow_ups)


def list_components(messages, *actions):
    prefixes = tuple(f"{action}:" for action in actions)
    components = (component for message in messages for component in message.components)
    return [component for component in components if component["custom_id"].startswith(prefixes)]


async def assert_all_denied(user, components):
    assert components
    dump_before = await user.guild.dump_database()
    async for custom_id, reply in use_components(user, components):
        assert (reply.is_ephemeral, reply.message.embeds) == (True, []), (custom_id, reply)
        assert await user.guild.dump_database() == dump_before, (custom_id, reply)


PANEL_ACTIONS = Action.PLAY_ROLL, Action.PLAY_SHEET, Action.PLAY_COUNTER, Action.REPEAT_ROLL


async def test_panel_of_a_former_gm_grants_nothing(guild):
    scenario = await create_scenario(guild)
    gm = scenario.users["gm"]
    panel = await gm.run_command("play", "Gregory")
    components = [
        *list_components([panel], Action.PLAY_ROLL, Action.PLAY_SHEET, Action.PLAY_COUNTER),
        *(button for button in panel.components if button.get("label", "")[:3] in {"New", "End"}),
        *list_components([scenario.npc_call], Action.ROLL_NPCS),
    ]
    await scenario.admin.run_command("table gm remove", gm.handle)
    await assert_all_denied(gm, components)


async def test_panel_of_a_deleted_character_changes_nothing(guild, gregory):
    await gregory.run_command("counter", "ammo 6")
    components = list_components([await gregory.run_command("play")], *PANEL_ACTIONS)
    await gregory.run_command("character new", "Vera", "GT", "DEX 30")
    await gregory.click(await gregory.run_command("character delete", "Gregory"), "Delete")
    await assert_all_denied(gregory, components)


async def test_buttons_of_a_closed_call_roll_nothing(guild):
    scenario = await create_scenario(guild)
    npc_buttons = [
        *list_components([scenario.npc_call], Action.ROLL_NPCS),
        *list_components([scenario.forged_npc_card], Action.ROLL_REST),
    ]
    step_buttons = list_components([scenario.first_step], Action.ROLL_REST)
    await scenario.admin.run_command("session end")
    await assert_all_denied(scenario.users["gm"], npc_buttons)
    await assert_all_denied(guild.ann, step_buttons)


async def test_unknown_ids_and_malformed_values_change_nothing(guild, gm):
    await gm.run_command("character new", "Guard", "GT", GREGORY_SHEET)
    guard_id, unknown_id = get_subject_id(await gm.run_command("character show")), 10**18 - 1
    message = make_forged_message(
        *((action, unknown_id, "GT:DEX") for action in PANEL_ACTIONS),
        (Action.ROLL_REST, unknown_id, unknown_id), (Action.ROLL_NPCS, unknown_id),
        (Action.ROLL_NPCS, guard_id), (Action.REPEAT_ROLL, guard_id),
        (Action.PLAY_AS, 0, unknown_id), (Action.PLAY_AS, 0, "new:Chess"),
        (Action.PLAY_NEW, 0, "Chess"), (Action.PLAY_ROLL, guard_id, "Chess:DEX"),
        (Action.PLAY_ROLL, guard_id, "TurboPulp:Flair"),
    )  # fmt: skip
    await assert_all_denied(gm, message.components)


async def test_gm_of_both_tables_can_move_a_channel(guild):
    """The positive control for the case in `CASES` that allows nobody."""
    scenario = await create_scenario(guild)
    await scenario.admin.with_channel(scenario.second_channel).run_command(
        "table gm add", scenario.gm
    )
    await scenario.users["gm"].run_command("table channel add", "Annex")
    assert (await guild.ann.run_command("table show")).title == "Annex"


async def test_every_command_and_component_has_a_case(guild):
    commands = guild.env.bot.tree.walk_commands()
    names = {item.qualified_name for item in commands if isinstance(item, app_commands.Command)}
    covered = {case[0] for case, _, _ in CASES} | EXEMPT_ACTIONS
    assert covered == names | set(Action)


@pytest.mark.parametrize("user_type", USER_TYPES)
async def test_reactions_and_autocomplete_are_authorized(guild, user_type):
    scenario = await create_scenario(guild)
    users = scenario.users
    if user_type != "outsider":
        await users[user_type].add_reaction(scenario.burnable_card, 1)
    assert (scenario.burnable_card.title == "2 successes") == (user_type == "owner")
    for command, option in [
        ("character show", "name"), ("character copy", "name"), ("character retire", "name"),
        ("counter", "character"), ("correct", "character"), ("play", "character"),
    ]:  # fmt: skip
        choices = await users[user_type].autocomplete(command, option, "")
        names = [choice["value"] for choice in choices]
        assert ("Gregory" in names) == (user_type in OWNER_AND_GM), command
        assert ("Villain" in names) == (user_type in GM_ONLY), command
    for command, option, expected in [("counter", "change", "Ammo -1"), ("gt", "pool", "DEX vs 7")]:
        choices = await users[user_type].autocomplete(command, option, "", character="Gregory")
        values = [choice["value"] for choice in choices]
        assert (expected in values) == (user_type in OWNER_AND_GM), command
