"""The timed actions, in order. Add a row for each new command, component and autocomplete.

A row acts on the previous row's response, unless it has a `source`. The table restores the state
that it changes, so it can be repeated.
"""

from bot.ui.components import Action
from tests.benchmarks.action_timer import list_components
from tests.benchmarks.steps import (
    burn_by_reaction,
    click_action,
    click_added_button,
    edit_modal,
    request_autocomplete,
    roll_until,
    run_command,
    submit_modal,
)
from tests.support.fake_user import Upload

GT_HERO, PULP_HERO = "GT hero", "TurboPulp hero"
REFERENCE_ROLL = "`/gt dex vs 5`"  # the other times are relative to this one
SECRET, CHOOSE = {"secret": True}, Action.CHOOSE
NEW_CHARACTER = ("character new", "Extra", "GT")
DELETE_CHARACTER = [
    run_command("`/character delete`", "character delete", "Extra"),
    click_action("Button: delete a character", CHOOSE, expected_text="deleted"),
]

# fmt: off
ACTION_TABLE = [
    # GT rolls
    run_command(REFERENCE_ROLL, "gt", "dex vs 5"),
    click_action("Button: Again", Action.REPEAT_ROLL),
    run_command("`/correct vs 7`", "correct", "vs 7"),
    run_command("`/gt dex vs 5 x3`", "gt", "dex vs 5 x3"),
    click_action("Select: open one of several rolls", Action.OPEN_ROLL),
    run_command("`/gt 6d10 vs 5`", "gt", "6d10 vs 5"),
    run_command("`/gt dex glock 19 vs 7`", "gt", "dex glock 19 vs 7"),
    run_command("`/gt` for a player", "gt", "dex vs 5", options={"character": GT_HERO}, user="gm"),
    run_command("`/gt dex`, which prompts", "gt", "dex"),
    click_action("Button: a difficulty", CHOOSE, "5"),
    roll_until(lambda card: card.reactions, "dex vs 7"),
    burn_by_reaction("Reaction: burn"),
    run_command("`/undo` a burn", "undo"),
    roll_until(lambda card: list_components(card, Action.BURN), "dex vs 7", options=SECRET),
    click_action("Button: burn", Action.BURN),
    click_action("Button: reveal", Action.REVEAL_ROLL),
    run_command(None, "undo"),
    run_command("`/dice 4d6kh3`", "dice", "4d6kh3"),

    # TurboPulp rolls
    run_command("`/roll flair`", "roll", "flair"),
    run_command("`/roll flair`, secret", "roll", "flair", options=SECRET),
    run_command(None, "roll", "flair +20"),
    click_action("Button: +1 Forward", Action.TAKE_FORWARD),
    run_command(None, "roll", "flair -20"),
    click_action("Button: use a Trait", Action.USE_TRAIT),
    click_action("Choice: a Trait", CHOOSE, expected_text="✅"),
    run_command("`/undo`, a GM", "undo", user="gm"),
    click_action("Choice: what to undo", CHOOSE, user="gm"),
    run_command("`/undo void`", "undo", options={"void": True}, user="gm"),
    click_action("Button: a page of choices", Action.CHOICE_PAGE, user="gm"),
    run_command(None, "undo", options={"void": True}, user="gm"),
    click_action("Choice: what to void", CHOOSE, user="gm"),
    run_command("`/condition add`", "condition add", "Winded", "flair"),
    request_autocomplete("condition clear", "name"),
    run_command("`/condition clear`", "condition clear", "Winded"),

    # Counters
    run_command("`/counter`, a new one", "counter", "hp 22/30", GT_HERO),
    run_command("`/counter hp -1`", "counter", "hp -1", GT_HERO),
    run_command("`/undo` a counter's change", "undo"),
    run_command("`/counter` of the table", "counter", "threat 40", options={"table": True},
                user="gm"),
    request_autocomplete("counter", "change", "thr", user="gm"),

    # The play panel
    run_command("`/play`, GT", "play", GT_HERO),
    click_action("Button: a counter", Action.PLAY_COUNTER, "HP"),
    submit_modal("Modal: a counter", "remove"),
    click_action("Button: the panel's sheet", Action.PLAY_SHEET, source="`/play`, GT"),
    click_action("Select: roll a stat", Action.PLAY_ROLL, "DEX", source="`/play`, GT"),
    run_command("`/play`, TurboPulp", "play", PULP_HERO),
    click_action("Button: roll a skill", Action.PLAY_ROLL, "Flair"),
    click_action("Select: switch character", Action.PLAY_AS, source="`/play`, TurboPulp"),
    *(run_command(None, "character use", name) for name in (GT_HERO, PULP_HERO)),
    run_command(None, "help"),
    click_added_button("Button: Play", Action.PLAY),
    run_command("`/play`, a GM", "play", user="gm"),
    click_action("Button: a new character", Action.PLAY_NEW, user="gm"),
    click_action("Button: the party's status", Action.PLAY_GM, "Status", source="`/play`, a GM",
                 user="gm"),
    click_action("Button: a new scene", Action.PLAY_GM, "New scene", source="`/play`, a GM",
                 user="gm"),

    # Sheets
    run_command("`/character show`, GT", "character show", GT_HERO),
    run_command("`/character edit`", "character edit", GT_HERO),
    edit_modal("Modal: edit a GT sheet", "DEX 69", "DEX 68"),
    run_command("`/undo` an edit", "undo"),
    run_command("`/character show`, TurboPulp", "character show", PULP_HERO),
    click_action("Button: edit a sheet", Action.EDIT_SHEET),
    edit_modal("Modal: edit a TurboPulp sheet", "Daring Good", "Daring Fair"),
    run_command(None, "undo"),
    click_action("Button: share a sheet", Action.SHARE_SHEET, source="`/character show`, GT"),
    run_command("`/character export`", "character export", GT_HERO),
    run_command("`/character list`", "character list"),
    click_added_button("Button: a page of characters", Action.LIST_PAGE),
    run_command("`/character advance`", "character advance"),
    click_action("Button: rise in experience", CHOOSE, "Rise"),
    click_action("Choice: assign a rank", CHOOSE),
    run_command(None, "undo"),

    # Creating and deleting characters
    run_command("`/character new` with a sheet", *NEW_CHARACTER, lambda s: s.sheet_text),
    *DELETE_CHARACTER,
    run_command("`/character new`, guided", *NEW_CHARACTER),
    submit_modal("Modal: a new character", "DEX 65", "Running", ""),
    *DELETE_CHARACTER,
    run_command("`/character import`", "character import",
                lambda s: Upload("Extra.txt", s.sheet_text.encode())),
    *DELETE_CHARACTER,
    run_command("`/character new`, invalid", *NEW_CHARACTER, lambda s: f"STR 9999, {s.sheet_text}",
                expected_text="Nothing was saved"),
    click_action("Button: open a modal", Action.OPEN_FORM),
    click_action("Button: cancel", Action.CANCEL, source="`/character new`, invalid",
                 expected_text="Cancelled"),
    run_command("`/character use`", "character use", GT_HERO),
    run_command(None, *NEW_CHARACTER, "DEX 65", user="gm"),
    run_command("`/character show`, an NPC", "character show", "Extra", user="gm"),
    run_command("`/character copy`", "character copy", "Extra", "Guard", user="gm",
                expected_text="Made"),
    click_action("Button: NPC or player character", Action.SET_NPC,
                 source="`/character show`, an NPC", user="gm"),
    run_command("`/call dex vs 5`, an NPC", "call", "dex vs 5", "Guard", user="gm"),
    click_action("Button: NPCs roll", Action.ROLL_NPCS, user="gm"),
    click_action(None, Action.CLOSE_CALL, source="`/call dex vs 5`, an NPC", user="gm"),
    run_command("`/character retire`", "character retire", "Guard", user="gm",
                expected_text="is retired"),
    run_command(None, "character delete", "Guard", user="gm"),
    click_action(None, CHOOSE, user="gm", expected_text="deleted"),
    *(step._replace(label=None, user="gm") for step in DELETE_CHARACTER),

    # Queries
    run_command("`/history`", "history"),
    click_action("Select: open a past roll", Action.OPEN_ROLL),
    click_action("Button: older rolls", Action.HISTORY_PAGE, "Older", source="`/history`"),
    run_command("`/history`, filtered", "history", GT_HERO, "2"),
    run_command("`/stats`", "stats"),
    run_command("`/stats` of a player", "stats", lambda s: s.users["player"]),
    run_command("`/odds flair`", "odds", "flair"),
    run_command("`/odds dex vs 7`", "odds", "dex vs 7"),
    run_command("`/odds 50d10 vs 7`", "odds", "50d10 vs 7"),
    run_command("`/session status`", "session status"),
    click_added_button("Button: a page of the party", Action.STATUS_PAGE),
    run_command("`/help`", "help"),
    click_action("Select: a help topic", Action.HELP_TOPIC),
    run_command("`/privacy export`", "privacy export"),

    # Autocomplete
    request_autocomplete("gt", "pool", "dex gl"),
    request_autocomplete("gt", "character", "g"),
    request_autocomplete("roll", "skill", "fl"),
    request_autocomplete("roll", "character", "t"),
    request_autocomplete("odds", "roll", "dex"),
    request_autocomplete("gt", "pool")._replace(label="Autocomplete: the latest rolls"),
    *(request_autocomplete(command, "character")
      for command in ("undo", "correct", "counter", "play")),
    request_autocomplete("call", "roll", "fl"),
    request_autocomplete("call", "who"),
    request_autocomplete("history", "character", "her"),
    request_autocomplete("history", "session"),
    request_autocomplete("condition add", "skills", "flair, d"),
    request_autocomplete("condition add", "character"),
    request_autocomplete("condition clear", "character"),
    *(request_autocomplete(f"character {subcommand}", "name", "he")
      for subcommand in ("use", "show", "edit", "delete", "advance", "export", "copy", "retire")),

    # Calls and sessions
    run_command("`/call flair x3`", "call", "flair x3", user="gm"),
    click_action("Button: answer a call", Action.ANSWER_CALL),
    click_action("Button: close a call", Action.CLOSE_CALL, source="`/call flair x3`", user="gm"),
    run_command("`/call dex vs 5`, by name", "call", "dex vs 5", GT_HERO, user="gm"),
    run_command("`/gt dex vs 5`, which answers a call", "gt", "dex vs 5",
                expected_text="Answers the call"),
    click_action(None, Action.CLOSE_CALL, source="`/call dex vs 5`, by name", user="gm"),
    run_command("`/call dex vs 5 x4`", "call", "dex vs 5 x4", GT_HERO, user="gm"),
    click_action(None, Action.ANSWER_CALL),
    click_action("Button: roll the rest", Action.ROLL_REST),
    click_action(None, Action.CLOSE_CALL, source="`/call dex vs 5 x4`", user="gm"),
    run_command("`/session start`", "session start", "The heist", user="gm"),
    click_action("Button: continue a session", CHOOSE, "Go on", user="gm"),
    run_command("`/session scene`", "session scene", user="gm"),
    run_command("`/session end`", "session end", user="gm"),
    run_command("`/undo` a session's end", "undo", user="gm"),
    click_action("Button: reopen a session", CHOOSE, user="gm"),

    # Tables
    run_command("`/table create`", "table create", "Side", user="side_gm"),
    run_command("`/table show`", "table show", user="side_gm"),
    run_command("`/table settings`", "table settings", options={"special_skills": "Occult"},
                user="side_gm"),
    run_command("`/table gm add`", "table gm add", lambda s: s.users["player"], user="side_gm"),
    run_command("`/table gm remove`", "table gm remove", lambda s: s.users["player"],
                user="side_gm"),
    run_command("`/table channel remove`", "table channel remove", user="side_gm"),
    request_autocomplete("table channel add", "table", "s", user="side_gm"),
    run_command("`/table channel add`", "table channel add", "Side", user="side_gm"),
    request_autocomplete("table delete", "name", "s", user="side_gm"),
    run_command("`/table delete`", "table delete", user="side_gm"),
    click_action("Button: delete a table", CHOOSE, user="side_gm"),

    # A guest, who is a different user in each round
    roll_until(lambda card: list_components(card, Action.ASSIGN_STAT), "9d10 vs 7", user="guest"),
    click_action("Button: name a stat", Action.ASSIGN_STAT, user="guest"),
    submit_modal("Modal: name a stat", "Luck", "95", user="guest"),
    run_command("`/privacy delete`", "privacy delete", user="guest"),
    click_action("Button: delete a user's data", CHOOSE, user="guest", expected_text="is deleted"),
]
# fmt: on
