"""The parts of dbt's artifacts that are read. Versions and engines omit or null almost any field."""

from typing import Any

from msgspec import Raw, Struct, field

Json = dict[str, Any]


class Metadata(Struct):
    dbt_version: str | None = None
    generated_at: str | None = None
    invocation_id: str | None = None
    project_name: str | None = None
    project_id: str | None = None
    adapter_type: str | None = None


class Manifest(Struct):
    """Entries stay undecoded, so that a bad one is refused alone. Macros, most of the file, are skipped."""

    metadata: Metadata
    nodes: dict[str, Raw]
    sources: dict[str, Raw] | None = None
    exposures: dict[str, Raw] | None = None
    metrics: dict[str, Raw] | None = None
    semantic_models: dict[str, Raw] | None = None
    saved_queries: dict[str, Raw] | None = None
    unit_tests: dict[str, Raw] | None = None
    groups: dict[str, Raw] | None = None


class Config(Struct):
    enabled: bool | None = None
    materialized: str | None = None
    database: str | None = None
    schema: str | None = None
    meta: Json | None = None
    tags: list[Any] | str | None = None
    group: str | None = None
    access: str | None = None
    contract: Json | None = None
    freshness: Json | None = None
    loaded_at_field: str | None = None
    severity: str | None = None
    # Of seeds.
    delimiter: str | None = None
    column_types: Json | None = None
    # Of snapshots.
    unique_key: list[str] | str | None = None
    updated_at: str | None = None
    hard_deletes: str | None = None
    snapshot_meta_column_names: dict[str, str | None] | None = None


class Column(Struct):
    name: str = ""
    description: str | None = None
    data_type: str | None = None
    meta: Json | None = None
    tags: list[Any] | str | None = None
    config: Config | None = None


class DependsOn(Struct):
    nodes: list[str] | None = None


class Deferred(Struct):
    relation_name: str | None = None


class Element(Struct):
    """An entity, dimension or measure of a semantic model."""

    name: str
    expr: str | int | float | bool | None = None
    description: str | None = None
    type: str | None = None
    agg: str | None = None
    config: Config | None = None


class Node(Struct, gc=False):
    """Any resource: a model, source, test, exposure, metric or group."""

    name: str
    unique_id: str = ""
    package_name: str | None = None
    original_file_path: str | None = None
    description: str | None = None
    label: str | None = None
    meta: Json | None = None
    tags: list[Any] | str | None = None
    given_config: Config | None = field(default=None, name="config")
    depends_on: DependsOn | None = None
    group: str | None = None
    # Of whatever is a table.
    database: str | None = None
    schema: str | None = None
    alias: str | None = None
    identifier: str | None = None
    relation_name: str | None = None
    columns: dict[str, Column] | list[Column] | None = None
    # Of models and snapshots.
    language: str | None = None
    raw_code: str | None = None
    compiled_code: str | None = None
    checksum: Json | str | None = None
    access: str | None = None
    version: str | int | float | None = None
    latest_version: str | int | float | None = None
    deprecation_date: str | None = None
    deferred: bool | None = None
    defer_relation: Deferred | None = None
    # Of sources.
    source_name: str | None = None
    source_meta: Json | None = None
    loader: str | None = None
    loaded_at_field: str | None = None
    freshness: Json | None = None
    # Of tests.
    attached_node: str | None = None
    column_name: str | None = None
    test_metadata: Json | None = None
    # Of exposures and groups.
    type: str | None = None
    owner: Json | None = None
    url: str | None = None
    maturity: str | None = None
    # Of semantic models.
    entities: list[Element] | None = None
    dimensions: list[Element | str] | None = None
    measures: list[Element] | None = None
    primary_entity: str | None = None
    # Of metrics. The last four are from before dbt 1.6.
    type_params: Json | None = None
    filter: Json | str | None = None
    calculation_method: str | None = None
    expression: str | int | float | None = None
    timestamp: str | None = None
    filters: list[Json] | None = None

    @property
    def kind(self) -> str:
        return self.unique_id.partition(".")[0]

    @property
    def config(self) -> Config:
        return self.given_config or _NO_CONFIG

    @property
    def parent_ids(self) -> list[str]:
        return (self.depends_on and self.depends_on.nodes) or []

    @property
    def is_ephemeral(self) -> bool:
        return self.config.materialized == "ephemeral"

    @property
    def documented(self) -> list[Column]:
        listed = self.columns.values() if isinstance(self.columns, dict) else self.columns or ()
        return [column for column in listed if column.name.strip()]


_NO_CONFIG = Config()


class WarehouseColumn(Struct):
    name: str
    type: str | None = None
    index: float | None = None
    comment: str | None = None


class WarehouseTable(Struct):
    metadata: Json
    columns: dict[str, WarehouseColumn] | None = None
    stats: dict[str, Json] | None = None


class Catalog(Struct):
    metadata: Metadata
    nodes: dict[str, WarehouseTable] | None = None
    sources: dict[str, WarehouseTable] | None = None
    errors: list[Any] | None = None


class Timing(Struct):
    started_at: str | None = None
    completed_at: str | None = None


class Result(Struct):
    """Of a node in run_results.json, or of a source in sources.json."""

    unique_id: str
    status: str
    timing: list[Timing] | None = None
    message: str | int | float | None = None
    adapter_response: Json | None = None
    failures: float | None = None
    relation_name: str | None = None
    compiled_code: str | None = None
    max_loaded_at: str | None = None
    snapshotted_at: str | None = None
    error: str | None = None


class Results(Struct):
    metadata: Metadata
    results: list[Raw]
    args: Json | None = None
