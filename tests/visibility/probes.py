"""What the observer asks for. Every command and every `Action` must be listed here."""

from discord import app_commands

from bot.ui.components import Action
from bot.ui.play_panel import GMAction
from tests.visibility.paired_game import get_action
from tests.visibility.steps import NPC_NAMES

HIDDEN_NAME = NPC_NAMES[0]

# For each command, the option values of each run. A function receives the game.
COMMAND_PROBES = {
    "roll": [("flair",), ("flair", False, "Count")],
    "gt": [("dex vs 5",), ("dex vs 5", False, HIDDEN_NAME)],
    "dice": [("d10",)],
    "odds": [("flair",), ("dex vs 5",)],
    "call": [("flair", "me"), ("dex vs 5", HIDDEN_NAME)],
    "correct": [("vs 6",), ("vs 7", "Ivy"), ("vs 7", "Mole"), ("vs 7", HIDDEN_NAME)],
    "counter": [("luck 3", "Ivy"), ("hp -1", "Mole"), ("hp -1", HIDDEN_NAME), ("doom -1", "Ivy")],
    "play": [(), ("Ivy",), ("Quill",), ("Mole",), (HIDDEN_NAME,)],
    "undo": [(), ("Gregory",), ("", True)],
    "history": [(), ("Gregory",), ("Mole",), (HIDDEN_NAME,), ("", "1")],
    "stats": [(), (lambda game: game.ann.handle,), (lambda game: game.gm.handle,)],
    "character new": [(HIDDEN_NAME, "GT", "DEX 65 70 ?")],
    "character use": [("Ivy",), ("Mole",)],
    "character show": [("Ivy",), ("Melody",), (HIDDEN_NAME,)],
    "character list": [()],
    "character edit": [("Mole",)],
    "character advance": [("Count",)],
    "character delete": [("Ivy",), (HIDDEN_NAME,)],
    "character copy": [("Ivy", "Sapling"), ("Mole", "Twin"), (HIDDEN_NAME, "Twin")],
    "character retire": [("Sapling",), ("Mole",), (HIDDEN_NAME,)],
    "character export": [("Quill",), ("Melody",)],
    "character import": [((f"{HIDDEN_NAME}.txt", b"DEX 65"),)],
    "condition add": [("Wounded", "all", 1, "Count")],
    "condition clear": [("poison", "Count")],
    "session start": [()],
    "session scene": [()],
    "session end": [()],
    "session status": [()],
    "table create": [("Mine",)],
    "table show": [()],
    "table settings": [()],
    "table delete": [("Annex",)],
    "table channel add": [("Annex",)],
    "table channel remove": [()],
    "table gm add": [(lambda game: game.observer.handle,)],
    "table gm remove": [(lambda game: game.gm.handle,)],
    "help": [()],
    "privacy export": [()],
    "privacy delete": [()],
}

# The observer uses these wherever they appear: in a channel, or in a reply to a probe.
PROBED_ACTIONS = {
    Action.BURN, Action.ASSIGN_STAT, Action.USE_TRAIT, Action.TAKE_FORWARD, Action.REVEAL_ROLL,
    Action.OPEN_ROLL, Action.REPEAT_ROLL, Action.ANSWER_CALL, Action.CLOSE_CALL, Action.SHARE_SHEET,
    Action.EDIT_SHEET, Action.SET_NPC, Action.HISTORY_PAGE, Action.HELP_TOPIC, Action.CANCEL,
    Action.OPEN_FORM, Action.ROLL_REST, Action.ROLL_NPCS, Action.PLAY_AS, Action.PLAY_ROLL,
    Action.PLAY_SHEET, Action.PLAY_COUNTER,
}  # fmt: skip
# Only the steps use these: the observer would confirm a deletion.
STEP_ACTIONS = {Action.CHOOSE, Action.SUBMIT_FORM}
# No message that the observer gets has these, so they are sent directly, with each value.
FORGED_ACTIONS = {
    Action.LIST_PAGE: [""], Action.STATUS_PAGE: [""], Action.CHOICE_PAGE: [""], Action.PLAY: [""],
    Action.PLAY_NEW: ["GT"], Action.PLAY_GM: list(GMAction),
}  # fmt: skip

# Autocompletes are found by walking the tree, and each is asked with these other options.
AUTOCOMPLETE_OPTIONS = [{}, {"character": "Count"}, {"character": "Mole"}, {"character": "Melody"}]


def list_commands(guild):
    commands = guild.env.bot.tree.walk_commands()
    return [command for command in commands if isinstance(command, app_commands.Command)]


async def probe_summaries(game):
    await game.record_channels()
    await game.observe_command("session status")


async def run_all_probes(game):
    await probe_autocompletes(game)
    await game.observe_command("stats", channel=game.observer_channel)
    await game.observe_command("history", channel=game.observer_channel)
    for command, runs in COMMAND_PROBES.items():
        for run in runs:
            values = [value(game) if callable(value) else value for value in run]
            reply = await game.observe_command(command, *values)
            if reply.messages and reply.is_ephemeral:
                await probe_controls(game, reply, depth=2 if not run else 1)
    for action, values in FORGED_ACTIONS.items():
        for value in values:
            await game.observe_forged_button(action, 1, value)
    await probe_public_controls(game)
    await game.record_channels()


async def probe_autocompletes(game):
    for command in list_commands(game.guild):
        names = {parameter.name for parameter in command.parameters}
        for name in (parameter.name for parameter in command.parameters if parameter.autocomplete):
            for options in AUTOCOMPLETE_OPTIONS:
                if options.keys() <= names - {name}:
                    path = command.qualified_name
                    choices = await game.observer.autocomplete(path, name, "", **options)
                    game.record_text(f"/{path} {name} {options}", str(choices))


async def probe_controls(game, message, depth):
    """Use one control of each action on `message`, and then those on the replies."""
    for action in dict.fromkeys(map(get_action, message.components)):
        reply = await probe_control(game, message, action)
        if depth > 1 and reply and reply.messages and reply.is_ephemeral:
            await probe_controls(game, reply, depth - 1)


async def probe_public_controls(game):
    """Use each action on two random messages."""
    messages = game.guild.list_public_messages()
    for action in sorted(PROBED_ACTIONS):
        matches = [m for m in messages if action in map(get_action, m.components)]
        for message in game.random.sample(matches, min(2, len(matches))):
            await probe_control(game, message, action)


async def probe_control(game, message, action):
    components = [c for c in message.components if get_action(c) is action]
    if action not in PROBED_ACTIONS or not components:  # an earlier control may have removed it
        return None
    component, dice = components[-1], game.make_public_dice()
    option = game.random.choice(component.get("options", [component]))
    reply = await game.use_component(game.observer, message, component, option, dice)
    return await game.record_reply(action, reply)
