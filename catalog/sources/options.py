"""What the user said about everything in one ingest."""

from dataclasses import dataclass, field
from datetime import datetime

from catalog.model.names import Place
from catalog.model.namespaces import DEFAULT_NAMESPACE


@dataclass(frozen=True)
class Options:
    where: Place = field(default_factory=Place)
    origin: str | None = None
    at: datetime | None = None
    dialect: str | None = None
    # The name of the source that reads every file, whatever it looks like.
    source: str | None = None
    allow_removals: bool = False
    # For databases.
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    profile: bool = False

    @property
    def has_namespace(self) -> bool:
        return self.where.namespace != DEFAULT_NAMESPACE
