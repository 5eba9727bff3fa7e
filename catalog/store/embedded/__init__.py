"""A private Postgres that starts with its first user and stops with its last."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs

from catalog.store.embedded.databases import EmbeddedServer
from catalog.store.embedded.errors import USE_EXTERNAL, EmbeddedError

__all__ = ["EmbeddedError", "EmbeddedServer", "default_home", "embedded_postgres"]


def default_home() -> Path:
    return platformdirs.user_data_path("lineage-catalog", appauthor=False)


@contextmanager
def embedded_postgres(home: Path) -> Iterator[EmbeddedServer]:
    """Keep the server whose data is under `home` running for the length of the block."""
    if sys.platform == "win32":
        raise EmbeddedError(f"The embedded Postgres does not run on Windows. Use WSL, {USE_EXTERNAL}.")
    from catalog.store.embedded.lease import lease  # needs Unix-only modules

    with lease(home) as socket_folder:
        yield EmbeddedServer(socket_folder)
