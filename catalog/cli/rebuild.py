"""`catalog rebuild`."""

import click

from catalog.cli.connection import connect
from catalog.cli.terminal import counted, say


@click.command()
def rebuild() -> None:
    """Derive the graph again from everything that was said.

    In a healthy catalog this changes nothing.
    """
    with connect() as connection:
        changed = connection.rebuild()
    say(f"Rebuilt. {counted(changed, 'rows')} changed." if changed else "Rebuilt. Nothing changed.")
