"""What resolvers know about the request."""

from dataclasses import dataclass
from typing import TypeAlias

import strawberry

from catalog.ingest.pipeline import Pipeline
from catalog.store.reads.snapshot import Snapshot


@dataclass(frozen=True)
class Context:
    snapshot: Snapshot
    pipeline: Pipeline
    # Who the audit log names.
    actor: str = "local"


Info: TypeAlias = strawberry.Info[Context, None]
