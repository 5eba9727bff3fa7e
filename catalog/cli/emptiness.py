"""An empty catalog finds nothing and looks clean. Usually another one was meant, such as the demo."""

from catalog.cli.connection import Connection
from catalog.cli.terminal import tell

EMPTY = (
    "This catalog has no datasets. Fill it with `catalog ingest`, "
    "or set CATALOG_URL to ask another, such as the demo."
)
_ANY = "{ datasets(first: 1) { nodes { urn } } }"


def is_empty(connection: Connection) -> bool:
    return not connection.query(_ANY)["datasets"]["nodes"]


def tell_if_empty(connection: Connection) -> None:
    if is_empty(connection):
        tell(f"note: {EMPTY}")
