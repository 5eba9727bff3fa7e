"""`catalog serve`."""

import errno
import socket
from contextlib import suppress
from ipaddress import ip_address

import click

from catalog.model.errors import CatalogError

_BACKLOG = 2048


def _to_address(_: click.Context, __: click.Parameter, host: str) -> str:
    with suppress(ValueError):
        return str(ip_address("127.0.0.1" if host.lower() == "localhost" else host.strip("[]")))
    raise click.BadParameter(f"{host!r} is not an IP address. Use 0.0.0.0 for every interface.")


def _listen(host: str, port: int) -> socket.socket:
    """Done first, so that a busy port fails at once. Callers wait in the queue until the app is ready."""
    listener = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET, proto=socket.IPPROTO_TCP)
    try:
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind((host, port))
        listener.listen(_BACKLOG)
    except OSError as error:
        listener.close()
        cause = "another program is using it" if error.errno == errno.EADDRINUSE else error.strerror
        raise CatalogError(
            f"Cannot listen on port {port} of {host}: {cause}. Choose another with --port."
        ) from None
    return listener


@click.command()
@click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    callback=_to_address,
    help="The address to listen on. Beyond loopback, a token or OIDC must be set up.",
)
@click.option(
    "--port", default=8000, show_default=True, type=click.IntRange(0, 65535), help="0 takes a free one."
)
@click.option("--workers", default=1, show_default=True, type=click.IntRange(1, 64), help="Server processes.")
@click.option("--demo", is_flag=True, help="Serve a sample company, from a database of its own.")
def serve(host: str, port: int, workers: int, demo: bool) -> None:
    """Migrate the database, then serve GraphQL and take events."""
    # The server is slow to import.
    with suppress(KeyboardInterrupt):
        if not ip_address(host).is_loopback:
            from catalog.cli.server import require_authentication

            require_authentication(host, demo=demo)
        with _listen(host, port) as listener:
            from catalog.cli.server import run

            run(listener, workers=workers, demo=demo)
