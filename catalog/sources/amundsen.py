"""The CSV files that Amundsen's databuilder loads. Each is known by its header, and stands alone."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from catalog.model.errors import InvalidRecord
from catalog.model.names import DatasetName, JobName, LabelKind
from catalog.model.namespaces import platform_of
from catalog.model.records import Item, Rejection
from catalog.model.statements import ColumnFlow, DatasetKind, OwnerKind, Topic
from catalog.sources.catalogs import Import
from catalog.sources.draft import Described
from catalog.sources.fields import Fields, Keys, quoted
from catalog.sources.input_file import Format, InputFile
from catalog.sources.located import Located
from catalog.sources.notes import Notes
from catalog.sources.platform_names import hostless, named_in, platform_named
from catalog.sources.tables import find_header

_KEYS = Keys(
    database="db_name db",
    schema="schema_name",
    table_name="table",
    **dict.fromkeys(
        """cluster name description tags is_view description_source col_type sort_order badges category
            owners source source_type source_table_key target_table_key source_column_key target_column_key
            product dashboard_group dashboard_group_id dashboard_name dashboard_id dashboard_url table_ids
            email query_id query_name query_text chart_id chart_name chart_type chart_url task_id dag_id
            application_url_template tag_type full_name team_name slack_id github_username schema_key
            resource_uri resource_label url""".split(),  # noqa: SIM905
        "",
    ),
)
_TABLE_KEY = re.compile(r"([^:/]+)://([^./]+)\.([^/]+)/(.+)")
# What the extractors write where they are told of no cluster.
_USUAL_CLUSTERS = ("gold", "master", "def", "default")
_TABLE = "database cluster schema"
_DASHBOARD = "product cluster dashboard_group_id dashboard_id"


def _table(into: Import, database: str, cluster: str, schema: str, table: str) -> Described:
    platform = platform_named(database)
    known = platform_of(platform)
    label = None if cluster.lower() in _USUAL_CLUSTERS else cluster
    above = [schema]
    # The extractors of these platforms write the database as the cluster.
    if known.holds == "tables" and known.depth >= 3:
        name = cluster if platform == "mssql" and cluster == "master" else label
        above, label = [*filter(None, [name or into.options.where.database]), schema], None
    return into.dataset(named_in(hostless(platform, into.options, label), ".".join([*above, table])))


def _of_row(into: Import, row: Fields, key: str = "table_name") -> Described:
    return _table(into, *map(row.required, ("database", "cluster", "schema", key)))


def _of_key(into: Import, key: str) -> Described:
    if parts := _TABLE_KEY.fullmatch(key):
        return _table(into, *parts.groups())
    raise InvalidRecord(f"{quoted(key)} is not a table's key, which is DATABASE://CLUSTER.SCHEMA/TABLE")


def _column_of_key(into: Import, key: str) -> tuple[DatasetName, str]:
    table, _, column = key.rpartition("/")
    if not (column and _TABLE_KEY.fullmatch(table)):
        raise InvalidRecord(f"{quoted(key)} is not a column's key, which is its table's key, /, and its name")
    return _of_key(into, table).name, column


def _dashboard(into: Import, row: Fields) -> Described:
    product, cluster, group, given_id = map(row.required, _DASHBOARD.split())
    label = None if cluster.lower() in _USUAL_CLUSTERS else cluster
    namespace = hostless(platform_named(product), into.options, label)
    return into.dataset(named_in(namespace, f"{group}.{given_id}"), DatasetKind.DASHBOARD)


def _labels(notes: Notes, topic: Topic, row: Fields, key: str, column: str = "") -> None:
    for name in row.items(key):
        notes.label(topic, str(name), column=column)


def _read_table(into: Import, row: Fields) -> None:
    is_view = row.flag("is_view")
    notes = _of_row(into, row, "name").notes
    if (source := row.text("description_source")) not in (None, "description"):
        notes.properties({str(source): row.text("description")})
    else:
        notes.set(Topic.DESCRIPTION, row.text("description"))
    if is_view is not None:
        notes.set(Topic.KIND, DatasetKind.VIEW if is_view else DatasetKind.TABLE)
    notes.properties({"cluster": row.text("cluster")})
    _labels(notes, Topic.TAG, row, "tags")
    _labels(notes, Topic.TAG, row, "badges")


def _read_column(into: Import, row: Fields) -> None:
    name, table = row.required("name"), _of_row(into, row)
    table.add_column(name, row.text("col_type"))
    table.notes.set(Topic.DESCRIPTION, row.text("description"), name)
    _labels(table.notes, Topic.TAG, row, "badges", name)


def _read_table_edge(into: Import, row: Fields) -> None:
    source, target = (_of_key(into, row.required(f"{end}_table_key")).name for end in ("source", "target"))
    into.edge(source, target)


def _read_column_edge(into: Import, row: Fields) -> None:
    source, source_column = _column_of_key(into, row.required("source_column_key"))
    target, target_column = _column_of_key(into, row.required("target_column_key"))
    into.flow(ColumnFlow(source, source_column, target_column), target)


def _read_dashboard(into: Import, row: Fields) -> None:
    notes = _dashboard(into, row).notes
    notes.set(Topic.DISPLAY_NAME, row.text("dashboard_name"))
    notes.set(Topic.DESCRIPTION, row.text("description"))
    notes.set(Topic.URL, row.text("dashboard_url"))
    notes.properties({"group": row.text("dashboard_group")})
    _labels(notes, Topic.TAG, row, "tags")


def _read_dashboard_tables(into: Import, row: Fields) -> None:
    dashboard = _dashboard(into, row).name
    for key in row.items("table_ids"):
        into.edge(_of_key(into, str(key)).name, dashboard)


def _read_chart(into: Import, row: Fields) -> None:
    dashboard = _dashboard(into, row).name
    name = DatasetName(dashboard.namespace, f"{dashboard.name}.{row.required('chart_id')}")
    notes = into.dataset(name, DatasetKind.REPORT).notes
    notes.set(Topic.DISPLAY_NAME, row.text("chart_name"))
    notes.set(Topic.URL, row.text("chart_url"))
    notes.properties({"chart_type": row.text("chart_type")})
    into.edge(name, dashboard)


def _read_query(into: Import, row: Fields) -> None:
    _dashboard(into, row)
    into.warn("a dashboard's query names no database, so it is not traced", row.required("query_id"))


def _read_task(into: Import, row: Fields) -> None:
    dag = row.required("dag_id")
    job = JobName("airflow", f"{dag}.{row.required('task_id')}")
    into.uses(job, [], [_of_row(into, row).name])
    into.notes(JobName("airflow", dag))
    into.notes(job).set(Topic.PARENT, JobName("airflow", dag).urn)
    into.notes(job).set(Topic.URL, (row.text("application_url_template") or "").replace("{dag_id}", dag))


def _read_user(into: Import, row: Fields) -> None:
    notes = into.label(LabelKind.OWNER, row.required("email"))
    notes.set(Topic.EMAIL, row.text("email"))
    notes.set(Topic.DISPLAY_NAME, row.text("full_name"))
    notes.set(Topic.OWNER_KIND, OwnerKind.PERSON)
    if slack := row.text("slack_id"):
        notes.label(Topic.CONTACT, "slack", slack)
    if team := row.text("team_name"):
        into.label(LabelKind.OWNER, team).set(Topic.OWNER_KIND, OwnerKind.TEAM)
        notes.label(Topic.RELATED, team)


def _read_schema(into: Import, row: Fields) -> None:
    into.warn("a schema is no node here, so its description is not kept", row.required("schema_key"))


def _read_link(into: Import, row: Fields) -> None:
    _of_key(into, row.required("resource_uri")).notes.properties({row.required("name"): row.text("url")})


def _read_activity(into: Import, row: Fields) -> None:
    subject = row.text("table_name") or row.required("dashboard_id")
    into.warn("usage, statistics and times are not brought over", subject)


class _Kind(NamedTuple):
    keys: str
    read: Callable[[Import, Fields], object]
    # One of these headers must be there too, in any spelling.
    one_of: str = ""


# The first that fits a header reads the file.
_KINDS = (
    _Kind(f"{_TABLE} table_name name col_type", _read_column),
    _Kind(
        f"{_TABLE} table_name name category",
        lambda into, row: _labels(_of_row(into, row).notes, Topic.TAG, row, "name"),
    ),
    _Kind(
        f"{_TABLE} table_name owners",
        lambda into, row: _labels(_of_row(into, row).notes, Topic.OWNER, row, "owners"),
    ),
    _Kind(
        f"{_TABLE} table_name source source_type",
        lambda into, row: _of_row(into, row).notes.properties({"source": row.text("source")}),
    ),
    _Kind("database schema table_name task_id dag_id application_url_template", _read_task),
    _Kind(f"{_TABLE} name description", _read_table, "tags is_view description_source"),
    _Kind("source_table_key target_table_key", _read_table_edge),
    _Kind("source_column_key target_column_key", _read_column_edge),
    _Kind(f"{_DASHBOARD} dashboard_name", _read_dashboard),
    _Kind(f"{_DASHBOARD} table_ids", _read_dashboard_tables),
    _Kind(f"{_DASHBOARD} chart_id", _read_chart),
    _Kind(f"{_DASHBOARD} query_id", _read_query),
    _Kind(_DASHBOARD, _read_activity, "view_count execution_id last_modified_timestamp"),
    _Kind(
        f"{_DASHBOARD} email",
        lambda into, row: _labels(_dashboard(into, row).notes, Topic.OWNER, row, "email"),
    ),
    _Kind(f"{_TABLE} table_name", _read_activity, "read_count stat_name last_updated_time_epoch part_type"),
    _Kind("name tag_type", lambda into, row: into.label(LabelKind.TAG, row.required("name"))),
    _Kind("email full_name github_username team_name", _read_user),
    _Kind("schema_key schema description", _read_schema),
    _Kind("name url resource_uri resource_label", _read_link),
)


def _kind_of(header: list[str]) -> _Kind | None:
    keys = _KEYS.among(header)
    for kind in _KINDS:
        others = Keys(any=kind.one_of) if keys.issuperset(kind.keys.split()) else None
        if others and (not kind.one_of or others.among(header)):
            return kind
    return None


def _is_header(cells: list[str]) -> bool:
    return _kind_of(cells) is not None


def recognises(file: InputFile) -> bool:
    return file.format is Format.TABLE and find_header(file.text.head, _is_header) is not None


def read(file: InputFile) -> Iterator[Item]:
    header = find_header(file.text.head, _is_header) if file.format is Format.TABLE else None
    kind = _kind_of(header.cells) if header else None
    if kind is None:
        raise InvalidRecord("expected a CSV file with the header of one of Amundsen's databuilder files")
    into, rows = Import(file), []
    for found in file.records(_is_header):
        if isinstance(found, Located):
            rows.append((found.place, Fields(found.value, _KEYS, lambda _: None)))
        else:
            into.whole &= not isinstance(found, Rejection)
            yield found
    for place, row in sorted(rows, key=lambda each: _position(each[1])):
        try:
            kind.read(into, row)
        except InvalidRecord as error:
            into.whole = False
            yield Rejection(place, str(error))
    yield from into.items()


def _position(row: Fields) -> int:
    try:
        return row.count("sort_order") or 0
    except InvalidRecord:
        return 0
