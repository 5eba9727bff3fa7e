import gzip
import os
import sys

import msgspec
import pyarrow as pa
import pytest

from catalog.model.names import DatasetName
from catalog.model.records import Sweep
from catalog.model.statements import Schema, Sql
from catalog.sources.lake import folders
from tests.lake.tables import names, parquet, schemas
from tests.sources.reading import read, write

UUID = "0190a6f0-0000-7000-8000-00000000000"


def is_complete(result):
    [schema] = result.statements(Schema).values()
    return schema.complete


def test_partitions_fold_into_one_dataset_with_nested_fields_and_no_values(tmp_path):
    for region in ("atlantis", "lemuria"):
        parquet(
            tmp_path / f"events/region={region}/dt=2026-01-10/part-0.parquet",
            who=[{"email": "ann@example.com"}],
            items=[[{"sku": 1}]],
            labels=pa.array([[("k", 1.5)]], pa.map_(pa.string(), pa.float64())),
            price=pa.array([1], pa.decimal128(10, 2)),
            kind=pa.array(["sale"]).dictionary_encode(),
        )
    write(tmp_path / "events/_SUCCESS", "")
    write(tmp_path / "events/_temporary/0/part-1.parquet", "half")
    result = read(tmp_path).clean
    assert result.harvests[0].said[0].subject == DatasetName("file", f"{tmp_path}/events")
    assert [f"{name} {kind}" for name, kind in schemas(result)[0].items()] == [
        *(
            "who struct",
            "who.email string",
            "items array",
            "items._element struct",
            "items._element.sku long",
        ),
        *("labels map", "labels.key string", "labels.value double", "price decimal(10,2)", "kind string"),
        *("region None", "dt None"),
    ]
    assert is_complete(result)
    sent = msgspec.json.encode(result.items)
    assert b"atlantis" not in sent and b"ann@" not in sent


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ("t/part-0.parquet t/part-1.snappy.parquet", "t"),
        ("t/2026/01/10/000000_0 t/2026/01/11/000000_0", "t"),
        ("t/sales_2026-01-10.parquet t/sales_2026-01-11.parquet", "t"),
        (f"t/{UUID}1-0.parquet t/{UUID}2-0.parquet", "t"),
        ("t/dt=1/data.parquet t/dt=2/data.parquet", "t"),
        ("t/2026/01/10/events.parquet", "t"),
        ("t/land=DE/Berlin.parquet t/land=FR/Paris.parquet", "t"),
        ("t/2025/orders.parquet t/2026/users.parquet", None),
        ("env=prod/a/part-0.parquet env=prod/b/part-0.parquet", "env=prod/a env=prod/b"),
        ("t/orders.parquet", None),
        ("t/data.parquet t/orders.parquet", None),
        ("t/1_orders.parquet t/2_users.parquet", None),
        (f"t/orders_{UUID}1.parquet t/users_{UUID}2.parquet", None),
        ("t/dt=1/orders.parquet t/dt=1/users.parquet", None),
    ],
)
def test_only_the_pieces_of_one_dataset_are_joined(tmp_path, files, expected):
    for file in files.split():
        parquet(tmp_path / file, id=[1])
    assert names(read(tmp_path).clean, tmp_path) == (expected or files).split()


def test_files_that_differ_give_every_column_and_the_newest_type(tmp_path):
    old = parquet(tmp_path / "t/part-1.parquet", id=[1], who=[{"fax": "x"}], note=["x"])
    parquet(tmp_path / "t/part-0.parquet", id=["1"], who=[{"email": "x"}], note=[None])
    os.utime(old, (1, 1))
    result = read(tmp_path)
    assert list(schemas(result)[0].items()) == [
        *(("id", "string"), ("who", "struct"), ("who.email", "string"), ("who.fax", "string")),
        ("note", "string"),
    ]
    assert result.notices == [
        f"{tmp_path}/t: its files differ: who.email is not in every file; who.fax is not in every file; "
        "id is string or long"
    ]


def test_a_part_of_a_dataset_never_gives_a_complete_schema(tmp_path, monkeypatch):
    for day in range(3):
        file = parquet(tmp_path / f"t/dt={day}/part-0.parquet", id=[1])
    assert not is_complete(read(file)) and not is_complete(read(file.parent))
    with monkeypatch.context() as patch:
        patch.setattr(folders, "MAX_FILES_READ", 2)
        sampled = read(tmp_path)
    assert not is_complete(sampled) and "2 of its 3 files were read" in sampled.notices[0]
    write(file, file.read_bytes()[:-9])
    damaged = read(tmp_path)
    assert not is_complete(damaged) and "dt=*/part-0.parquet: is not Parquet" in damaged.refused[0]


def test_a_missing_library_is_named(tmp_path, monkeypatch):
    file = parquet(tmp_path / "a.parquet", id=[1])
    monkeypatch.setitem(sys.modules, "pyarrow.parquet", None)
    assert "pip install '.[parquet]'" in read(file).refused[0]


@pytest.mark.parametrize(
    "content",
    [
        "sku,unit price\nA,1.5\nB,2\n",
        "Prices, January;\n;\nsku;unit price\r\nA;1,5\r\nB;2\r\nC;3\r\n",
        "Prices\n\nsku\tunit price\nA\t1\n".encode("utf-16"),
        gzip.compress(b'\xef\xbb\xbfsep=|\n"sku"|"unit price"\nA|1\n', mtime=0),
        "sku,unit price,,\nA,1,,\nsku,unit price,,\nB,2,,\n",
    ],
)
def test_a_header_is_read_however_it_was_saved(tmp_path, content):
    result = read(write(tmp_path / "prices.csv", content), source="csv").clean
    assert schemas(result) == [{"sku": None, "unit price": None}]


@pytest.mark.parametrize(
    "content", ["Ann,7\nBob,8\n", "Ann,Paris\nBob,Rome\n", "Ann,ann@example.com\n", "Ann,\nBob,3"]
)
def test_a_first_row_of_data_is_not_stored(tmp_path, content):
    write(tmp_path / "t/part-0.csv", content)
    result = read(tmp_path)
    assert "no header can be told" in result.notices[0]
    assert names(result, tmp_path) == ["t"] and b"Ann" not in msgspec.json.encode(result.items)


def test_a_header_that_every_file_repeats_is_believed(tmp_path):
    write(tmp_path / "t/part-0.csv", "guest,town\nAnn,Paris\n")
    write(tmp_path / "t/part-1.csv", "guest,town\nBob,Rome\n")
    assert schemas(read(tmp_path).clean) == [{"guest": None, "town": None}]


def test_data_and_inventories_are_not_taken_for_each_other(tmp_path):
    rows = "table,column,type\norders,id,INT\n"
    inventory = write(tmp_path / "loose/tables.csv", rows)
    assert list(read(inventory.parent).clean.statements(Schema)) == ["orders"]
    assert list(read(inventory.parent, source="csv").clean.statements(Schema)) == [str(inventory)]
    write(tmp_path / "t/dt=1/part-0.csv", rows)
    unsure = read(tmp_path / "t")
    assert not unsure.said and "--source csv or --source inventory" in unsure.refused[0]
    assert list(schemas(read(tmp_path / "t", source="csv"))[0]) == ["table", "column", "type", "dt"]
    assert list(read(tmp_path / "t", source="inventory").statements(Schema)) == ["orders"]


@pytest.mark.parametrize(
    "header",
    ["name,owner,type", "Table;Status", "name,tags,url", "dataset,type,loss,epoch", "name,field,title,age"],
)
def test_data_in_a_folder_is_no_inventory_for_its_header_alone(tmp_path, header):
    file = write(tmp_path / "loose.csv", f"{header}\nrex\n")
    found = read(tmp_path)
    assert not found.said and "an inventory or of data" in found.notices[0]
    assert read(file).said and read(tmp_path, source="inventory").said


@pytest.mark.parametrize("header", ["dataset,owner", "Table Name,Owner,Rows", "name,schema", "table,column"])
def test_an_inventory_in_a_folder_is_known_by_its_header(tmp_path, header):
    write(tmp_path / "loose.csv", f"{header}\norders,x\n")
    assert read(tmp_path).said


def test_a_csv_file_that_is_not_read_says_how_to_list_it(tmp_path):
    file = write(tmp_path / "orders.csv", "order_id,amount\n1,2.5\n")
    assert "--source csv lists it" in read(tmp_path).notices[0]
    assert "--source csv lists it" in read(file).refused[0]


@pytest.mark.parametrize("given", ["", "t"])
def test_scripts_and_inventories_beside_data_are_read(tmp_path, given):
    for number in range(3):
        parquet(tmp_path / f"t/part-{number}.parquet", id=[1])
    write(tmp_path / "t/load.sql", "create table a as select id from b;")
    write(tmp_path / "t/tables.csv", "table,column,type\nb,id,INT\n")
    result = read(tmp_path / given).clean
    assert {"b", f"{tmp_path}/t"} == set(result.statements(Schema)) and result.statements(Sql)
    [sweep] = result.of(Sweep)
    assert f"{tmp_path}/t/load.sql" in sweep.paths


def test_the_data_files_of_an_iceberg_table_are_no_dataset(tmp_path):
    write(tmp_path / "t/metadata/v1.metadata.json", "{}")
    file = parquet(tmp_path / "t/data/part-0.parquet", id=[1])
    assert "is part of the table" in read(file.parent).refused[0]


def test_a_folder_that_is_gone_is_dropped(catalog, tmp_path):
    files = [parquet(tmp_path / f"{name}/part-0.parquet", id=[1]) for name in ("kept", "gone")]
    os.utime(files[0], (1_700_000_000, 1_700_000_000))
    catalog.submit(*read(tmp_path).items)
    files[1].unlink()
    catalog.submit(*read(tmp_path).items)
    assert catalog.query(
        """{ kept: dataset(ref: "kept") { status kind freshness { lastUpdatedAt } }
             gone: dataset(ref: "gone") { status } }"""
    ) == {
        "kept": {
            "status": "ACTIVE",
            "kind": "FILE",
            "freshness": {"lastUpdatedAt": "2023-11-14T22:13:20+00:00"},
        },
        "gone": {"status": "DROPPED"},
    }
