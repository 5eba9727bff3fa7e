"""`catalog serve`."""

import errno
import socket
from contextlib import suppress
from ipaddress import ip_address

import click

from catalog.model.errors import CatalogError

_BACKLOG = 2048


def _to_loopback(_: click.Context, __: click.Parameter, host: str) -> str:
    with suppress(ValueError):
        address = ip_address("127.0.0.1" if host.lower() == "localhost" else host.strip("[]"))
        if address.is_loopback:
            return str(address)
    raise click.BadParameter(
        f"{host!r} is not a loopback address. The catalog has no access tokens, so anyone who reached it "
        "could read and change everything. Use 127.0.0.1, and an SSH tunnel from other machines."
    )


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
    "--host", default="127.0.0.1", show_default=True, callback=_to_loopback, help="A loopback address."
)
@click.option(
    "--port", default=8000, show_default=True, type=click.IntRange(0, 65535), help="0 takes a free one."
)
@click.option("--workers", default=1, show_default=True, type=click.IntRange(1, 64), help="Server processes.")
@click.option("--demo", is_flag=True, help="Serve a sample company, from a database of its own.")
def serve(host: str, port: int, workers: int, demo: bool) -> None:
    """Migrate the database, then serve GraphQL and take events."""
    with suppress(KeyboardInterrupt), _listen(host, port) as listener:
        from catalog.cli.server import run  # the server is slow to import

        run(listener, workers=workers, demo=demo)
