"""The `catalog` command. Exit status: 0 done, 1 failed or something refused, 2 wrong call."""

import io
import os
import signal
import sys
from importlib import import_module
from typing import Any

import click

from catalog.cli.terminal import safe
from catalog.model.collecting import collect_seldom
from catalog.model.errors import CatalogError

# Each is the function of that name in the module of that name, which is imported only when it is needed.
COMMANDS = {
    "serve": "Serve the explorer and GraphQL, and take events.",
    "ingest": "Read files, folders, databases and services.",
    "consume": "Store OpenLineage events from Kafka.",
    "query": "Run a GraphQL query.",
    "search": "Find datasets, columns, jobs, owners, tags and terms.",
    "lineage": "Show what feeds a dataset or column, and what it feeds.",
    "impact": "Show what a change would affect, and whom to tell.",
    "notify": "Tell the owners downstream of a planned change.",
    "why": "Rank what changed upstream before something went wrong.",
    "provenance": "Show the run, code and inputs that made a dataset or model.",
    "pii": "Show where personal data is, who owns it and who read it.",
    "diff": "Compare two versions of a project, or two times.",
    "health": "Show a dataset's health and freshness.",
    "contract": "See how data contracts stand, or draft one.",
    "trust": "Show how far a dataset can be trusted.",
    "hygiene": "Show what is untraced, unowned, unread or done twice.",
    "check": "Fail a build whose SQL or dbt project breaks something.",
    "sql": "Show the lineage of a SQL file, with no database.",
    "mcp": "Let an assistant read the catalog.",
    "export": "Write the graph, or a part of it, for another tool.",
    "token": "Make, list and revoke API tokens.",
    "rebuild": "Derive the graph again from everything that was said.",
    "prune": "Delete old history, to save space.",
    "backup": "Save the whole catalog to a file.",
    "restore": "Fill an empty database from a backup.",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = getattr(import_module(f"catalog.cli.{cmd_name}"), cmd_name)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        try:
            return super().resolve_command(ctx, args)
        except click.NoSuchCommand as error:
            # Click looks for near names only among the commands that were added to it.
            raise click.NoSuchCommand(error.command_name, possibilities=COMMANDS, ctx=ctx) from None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except CatalogError as error:
            raise click.ClickException("\n".join(map(safe, str(error).split("\n")))) from error
        except BrokenPipeError:
            raise  # click ends quietly
        except OSError as error:
            raise click.ClickException(safe(str(error))) from error


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110}
)
@click.version_option(package_name="lineage-catalog")
def catalog() -> None:
    """A data lineage catalog: column by column, and through time.

    Commands reach the server at CATALOG_URL if it is set. Otherwise they open the database themselves:
    CATALOG_DATABASE_URL, or an embedded one under CATALOG_HOME.
    """


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    # A request to stop unwinds as Ctrl-C does, which closes the database in order.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # Another program's metrics are there. A server with workers makes a folder of its own.
    for name in ("PROMETHEUS_MULTIPROC_DIR", "prometheus_multiproc_dir"):
        os.environ.pop(name, None)
    # Imports make many objects and little garbage.
    collect_seldom()
    catalog(prog_name="catalog")
