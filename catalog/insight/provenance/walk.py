"""Follow a version back through the versions that made it: breadth first, each once."""

from collections.abc import Sequence
from itertools import compress

from catalog.insight.provenance.answer import Basis, Caveat, Provenance, Step
from catalog.insight.provenance.inputs import Inputs
from catalog.model.names import JobName
from catalog.sources.openlineage.runs import run_named
from catalog.store.reads import additions, makings, pruned, versions
from catalog.store.reads.datasets import DatasetRecord
from catalog.store.reads.snapshot import Snapshot
from catalog.store.reads.versions import Read, Reading


async def provenance(
    snapshot: Snapshot,
    dataset: DatasetRecord,
    *,
    label: str | None,
    run_id: str | None,
    depth: int,
    most: int,
) -> Provenance:
    known = Inputs(snapshot, dataset.at)
    await known.learn({dataset.id})
    answer = await _subject(snapshot, known, dataset, label, run_id)
    frontier = [answer.version] if answer.version else []
    seen = set(frontier)
    for level in range(depth + 1):
        room = most - len(answer.steps)
        answer.truncated |= len(frontier) > room
        steps = [Step(level, version) for version in frontier[:room]]
        if not steps:
            return answer
        await _explain(snapshot, known, steps)
        answer.steps += steps
        read = (each.version for step in steps for each in step.inputs if each.version)
        frontier = [version for version in dict.fromkeys(read) if version not in seen]
        seen.update(frontier)
    answer.truncated |= bool(frontier)
    return answer


async def _subject(
    snapshot: Snapshot, known: Inputs, dataset: DatasetRecord, label: str | None, run_id: str | None
) -> Provenance:
    at = dataset.at
    if label is None and run_id is None:
        read = Read(dataset.id, Reading(at, at))
        met = (await known.of([read]))[read]
        return Provenance(dataset, met.version, met.caveats)
    spelled = run_id and run_named(JobName("", ""), run_id).run_id
    found = await versions.named(snapshot, dataset.id, label, spelled, at)
    caveats = [Caveat.SEVERAL_WRITES] if len(found) > 1 else []
    is_settled = found and run_id is not None
    if not is_settled and await pruned.last_writes(snapshot, [Read(dataset.id, Reading(at, at), label)], at):
        caveats.append(Caveat.PRUNED)
    if not found:
        return Provenance(dataset, None, caveats or [Caveat.NO_SUCH_VERSION])
    return Provenance(dataset, found[0], caveats)


async def _explain(snapshot: Snapshot, known: Inputs, steps: Sequence[Step]) -> None:
    made: list[tuple[Step, makings.Making]] = []
    for load, group in (
        (makings.of_runs, [step for step in steps if step.version.run_id is not None]),
        (makings.of_views, [step for step in steps if step.version.run_id is None and step.version.reading]),
    ):
        if group:
            made += zip(group, await load(snapshot, [step.version for step in group]), strict=True)
    for step, making in made:
        step.reading = making.reading
        making.reading = step.version.reading or making.reading
    reads = [_reads(making) for _, making in made]
    inputs = await known.of(list({read for each in reads for read in each}))
    for (step, making), its_reads in zip(made, reads, strict=True):
        for read in filter(inputs.__contains__, its_reads):
            several = [Caveat.SEVERAL_VERSIONS] if len(making.inputs[read.dataset_id]) > 1 else []
            step.inputs.append(inputs[read]._replace(caveats=inputs[read].caveats + several))
        if making.hides_inputs:
            step.caveats.append(Caveat.MISSING_INPUTS)
    for step in steps:
        dataset = known.datasets[step.version.dataset_id]
        if not step.inputs and not dataset.is_source_of_record and not step.version.is_upkeep:
            is_known = step.reading or step.version.written_at
            step.caveats.append(Caveat.NO_INPUTS if is_known else Caveat.NO_SUCH_VERSION)
        elif step.version.reading and dataset.lineage_problems:
            step.caveats.append(Caveat.MISSING_INPUTS)
    await _add_built_on(known, steps)
    await _add_kept(snapshot, known, steps)
    for step in steps:
        step.inputs.sort(key=lambda each: each.dataset.urn)


async def _add_built_on(known: Inputs, steps: Sequence[Step]) -> None:
    """A table's own log says which version a commit kept the rows of."""
    building = [
        (step, Read(version.dataset_id, Reading(version.written_at, version.written_at), version.builds_on))
        for step in steps
        if (version := step.version).builds_on
        and version.written_at
        and all(each.dataset.id != version.dataset_id for each in step.inputs)
    ]
    found = await known.of([read for _, read in building])
    for step, read in building:
        step.inputs.append(found[read]._replace(caveats=[Caveat.KEPT_ROWS, *found[read].caveats]))


async def _add_kept(snapshot: Snapshot, known: Inputs, steps: Sequence[Step]) -> None:
    """A write that adds to a dataset builds on the version that it found there, without reading it."""
    writes = [
        (step, Read(step.version.dataset_id, step.reading))
        for step in steps
        if step.reading
        and not step.version.reading
        and all(each.dataset.id != step.version.dataset_id for each in step.inputs)
    ]
    if not writes:
        return
    keeps = await additions.keep_rows(snapshot, [step.version for step, _ in writes])
    adding = list(compress(writes, keeps))
    found = await known.of([read for _, read in adding])
    for step, read in adding:
        if (earlier := found[read]).basis is Basis.INFERRED or Caveat.PRUNED in earlier.caveats:
            step.inputs.append(earlier._replace(caveats=[Caveat.KEPT_ROWS, *earlier.caveats]))


def _reads(making: makings.Making) -> list[Read]:
    reads = []
    for dataset_id, labels in making.inputs.items():
        stated = [Read(dataset_id, making.reading, label) for label in sorted(labels)]
        reads += stated or [Read(dataset_id, making.reading)]
    return reads
