"""Markdown in which users' text stays text: no name can start a link, a tag or a new cell."""

import re
from collections.abc import Sequence

import click

from catalog.cli.terminal import cell_text, safe

# An underscore inside a word is plain. The rest of the pattern keeps addresses from becoming links.
_ACTIVE = re.compile(r"[\\`*\[\]<>|&~$@#]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.", re.IGNORECASE)


def escaped(text: str) -> str:
    r"""
    >>> print(escaped("raw_orders | [a](b) _c_"))
    raw_orders \| \[a\](b) \_c\_
    """
    return _ACTIVE.sub(r"\\\g<0>", safe(text))


def print_markdown_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    for row in (header, ["---"] * len(header), *rows):
        click.echo(f"| {' | '.join(escaped(cell_text(cell)) for cell in row)} |")
