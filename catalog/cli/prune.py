"""`catalog prune`."""

from datetime import datetime

import click

from catalog.cli.connection import connect
from catalog.cli.parameters import time_before
from catalog.cli.terminal import counted, say
from catalog.model.times import RUNS_ALWAYS_KEPT, now


def _to_cutoff(_: click.Context, __: click.Parameter, span: str | None) -> datetime | None:
    if span is None:
        return None
    if cutoff := time_before(span, now()):
        return cutoff
    raise click.BadParameter("give a span such as 90d or 12w")


def _to_run_cutoff(context: click.Context, option: click.Parameter, span: str | None) -> datetime | None:
    cutoff = _to_cutoff(context, option, span)
    if cutoff and cutoff > now() - RUNS_ALWAYS_KEPT:
        raise click.BadParameter(
            f"give at least {RUNS_ALWAYS_KEPT.days}d: health and trust look back that far"
        )
    return cutoff


@click.command()
@click.option(
    "--older-than",
    "before",
    metavar="SPAN",
    callback=_to_cutoff,
    help="Delete raw events that arrived longer ago than this, such as 90d.",
)
@click.option(
    "--runs-older-than",
    "runs_before",
    metavar="SPAN",
    callback=_to_run_cutoff,
    help=f"Delete runs that changed nothing and are older than this. At least {RUNS_ALWAYS_KEPT.days}d.",
)
@click.option("--dry-run", is_flag=True, help="Only count them.")
def prune(before: datetime | None, runs_before: datetime | None, dry_run: bool) -> None:
    """Delete old raw events and old runs, to save space.

    Lineage at every time and the audit log stay as they are.
    """
    if not (before or runs_before):
        raise click.UsageError("Give --older-than for raw events, --runs-older-than for runs, or both.")
    with connect() as connection:
        events, runs = connection.prune(before, runs_before, dry_run=dry_run)
    verb = "Would delete" if dry_run else "Deleted"
    if before:
        say(f"{verb} {counted(events, 'raw events')} that arrived before {before:%Y-%m-%d %H:%M} UTC.")
    if runs_before:
        say(f"{verb} {counted(runs, 'runs')} that ended before {runs_before:%Y-%m-%d %H:%M} UTC.")
