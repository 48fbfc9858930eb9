"""The help screens."""

from collections.abc import Sequence

from discord import Embed

from bot.ui import colors
from bot.ui.components import Action, make_button
from bot.ui.payload import MessagePayload

DEFAULT_TOPIC = "Start"
TOPICS = {
    DEFAULT_TOPIC: """
`/play` opens your buttons: roll, count and switch characters with no typing.

Or roll now. You need no sheet: I ask for what I lack, and remember it.

**TurboPulp**
`/roll flair` · `/roll flair +1 # off the chandelier`

**GT**
`/gt 6d10 vs 5` · `/gt dex vs 5`
Then tap a number under the card to burn adjusters.

**Again**, on a player's card, makes that roll from your own sheet.
The GM's `/session end` gives the adjusters back.
""",
    "TurboPulp": """
Your score is compared with each of 2d10, and meets any die that is no higher.
Both met: **Strong Hit**. One: **Weak Hit**, a success at a cost. Neither: **Miss**.

`/roll flair` rolls from your sheet. `/roll fla` is enough.
`/roll daring -1 # in the dark` adds a modifier and a note.
`/roll great` or `/roll 6` is a one-off.

**+1 Forward**: tap it on a Strong Hit, and your next roll gets it.
**Traits**: on a Miss or Weak Hit, use one to lift the result. Each works once a scene.
**Special skills** have a few uses each chapter, counted on the card.
**Experience**: `/character advance`.
""",
    "GT": """
A stat gives a d10 for every 10 points. Each die at or above the difficulty is a success, and each \
1 cancels one. One success is enough.

`/gt 6d10 vs 5` rolls six dice at difficulty 5.
`/gt dex 65 vs 5` rolls DEX and remembers it. After that, `/gt dex vs 5`.
`/gt dex glock 19 vs 5` shifts the difficulty by the training on your sheet:
specialist −2, trained 0, novice or related +2, untrained +4.
`/gt dex untrained vs 5` says so outright.
`/gt dex -1d vs 5` rolls one die fewer.
`/gt 5d10 vs 5 x3` makes three rolls on one card.
""",
    "Burning": """
A GT stat's last digit is its **adjusters**: DEX 65 has 5. After a roll, each point burned raises \
one die by 1. A natural 1 can't be raised.

The card lists the cheapest ways to do better. Tap 1️⃣ under it for the first, 2️⃣ for the second.
A later offer costs only the difference. Where reactions would be slow, they are buttons.

Only the roller's taps count, and taking a reaction off refunds nothing. `/undo` does, until you \
roll again.

Burned points come back at the GM's `/session end`.
""",
    "Characters": """
`/character new name:Vera system:GT` walks you through a sheet.
`/character show` shows it in private, and `/character edit` changes it in a form.
`/character list` lists yours, and `/character use Vera` switches.
`/character export` saves a sheet as a file. `/character import` reads that, or your own.
`/character copy name:Vera new_name:Guard count:5` makes five from one.
`/character retire Vera` takes one out of play, and `/character delete Vera` erases it.

A GT sheet: `DEX 65, STR 47; Skills: Glock 19 (specialist), Running`
A TurboPulp sheet: `Flair Great, Daring Good; Traits: Pit fighter`
""",
    "Counters": """
`/counter hp 22/30` makes a counter, or sets it. `/counter hp -4` changes it.
`/counter ammo 6 refills:scene` goes back to 6 at each new scene.
`/counter threat 40 table:True` is the table's own, for a GM to change.
`/counter ammo remove` removes one.

`/condition add Wounded` takes points off TurboPulp skills, or dice off GT stats, until \
`/condition clear Wounded`.
""",
    "GMing": """
Anyone with Manage Server is a GM, and `/table gm add` makes more. `/table gm remove` undoes it.
A GM's new characters are NPCs, whose sheets only GMs see.

`/call flair` or `/call dex vs 5` posts a card that players answer with one tap, best first. \
Its `who` takes people, roles and NPCs. A typed roll that matches answers it too.
`/call any vs 6` lets each pick. `/call tinkering x3` is a complex test, and \
`/call sta vs 6 x3` a prolonged task.

`/session start` announces the evening, and `/session status` shows the party.
`/session scene` refreshes Traits. `/session end` refills adjusters and posts a recap.

On a roll, `character` rolls for an NPC or an absent player, and `secret` hides it.

`/table create Tuesday` gives a channel its own game. See also `/table show`, `/table settings`, \
`/table channel add`, `/table channel remove` and `/table delete`.
""",
    "More": """
**Mistakes**
`/correct vs 7` keeps your last roll's dice, and works out the outcome again.
`/undo` takes back a burn, a Trait, a counter or a sheet change. A GM's `/undo void:True` voids a \
roll.

**Other dice, and looking back**
`/dice 2d6+1` · `/dice 4d6k3 x6` · `/odds dex vs 5` · `/history` · `/stats`

**Your data**
`/privacy export` sends you all that I store about you, and `/privacy delete` erases it.

`/help` opens these pages.
""",
}


def render_help(topic: str, permission_warnings: Sequence[str]) -> MessagePayload:
    topic = topic if topic in TOPICS else DEFAULT_TOPIC
    embed = Embed(
        title=f"Tenfold: {topic}", description=TOPICS[topic].strip(), color=colors.NEUTRAL
    )
    if permission_warnings:
        embed.add_field(name="⚠️ In this channel I lack", value="\n".join(permission_warnings))
    buttons = [make_button(Action.HELP_TOPIC, 0, name, name) for name in TOPICS if name != topic]
    return MessagePayload(embed=embed, components=buttons)
