"""Text, JSON, YAML and tables, as people save them."""

import gzip
import json
import random
import tracemalloc

import pytest

from catalog.model.records import Notice, Rejection
from catalog.model.statements import Schema
from catalog.sources import json_files
from catalog.sources.json_files import read_json
from catalog.sources.located import Located
from catalog.sources.text import Text, UnreadableFile
from catalog.sources.yaml_files import read_yaml
from tests.sources.reading import read, write

TEXT = "café €\nsecond\n"


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-be", "cp1252"]
)
def test_every_encoding_and_line_ending_reads_alike(tmp_path, encoding, ending):
    data = TEXT.replace("\n", ending).encode(encoding)
    for content in (data, gzip.compress(data)):
        text = Text(write(tmp_path / "file", content))
        assert text.whole() == TEXT
        assert text.guessed == (encoding == "cp1252")


def test_a_cut_gzip_file_and_an_oversized_file_are_refused(tmp_path):
    with pytest.raises(UnreadableFile, match="cut short"):
        Text(write(tmp_path / "cut", gzip.compress(TEXT.encode())[:-6])).whole()
    with pytest.raises(UnreadableFile, match="limit of 1,000 characters"):
        Text(write(tmp_path / "big", gzip.compress(b" " * 10**6))).whole(1000)


def found_in(text, size=10**6, **options):
    return list(read_json((text[at : at + size] for at in range(0, len(text), size)), "f", **options))


def values(found):
    return [each.value for each in found if isinstance(each, Located)]


def reasons(found):
    return [f"{each.place}: {each.reason}" for each in found if isinstance(each, Rejection)]


RECORDS = [{"n": n, "text": 'é "}{" \\', "inner": [{"x": -1.5e3, "y": None, "z": False}]} for n in range(5)]
LAYOUTS = {
    "array": json.dumps(RECORDS),
    "pretty array": json.dumps(RECORDS, indent=2),
    "lines": "\n\n".join(map(json.dumps, RECORDS)),
    "end to end": "".join(json.dumps(record, indent=2) for record in RECORDS),
    "joined files": "".join(f"\ufeff{json.dumps([record])}\n" for record in RECORDS),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_json_reads_alike_wherever_its_chunks_end(layout):
    for size in (*range(1, 40), 10**6):
        found = found_in(LAYOUTS[layout], size)
        assert values(found) == RECORDS
        assert len(found) == len(RECORDS)


def test_a_line_cut_anywhere_costs_only_itself():
    lines = [json.dumps(record) for record in RECORDS]
    sizes = random.Random(1)
    for cut in range(1, len(lines[1])):
        found = found_in("\n".join([lines[0], lines[1][:cut], *lines[2:]]), sizes.randrange(1, 400))
        assert values(found) == [RECORDS[0], *RECORDS[2:]]
        assert [reason.split(":")[0] for reason in reasons(found)] == ["f, line 2"]


def test_a_bad_item_of_an_indented_array_costs_only_itself():
    found = found_in(LAYOUTS["pretty array"].replace('"n": 1,', '"n": oops,'))
    assert values(found) == [RECORDS[0], *RECORDS[2:]]
    assert reasons(found) == [
        "f, line 13 (item 2): not valid JSON: expecting value at line 14. Lines 13 to 23 are skipped."
    ]


def test_the_parts_of_a_broken_object_are_not_taken_for_records():
    found = found_in('{"datasets": [\n{"name": "a"},\n{"name": "b"},\n{"name": c}\n]}')
    assert (values(found), len(reasons(found))) == ([], 1)


def test_an_array_that_never_ends_is_reported():
    found = found_in('[{"a": 1},')
    assert values(found) == [{"a": 1}]
    assert "ends before its array does" in reasons(found)[0]


def test_deep_nesting_and_repeated_keys_are_reported():
    found = found_in('{"a": ' + "[" * 100_000 + '\n{"b": 1, "b": 2}', by_line=True)
    assert "nested too deeply" in reasons(found)[0]
    assert found[1] == Notice("f, line 2", "the key 'b' is repeated in one object; only the last is read")


def test_an_endless_value_is_refused(monkeypatch):
    monkeypatch.setattr(json_files, "MAX_CHARACTERS", 1000)
    with pytest.raises(UnreadableFile, match="line 1 is longer than the limit"):
        found_in('{"a": "' + "x" * 5000, size=100)


def test_a_large_array_on_one_line_streams():
    chunk = (json.dumps({"text": "x" * 5000}) + ",") * 20
    tracemalloc.start()
    count = sum(1 for _ in read_json(iter(["[", *[chunk] * 200, "{}]"]), "f"))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 4001
    assert peak < 10 * len(chunk)


def test_yaml_scalars_stay_as_written():
    [found] = read_yaml("names: [no, on, 010, 1.10, 12:30, 2024-01-01, 'null']\nnull: ~", "f")
    assert found.value == {"names": ["no", "on", "010", "1.10", "12:30", "2024-01-01", "null"], "null": None}


def test_yaml_anchors_merge_and_tags_run_nothing():
    found = read_yaml("- &base {a: x, b: x}\n- {<<: *base, b: y}\n---\n!!python/name:os.getcwd {c: z}", "f")
    assert values(found) == [{"a": "x", "b": "x"}, {"a": "x", "b": "y"}, {"c": "z"}]


def test_a_repeated_yaml_key_is_reported():
    assert reasons(read_yaml("a: 1\nb: 2\na: 3", "f")) == [
        "f, line 3: the key 'a' is repeated; only the first is read"
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(50)),
            "aliases expand",
        ),
        ("a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(200)), "nested more than"),
        ("[" * 10_000, "nest"),
        ("a: &a [*a]", "not defined before"),
        ("a:\n\t- b", "line 2. Indent with spaces"),
    ],
)
def test_bad_yaml_is_refused(text, message):
    with pytest.raises(UnreadableFile, match=message):
        read_yaml(text, "f")


@pytest.mark.parametrize(
    "text",
    [
        'table,column,type\norders,id,INT\norders,net,"DECIMAL(9,2)"\n',
        "Table;Column;Type\norders;id;INT\norders;net;DECIMAL(9,2)",
        "sep=|\nTABLE_NAME|COLUMN_NAME|DATA_TYPE\norders|id|INT\norders|net|DECIMAL(9,2)\n",
        "Table\nExported, by hand\n\nTable Name\tColumn Name\tData Type\n\norders\tid\tINT\n\t\t\n"
        "orders\tnet\tDECIMAL(9,2)\n",
        ',table , column , type,\n,"orders" , id , INT,\n,orders, net, "DECIMAL(9,2)",\n',
        "table | name | type\n---+---+---\n orders | id | INT\n orders | net | DECIMAL(9,2)\n(2 rows)\n",
        "```csv\ntable;column;type\norders;id\0\0;INT\norders;net;DECIMAL(9,2)\n# the end\n```\n",
        "table;column;type\norders;id;INT\n\ufefftable;column;type\norders;net;DECIMAL(9,2)\n",
    ],
)
def test_tables_read_alike(tmp_path, text):
    schemas = read(write(tmp_path / "t.csv", text)).clean.statements(Schema)
    assert {name: [(f.name, f.data_type) for f in schema.fields] for name, schema in schemas.items()} == {
        "orders": [("id", "INT"), ("net", "DECIMAL(9,2)")]
    }


def test_bad_rows_are_refused_by_line_and_the_rest_land(tmp_path):
    text = 'table,column,type\nt,a,"two\nlines"\nt,b,DECIMAL(9,2)\nt,c,"INT\nt,d,INT\n'
    result = read(write(tmp_path / "t.csv", text))
    assert [field.name for field in result.statements(Schema)["t"].fields] == ["a", "d"]
    assert "line 4: the row has 4 cells and the header 3" in result.refused[0]
    assert "line 5: a quote is not closed" in result.refused[1]
    assert not result.statements(Schema)["t"].complete


def test_a_footer_is_not_a_dataset(tmp_path):
    result = read(write(tmp_path / "t.csv", "table,column\nt,a\n\nExported on Monday"))
    assert "line 4: this reads as a note" in result.refused[0]
    assert {said.subject.name for said in result.said} == {"t"}


def test_a_header_that_repeats_a_name_is_refused(tmp_path):
    result = read(write(tmp_path / "t.csv", "table,column,Column\nt,a,b\n"))
    assert "has 'column' twice" in result.refused[0]
    assert result.harvests == []
