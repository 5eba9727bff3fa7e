"""Where personal data may have gone without a column edge to show it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from operator import attrgetter

from catalog.store.reads.kept_lists import KeptList
from catalog.store.reads.personal_data import Scope, covered_and_upstream, sort_keys
from catalog.store.reads.personal_flows import BlindEdge, blind_edges_out, ended_blind_edges, readers_among
from catalog.store.reads.personal_places import unmasked_subjects
from catalog.store.reads.snapshot import Snapshot
from catalog.store.reads.traversal import Route, Traversal

_MESSAGES = {
    "WHOLE_DATASET": "It reads a dataset that is marked as personal as a whole.",
    "TABLE_LEVEL": "It reads a dataset that has the data, and which columns it takes is not known.",
    "PARTIAL": "It reads a dataset that has the data, and is only partly traced.",
    "USES_COLUMN": "It uses a column that has the data, and where it puts that is not known.",
    "EDGE_ENDED": "It once read a dataset that has the data, and may have kept the rows.",
    "BENEATH": "It is built from a dataset that may have the data.",
    "UPSTREAM": "It feeds a dataset that has or may have the data, and with which columns is not known.",
}


@dataclass(slots=True)
class Suspect:
    at: datetime
    dataset_id: int
    reason: str
    # The neighbour that casts the suspicion, and the nearest dataset that is known to have the data.
    via_id: int
    source_id: int
    position: str = ""
    # Reads count from then on.
    since: datetime | None = None

    @property
    def dataset_ids(self) -> tuple[int, ...]:
        return self.dataset_id, self.via_id, self.source_id

    @property
    def message(self) -> str:
        return _MESSAGES[self.reason]


async def suspects(
    snapshot: Snapshot, route: Route, edges: Iterable[BlindEdge], within: Sequence[int] | None = None
) -> dict[int, Suspect]:
    """The far ends of these edges, and all that lies beyond them. `within` bounds a route downstream."""
    found: dict[int, Suspect] = {}
    for source, target, reason in sorted(edges, key=lambda edge: (edge.reason == "EDGE_ENDED", edge)):
        near, far = (target, source) if route.upstream else (source, target)
        found.setdefault(far, Suspect(route.at, far, reason, near, near))
    if within is None:
        graph = await Traversal(route, None).graph(snapshot, list(found))
    else:
        graph = await readers_among(snapshot, route, within)
    beyond, queue = "UPSTREAM" if route.upstream else "BENEATH", list(found)
    for near in queue:
        for far in sorted(graph[near]):
            if far not in found:
                found[far] = Suspect(route.at, far, beyond, near, found[near].source_id)
                queue.append(far)
    return found


def unseen_places(scope: Scope) -> KeptList[Suspect]:
    read = partial(_unseen, scope)
    return KeptList("possible places", scope, read, attrgetter("position"), attrgetter("dataset_ids"))


async def _unseen(scope: Scope, snapshot: Snapshot) -> list[Suspect]:
    route = Route(columns=False, upstream=False, at=scope.at, since=scope.since or scope.at)
    within = await covered_and_upstream(snapshot, scope)
    datasets, subjects = await unmasked_subjects(snapshot, scope, within)
    edges = await blind_edges_out(snapshot, route, datasets, subjects, within)
    edges += await ended_blind_edges(snapshot, route, datasets, within)
    found = await suspects(snapshot, route, edges, within)
    # One that is marked as a whole is a known place.
    unmarked = found.keys() - set(subjects)
    keys = await sort_keys(snapshot, scope, unmarked) if unmarked else {}
    for id_, key in keys.items():
        found[id_].position, found[id_].since = f"{key}\t{id_}", scope.since
    return [found[id_] for id_ in keys]
