"""A report made of titled tables and closing notes, as text, CSV or Markdown."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import click

from catalog.cli.markdown import escaped, print_markdown_table
from catalog.cli.terminal import print_csv, print_table, say, tell


class Section(NamedTuple):
    title: str
    # The keys that people see. CSV has all that the document lists.
    shown: Sequence[str]
    rows: Sequence[Mapping[str, object]]


class Document(NamedTuple):
    title: str
    keys: Sequence[str]
    sections: Sequence[Section]
    notes: Sequence[str]


def print_document(document: Document, output: str) -> None:
    if output == "csv":
        rows = (row for section in document.sections for row in section.rows)
        print_csv(document.keys, [[row.get(key) for key in document.keys] for row in rows])
        for note in document.notes:
            tell(note)
        return
    is_markdown = output == "markdown"

    def write(text: str, lead: str = "") -> None:
        click.echo(lead + escaped(text)) if is_markdown else say(text)

    write(document.title, "# ")
    for title, shown, records in document.sections:
        say()
        write(f"{title}: {len(records):,}" if records else f"{title}: none known", "## ")
        if records:
            say()
            header = [key.replace("_", " ").capitalize() for key in shown]
            table = print_markdown_table if is_markdown else print_table
            table(header, [[record.get(key) for key in shown] for record in records])
    say()
    for note in document.notes:
        write(note, "- ")
