"""A manifest and the artifacts beside it, to one harvest and the records of what ran."""

from collections.abc import Callable, Iterator
from typing import TypeVar

import msgspec

from catalog.model.errors import InvalidRecord
from catalog.model.namespaces import DEFAULT_NAMESPACE
from catalog.model.records import Harvest, Item, Notice, Record, Rejection
from catalog.model.secrets import redact_text
from catalog.model.times import parse_time
from catalog.sources.dbt.artifacts import Artifact, Kind
from catalog.sources.dbt.code import Codes
from catalog.sources.dbt.consumers import consumers_said
from catalog.sources.dbt.finding import HOW_TO_COMPILE, Bundle
from catalog.sources.dbt.folder import ProjectFolder
from catalog.sources.dbt.jobs import Jobs
from catalog.sources.dbt.notes import Describer
from catalog.sources.dbt.profiles import NoNamespace, Target, adapter_namespace, profile_namespace
from catalog.sources.dbt.project import Project, project_name, target_of
from catalog.sources.dbt.results import Invocation, results_items
from catalog.sources.dbt.shapes import Catalog, Json, Manifest, Metadata, Node, WarehouseTable
from catalog.sources.dbt.tables import Tables
from catalog.sources.dbt.warehouse import measurements, tables_in
from catalog.sources.options import Options
from catalog.sources.text import UnreadableFile
from catalog.sources.wording import first_few

T = TypeVar("T")

OLDEST_MANIFEST = 7

_NAMES_SHOWN = 3
_decode_node = msgspec.json.Decoder(Node, strict=False).decode


def read_bundle(bundle: Bundle, options: Options) -> Iterator[Item]:
    try:
        yield from _Reader(bundle, options).items()
    except InvalidRecord as error:
        yield Rejection(bundle.manifest.place, str(error))


class _Reader:
    def __init__(self, bundle: Bundle, options: Options) -> None:
        self._bundle, self._options, self._place = bundle, options, bundle.manifest.place
        self._problems: list[Item] = []

    def items(self) -> Iterator[Item]:
        metadata, nodes = self._manifest()
        options, is_whole = self._options, not self._problems
        name = project_name(metadata, nodes.values())
        if name is None:
            raise UnreadableFile("the manifest holds no models or sources")
        folder = ProjectFolder.around(self._bundle.manifest.path.parent)
        if folder and folder.setting("name") not in (None, name):
            folder = None
        invocations = self._each(Kind.RUN_RESULTS, Invocation.read) + self._each(
            Kind.SOURCES, Invocation.read
        )
        own = [each for each in invocations if each.metadata.invocation_id == metadata.invocation_id]
        target = target_of((metadata.adapter_type or "").lower(), nodes.values())
        args = next((each.args for each in (*own, *invocations) if each.args), {})
        project = Project(name, nodes, target, self._namespace(name, folder, target, args), options)
        warehouse, measured = self._warehouse(project)
        run_code = {
            one.unique_id: one.compiled_code for each in own for one in each.results if one.compiled_code
        }
        codes = Codes(project, folder, self._bundle.manifest.path.parent, run_code)
        describer, tables = Describer(project), Tables(project, codes, warehouse)
        jobs = Jobs(project, codes, tables, describer)
        said = (
            *tables.said(describer),
            *jobs.said(),
            *consumers_said(project, describer),
            *describer.owners_said(),
        )
        yield from self._problems
        if edited := codes.edited_since(self._bundle.manifest.path):
            names = first_few([node.name for node in edited], _NAMES_SHOWN)
            yield Notice(self._place, f"it does not have the latest edits to {names}. {HOW_TO_COMPILE}")
        if jobs.uncompiled:
            yield Notice(self._place, _not_compiled(jobs.uncompiled))
        yield from (Record(self._place, earlier) for earlier in jobs.histories)
        yield Harvest(
            self._place,
            project.document,
            said,
            at=options.at,
            at_is_given=options.at is not None,
            complete=is_whole,
            allow_removals=options.allow_removals,
        )
        yield from measured
        for invocation in invocations:
            yield from results_items(project, codes, invocation, metadata)

    def _manifest(self) -> tuple[Metadata, dict[str, Node]]:
        artifact = self._bundle.manifest
        if artifact.version < OLDEST_MANIFEST:
            needed = f"v{OLDEST_MANIFEST} or later is needed. Write it again with dbt 1.3 or later."
            raise UnreadableFile(f"it is a dbt manifest v{artifact.version}, and {needed}")
        metadata, *sections = msgspec.structs.astuple(artifact.decode(Manifest))
        nodes = {}
        for key, raw in (entry for section in sections for entry in (section or {}).items()):
            try:
                node = _decode_node(raw)
            except (msgspec.DecodeError, RecursionError) as error:
                self._problems.append(Rejection(f"{self._place}: {key}", str(error)))
                continue
            node.unique_id = key
            if node.kind == "test":
                node.raw_code = node.compiled_code = None
            if node.config.enabled is not False:
                nodes[key] = node
        return metadata, nodes

    def _each(self, kind: Kind, read: Callable[[Artifact], T]) -> list[T]:
        """A broken artifact does not sink the manifest."""
        found = []
        for artifact in self._bundle.of(kind):
            try:
                found.append(read(artifact))
            except UnreadableFile as error:
                self._problems.append(Rejection(artifact.place, str(error)))
        return found

    def _namespace(self, name: str, folder: ProjectFolder | None, target: Target, args: Json) -> str:
        given = self._options.where.namespace
        if given != DEFAULT_NAMESPACE or not target.adapter:
            return given
        fallback = adapter_namespace(target.adapter)
        profile = str(args.get("profile") or (folder and folder.setting("profile")) or name)
        beside = folder.root if folder else self._bundle.manifest.path.parent
        try:
            return profile_namespace(profile, target, args, [beside]) or fallback
        except NoNamespace as reason:
            advice = f"Its tables go into the namespace {fallback}; give --namespace to say where they are."
            self._problems.append(Notice(self._place, f"its profile is not used ({reason}). {advice}"))
            return fallback

    def _warehouse(self, project: Project) -> tuple[dict[str, WarehouseTable], list[Record]]:
        tables: dict[str, WarehouseTable] = {}
        measured: list[Record] = []
        catalogs = self._each(Kind.CATALOG, lambda artifact: (artifact.place, artifact.decode(Catalog)))
        for place, catalog in sorted(catalogs, key=lambda each: each[1].metadata.generated_at or ""):
            found = tables_in(project, catalog)
            tables |= found
            if catalog.errors:
                first = redact_text(str(catalog.errors[0]))[:200]
                self._problems.append(Notice(place, f"dbt could not list every table: {first}"))
            if catalog.nodes and found.keys().isdisjoint(catalog.nodes):
                self._problems.append(
                    Notice(place, "its models are not the manifest's tables, and are left out")
                )
            try:
                measured += measurements(
                    project, found, parse_time(catalog.metadata.generated_at, "generated_at"), place
                )
            except InvalidRecord as error:
                self._problems.append(Notice(place, f"its statistics are left out: {error}"))
        return tables, measured


def _not_compiled(nodes: list[Node]) -> str:
    names = first_few([node.name for node in nodes], _NAMES_SHOWN)
    return f"it holds no compiled SQL for {names}, so it gives their lineage only by table. {HOW_TO_COMPILE}"
