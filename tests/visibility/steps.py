"""What the GMs and the players do. A hidden fact comes from `choose_hidden` or hidden dice.

To add a step, decorate a function with `register_step`. What it does in public must not depend on
a hidden fact.
"""

from bot.ui.components import Action
from tests.support.samples import MISS_DICE, STRONG_HIT_DICE, WEAK_HIT_DICE
from tests.visibility.paired_game import get_action, get_subject_id

STEPS = []
BURNABLE_DICE = (9, 9, 4, 2, 2, 2)  # at difficulty 5, offer 1 costs 1 point
RANK_INDEPENDENT_DICE = (STRONG_HIT_DICE, WEAK_HIT_DICE, MISS_DICE)
NOTES = ("poison", "ambush", "forgery")
NPC_NAMES = ("Viper", "Wraith", "Zealot")


def register_step(step):
    STEPS.append(step)
    return step


def make_gt_npc_sheet(game):
    dex, strength = game.choose_hidden(67, 68, 69), game.choose_hidden(38, 47, 59)
    stat = game.choose_hidden("WIS", "CHA", "INT")  # a candidate for a bare 6d10
    counter, notes = game.choose_hidden("HP 9/9", "HP 4/12", "Doom 3"), game.choose_hidden(*NOTES)
    return f"DEX {dex}, STR {strength}, {stat} 61; Counters: {counter}; Notes: {notes}"


def make_turbopulp_sheet(game, ranks="Flair Great, Daring Good"):
    """Only "Pit fighter" is used in public, only "Secret" in secret, and the rest never."""
    unused = game.choose_hidden("Vampire", "Heir, Spy", "Werewolf")
    notes = game.choose_hidden(*NOTES)
    return f"{ranks}; Traits: Pit fighter, Secret {notes}, {unused}; Notes: {notes}"


async def set_up_table(game):
    guild, gm = game.guild, game.gm
    await game.create_channels()
    role = guild.handle.create_role("Narrators")
    game.role_gm, game.co_gm = guild.add_member("Dee", roles=[role]), guild.add_member("Cy")
    await gm.run_command("table gm add", role)
    second_channel = guild.handle.create_text_channel("annex")
    await gm.with_channel(second_channel).run_command("table create", "Annex")
    await gm.with_channel(second_channel).run_command("table gm add", game.co_gm.handle)
    npc_ranks = game.choose_hidden("Flair Great, Daring Good", "Flair Fair, Daring Great")
    for owner, name, system, sheet in [
        (game.ann, "Gregory", "GT", f"DEX 69, STR 68, CON 67; Notes: {game.choose_hidden(*NOTES)}"),
        (game.ann, "Melody", "TurboPulp", make_turbopulp_sheet(game)),
        (game.observer, "Ivy", "GT", "DEX 65, STR 69"),
        (game.observer, "Quill", "TurboPulp", "Flair Great, Daring Good; Traits: Lucky"),
        (gm, "Mole", "GT", make_gt_npc_sheet(game)),
        (gm, "Count", "TurboPulp", make_turbopulp_sheet(game, npc_ranks)),
        # These never roll in public, so even their names are hidden. The first is the bound one.
        *(
            (owner, game.choose_hidden(*NPC_NAMES), "GT", make_gt_npc_sheet(game))
            for owner in (gm, game.role_gm, game.co_gm.with_channel(second_channel))
        ),
    ]:
        assert "Saved" in await owner.run_command("character new", name, system, sheet)


async def end_session(game):
    """End it twice, with an undo between, to get a recap in each of the observer's channels."""
    await game.gm.with_channel(game.observer_channel).run_command("session end")
    await game.use_control(game.gm, await game.gm.run_command("undo"), Action.CHOOSE)
    await game.record_channels()
    await game.gm.run_command("session end")
    game.diverged_balances &= {"forward"}  # adjusters are refilled


async def roll_hidden_gt(game, user, stat, **options):
    note, has_burn = game.choose_hidden(*NOTES), game.choose_hidden(True, False)
    dice = BURNABLE_DICE if has_burn else game.make_hidden_dice()
    card = await user.run_command("gt", f"{stat} vs 5 # {note}", dice=dice, **options)
    card = next(message for message in card.messages if note in message)
    if has_burn and card.reactions:
        await user.add_reaction(card, 1)
    elif has_burn:
        await game.use_control(user, card, Action.BURN, is_optional=True)


async def roll_hidden_turbopulp(game, user, **options):
    note, dice = game.choose_hidden(*NOTES), game.choose_hidden(*RANK_INDEPENDENT_DICE)
    card = await user.run_command("roll", f"daring # {note}", dice=dice, **options)
    card = next(message for message in card.messages if note in message)
    if dice == STRONG_HIT_DICE:
        await game.use_control(user, card, Action.TAKE_FORWARD)
    elif card.is_ephemeral:
        await game.use_control(user, card, Action.USE_TRAIT, "Secret", is_optional=True)


async def roll_public_turbopulp(game, dice):
    if "forward" in game.diverged_balances:  # consume any Forward, in both games
        await game.ann.run_command("roll", "flair", secret=True, dice=WEAK_HIT_DICE)
        game.diverged_balances.remove("forward")
    return await game.ann.run_command("roll", "flair", dice=dice)


async def prepare_hidden_burn(game, stat):
    """Give `stat` a public card that must not change. Each step has its own, or burns cancel."""
    if stat not in game.diverged_balances:
        await game.ann.run_command("gt", f"{stat} vs 5", dice=BURNABLE_DICE)
    game.diverged_balances.add(stat)


@register_step
async def burn_and_undo_in_public(game):
    card = await game.ann.run_command("gt", "dex vs 5", dice=BURNABLE_DICE)
    await game.ann.add_reaction(card, 1)
    if game.random.random() < 0.5:
        await game.ann.run_command("undo")


@register_step
async def assign_stat_in_public(game):
    card = await game.ann.run_command("gt", "6d10 vs 5", dice=BURNABLE_DICE)
    await game.record_channels()
    await game.use_control(game.ann, card, Action.ASSIGN_STAT, "It was DEX")


@register_step
async def miss_in_public(game):
    card = await roll_public_turbopulp(game, MISS_DICE)
    await game.record_channels()
    menu = await game.use_control(game.ann, card, Action.USE_TRAIT)
    await game.use_control(game.ann, menu, Action.CHOOSE, "Pit fighter", is_optional=True)


@register_step
async def take_forward_in_public(game):
    card = await roll_public_turbopulp(game, STRONG_HIT_DICE)
    await game.use_control(game.ann, card, Action.TAKE_FORWARD)


@register_step
async def burn_in_secret(game):
    await prepare_hidden_burn(game, "str")
    await roll_hidden_gt(game, game.ann, "str", secret=True)


@register_step
async def roll_turbopulp_in_secret(game):
    await roll_hidden_turbopulp(game, game.ann, secret=True)
    game.diverged_balances.add("forward")


@register_step
async def roll_dice_in_secret(game):
    text = game.choose_hidden("2d6", "d10 # poison", "3d8+1")
    dice = [1 + face % 6 for face in game.make_hidden_dice()]
    await game.random.choice([game.ann, game.gm]).run_command("dice", text, secret=True, dice=dice)


@register_step
async def reveal_secret_roll(game):
    dice = game.make_public_dice()
    reply = await game.ann.run_command("gt", "dex vs 5", secret=True, dice=dice)
    await game.use_control(game.ann, reply.first_message, Action.REVEAL_ROLL)


@register_step
async def roll_in_private_channels(game):
    await roll_public_turbopulp(game, game.random.choice(RANK_INDEPENDENT_DICE))
    await prepare_hidden_burn(game, "con")
    game.diverged_balances.add("forward")
    if game.choose_hidden(True, False):
        for channel in (game.private_channel, game.obfuscated_channel):
            await roll_hidden_gt(game, game.ann.with_channel(channel), "con")
            await roll_hidden_turbopulp(game, game.ann.with_channel(channel))
        await game.gm.with_channel(game.private_channel).run_command("call", "flair # ambush")


@register_step
async def roll_bare_dice_as_gm(game):
    await game.gm.run_command("gt", "6d10 vs 5", dice=BURNABLE_DICE)


@register_step
async def roll_gt_npc_in_public(game):
    await game.gm.run_command("gt", "6d10 vs 5", character="Mole", dice=BURNABLE_DICE)
    offers = await game.gm.run_command("gt", "dex vs 5", character="Mole", dice=BURNABLE_DICE)
    await game.record_channels()
    await game.use_control(game.gm, offers, Action.BURN, is_optional=True)


@register_step
async def roll_turbopulp_npc_in_public(game):
    for dice in game.random.sample(RANK_INDEPENDENT_DICE, 2):
        offers = await game.gm.run_command("roll", "flair", character="Count", dice=dice)
        await game.record_channels()
        if game.choose_hidden(True, False):
            await game.use_control(game.gm, offers, Action.TAKE_FORWARD, is_optional=True)


@register_step
async def roll_npcs_in_secret(game):
    if game.choose_hidden(True, False):
        await roll_hidden_gt(game, game.gm, "str", character="Mole", secret=True)
        await roll_hidden_turbopulp(game, game.gm, character="Count", secret=True)
        await roll_hidden_gt(game, game.role_gm, "dex", secret=True)


@register_step
async def edit_npcs(game):
    sheet, condition = make_gt_npc_sheet(game), game.choose_hidden(*NOTES)
    await game.submit_form(game.gm, await game.gm.run_command("character edit", "Mole"), sheet)
    await game.gm.run_command("condition add", condition, "ferocity", character="Count")


@register_step
async def edit_traits_and_notes(game):
    form = await game.ann.run_command("character edit", "Melody")
    sheet = make_turbopulp_sheet(game).replace("; Notes", f", New {game.random.random()}; Notes")
    await game.submit_form(game.ann, form, sheet)


@register_step
async def roll_in_secret_for_observer(game):
    """The GM spends nothing here, so even the owner must see no difference."""
    for dice, action in [(STRONG_HIT_DICE, Action.TAKE_FORWARD), (MISS_DICE, Action.USE_TRAIT)]:
        card = await game.observe_command("roll", "flair", dice=dice)
        if action is Action.TAKE_FORWARD:
            await game.use_control(game.observer, card, action)
        if game.choose_hidden(True, False):
            for text, name in [("daring", "Quill"), ("dex vs 5", "Ivy")]:
                hidden_dice = game.make_hidden_dice()
                await game.gm.run_command("roll", text, True, name, dice=hidden_dice)
        await game.observe_command("character show", "Quill")
        if menu := await game.use_control(game.observer, card, action, is_optional=True):
            await game.record_reply(action, menu)


@register_step
async def burn_in_secret_for_observer(game):
    """The total shows on the sheet, but not the rolls that it was burned on."""
    for dice in game.choose_hidden([BURNABLE_DICE] * 2, [(9, 9, 3, 2, 2, 2)]):
        card = await game.gm.run_command("gt", "str vs 5", True, "Ivy", dice=dice)
        await game.use_control(game.gm, card, Action.BURN)
    await game.observe_command("character show", "Ivy")


@register_step
async def roll_as_gm_of_another_table(game):
    await game.co_gm.run_command("gt", "luck 65 vs 5", dice=game.make_public_dice())


@register_step
async def answer_call(game):
    call = await game.gm.run_command("call", "dex vs 5")
    await game.use_control(game.ann, call, Action.ANSWER_CALL, dice=game.make_public_dice())
    if game.random.random() < 0.5:
        await game.use_control(game.gm, call, Action.CLOSE_CALL)


@register_step
async def void_secret_roll(game):
    await game.gm.run_command("gt", "str vs 5", True, "Mole", dice=game.make_hidden_dice())
    if game.choose_hidden(True, False):
        menu = await game.gm.run_command("undo", "Mole", void=True)
        await game.use_control(game.gm, menu, Action.CHOOSE)


@register_step
async def toggle_npc_status(game):
    name = f"Guest {game.step_name[:4]}"
    sheet = await game.role_gm.run_command("character new", name, "TurboPulp", "Flair Great")
    for _ in range(game.random.randint(1, 2)):
        sheet = (await game.use_control(game.role_gm, sheet, Action.SET_NPC)).first_message


@register_step
async def start_scene(game):
    await game.gm.run_command("session scene")


@register_step
async def change_counters_in_public(game):
    await game.ann.run_command("counter", "ammo 5/6", "Gregory", "scene")
    await game.gm.run_command("counter", f"threat {game.random.randint(1, 99)}", table=True)


@register_step
async def change_npc_counters(game):
    for name in ("Mole", "Count"):
        text = game.choose_hidden("blood 3", "blood 2/7", "charges 4")
        assert "🔢" in await game.gm.run_command("counter", text, name, "session")
    if game.choose_hidden(True, False):
        await game.use_control(game.gm, await game.gm.run_command("undo", "Mole"), Action.CHOOSE)


@register_step
async def copy_and_retire_npcs(game):
    name = f"{game.choose_hidden('Clone', 'Double')} {game.step_name[:4]}"
    count = game.choose_hidden(2, 3)
    assert "Made" in await game.gm.run_command("character copy", "Mole", name, count)
    if game.choose_hidden(True, False):
        assert "is retired" in await game.gm.run_command("character retire", f"{name} 1")


async def create_guards(game):
    """Return the names of two NPCs that roll 5 dice: from DEX alone, or less a Condition."""
    stem = f"Guard {game.step_name[:4]}"
    await game.gm.run_command("character copy", "Mole", stem, 2)
    names = [f"{stem} 1", f"{stem} 2"]
    for name in names:
        if game.choose_hidden(True, False):
            await game.gm.run_command("condition add", game.choose_hidden(*NOTES), "dex", 1, name)
        else:
            form = await game.gm.run_command("character edit", name)
            await game.submit_form(game.gm, form, "DEX 52")
    return names


@register_step
async def roll_and_correct_wounded_npc(game):
    name, _ = await create_guards(game)
    text = game.random.choice(["dex vs 5", "dex vs 5 x2"])
    await game.gm.run_command("gt", text, character=name, dice=game.make_public_dice())
    await game.record_channels()
    assert "corrected" in await game.gm.run_command("correct", "vs 7", name)


@register_step
async def correct_turbopulp_npc(game):
    await game.gm.run_command("roll", "flair", character="Count", dice=WEAK_HIT_DICE)
    assert "corrected" in await game.gm.run_command("correct", "daring +1", "Count")


@register_step
async def call_npcs(game):
    """The last NPC is called again and does not answer, which leaves a button to probe."""
    first, second = await create_guards(game)
    call = await game.gm.run_command("call", "dex vs 4 x3", f"{first}, {second}, Gregory, Ivy")
    await game.gm.run_command("gt", "dex vs 4", character=first, dice=game.make_public_dice())
    await game.record_channels()
    await game.use_control(game.gm, call, Action.ROLL_NPCS, dice=game.make_public_dice())
    step = await game.use_control(game.ann, call, Action.ANSWER_CALL, dice=game.make_public_dice())
    await game.use_control(game.ann, step, Action.ROLL_REST, dice=game.make_public_dice())
    await game.observe_command("gt", "dex vs 4")
    await game.gm.run_command("call", "dex vs 3", second)


@register_step
async def call_turbopulp_npc(game):
    call = await game.gm.run_command("call", "daring", "Count")
    dice = game.random.choice(RANK_INDEPENDENT_DICE)
    await game.use_control(game.gm, call, Action.ROLL_NPCS, dice=dice)


@register_step
async def roll_repeat_and_correct_groups_in_secret(game):
    for user, name in [(game.ann, "Gregory"), (game.gm, "Mole")]:
        text = game.choose_hidden("dex vs 5 x2", "str vs 6 x3", "dex vs 4")
        card = await user.run_command("gt", text, True, name, dice=game.make_hidden_dice())
        if user is game.ann:
            dice = game.make_hidden_dice()
            await game.use_control(user, card.first_message, Action.REPEAT_ROLL, dice=dice)
        if game.choose_hidden(True, False):
            assert "corrected" in await user.run_command("correct", "vs 8", name)


@register_step
async def roll_for_observer_out_of_view(game):
    """The observer's latest rolls, and what `/correct` selects, are among those that they see."""
    await game.observe_command("gt", "dex vs 6")
    text, dice = game.choose_hidden("str vs 8", "dex vs 9"), game.make_hidden_dice()
    await game.gm.run_command("gt", text, True, "Ivy", dice=dice)
    if game.choose_hidden(True, False):
        await game.gm.run_command("correct", "vs 2", "Ivy")
        gm = game.gm.with_channel(game.private_channel)
        await gm.run_command("gt", text, character="Ivy", dice=dice)
    await game.observe_command("play", "Ivy")
    game.record_text("suggestions", str(await game.observer.autocomplete("gt", "pool", "")))
    await game.observe_command("correct", "vs 7")


@register_step
async def forge_ids_of_an_npc(game):
    npc_id = get_subject_id(await game.gm.run_command("character show", "Mole"))
    text, dice = game.choose_hidden("str vs 8", "dex vs 9 x2"), game.make_hidden_dice()
    card = await game.gm.run_command("gt", text, True, "Mole", dice=dice)
    [reveal_button] = [c for c in card.components if get_action(c) is Action.REVEAL_ROLL]
    roll_id = reveal_button["custom_id"].split(":")[1]
    for button in [
        (Action.PLAY_AS, 0, npc_id), (Action.PLAY_ROLL, npc_id, "GT:DEX"),
        (Action.PLAY_SHEET, npc_id), (Action.PLAY_COUNTER, npc_id, "HP"),
        (Action.REPEAT_ROLL, roll_id),
    ]:  # fmt: skip
        await game.observe_forged_button(*button)
