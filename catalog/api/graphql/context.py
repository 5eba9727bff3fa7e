"""What resolvers know about the request."""

from dataclasses import dataclass
from typing import TypeAlias

import strawberry

from catalog.store.reads.snapshot import Snapshot


@dataclass(frozen=True)
class Context:
    snapshot: Snapshot


Info: TypeAlias = strawberry.Info[Context, None]
