"""Sound inputs for the fuzz tests. A specimen is the files of one folder, by their names."""

import gzip
import io
import json
import tempfile
from functools import cache
from pathlib import Path

import fastavro

import catalog.demo
from tests.catalogs import openmetadata_server
from tests.catalogs.test_atlas import estate
from tests.expectations.test_results import outcome, validation
from tests.lake import test_hudi as hudi
from tests.lake import test_iceberg as iceberg
from tests.lake.tables import delta_commit, milliseconds, parquet
from tests.lookml.shop import FILES as LOOKML
from tests.powerbi.making import database, pg, table
from tests.query_logs.logs import in_turn
from tests.shared import SAMPLES
from tests.warehouses.bigquery_server import Project
from tests.warehouses.snowflake_rows import account, as_csv

DEMO = Path(catalog.demo.__file__).parent / "files"
POWER_QUERY = f"""let Source = {pg("orders")},
  Kept = Table.SelectRows(Source, each [total] > 0 and [#"the day"] <> #date(2026, 1, 1)),
  Named = Table.RenameColumns(Kept, {{{{"id", "Id"}}, {{"total", "Total"}}}}),
  Joined = Table.NestedJoin(Named, {{"user"}}, {pg("users")}, {{"id"}}, "U", JoinKind.LeftOuter),
  Wide = Table.ExpandTableColumn(Joined, "U", {{"email"}}, {{"Email"}}),
  Added = Table.AddColumn(Wide, "Net", each try [Total] * 0.8 otherwise null, type number),
  Sums = Table.Group(Added, {{"Id", "Email"}}, {{{{"Net", each List.Sum([Net])}}}}),
  Old = Value.NativeQuery(PostgreSQL.Database("db", "shop"), "select 1 as Id#(lf)from " & "old")
in Table.Combine({{Sums, Old}})"""
DAX = """VAR big = FILTER(ALL('T'), T[Net] > 10 && T[Id] IN {1, 2})
VAR wide = ADDCOLUMNS(SUMMARIZE(big, T[Email]), "n", CALCULATE(SUM(T[Net]), ALLEXCEPT(T, T[Id])))
RETURN DIVIDE(SUMX(SELECTCOLUMNS(wide, "m", [n]), [m]), COUNTROWS(TREATAS(VALUES(T[Id]), T[Net])))"""


def _folder(path):
    return {
        str(file.relative_to(path)): file.read_bytes() for file in sorted(path.rglob("*")) if file.is_file()
    }


def _each(root, pattern):
    return [{path.name: path.read_bytes()} for path in sorted(root.glob(pattern)) if path.is_file()]


def _made(name, content):
    return {name: (content if isinstance(content, str) else json.dumps(content)).encode()}


def _lake():
    with tempfile.TemporaryDirectory() as temporary:
        root = Path(temporary)
        parquet(root / "parquet/orders.parquet", id=[1, 2], home=[{"zip": "a"}, None])
        delta_commit(root / "delta/orders", 0, 0, columns=["id"], add=["a"])
        delta_commit(root / "delta/orders", 1, 1, add=["b"], remove=["a"])
        return [_folder(root / "parquet"), _folder(root / "delta")]


def _iceberg():
    nested = {"type": "struct", "fields": [{"name": "zip", "type": "decimal(9, 2)", "doc": "Where"}]}
    places = {"type": "map", "key": "string", "value": {"type": "list", "element": nested}}
    wider = iceberg.schema(1, "id") | {"fields": [{"name": "places", "type": places}]}
    content = iceberg.metadata(
        9,
        table_uuid="a",
        schemas=[iceberg.schema(0, "id"), wider],
        current_schema_id=1,
        partition_specs=[{"spec-id": 0, "fields": [{"name": "id", "transform": "identity"}]}],
        properties={"comment": "Orders"},
        current_snapshot_id=1,
        snapshots=[
            iceberg.snapshot(1, None, "append", added_records=2, total_records=2),
            iceberg.snapshot(2, 1, "delete", total_records=2, total_position_deletes=1),
        ],
        snapshot_log=[{"snapshot-id": n, "timestamp-ms": milliseconds(n)} for n in (1, 2)],
    ).encode()
    return [
        {"t/metadata/v1.metadata.json": content},
        {"t/metadata/00001-a.metadata.json": content, "t/metadata/00001-b.metadata.json": content},
        {"t/metadata/v2.gz.metadata.json": gzip.compress(content, mtime=0)},
    ]


def _hudi():
    commit = {
        "partitionToWriteStats": {"": [{"numInserts": 2, "numUpdateWrites": 1}]},
        "extraMetadata": {"schema": hudi.SCHEMA},
        "operationType": "UPSERT",
    }
    fields = [
        {"name": "extraMetadata", "type": {"type": "map", "values": "string"}},
        {"name": "operationType", "type": ["null", "string"]},
    ]
    avro = io.BytesIO()
    fastavro.writer(avro, {"type": "record", "name": "c", "fields": fields}, [commit], sync_marker=b"s" * 16)
    settings = f"{hudi.SIX_HOURS_BEHIND}hoodie.table.partition.fields=day\n"
    settings += f"hoodie.table.create.schema={hudi.SCHEMA}\n"
    return [
        _made("t/.hoodie/hoodie.properties", settings) | _made("t/.hoodie/20260109180100000.commit", commit),
        _made("t/.hoodie/hoodie.properties", f"{settings}hoodie.timeline.layout.version=2\n")
        | {"t/.hoodie/timeline/20260110000100000_20260110000200000.commit": avro.getvalue()},
    ]


def model(power_query=POWER_QUERY, dax=DAX):
    return _made("M.bim", database(table("T", power_query, "Id,Email,Net", {"Share": dax})))


@cache
def sql_cases():
    files = sorted((Path(__file__).parents[1] / "sql/cases").glob("*.jsonl"))
    return [json.loads(line) for file in files for line in file.read_text().splitlines() if line]


@cache
def own():
    log = in_turn("create temp table t as select a from s where b = 'x'", "insert into u select * from t")
    checks = validation(
        outcome("expect_column_values_to_not_be_null", False, {"unexpected_count": 1}, column="a")
    )
    edge = {"source": "a.b", "target": "c.d", "job": "load", "timestamp": "2026-01-10T01:00:00Z"}
    return {
        "inventories": [
            *(
                {path.name: path.read_bytes()}
                for path in sorted(DEMO.glob("*.yml"))
                if path.stem not in ("jobs", "readers")
            ),
            _made("columns.csv", "dataset,column,type,owner,tags\na.b,id,int,ana,pii\na.b,n,text,,\n"),
        ],
        "contracts": _each(DEMO, "contracts/*"),
        "sql files": _each(DEMO, "sql/*/*"),
        "edge events": [_made("edges.json", [edge]), _made("edges.csv", as_csv([edge]))],
        "lookml": [{name: text.encode() for name, text in LOOKML.items()}],
        "tabular models": [model()],
        "query logs": [_made("log.json", log), _made("log.csv", as_csv(log))],
        "atlas": [_made("atlas.json", {"entities": estate()})],
        "great expectations": [_made("result.json", checks)],
        "lake": _lake(),
        "iceberg": _iceberg(),
        "hudi": _hudi(),
        "openmetadata": [
            {
                f"{name}.json": json.dumps({"data": rows}).encode()
                for name, rows in openmetadata_server.lists().items()
            }
        ],
        "bigquery": [_made("jobs.json", Project().jobs), _made("tables.json", Project().tables)],
        "snowflake": [_made(f"{name}.json", rows) for name, rows in account().items()],
    }


@cache
def public():
    return {
        "openlineage": _each(SAMPLES, "openlineage/*/*.json*"),
        "contracts": _each(SAMPLES, "contracts/*"),
        "starter": _each(SAMPLES, "starter/*"),
        "tableau": _each(SAMPLES, "tableau/*"),
        "power bi files": _each(SAMPLES, "powerbi/*.pbi?"),
        "tmdl": [_folder(path) for path in sorted(SAMPLES.glob("powerbi/*/"))],
        "datahub": _each(SAMPLES, "catalogs/datahub/*"),
        "amundsen": [_folder(SAMPLES / "catalogs/amundsen")],
        "dbt": [_folder(path) for path in sorted(SAMPLES.glob("dbt/*/"))],
    }
