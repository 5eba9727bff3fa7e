"""What a statement still says once some datasets are purged.

It keeps its force: lineage that replaced earlier edges does so even with no source left.
"""

from collections.abc import Collection, Iterable, Iterator

from msgspec.structs import replace

from catalog.model.fold.naming import successor_in
from catalog.model.names import DatasetName
from catalog.model.statements import Aliases, Annotation, JobDatasets, Lineage, Said, Statement, Veto


def stripped(statement: Statement, purged: Collection[int]) -> Statement | None:
    def kept(names: Iterable[DatasetName]) -> tuple[DatasetName, ...]:
        return tuple(name for name in names if name.id not in purged)

    match statement:
        case Lineage(flows=flows):
            flows = flows and tuple(flow for flow in flows if flow.source.id not in purged)
            return replace(statement, sources=kept(statement.sources), flows=flows)
        case Veto():
            return None if statement.source.id in purged else statement
        case Aliases():
            return Aliases(kept(statement.names))
        case JobDatasets():
            sides = {"input": statement.inputs, "output": statement.outputs}
            emptied = {role for role, names in sides.items() if names and not kept(names)}
            covers = tuple(sorted(emptied.union(statement.covers)))
            return JobDatasets(kept(statement.inputs), kept(statement.outputs), covers)
        case Annotation():
            entries = [(entry, successor_in(entry)) for entry in statement.entries]
            return replace(
                statement,
                entries=tuple(entry for entry, name in entries if not name or name.id not in purged),
            )
    return statement


def without_purged(all_said: Iterable[Said], purged: Collection[int]) -> Iterator[Said]:
    for said in all_said:
        if not purged:
            yield said
        elif said.subject.id not in purged and (statement := stripped(said.statement, purged)):
            yield replace(said, statement=statement)
