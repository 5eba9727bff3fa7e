from catalog.store.reads.snapshot import Snapshot
from tests.fold.inputs import day, inventory, read, sql_file

MODELS = """
CREATE TABLE mid AS SELECT a, b, c FROM src;
CREATE TABLE top AS SELECT a AS copied, b AS nearer, upper(a) AS changed, c AS bare FROM mid;
INSERT INTO top (copied) SELECT copied FROM top;
CREATE TABLE stacked AS SELECT a AS agreed, a AS differs, a AS half FROM src
UNION ALL SELECT a, b, c FROM mid;
"""


def described(catalog, ref, at=None):
    selection = "columns { nodes { name description descriptionInheritedFrom { dataset { name } } } }"
    return {
        each["name"]: (
            each["description"],
            (each["descriptionInheritedFrom"] or {}).get("dataset", {}).get("name"),
        )
        for each in read(catalog, ref, selection, at)["columns"]["nodes"]
        if each["description"]
    }


def test_only_an_unambiguous_copy_inherits(catalog, monkeypatch):
    source = [{"name": "a", "description": "A"}, {"name": "b", "description": "B"}, {"name": "c"}]
    middle = {"name": "mid", "columns": [{"name": "b", "description": "Better"}]}
    catalog.submit(sql_file(MODELS, day(1)), inventory({"name": "src", "columns": source}, middle, at=day(3)))
    assert described(catalog, "mid") == {"a": ("A", "src"), "b": ("Better", None)}
    assert described(catalog, "top") == {"copied": ("A", "src"), "nearer": ("Better", "mid")}
    assert described(catalog, "stacked") == {"agreed": ("A", "src")}
    assert described(catalog, "top", day(2)) == {}

    statements, fetch = [], Snapshot.fetch
    monkeypatch.setattr(
        Snapshot, "fetch", lambda self, sql, **more: statements.append(sql) or fetch(self, sql, **more)
    )
    for selection, count in (("name", 1), ("description descriptionInheritedFrom { name }", 3)):
        statements.clear()
        catalog.query(f"{{ columns {{ nodes {{ {selection} }} }} }}")
        assert len(statements) == count
