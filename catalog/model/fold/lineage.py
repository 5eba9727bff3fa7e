"""What feeds one dataset: each speaker's claims, and the edges that they add up to."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from msgspec.structs import replace

from catalog.model.fold import rows
from catalog.model.fold.claims import (
    Claimed,
    ClaimRules,
    Claims,
    Flow,
    Resolve,
    Source,
    source_names,
    struck_by,
)
from catalog.model.fold.replay import Rest, Sighting, by_speaker, of_type, replay
from catalog.model.fold.spans import Span, spans_of, sweep, united, values_over_time, without
from catalog.model.ids import digest
from catalog.model.names import DatasetName
from catalog.model.statements import Authority, Evidence, Lineage, Speaker, Veto


class Spoken(NamedTuple):
    speaker_id: int
    speaker: Speaker
    claimed: Claimed


@dataclass
class FoldedLineage:
    target_id: int
    spans: list[Span[Spoken]]
    rests: dict[int, Rest]
    vetoed: list[Span[Hashable]] = field(default_factory=list)

    def claims(self) -> list[rows.Claim]:
        return [
            rows.Claim(
                self.target_id,
                claimed.dataset_id,
                speaker_id,
                speaker.evidence,
                speaker.origin,
                speaker.job.id if speaker.job else None,
                speaker.file,
                claimed.operation,
                start,
                end,
            )
            for (speaker_id, speaker, claimed), start, end in self.spans
            if isinstance(claimed, Source)
        ]

    def edges(self) -> list[rows.Edge]:
        sources = (
            Span(spoken.claimed.dataset_id, start, end)
            for spoken, start, end in self.spans
            if isinstance(spoken.claimed, Source)
        )
        return [rows.Edge(self.target_id, *span) for span in united(sources)]

    def column_claims(self) -> list[rows.ColumnClaim]:
        return [
            rows.ColumnClaim(
                self.target_id,
                flow.target_id,
                flow.dataset_id,
                flow.source_id,
                speaker_id,
                flow.direct,
                flow.subtype,
                flow.expression,
                flow.masking,
                mark(flow.source_name, flow.target_name),
                flow.source_name,
                speaker.evidence is Evidence.PARSED,
                start,
                end,
            )
            for (speaker_id, speaker, flow), start, end in self.spans
            if isinstance(flow, Flow)
        ]

    def column_edges(self) -> Iterator[rows.ColumnEdge]:
        by_ends: dict[tuple[int | None, int, int], list[Span[bool]]] = defaultdict(list)
        for (_, _, flow), start, end in self.spans:
            if isinstance(flow, Flow):
                by_ends[flow.target_id, flow.dataset_id, flow.source_id].append(Span(flow.direct, start, end))
        for ends, spans in by_ends.items():
            if len(spans) > 1:
                spans = spans_of(
                    (at, [any(span.fact for span in active)] if active else []) for at, active in sweep(spans)
                )
            for span in spans:
                yield rows.ColumnEdge(self.target_id, *ends, *span)


@lru_cache(maxsize=8192)
def mark(source_column: str, target_column: str | None) -> int:
    return digest("flow", source_column.lower(), target_column and target_column.lower())


def marks(statement: Lineage) -> list[int]:
    flows = {mark(flow.source_column, flow.target_column) for flow in statement.flows or ()}
    return sorted(flows | {source.id for source in source_names(statement)})


def fold_lineage(target: DatasetName, sightings: Sequence[Sighting], resolve: Resolve) -> FoldedLineage:
    folded = FoldedLineage(target.id, [], {})
    rules = ClaimRules(target, resolve)
    vetoes = of_type(sightings, Veto)
    vetoed = spans_of(replay(vetoes, frozenset[Hashable](), rules.veto, rank=lambda _: ()).history)
    folded.vetoed = vetoed
    scopes = by_speaker(of_type(sightings, Lineage))
    for scope in scopes:
        speaker_id, speaker = scope[0].speaker_id, scope[0].speaker
        if speaker.authority is Authority.CURATED:
            # A veto ends people's own claims for good. It only hides the claims of tools.
            spans = values_over_time(replay(scope + vetoes, Claims(), rules.curated_step).history)
        else:
            history, rests = replay(
                scope + _runs_without_sql(speaker, scopes), Claims(), rules.step_of(speaker)
            )
            for scope_id, rest in rests.items():
                folded.rests[scope_id] = rest.within(folded.rests.get(scope_id, rest))
            spans = values_over_time(history)
            if vetoed:
                spans = [
                    part
                    for span in spans
                    for part in without(span, (veto for veto in vetoed if veto.fact in struck_by(span.fact)))
                ]
        folded.spans += [
            Span(Spoken(speaker_id, speaker, claimed), start, end) for claimed, start, end in spans
        ]
    return folded


def _runs_without_sql(speaker: Speaker, scopes: Sequence[Sequence[Sighting]]) -> list[Sighting]:
    """What a job's SQL once showed ends when the job completes without SQL and without that source."""
    if speaker.evidence is not Evidence.PARSED or speaker.job is None:
        return []
    observer = replace(speaker, evidence=Evidence.OBSERVED)
    return [seen for scope in scopes if scope[0].speaker == observer for seen in scope]
