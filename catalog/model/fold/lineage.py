"""What feeds one dataset: each speaker's claims, and the edges that they add up to."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple, cast

from msgspec.structs import replace

from catalog.model.fold import rows
from catalog.model.fold.replay import Rest, Sighting, Step, by_speaker, of_type, replay
from catalog.model.fold.spans import Span, spans_of, sweep, united, values_over_time, without
from catalog.model.ids import digest
from catalog.model.names import DatasetName
from catalog.model.statements import Authority, ColumnFlow, Evidence, Lineage, Speaker, Statement, Veto

# From any name of a dataset to the name chosen for it.
Resolve = Callable[[DatasetName], DatasetName]


class Source(NamedTuple):
    dataset_id: int
    operation: str | None
    # Stated only by way of its columns.
    implied: bool = False


class Flow(NamedTuple):
    dataset_id: int
    source_id: int
    target_id: int | None
    source_name: str
    target_name: str | None
    direct: bool
    subtype: str | None
    expression: str | None
    masking: bool | None


class Constant(NamedTuple):
    target_id: int
    target_name: str


class Gap(NamedTuple):
    reason: str
    hides_sources: bool


Claimed = Source | Flow | Constant | Gap
_Claims = dict[Hashable, Claimed]


class Spoken(NamedTuple):
    speaker_id: int
    speaker: Speaker
    claimed: Claimed


@dataclass
class FoldedLineage:
    target_id: int
    spans: list[Span[Spoken]]
    rests: dict[int, Rest]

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


def source_names(statement: Lineage) -> set[DatasetName]:
    return {*statement.sources, *(flow.source for flow in statement.flows or ())}


def marks(statement: Lineage) -> list[int]:
    flows = {mark(flow.source_column, flow.target_column) for flow in statement.flows or ()}
    return sorted(flows | {source.id for source in source_names(statement)})


def fold_lineage(target: DatasetName, sightings: Sequence[Sighting], resolve: Resolve) -> FoldedLineage:
    folded = FoldedLineage(target.id, [], {})
    rules = _Rules(target, resolve)
    vetoes = of_type(sightings, Veto)
    vetoed = spans_of(replay(vetoes, frozenset[Hashable](), rules.veto, rank=lambda _: ()).history)
    scopes = by_speaker(of_type(sightings, Lineage))
    for scope in scopes:
        speaker_id, speaker = scope[0].speaker_id, scope[0].speaker
        if speaker.authority is Authority.CURATED:
            # A veto ends people's own claims for good. It only hides the claims of tools.
            spans = values_over_time(replay(scope + vetoes, _Claims(), rules.curated_step).history)
        else:
            history, rests = replay(
                scope + _runs_without_sql(speaker, scopes), _Claims(), rules.step_of(speaker)
            )
            for scope_id, rest in rests.items():
                folded.rests[scope_id] = rest.within(folded.rests.get(scope_id, rest))
            spans = values_over_time(history)
            if vetoed:
                spans = [
                    part
                    for span in spans
                    for part in without(span, (veto for veto in vetoed if veto.fact in _struck_by(span.fact)))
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


def _struck_by(claimed: Claimed) -> list[Hashable]:
    """The keys whose veto strikes this claim."""
    if isinstance(claimed, Flow):
        return [("source", claimed.dataset_id), ("flow", claimed.source_id, claimed.target_id)]
    return [("source", claimed.dataset_id)] if isinstance(claimed, Source) else []


class _Rules:
    def __init__(self, target: DatasetName, resolve: Resolve) -> None:
        self._target = target
        self._resolve = resolve
        self._read: dict[int, _Claims] = {}

    def step(self, held: _Claims, seen: Sighting, siblings: Sequence[Statement]) -> _Claims:
        statement = cast(Lineage, seen.statement)
        said = self._claims(statement)
        if not seen.replaces:
            news = {key: _added(held.get(key), claimed) for key, claimed in said.items()}
            return held if news.items() <= held.items() else held | news
        together = [statement, *cast(Sequence[Lineage], siblings)]
        repeated = {key for member in together[1:] for key in self._claims(member)}
        # A statement without column lineage says nothing about the columns of the sources that it keeps.
        silent = [member for member in together if member.flows is None]
        silent_on = {self._resolve(source).id for member in silent for source in member.sources}
        kept = {
            key: claimed
            for key, claimed in held.items()
            if key in repeated
            or (isinstance(claimed, Flow) and claimed.dataset_id in silent_on)
            or (isinstance(claimed, Constant) and silent_on)
        }
        return kept | {
            key: _added(held.get(key), claimed) if key in repeated else claimed
            for key, claimed in said.items()
        }

    def step_of(self, speaker: Speaker) -> Step[_Claims]:
        """Other speakers' sightings can only narrow this one's claims."""

        def step(held: _Claims, seen: Sighting, siblings: Sequence[Statement]) -> _Claims:
            if seen.speaker == speaker:
                own = [
                    each
                    for each in siblings
                    if seen.speaker.evidence is Evidence.OBSERVED or not cast(Lineage, each).with_sql
                ]
                return self.step(held, seen, own)
            if not seen.replaces or cast(Lineage, seen.statement).with_sql:
                return held
            together = cast(Sequence[Lineage], [seen.statement, *siblings])
            read = {self._resolve(source).id for member in together for source in source_names(member)}
            kept = {
                key: claimed for key, claimed in held.items() if getattr(claimed, "dataset_id", None) in read
            }
            return {
                key: claimed
                for key, claimed in held.items()
                if key in kept or (kept and isinstance(claimed, Constant | Gap))
            }

        return step

    def veto(self, held: frozenset[Hashable], seen: Sighting, _: Sequence[Statement]) -> frozenset[Hashable]:
        veto = cast(Veto, seen.statement)
        return held - {self._vetoed(veto)} if veto.lifted else held | {self._vetoed(veto)}

    def curated_step(self, held: _Claims, seen: Sighting, siblings: Sequence[Statement]) -> _Claims:
        if not isinstance(seen.statement, Veto):
            return self.step(held, seen, siblings)
        if seen.statement.lifted:
            return held
        vetoed = self._vetoed(seen.statement)
        kept = {key: claimed for key, claimed in held.items() if vetoed not in _struck_by(claimed)}
        flowing = {claimed.dataset_id for claimed in kept.values() if isinstance(claimed, Flow)}
        return {
            key: claimed
            for key, claimed in kept.items()
            if not (isinstance(claimed, Source) and claimed.implied and claimed.dataset_id not in flowing)
        }

    def _vetoed(self, veto: Veto) -> Hashable:
        source = self._resolve(veto.source)
        if veto.source_column is None:
            return "source", source.id
        flow = self._flow(source, ColumnFlow(source, veto.source_column, veto.target_column))
        return "flow", flow.source_id, flow.target_id

    def _claims(self, statement: Lineage) -> _Claims:
        if (known := self._read.get(id(statement))) is not None:
            return known
        claims: _Claims = {}
        chosen = {source: self._resolve(source) for source in source_names(statement)}
        for source in chosen.values():
            claims["source", source.id] = Source(source.id, statement.operation, not statement.sources)
        for said in statement.flows or ():
            flow = self._flow(chosen[said.source], said)
            key = ("flow", flow.source_id, flow.target_id)
            claims[key] = _added(claims.get(key), flow)
        for column in statement.constants:
            column_id = self._target.column_id(column)
            claims["constant", column_id] = Constant(column_id, column)
        for reason in statement.problems:
            claims["gap", reason] = Gap(reason, statement.hides_sources)
        self._read[id(statement)] = claims
        return claims

    def _flow(self, source: DatasetName, said: ColumnFlow) -> Flow:
        return Flow(
            source.id,
            source.column_id(said.source_column),
            None if said.target_column is None else self._target.column_id(said.target_column),
            said.source_column,
            said.target_column,
            said.direct,
            said.subtype,
            said.expression,
            said.masking,
        )


def _added(held: Claimed | None, said: Claimed) -> Claimed:
    """Both are true of the edge. Where they differ, the one that exposes more data stands."""
    if isinstance(held, Source) and isinstance(said, Source):
        return Source(held.dataset_id, said.operation or held.operation, held.implied and said.implied)
    if isinstance(held, Flow) and isinstance(said, Flow):
        if held.direct != said.direct:
            return held if held.direct else said
        return max(held, said, key=_exposure)
    return said if held is None else held


def _exposure(flow: Flow) -> tuple[bool, bool, bool, bool]:
    return flow.masking is False, flow.masking is not None, bool(flow.expression), bool(flow.subtype)
