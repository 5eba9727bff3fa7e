"""One dataset entry of an inventory, with its columns."""

from collections.abc import Iterator, Mapping

from catalog.model.errors import InvalidRecord
from catalog.model.names import DatasetName, Place, parse_dataset_urn, unquote
from catalog.model.secrets import redact
from catalog.model.statements import DatasetKind, Status, Topic
from catalog.sources.fields import Fields, Keys, Warn, as_list, as_text, is_flag, plain, quoted, suggestion
from catalog.sources.inventory.entries import (
    ColumnEntry,
    DatasetEntry,
    Facts,
    add_label,
    named,
    property_text,
    split_pair,
)
from catalog.sources.json_values import one_or_many
from catalog.sources.written_names import dataset_name

DATASET_KEYS = Keys(
    name="dataset dataset_name table table_name",
    urn="",
    namespace="",
    database="table_catalog catalog db",
    schema="table_schema schema_name",
    kind="type table_type",
    description="comment",
    display_name="title label",
    url="link",
    owners="owner",
    tags="tag",
    terms="term glossary_terms glossary",
    properties="meta custom_properties",
    aliases="alias",
    source="source_of_record is_source",
    deprecated="",
    deprecation_note="",
    successor="",
    lineage_problems="",
    status="",
    last_seen="last_seen_at",
    columns="fields",
    complete="",
    upstream="upstreams depends_on inputs",
)
COLUMN_KEYS = Keys(
    name="column column_name field",
    type="data_type",
    description="comment",
    tags="tag",
    terms="term glossary_terms glossary",
    columns="fields nested",
    is_nested="",
    position="ordinal_position",
    upstream="upstreams column_upstream",
)
_OWNER_KEYS = Keys(name="owner", role="type", email="")
_TAG_KEYS = Keys(name="tag key", value="")

_KINDS = {plain(kind): kind for kind in DatasetKind} | {
    **dict.fromkeys(
        ("basetable", "externaltable", "external", "managed", "foreign", "foreigntable"), DatasetKind.TABLE
    ),
    **dict.fromkeys(("materializedview", "materialisedview", "systemview"), DatasetKind.VIEW),
    "topic": DatasetKind.STREAM,
    "api": DatasetKind.API_OBJECT,
}
_STATUSES = {plain(status): status for status in Status} | {"deleted": Status.DROPPED}


def name_of(fields: Fields, where: Place) -> DatasetName:
    if urn := fields.text("urn"):
        if name := parse_dataset_urn(urn):
            return name
        raise InvalidRecord(f"urn: {quoted(urn)} is not of the form urn:dataset:NAMESPACE:NAME")
    text = fields.required("name")
    if name := parse_dataset_urn(text):
        return name
    schema = None if _schema_lists_columns(fields) else fields.text("schema")
    database = fields.text("database")
    # MySQL's information_schema puts every table in a catalog called "def".
    containers = [part for part in (None if database == "def" else database, schema) if part]
    parts = text.split(".")
    while containers and len(parts) > 1 and unquote(parts[-2]).lower() == containers[-1].lower():
        parts[-2:] = [".".join(parts[-2:])]
        containers.pop()
    return dataset_name(".".join((*containers, text)), where, "name", fields.text("namespace"))


def _schema_lists_columns(fields: Fields) -> bool:
    return isinstance(fields.value("schema"), Mapping | list)


def read_dataset(name: DatasetName, fields: Fields, where: Place, warn: Warn) -> DatasetEntry:
    status = fields.choice("status", _STATUSES, "active, deprecated or dropped")
    entry = DatasetEntry(
        name,
        facts=_described(fields, warn) | _presentation(fields, warn) | _properties(fields),
        aliases=[dataset_name(alias, where, "aliases") for alias in fields.items("aliases")],
        upstream=fields.items("upstream"),
        last_seen=fields.time("last_seen"),
        complete=fields.flag("complete"),
        dropped=status is Status.DROPPED,
        problems=[
            redact(as_text(each, "lineage_problems"))
            for each in one_or_many(fields.value("lineage_problems"))
        ],
    )
    if fields.flag("deprecated") or status is Status.DEPRECATED:
        entry.facts[Topic.DEPRECATED, ""] = "true"
    if note := fields.text("deprecation_note"):
        entry.facts[Topic.DEPRECATION_NOTE, ""] = note
    if "successor" in fields:
        entry.facts[Topic.SUCCESSOR, ""] = dataset_name(fields.value("successor"), where, "successor").urn
    _add_source(entry, fields, warn)
    _add_owners(entry, fields, warn)
    listed = fields.values("columns") + (fields.values("schema") if _schema_lists_columns(fields) else [])
    entry.columns = list(_columns(listed, None, warn))
    return entry


def _add_source(entry: DatasetEntry, fields: Fields, warn: Warn) -> None:
    if is_flag(fields.value("source")):
        entry.facts[Topic.SOURCE_OF_RECORD, ""] = "true" if fields.flag("source") else "false"
    elif "source" in fields:
        warn("source is ignored: it takes true or false. List what feeds a dataset under 'upstream'.")


def _add_owners(entry: DatasetEntry, fields: Fields, warn: Warn) -> None:
    for record in _records(fields.values("owners"), _OWNER_KEYS, "role"):
        owner = Fields(record, _OWNER_KEYS, warn)
        email = owner.text("email")
        name = owner.text("name") or email or owner.required("name")
        add_label(entry.facts, Topic.OWNER, name, owner.text("role"))
        if email:
            entry.emails[name] = email


def _records(values: list[object], keys: Keys, short: str) -> Iterator[object]:
    for value in values:
        yield from named(as_list(value) if isinstance(value, str) else value, keys, short)


def _described(fields: Fields, warn: Warn) -> Facts:
    """The facts that datasets and columns share."""
    facts: Facts = {(Topic.TERM, as_text(term, "terms")): None for term in fields.items("terms")}
    if description := fields.text("description"):
        facts[Topic.DESCRIPTION, ""] = description
    for record in _records(fields.values("tags"), _TAG_KEYS, "value"):
        tag = Fields(record, _TAG_KEYS, warn)
        name, value = tag.required("name"), tag.text("value")
        # Beside a key for the value, even an empty one, the name is whole.
        if not (isinstance(record, Mapping) and "value" in _TAG_KEYS.among(record)):
            name, value = split_pair(name)
        add_label(facts, Topic.TAG, name, value)
    return facts


def _presentation(fields: Fields, warn: Warn) -> Facts:
    facts: Facts = {}
    if display_name := fields.text("display_name"):
        facts[Topic.DISPLAY_NAME, ""] = display_name
    if url := fields.text("url"):
        facts[Topic.URL, ""] = url
    if kind := fields.text("kind"):
        if plain(kind) in _KINDS:
            facts[Topic.KIND, ""] = _KINDS[plain(kind)].value
        else:
            warn(f"unknown kind {quoted(kind)} is ignored.{suggestion(kind, map(str.lower, DatasetKind))}")
    return facts


def _properties(fields: Fields) -> Facts:
    given: dict[str, object] = {}
    for item in fields.items("properties"):
        if not isinstance(item, Mapping):
            key, value = split_pair(as_text(item, "properties"))
            given[key] = value
        elif item.keys() == {"key", "value"}:
            given[as_text(item["key"], "properties")] = item["value"]
        else:
            given |= {str(key): value for key, value in item.items()}
    return {(Topic.PROPERTY, key): property_text(value) for key, value in redact(given).items()}


def _columns(values: list[object], parent: str | None, warn: Warn) -> Iterator[ColumnEntry]:
    for number, record in enumerate(_column_records(values), 1):
        label = str(number)
        try:
            fields = Fields(record, COLUMN_KEYS, warn)
            name = unquote(fields.required("name"))
            label = quoted(name)
            column = ColumnEntry(
                name=f"{parent}.{name}" if parent else name,
                data_type=fields.text("type"),
                nested=parent is not None or bool(fields.flag("is_nested")),
                position=fields.count("position"),
                facts=_described(fields, warn),
                upstream=fields.items("upstream"),
            )
        except InvalidRecord as error:
            raise InvalidRecord(f"column {label}: {error}") from None
        yield column
        yield from _columns(fields.values("columns"), column.name, warn)


def _column_records(values: list[object]) -> Iterator[object]:
    for value in values:
        if isinstance(value, Mapping):
            # Always names to types: tables do have columns called "name" and "type".
            yield from (
                {"name": name, **entry} if isinstance(entry, Mapping) else {"name": name, "type": entry}
                for name, entry in value.items()
            )
        else:
            yield from named(as_list(value), COLUMN_KEYS, "type")
