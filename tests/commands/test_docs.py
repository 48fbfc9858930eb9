"""The documentation and `/help` match the bot's behaviour."""

import re
from pathlib import Path

import pytest
from discord import app_commands

from bot.interactions.dispatcher import INTERNAL_ERROR_MESSAGE
from bot.ui.help import TOPICS
from tests.support.samples import GREGORY_SHEET, MELODY_SHEET
from tests.support.simulator import InteractionReply

PROJECT_ROOT = Path(__file__).parents[2]
PAGES = {
    path.name: path.read_text("utf-8")
    for path in [PROJECT_ROOT / "README.md", *PROJECT_ROOT.glob("docs/*.md")]
}
EXAMPLE_PATTERN = re.compile(r"`/([a-z]+(?: [^`]*)?)`")
TURBOPULP_CORRECTION_PATTERN = re.compile(r"correct (?:[+-]\d+|daring|flair)\b")
COUNTERS = "Counters: HP 30/30, Luck 5, XP 0"
GT_SHEET = f"STA 50, AGI 60, {GREGORY_SHEET}, Brawling; {COUNTERS}"
PAGES_WITH_EXAMPLES = {
    name: text for name, text in (PAGES | TOPICS).items() if EXAMPLE_PATTERN.search(text)
}


def get_commands_by_name(guild):
    commands = guild.env.bot.tree.walk_commands()
    return {
        command.qualified_name: command
        for command in commands
        if isinstance(command, app_commands.Command)
    }


def parse_options(command, text):
    """Parse `text` as a Discord client does: positional values, then `name:value` pairs."""
    parameters = {parameter.name: parameter for parameter in command.parameters}
    positional_text, *named_parts = re.split(rf"(?:^| )({'|'.join(parameters) or '$^'}):", text)
    required_count = sum(parameter.required for parameter in parameters.values())
    positional_values = (
        positional_text.split(" ", max(required_count - 1, 0)) if positional_text else []
    )
    raw_options = dict(zip(parameters, positional_values, strict=False)) | dict(
        zip(named_parts[::2], named_parts[1::2], strict=True)
    )
    converters = {"boolean": lambda text: text == "True", "integer": int}
    return {
        name: converters.get(parameters[name].type.name, str)(value)
        for name, value in raw_options.items()
    }


async def prepare_example(gm, example):
    """Create what `example` refers to, and a latest roll that any `/correct` would change."""
    if "Vera" in example and not example.startswith("character new"):
        await gm.run_command("character new", "Vera", "GT", GT_SHEET)
    if "guards" in example:
        await gm.run_command("character copy", "Guard", "Guard", 2)
    if TURBOPULP_CORRECTION_PATTERN.match(example):
        await gm.run_command("roll", "ferocity -2", character="Barkeep")
    else:
        await gm.run_command("gt", "dex running vs 3", character="Guard")


@pytest.mark.parametrize("page", PAGES_WITH_EXAMPLES)
async def test_every_example_runs(guild, gm, gregory, melody, page):
    await gm.run_command("character new", "Guard", "GT", GT_SHEET)
    await gm.run_command("character new", "Barkeep", "TurboPulp", f"{MELODY_SHEET}; {COUNTERS}")
    commands = get_commands_by_name(guild)
    for example in EXAMPLE_PATTERN.findall(PAGES_WITH_EXAMPLES[page]):
        name = next((name for name in commands if f"{example} ".startswith(f"{name} ")), None)
        assert name, example
        options = parse_options(commands[name], example[len(name) :].strip())
        if any(
            option.required and option.name not in options for option in commands[name].parameters
        ):
            assert not options, example  # a mention of the command, not an invocation
            continue
        await prepare_example(gm, example)
        dump_before = await guild.dump_database()
        reply = InteractionReply(await gm.handle.slash(guild.channel, name, **options))
        if name == "counter" and reply.message and "Which character?" in reply:
            reply = await gm.click(reply, reply.labels[0])
        if reply.message and "Daring" in reply.labels:
            reply = await gm.click(reply, "Daring")
        if reply.message:
            is_private_text = reply.is_ephemeral and not (reply.message.embeds or reply.labels)
            is_error = is_private_text and await guild.dump_database() == dump_before
            assert not any(INTERNAL_ERROR_MESSAGE in message for message in reply.messages)
            assert not (options and (is_error or "Nothing was saved" in reply)), (example, reply)


async def test_sample_sheets_match_the_export_format(ann):
    samples = re.findall(r"```sheet\n(.*?)```", PAGES["sheets.md"], re.DOTALL)
    assert len(samples) == 2
    for sample in samples:
        name = (await ann.run_command("character import", ("sheet.txt", sample.encode()))).title
        export = await ann.run_command("character export", name)
        assert (await export.read_attachment()).decode() == sample


async def test_manual_lists_every_command_with_its_options(guild):
    def format_usage(command):
        options = (
            option.name if option.required else f"[{option.name}]" for option in command.parameters
        )
        return " ".join([command.qualified_name, *options])

    documented_usages = re.findall(r"^\| /(.*?) \|", PAGES["commands.md"], re.MULTILINE)
    assert sorted(documented_usages) == sorted(
        map(format_usage, get_commands_by_name(guild).values())
    )


async def test_command_definitions_are_within_discord_limits(guild):
    def validate_definition(definition):
        """Return the character count that Discord limits for each command."""
        assert re.fullmatch(r"[a-z_]{1,32}", definition["name"])
        assert 1 < len(definition["description"]) <= 100
        assert not definition["description"].endswith("…"), definition  # truncated or missing
        options = definition.get("options", [])
        required_flags = [option.get("required", False) for option in options]
        assert required_flags == sorted(required_flags, reverse=True)
        assert len(options) <= 25
        return len(definition["name"] + definition["description"]) + sum(
            map(validate_definition, options)
        )

    tree = guild.env.bot.tree
    for command in tree.get_commands():
        assert validate_definition(command.to_dict(tree)) < 8000


async def test_each_help_topic_has_a_button(ann):
    page = await ann.run_command("help")
    assert page.message.embeds[0].fields == []  # no list of missing permissions
    assert "lack" not in page.text.replace("what I lack", "")
    for topic in [*TOPICS][::-1]:
        page = await ann.click(page, topic)
        assert (page.title, page.is_ephemeral) == (f"Tenfold: {topic}", True)


def test_every_setting_is_in_the_manual_and_the_example_file():
    config_source = (PROJECT_ROOT / "bot/config.py").read_text("utf-8")
    example_file = (PROJECT_ROOT / ".env.example").read_text("utf-8")
    settings = set(re.findall(r'setting\("(\w+)"\)', config_source))
    assert set(re.findall(r"^\| `([A-Z_]+)`", PAGES["hosting.md"], re.MULTILINE)) == settings
    assert set(re.findall(r"([A-Z_]+)=", example_file)) == settings


@pytest.mark.parametrize("page", PAGES)
def test_every_relative_link_resolves(page):
    base_directory = PROJECT_ROOT if page == "README.md" else PROJECT_ROOT / "docs"
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", PAGES[page]):
        assert (base_directory / target).exists()
        headings = re.findall(r"^#+ (.*)", PAGES.get(Path(target).name or page, ""), re.MULTILINE)
        assert not anchor or anchor in [heading.lower().replace(" ", "-") for heading in headings]
