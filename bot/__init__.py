"""Tenfold, a Discord dice bot for TurboPulp and GT."""

import sys

# An editable install keeps its old interpreter after a pull, and would fail with a SyntaxError.
if sys.version_info < (3, 15):  # noqa: UP036
    sys.exit("Tenfold needs Python 3.15 or later. Reinstall it as CHANGELOG.md describes.")
