"""What resolvers know about the request."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeAlias

import strawberry

from catalog.api.access.policy import Policy
from catalog.api.graphql.permissions import Sight
from catalog.ingest.pipeline import Pipeline
from catalog.model.access import Authentication, Caller, Role
from catalog.store.reads.snapshot import Snapshot

_LEAST_TRUSTED = Caller("anonymous", Role.READER, Authentication.NONE)


@dataclass(frozen=True)
class Context:
    snapshot: Snapshot
    pipeline: Pipeline
    caller: Caller = _LEAST_TRUSTED
    policy: Policy = field(default_factory=Policy)

    @property
    def actor(self) -> str:
        """Who the audit log names."""
        return self.caller.name

    @cached_property
    def sight(self) -> Sight:
        return Sight.of(self.caller.role, self.policy.withholds_sql)


Info: TypeAlias = strawberry.Info[Context, None]
