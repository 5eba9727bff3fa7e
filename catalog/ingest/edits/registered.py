"""Datasets that a tool registers whole, such as a BI tool's reports. Each call replaces the last."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

import msgspec

from catalog.ingest.batch import sql_scopes_in
from catalog.ingest.edits.editor import Editor
from catalog.ingest.harvests import take_in_harvests
from catalog.model.errors import CatalogError
from catalog.model.names import DatasetName, DocumentName, Place, external_id
from catalog.model.namespaces import DEFAULT_NAMESPACE, platform_of
from catalog.model.records import Harvest
from catalog.model.secrets import redact, redact_sql
from catalog.model.statements import (
    Aliases,
    Annotation,
    Authority,
    Code,
    ColumnFlow,
    Entry,
    Evidence,
    Existence,
    Field,
    Lineage,
    Presence,
    Said,
    Schema,
    Speaker,
    Sql,
    Statement,
    Topic,
)
from catalog.sql.script import known_dialect
from catalog.store.writes.audit import latest_values
from catalog.store.writes.names import links_touching, load_names

ORIGIN = "api"


@dataclass(frozen=True)
class Definition:
    name: DatasetName
    external_id: str | None = None
    details: Mapping[Topic, str | None] = field(default_factory=dict)
    properties: Mapping[str, str] = field(default_factory=dict)
    # Each field with the refs of the columns that it is made from.
    fields: Sequence[tuple[Field, Sequence[str]]] = ()
    upstream: Sequence[str] = ()
    sql: str | None = None
    dialect: str | None = None
    # Where the SQL runs. Each part may be missing.
    sql_place: tuple[str | None, str | None, str | None] = (None, None, None)


async def register(editor: Editor, definition: Definition) -> None:
    name = editor.cleaner.name(definition.name)
    if name is None:
        raise CatalogError(f"The name rules ignore {definition.name.name!r}.")
    if definition.external_id:
        subject = external_id(name.namespace, definition.external_id)
        # Two reports may swap titles within one list, so this can only be judged at its end.
        editor.final_checks.append(partial(_refuse_shared_name, editor, name))
    else:
        subject = min(await _ids_registered_as(editor, name), default=name)
    document = document_of(subject)
    if any(harvest.document == document for harvest in editor.harvests):
        raise CatalogError(f"{name.urn} is in the list twice.")
    speaker = Speaker(ORIGIN, file=document.path, evidence=Evidence.DECLARED, authority=Authority.INVENTORY)
    lineage = await _lineage(editor, definition)
    statements = [*_statements(definition), *([lineage] if lineage else [])]
    if subject != name:
        statements.append(Aliases((name,)))
    said = [Said(subject, speaker, statement, replaces=True) for statement in statements]
    if definition.sql and definition.sql.strip():
        parsed = Speaker(ORIGIN, file=document.path, evidence=Evidence.PARSED)
        said.append(Said(document, parsed, _sql(definition, name, subject), replaces=True))
        said.append(Said(document, parsed, Code(definition.sql), replaces=True))
    harvest = editor.cleaner.harvest(Harvest(name.urn, document, tuple(said), allow_removals=True))
    editor.harvests.append(harvest)
    editor.edited.sql_scopes |= sql_scopes_in(harvest)
    editor.edited.entities.append(name)
    if await take_in_harvests(editor.write, editor.sightings, [harvest]):
        await _log(editor, name, subject, definition)
        if subject != name:
            # It may have been registered by name before it was given an id.
            emptied = Harvest(name.urn, document_of(name), allow_removals=True)
            await take_in_harvests(editor.write, editor.sightings, [emptied])
            editor.harvests.append(emptied)


async def _ids_registered_as(editor: Editor, name: DatasetName) -> list[DatasetName]:
    connection = editor.write.connection
    linked = {name_id for link in await links_touching(connection, [name.id]) for name_id in link}
    id_namespace = external_id(name.namespace, "").namespace
    return sorted(
        each.name
        for each in (await load_names(connection, linked)).values()
        if each.name.namespace == id_namespace
    )


async def _refuse_shared_name(editor: Editor, name: DatasetName) -> None:
    if len(ids := await _ids_registered_as(editor, name)) > 1:
        raise CatalogError(
            f"The ids {' and '.join(repr(each.name) for each in ids)} would both be named {name.name!r}. "
            "Give each a name of its own, and the shared title as displayName. Nothing was changed."
        )


def document_of(subject: DatasetName) -> DocumentName:
    ignores_case = platform_of(subject.namespace).names_ignore_case
    return DocumentName(ORIGIN, subject.urn.lower() if ignores_case else subject.urn)


def _statements(definition: Definition) -> Iterator[Statement]:
    details = redact({topic.value: value for topic, value in definition.details.items() if value})
    entries = [Entry(Topic(topic), value=value) for topic, value in details.items()]
    entries += [Entry(Topic.PROPERTY, *item) for item in redact(dict(definition.properties)).items()]
    entries += [
        Entry(Topic.DESCRIPTION, value=redact(each.description), column=each.name)
        for each, _ in definition.fields
        if each.description
    ]
    yield Annotation(tuple(entries), covers=tuple(Topic))
    yield Presence(Existence.EXISTS)
    if definition.fields:
        yield Schema(tuple(Field(each.name, each.data_type) for each, _ in definition.fields), complete=True)


async def _lineage(editor: Editor, definition: Definition) -> Lineage | None:
    sources = [await editor.name_of(await editor.find_dataset(ref)) for ref in definition.upstream]
    flows = []
    for target, refs in definition.fields:
        for ref in refs:
            column = await editor.find(ref, ["column"])
            flows.append(ColumnFlow(await editor.name_of(column), column.name, target.name))
    return Lineage(tuple(sources), tuple(flows)) if sources or flows else None


def _sql(definition: Definition, name: DatasetName, subject: DatasetName) -> Sql:
    if definition.dialect and not known_dialect(definition.dialect):
        raise CatalogError(f"{definition.dialect!r} is not a SQL dialect that the catalog knows.")
    namespace, database, schema = definition.sql_place
    # A view's SQL runs where the view is. A report's runs elsewhere.
    own = name.namespace if platform_of(name.namespace).holds == "tables" else DEFAULT_NAMESPACE
    place = Place(namespace or own, database, schema)
    return Sql(
        definition.sql or "", definition.dialect, place, into=subject, gives_columns=not definition.fields
    )


async def _log(editor: Editor, name: DatasetName, subject: DatasetName, definition: Definition) -> None:
    def as_json(value: object) -> str | None:
        return msgspec.json.encode(redact(msgspec.to_builtins(value))).decode() if value else None

    values: dict[str, str | None] = {
        "name": name.name,
        **{topic.value: redact(value) for topic, value in definition.details.items()},
        "properties": as_json(dict(definition.properties)),
        "fields": as_json(definition.fields),
        "upstream": as_json(definition.upstream),
        "sql": definition.sql and redact_sql(definition.sql),
        "sql_place": as_json([part for part in (definition.dialect, *definition.sql_place) if part]),
    }
    before = await latest_values(editor.write.connection, [subject.id], editor.action)
    changed = {key: value for key, value in values.items() if before.get((subject.id, key)) != value}
    # With the same words, a ref has come to mean another dataset.
    for key, value in (changed or {"name": name.name}).items():
        editor.log(name, key, before.get((subject.id, key)), value, under=subject)
