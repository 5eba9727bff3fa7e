"""The lineage that Databricks recorded for one table."""

from catalog.model.names import DatasetName, JobName
from catalog.model.statements import ColumnFlow, Topic
from catalog.sources.draft import Draft
from catalog.sources.metastores import folder_at
from catalog.sources.unity.server import Server
from catalog.sources.unity.shapes import File, Named, Neighbour, Table

_HIDDEN = "Databricks recorded a source that it does not name to this token"


class Tracer:
    def __init__(self, server: Server, namespace: str, *, with_columns: bool) -> None:
        self._server, self._namespace, self._with_columns = server, namespace, with_columns

    def trace(self, draft: Draft, table: Table) -> list[str]:
        """Returns what could not be traced."""
        target = DatasetName(self._namespace, table.full_name)
        recorded, problems = self._server.table_lineage(table.full_name), []
        jobs_by_source: dict[int, set[JobName | None]] = {}
        for upstream in recorded.upstreams:
            source = self._table(upstream.table) if upstream.table else self._file(upstream.file)
            if source is None and (upstream.table or upstream.file):
                problems = [_HIDDEN]
            for job in self._jobs(draft, upstream):
                feed = draft.feed(target, job)
                if source and source.id != target.id:
                    feed.sources.add(source)
                    jobs_by_source.setdefault(source.id, set()).add(job)
        for downstream in recorded.downstreams:
            written = None if downstream.table else self._file(downstream.file)
            # Tables speak for themselves.
            if written and written.namespace != self._namespace:
                for job in self._jobs(draft, downstream):
                    draft.feed(written, job).sources.add(target)
        for column in table.column_names if self._with_columns and recorded.upstreams else ():
            for found in self._server.column_lineage(table.full_name, column).upstream_cols:
                named = Named(found.table_name, found.catalog_name, found.schema_name)
                source = self._table(named) or self._file(File(found.path))
                if source is None or not found.name:
                    problems = [_HIDDEN]
                elif (source.id, found.name.lower()) != (target.id, column.lower()):
                    # Of several jobs, Databricks does not say which one wrote the column.
                    jobs = jobs_by_source.get(source.id, set())
                    feed = draft.feed(target, next(iter(jobs)) if len(jobs) == 1 else None)
                    feed.flows.append(ColumnFlow(source, found.name, column))
        if problems:
            draft.feed(target).hide_sources(*problems)
        return problems

    def _table(self, named: Named) -> DatasetName | None:
        parts = [part for part in (named.catalog_name, named.schema_name, named.name) if part]
        return DatasetName(self._namespace, ".".join(parts)) if len(parts) == 3 else None

    def _file(self, file: File | None) -> DatasetName | None:
        if file is None:
            return None
        if file.securable_type == "TABLE" and file.securable_name:
            return DatasetName(self._namespace, file.securable_name)
        return folder_at(f"dbfs:{file.path}" if file.path and file.path.startswith("/") else file.path)

    def _jobs(self, draft: Draft, neighbour: Neighbour) -> list[JobName | None]:
        """A job is listed beside the notebook that it ran."""
        for kind, ids in (
            ("job", [each.job_id for each in neighbour.jobs]),
            ("pipeline", [each.pipeline_id for each in neighbour.pipelines]),
            ("notebook", [each.notebook_id for each in neighbour.notebooks]),
        ):
            if jobs := {str(each): JobName(self._namespace, f"{kind}/{each}") for each in ids if each}:
                for job_id, job in jobs.items():
                    name = self._server.job_name(job_id) if kind == "job" else None
                    draft.notes(job).set(Topic.DESCRIPTION, name)
                return [*jobs.values()]
        return [None]
