from collections.abc import Iterator
from contextlib import contextmanager

USE_EXTERNAL = "or set CATALOG_DATABASE_URL to use another Postgres"


class EmbeddedError(Exception):
    """The embedded Postgres cannot be used. The message says how to fix that."""


@contextmanager
def explained(what: str, fix: str) -> Iterator[None]:
    """Turn a refusal by the operating system into an error that a user can act on."""
    try:
        yield
    except OSError as error:
        raise EmbeddedError(f"{what}: {error}. {fix}, {USE_EXTERNAL}.") from error
