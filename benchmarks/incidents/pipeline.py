"""A small daily pipeline: two sources, staging, a join, and perhaps a report and an unrelated table."""

from dataclasses import dataclass, field
from random import Random

# A fact table and its number, then the table that it looks up, the key, and that table's number.
_THEMES = (
    ("orders", "amount", "customers", "customer_id", "tenure"),
    ("trips", "distance", "drivers", "driver_id", "rating"),
    ("payments", "fee", "merchants", "merchant_id", "risk_score"),
    ("shipments", "weight", "carriers", "carrier_id", "capacity"),
    ("visits", "duration", "clinics", "clinic_id", "beds"),
)
_SIZES = (4, 5, 5, 6, 6, 7)
UNUSED = ("notes", "batch_ref", "legacy_code")


@dataclass
class Column:
    type: str
    # The input's place among the table's inputs, and its column.
    source: tuple[int, str] | None = None
    expression: str = "{}"
    # The share of values that are lost here, beyond those that arrive null.
    nulls: float = 0
    is_invalid: bool = False


@dataclass(eq=False)
class Table:
    """A table and the job that builds it, as they are on one day."""

    name: str
    columns: dict[str, Column]
    inputs: list["Table"] = field(default_factory=list)
    usual_rows: int = 0
    # How many of the usual rows are loaded or kept.
    share: float = 1
    is_weekly: bool = False
    hours_before_end: float = 0
    condition: str | None = None
    is_reformatted: bool = False
    sends_sql: bool = False
    sends_lineage: bool = False
    sends_rows: bool = False
    sends_nulls: bool = False
    sends_checks: bool = False
    failing_checks: list[tuple[str, str]] = field(default_factory=list)
    error: str | None = None
    is_paused: bool = False
    needs_retry: bool = False

    @property
    def short_name(self) -> str:
        return self.name.rpartition(".")[2]

    @property
    def job(self) -> str:
        return f"{'build' if self.inputs else 'load'}_{self.short_name}"


@dataclass
class Pipeline:
    number: int
    # Inputs come before their readers.
    tables: list[Table]
    # The column in question, from its source to the table that is asked about.
    path: list[tuple[Table, str]]
    key: str
    unrelated: Table | None
    # Another copy of the path's source, which nothing reads at first.
    spare: Table | None
    days: int
    # Whether a job waits for its inputs' jobs, or runs on whatever is there.
    waits: bool
    # Whether a missing or mistyped column fails a job, or reads as null.
    is_strict: bool
    is_lagging: bool
    inserts: bool

    @property
    def namespace(self) -> str:
        return f"postgres://incident-{self.number}:5432"

    @property
    def scheduler(self) -> str:
        return f"scheduler-{self.number}"

    def dataset_urn(self, table: Table) -> str:
        return f"urn:dataset:{self.namespace}:{table.name}"

    def column_urn(self, table: Table, column: str) -> str:
        return f"urn:column:{self.namespace}:{table.name}:{column}"

    def job_urn(self, table: Table) -> str:
        return f"urn:job:{self.scheduler}:{table.job}"

    def sql(self, table: Table) -> str:
        selected = [
            f"{column.expression.format(f'{chr(97 + column.source[0])}.{column.source[1]}')} as {name}"
            for name, column in table.columns.items()
            if column.source
        ]
        lines = [f"insert into {table.name} ({', '.join(table.columns)})"] if self.inserts else []
        lines += [f"select {', '.join(selected)}", f"from {table.inputs[0].name} a"]
        lines += [f"left join {each.name} b on a.{self.key} = b.{self.key}" for each in table.inputs[1:]]
        lines += [f"where a.{self.key} {table.condition}"] if table.condition else []
        if not table.is_reformatted:
            return " ".join(lines)
        tidy = "\n".join(lines).replace(" as ", " AS ").replace("select ", "SELECT\n    ")
        return f"-- Builds {table.short_name}.\n{tidy}\n"


def _source(name: str, types: dict[str, str], rows: int, random: Random) -> Table:
    columns = {
        column: Column(kind, nulls=0 if column.endswith("id") else random.uniform(0.001, 0.02))
        for column, kind in (types | dict.fromkeys(UNUSED, "text")).items()
    }
    return Table(name, columns, usual_rows=rows)


def _built(name: str, inputs: list[Table], renamed: dict[str, str]) -> Table:
    columns: dict[str, Column] = {}
    for place, table in enumerate(inputs):
        for column, held in table.columns.items():
            if column not in UNUSED:
                columns.setdefault(renamed.get(column, column), Column(held.type, (place, column)))
    return Table(name, columns, inputs)


def _path(table: Table, column: str) -> list[tuple[Table, str]]:
    source = table.columns[column].source
    return [*(_path(table.inputs[source[0]], source[1]) if source else []), (table, column)]


def make_pipeline(number: int, random: Random, *, needs_sql: bool, needs_spare: bool) -> Pipeline:
    facts, measure, lookups, key, attribute = random.choice(_THEMES)
    size = random.choice(_SIZES)
    extras = random.sample(("facts", "lookups", "report", "unrelated"), size - 3 - needs_spare)
    fact_types = {"id": "bigint", key: "bigint", measure: "integer", "status": "text"}
    lookup_types = {key: "bigint", attribute: "integer", "region": "text"}
    left = _source(f"dw.raw.raw_{facts}", fact_types, random.randint(5_000, 900_000), random)
    right = _source(f"dw.raw.raw_{lookups}", lookup_types, random.randint(2_000, 50_000), random)
    left.is_weekly = random.random() < 0.4
    tables, renamed = [left, right], {attribute: f"{key.removesuffix('_id')}_{attribute}"}
    if "facts" in extras:
        tables.append(left := _built(f"dw.staging.stg_{facts}", [left], {}))
    if "lookups" in extras:
        tables.append(right := _built(f"dw.staging.stg_{lookups}", [right], renamed))
    tables.append(mart := _built(f"dw.marts.fct_{facts}", [left, right], renamed))
    if "report" in extras:
        tables.append(_built(f"dw.reports.rpt_{facts}", [mart], {}))
    path = _path(tables[-1], random.choice((measure, renamed[attribute])))
    late = tables[tables.index(mart) :]
    source, unrelated, spare = path[0][0], None, None
    if "unrelated" in extras:
        # It shares a source, and feeds nothing that is asked about.
        tables.append(unrelated := _built(f"dw.exports.{source.short_name}_extract", [source], {}))
    if needs_spare:
        types = {name: column.type for name, column in source.columns.items()}
        spare = _source(f"{source.name}_v2", types, source.usual_rows, random)
        spare.is_weekly = source.is_weekly
        tables.insert(0, spare)

    is_lagging, hour = random.random() < 0.25, random.uniform(7, 14)
    styles = ("sql", "both") if needs_sql else ("sql", "lineage", "both")
    style = random.choice((*styles, "mixed"))
    for table in tables:
        latest_input = min((each.hours_before_end for each in table.inputs), default=hour)
        table.hours_before_end = latest_input - random.uniform(0.4, 1.4)
        own = random.choice(styles) if style == "mixed" else style
        table.sends_sql, table.sends_lineage = own != "lineage", own != "sql"
        table.sends_rows, table.sends_nulls = random.random() < 0.8, random.random() < 0.5
        table.sends_checks = random.random() < 0.5
    if is_lagging:
        # The join runs before the day's loads, so trouble reaches it a day late.
        for table in late:
            table.hours_before_end += 6
    days = max(14, min(21, 80 // size))
    waits, is_strict, inserts = (random.random() < 0.4 for _ in range(3))
    return Pipeline(number, tables, path, key, unrelated, spare, days, waits, is_strict, is_lagging, inserts)
