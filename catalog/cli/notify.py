"""`catalog notify`."""

from datetime import datetime
from typing import Any

import click

from catalog.cli.connection import connect
from catalog.cli.parameters import change_option, text_or_json, to_planned_time
from catalog.cli.terminal import print_json, print_table, say

_NOTICE = (
    "owner { name email contacts { channel address } } breaking certain possible webhooks problem willRetry"
)
NOTIFY = f"""
mutation ($ref: String!, $change: ImpactChange!, $message: String, $when: DateTime, $dryRun: Boolean!) {{
  notifyOwners(ref: $ref, change: $change, message: $message, plannedFor: $when, dryRun: $dryRun) {{
    impact {{ summary }} told {{ {_NOTICE} }} unreached {{ {_NOTICE} }}
  }}
}}
"""


@click.command()
@click.argument("ref")
@change_option
@click.option("--message", metavar="TEXT", help="Your own words: why, and what to use instead.")
@click.option(
    "--planned-for",
    metavar="TIME",
    callback=to_planned_time,
    help="When it will be done, such as 2030-01-31.",
)
@click.option("--dry-run", is_flag=True, help="Only show who can be reached.")
@text_or_json
def notify(
    ref: str, change: str, message: str | None, planned_for: datetime | None, dry_run: bool, output: str
) -> None:
    """Tell the owners downstream of a planned change to a column or dataset.

    REF is a URN, an alias, or the end of a name: daily_sales, daily_sales.country.
    """
    variables = {"ref": ref, "change": change.upper(), "message": message, "when": planned_for}
    with connect() as connection:
        found = connection.query(NOTIFY, variables | {"dryRun": dry_run})["notifyOwners"]
    summary = found.pop("impact")["summary"]
    if output == "json":
        print_json({"summary": summary, **found})
        return
    say(summary)
    if found["told"]:
        say()
        rows = [[*_counts(each), ", ".join(each["webhooks"])] for each in found["told"]]
        print_table(
            ("would be told" if dry_run else "told", "break", "affected", "possibly", "through"), rows
        )
    if found["unreached"]:
        say()
        rows = [[*_counts(each), _contacts(each), _why(each)] for each in found["unreached"]]
        print_table(("not reached", "break", "affected", "possibly", "contact", "why"), rows)


def _counts(notice: dict[str, Any]) -> list[str]:
    numbers = notice["breaking"], notice["certain"] - notice["breaking"], notice["possible"]
    return [notice["owner"]["name"] if notice["owner"] else "(no owner)", *(f"{each:,}" for each in numbers)]


def _contacts(notice: dict[str, Any]) -> str:
    owner = notice["owner"] or {"email": None, "contacts": []}
    ways = [owner["email"], *(f"{each['channel']} {each['address']}" for each in owner["contacts"])]
    return ", ".join(filter(None, ways))


def _why(notice: dict[str, Any]) -> str:
    return f"{notice['problem']}{' It stays queued.' if notice['willRetry'] else ''}"
