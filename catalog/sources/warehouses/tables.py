"""A warehouse's tables and views, and what is said of them."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime

from msgspec.structs import replace

from catalog.model.ids import digest
from catalog.model.names import DatasetName, DocumentName, Place
from catalog.model.records import Item, Measurement, Notice, Record
from catalog.model.secrets import redact_text
from catalog.model.statements import (
    Aliases,
    Annotation,
    Code,
    DatasetKind,
    Existence,
    Field,
    Said,
    Speaker,
    Sql,
    Topic,
)
from catalog.sources.draft import Draft
from catalog.sources.options import Options
from catalog.sources.quoting import in_quotes
from catalog.sources.stitching import is_staging
from catalog.sql.lexer import lex
from catalog.sql.words import after_brackets, comma_separated, find, key_at, text_of

_DIALECT_QUOTES = {"snowflake": '"', "bigquery": "`"}


@dataclass
class Table:
    # Its database or project, its schema or dataset, and its own name.
    parts: tuple[str, str, str]
    kind: DatasetKind | None = None
    description: str = ""
    owner: str = ""
    properties: dict[str, object] = field(default_factory=dict)
    # By the column, which is empty for the table's own, and the tag.
    tags: dict[tuple[str, str], str | None] = field(default_factory=dict)
    # Each after its position.
    columns: list[tuple[int, Field]] = field(default_factory=list)
    # A SELECT, alone or within its CREATE statement.
    definition: str = ""
    # Why what feeds it is not known.
    problem: str = ""
    sources: set[DatasetName] = field(default_factory=set)
    aliases: set[str] = field(default_factory=set)
    counts: dict[str, int | None] = field(default_factory=dict)
    counted_at: datetime | None = None
    # False where only a view that lags, or one about something else, named it.
    exists: bool = True

    @property
    def name(self) -> str:
        return ".".join(self.parts)

    @property
    def fields(self) -> list[Field]:
        return [each for _, each in sorted(self.columns, key=lambda pair: pair[0])]


class Tables(dict[tuple[str, str, str], Table]):
    def __missing__(self, parts: tuple[str, str, str]) -> Table:
        return self.setdefault(parts, Table(parts))


class TableDraft:
    """One document's tables."""

    def __init__(
        self, document: DocumentName, place: str, options: Options, dialect: str, *, is_scan: bool = False
    ) -> None:
        self.draft = Draft(document, is_scan=is_scan)
        self._place, self._options, self._dialect = place, options, dialect
        self._definitions: dict[Sql, str] = {}
        self._records: list[Record] = []
        self._notices: list[Notice] = []

    def add(self, table: Table) -> None:
        if is_staging(table.name):
            return
        dataset = DatasetName(self._options.where.namespace, table.name)
        self._describe(table, dataset)
        if table.definition:
            sql = self._sql(table, dataset)
            self._definitions[sql] = table.definition
            self.draft.query(table.name, sql)
        elif table.problem:
            self.draft.feed(dataset).hide_sources(table.problem)
            self._warn(table, table.problem)
        if table.sources:
            self.draft.feed(dataset).sources |= table.sources
        if table.aliases:
            # Outside the harvest, so that a shard which has expired does not become a dataset again.
            same, speaker = Aliases((dataset,)), Speaker(self.draft.document.origin)
            said = (
                Said(DatasetName(dataset.namespace, name), speaker, same) for name in sorted(table.aliases)
            )
            self._records.append(Record(f"{self._place}: {table.name}", tuple(said)))
        counts = {name: count for name, count in table.counts.items() if count is not None}
        if counts and (at := table.counted_at):
            # A record's origin is that of its first statement.
            named = Said(dataset, Speaker(self.draft.document.origin), Annotation(), at)
            measured = tuple(Measurement(dataset, name, count, at) for name, count in counts.items())
            self._records.append(Record(f"{self._place}: {table.name}", (named,), measurements=measured))

    def items(self, at: datetime | None = None) -> Iterator[Item]:
        harvest = self.draft.harvest(self._place, self._options, at)
        code = (
            replace(said, statement=Code(self._definitions[said.statement]))
            for said in harvest.said
            if isinstance(said.statement, Sql)
        )
        yield from self._notices
        yield replace(harvest, said=(*harvest.said, *code))
        yield from self._records

    def _warn(self, table: Table, message: str) -> None:
        self._notices.append(Notice(f"{self._place}: {table.name}", message))

    def _describe(self, table: Table, dataset: DatasetName) -> None:
        described = self.draft.about(dataset)
        if described.name != dataset:
            self._warn(table, f"it differs from {described.name.name} only in case, and is taken for it")
        notes = described.notes
        if table.exists:
            described.existence = Existence.EXISTS
        notes.set(Topic.KIND, table.kind)
        notes.set(Topic.DESCRIPTION, table.description)
        notes.label(Topic.OWNER, table.owner)
        notes.properties(table.properties)
        for (column, tag), value in table.tags.items():
            notes.label(Topic.TAG, tag, value and redact_text(value), column)
        for each in table.fields:
            described.add_column(each.name, each.data_type, nested=each.nested)
            notes.set(Topic.DESCRIPTION, each.description, each.name)
        described.has_all_columns = bool(table.columns)

    def _sql(self, table: Table, dataset: DatasetName) -> Sql:
        """The text may still have the name from before a rename or a clone."""
        words, listed = lex(table.definition, self._dialect), ""
        if key_at(words, 0) == "CREATE":
            body = find(words, {"AS"})
            head = words[:body]
            opening = next((at for at, word in enumerate(head) if word.key == "("), 0)
            if opening and _lists_columns([word.key for word in head[:opening]]):
                inner = head[opening + 1 : after_brackets(head, opening) - 1]
                listed = f" ({', '.join(each[0].text for each in comma_separated(inner) if each)})"
            words = words[body + 1 :]
        text = text_of(words).strip()
        if listed:
            quote = _DIALECT_QUOTES[self._dialect]
            name = ".".join(in_quotes(part, quote) for part in table.parts)
            made = "TABLE" if table.kind is DatasetKind.TABLE else "VIEW"
            text = f"CREATE {made} {name}{listed} AS {text}"
        schema = table.parts[1] if self._dialect == "snowflake" else None
        return Sql(
            text or table.definition,
            self._dialect,
            Place(dataset.namespace, table.parts[0], schema),
            into=dataset,
            # A `*` means something new once the view has other columns, though its text is the same.
            compiled_from=digest([each.name for each in table.fields]),
        )


def _lists_columns(before: list[str]) -> bool:
    """Whether a bracket after these words directly follows the name, as against that of `CLUSTER BY (a)`."""
    start = next((at for at, key in enumerate(before) if key in ("VIEW", "TABLE")), len(before)) + 1
    name = before[start + 3 :] if before[start : start + 2] == ["IF", "NOT"] else before[start:]
    return len(name) % 2 == 1 and set(name[1::2]) <= {".", "-"}
