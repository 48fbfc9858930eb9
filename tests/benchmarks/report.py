"""Markdown formatting for the results, and a description of the machine."""

import os
import platform
import re
import sqlite3
from importlib.metadata import version
from pathlib import Path

import psutil


def format_table(headings, rows):
    lines = [headings, ["---"] * len(headings), *rows]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def describe_machine():
    cpuinfo_path = Path("/proc/cpuinfo")
    match = cpuinfo_path.exists() and re.search(r"model name\s*: (.+)", cpuinfo_path.read_text())
    libraries = (f"{name} {version(name)}" for name in ("tenfold", "discord.py", "aiosqlite"))
    return (
        f"{match[1] if match else platform.machine()}, {os.cpu_count()} cores, "
        f"{psutil.virtual_memory().total / 2**30:.0f} GB, {platform.system()}. "
        f"Python {platform.python_version()}, SQLite {sqlite3.sqlite_version}, "
        f"{', '.join(libraries)}."
    )
