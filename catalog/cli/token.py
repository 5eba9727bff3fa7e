"""`catalog token`."""

import re
from datetime import datetime, timedelta

import click

from catalog.cli.connection import connect
from catalog.cli.parameters import text_or_json, to_name
from catalog.cli.terminal import print_json, print_table, say, tell
from catalog.model.access import ROLES_BY_WORD
from catalog.model.times import now

_CREATE = "mutation ($token: TokenInput!) { createTokens(input: [$token]) { secret } }"
_REVOKE = "mutation ($token: RevokeTokenInput!) { revokeTokens(input: [$token]) { changed } }"
_COUNT = "{ tokens { totalCount } }"
_LIST = """
query ($after: String) {
  tokens(after: $after) {
    nodes { name role active createdAt createdBy expiresAt revokedAt }
    pageInfo { hasNextPage endCursor }
  }
}
"""
_SPAN = re.compile(r"(\d{1,5}) *([mhd])")
_UNITS = {"m": "minutes", "h": "hours", "d": "days"}

_reason = click.option("--reason", metavar="TEXT", help="Why, for the audit log.")


def _to_expiry(_: click.Context, __: click.Parameter, value: str | None) -> datetime | None:
    if value is None:
        return None
    if span := _SPAN.fullmatch(value.strip().lower()):
        return now() + timedelta(**{_UNITS[span[2]]: int(span[1])})
    try:
        return datetime.fromisoformat(value.strip().upper())
    except ValueError:
        raise click.BadParameter(
            "give a span such as 90d, 12h or 30m, or a time such as 2030-01-31"
        ) from None


@click.group()
def token() -> None:
    """Make, list and revoke API tokens. Over CATALOG_URL this needs an admin's token."""


@token.command()
@click.argument("name", callback=to_name)
@click.option("--role", required=True, type=click.Choice(list(ROLES_BY_WORD), case_sensitive=False))
@click.option("--expires", metavar="WHEN", callback=_to_expiry, help="Such as 90d, 12h or 2030-01-31.")
@_reason
def create(name: str, role: str, expires: datetime | None, reason: str | None) -> None:
    """Make a token and print it, this once.

    The first one turns authentication on for good.
    """
    given = {"name": name, "role": role.upper(), "expiresAt": expires, "reason": reason}
    with connect() as connection:
        is_first = not connection.query(_COUNT)["tokens"]["totalCount"]
        (made,) = connection.query(_CREATE, {"token": given})["createTokens"]
    say(made["secret"])
    tell(f"Made the {role} token {name}. Keep it now: it cannot be shown again.")
    if is_first:
        tell(
            "The server and its explorer now ask every caller for a token. "
            "Commands on its machine need none while CATALOG_URL is unset."
        )


@token.command("list")
@text_or_json
def list_tokens(output: str) -> None:
    """Show every token ever made, newest first, without its secret."""
    with connect() as connection:
        tokens = [each for page in connection.pages(_LIST) for each in page["tokens"]["nodes"]]
    if output == "json":
        print_json({"tokens": tokens})
    elif not tokens:
        tell("No token has been made.")
    else:
        print_table(
            ("name", "role", "state", "created (UTC)", "by", "expires (UTC)"),
            [
                (
                    each["name"],
                    each["role"].lower(),
                    "active" if each["active"] else "revoked" if each["revokedAt"] else "expired",
                    _to_the_minute(each["createdAt"]),
                    each["createdBy"],
                    _to_the_minute(each["expiresAt"]),
                )
                for each in tokens
            ],
        )


def _to_the_minute(time: str | None) -> str:
    return f"{datetime.fromisoformat(time):%Y-%m-%d %H:%M}" if time else "never"


@token.command()
@click.argument("name", callback=to_name)
@_reason
def revoke(name: str, reason: str | None) -> None:
    """End a token. Once this returns, no server accepts it."""
    with connect() as connection:
        revoked = connection.query(_REVOKE, {"token": {"name": name, "reason": reason}})["revokeTokens"]
    say(f"Revoked {name}." if revoked["changed"] else f"{name} was already revoked.")
