"""One project as its manifest has it: what its resources are called here, and what feeds each."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from graphlib import CycleError, TopologicalSorter

from catalog.model.names import DatasetName, DocumentName, JobName, Place, normalise, unquote
from catalog.model.statements import Evidence, Speaker
from catalog.sources.dbt.profiles import Target
from catalog.sources.dbt.shapes import Metadata, Node
from catalog.sources.options import Options
from catalog.sql.dialects import known_dialect

BUILT = ("model", "snapshot", "seed")
CONSUMERS = ("exposure", "metric", "semantic_model", "saved_query")

_DIALECTS = {"glue": "spark", "watsonx_presto": "presto", "fabricspark": "spark", "timescaledb": "postgres"}
_PART = r'"(?>[^"]|"")++"|`[^`]++`|\[[^\]]++\]|[\w$#-]++'
_RELATION = re.compile(rf"(?:{_PART})(?>\.(?:{_PART}))*+")


def project_name(metadata: Metadata, nodes: Iterable[Node]) -> str | None:
    """Before dbt 1.6 the manifest gives only the MD5 of the name."""
    if metadata.project_name:
        return metadata.project_name
    packages = [name for name, _ in Counter(node.package_name for node in nodes).most_common() if name]
    hashed = {hashlib.md5(name.encode(), usedforsecurity=False).hexdigest(): name for name in packages}
    return hashed.get(metadata.project_id or "") or next(iter(packages), None)


def is_own(node: Node) -> bool:
    """Models of other projects, and those deferred to another target, are only referred to."""
    is_written_here = node.kind not in BUILT or node.original_file_path or node.raw_code
    return bool(is_written_here) and not node.deferred


def target_of(adapter: str, nodes: Iterable[Node]) -> Target:
    """The database and schema that the profile gave, before any model's own settings."""
    databases: Counter[tuple[bool, str]] = Counter()
    schemas: Counter[str] = Counter()
    for node in nodes:
        if node.kind not in ("model", "seed", "test") or not is_own(node):
            continue
        if node.database:
            databases[not node.config.database, node.database] += 1
        schema, custom = node.schema or "", (node.config.schema or "").strip().lower()
        if custom and schema.lower().endswith(f"_{custom}"):
            schema = schema[: -len(custom) - 1]
        if schema.lower() not in ("", custom):
            schemas[schema] += 1
    database = max(databases, key=lambda each: (each[0], databases[each], each), default=(False, None))[1]
    return Target(adapter, database, max(schemas, key=lambda each: (schemas[each], each), default=None))


def relation_parts(relation: str | None) -> tuple[str, ...]:
    """Empty where it is no table's name: DuckDB's external sources are paths and function calls."""
    if not relation or not _RELATION.fullmatch(relation):
        return ()
    return tuple(map(unquote, re.findall(_PART, relation)))


def relations_in(sql: str) -> Iterator[tuple[str, ...]]:
    """All that is spelled like a name, be it a table's or not."""
    return map(relation_parts, _RELATION.findall(sql))


class Project:
    def __init__(
        self, name: str, nodes: Mapping[str, Node], target: Target, namespace: str, options: Options
    ) -> None:
        self.name, self.nodes, self.options = name, nodes, options
        self.origin = options.origin or name
        self.dialect = options.dialect or _DIALECTS.get(target.adapter) or known_dialect(target.adapter)
        # Adapters with no databases repeat the schema.
        database = None if target.database == target.schema and target.adapter == "spark" else target.database
        self.place = Place(namespace, options.where.database or database, options.where.schema)
        built_in = ".".join(filter(None, (target.database, target.schema))).lower()
        # Each target is a document of its own, so that dev does not withdraw prod.
        self.document = DocumentName(self.origin, f"dbt:{name}@{namespace}/{built_in}")
        self.speaker = Speaker(self.origin, file=self.document.path, evidence=Evidence.DECLARED)
        self._parents: dict[str, list[Node]] = {}
        self._datasets = {key: found for key, node in nodes.items() if (found := self._dataset(node))}

    def own(self, *kinds: str) -> Iterator[Node]:
        """Each after those that it depends on."""
        return (node for node in self.in_order if node.kind in kinds and is_own(node))

    @cached_property
    def in_order(self) -> list[Node]:
        nodes = {key: node for key, node in sorted(self.nodes.items()) if node.kind != "test"}
        graph = {key: sorted(filter(nodes.__contains__, node.parent_ids)) for key, node in nodes.items()}
        try:
            return [nodes[key] for key in TopologicalSorter(graph).static_order()]
        except CycleError:
            # `dbt parse` does not look for cycles.
            return list(nodes.values())

    def parts(self, node: Node) -> tuple[str, ...]:
        database = None if node.database == node.schema and not self.place.database else node.database
        named = (database, node.schema, node.alias or node.identifier or node.name)
        return relation_parts(node.relation_name) or tuple(filter(None, named))

    def location(self, node: Node) -> str | None:
        """The path or call that dbt writes in place of a DuckDB source with an `external_location`."""
        is_external = self.dialect == "duckdb" and node.kind == "source"
        return node.relation_name if is_external and not relation_parts(node.relation_name) else None

    def table(self, parts: tuple[str, ...]) -> DatasetName:
        """Just as the same name in the SQL will be."""
        return normalise(self.place.qualify(parts))

    def _dataset(self, node: Node) -> DatasetName | None:
        if node.kind in CONSUMERS:
            return DatasetName(f"dbt://{self.name}", node.unique_id)
        is_table = node.kind in (*BUILT, "source") and not node.is_ephemeral
        return self.table(self.parts(node)) if is_table else None

    def dataset(self, node: Node) -> DatasetName:
        return self._datasets[node.unique_id]

    def has_dataset(self, node: Node) -> bool:
        return node.unique_id in self._datasets

    def job(self, node: Node) -> JobName:
        return JobName(self.origin, node.unique_id)

    def file(self, node: Node) -> str:
        """Within the project's folder."""
        path = (node.original_file_path or node.unique_id).replace("\\", "/")
        is_installed = node.package_name not in (None, self.name) and not path.startswith("dbt_packages/")
        return f"dbt_packages/{node.package_name}/{path}" if is_installed else path

    def reached(self, node: Node) -> list[Node]:
        """What it depends on, and what the ephemeral models among those do."""
        if node.unique_id not in self._parents:
            found: dict[str, Node] = {}
            waiting = list(node.parent_ids)
            while waiting:
                parent = self.nodes.get(waiting.pop())
                if parent and parent.unique_id not in found:
                    found[parent.unique_id] = parent
                    waiting += parent.parent_ids if parent.is_ephemeral else ()
            self._parents[node.unique_id] = [parent for _, parent in sorted(found.items())]
        return self._parents[node.unique_id]

    def parents(self, node: Node) -> list[Node]:
        """Those that are datasets."""
        return [parent for parent in self.reached(node) if self.has_dataset(parent)]

    def inputs(self, node: Node) -> tuple[DatasetName, ...]:
        return tuple(sorted({self.dataset(parent) for parent in self.parents(node)}))
