import pytest

from catalog.model.names import DatasetName
from catalog.model.statements import Speaker
from catalog.store.reads import folders
from tests.graphql.building import DB, PAGE_INFO, all_edges, dropped, exists, iso, names, note, select

LEVEL = """query($path: [String!], $filter: DatasetFilter, $at: DateTime) {
    browse(path: $path, filter: $filter, asOf: $at) { name kind datasetCount
        datasets { totalCount nodes { name } }
        folders { totalCount nodes { name path datasetCount } } } }"""


def tree(catalog, path=(), **variables):
    """Opens every folder as a frontend would, and gives each dataset with the folders above it."""
    level = catalog.query(LEVEL, path=path, **variables)["browse"]
    found = dict.fromkeys(names(level["datasets"]), ())
    assert level["datasets"]["totalCount"] == len(found)
    assert level["folders"]["totalCount"] == len(level["folders"]["nodes"])
    for folder in level["folders"]["nodes"]:
        inner = tree(catalog, folder["path"], **variables)
        assert folder["datasetCount"] == len(inner) > 0
        found |= inner
    assert level["datasetCount"] == len(found)
    here = (f"{level['kind']} {level['name']}",) if path else ()
    return {name: here + above for name, above in found.items()}


def test_each_kind_of_name_has_its_place(catalog):
    postgres = ("PLATFORM postgres", f"NAMESPACE {DB}")
    places = {
        (DB, "shop.public.orders"): (*postgres, "DATABASE shop", "SCHEMA public"),
        (DB, "SHOP.Public.users"): (*postgres, "DATABASE shop", "SCHEMA public"),
        (DB, "shop.public-2.a"): (*postgres, "DATABASE shop", "SCHEMA public-2"),
        (DB, "stg.b"): (*postgres, "SCHEMA stg"),
        (DB, "bare"): postgres,
        ("mysql://m", "crm.c"): ("PLATFORM mysql", "NAMESPACE mysql://m:3306", "DATABASE crm"),
        ("sqlserver://s", "d"): ("PLATFORM mssql", "NAMESPACE mssql://s:1433"),
        ("bigquery", "P.Sales.e"): ("PLATFORM bigquery", "DATABASE P", "SCHEMA Sales"),
        ("bigquery", "P.sales.f"): ("PLATFORM bigquery", "DATABASE P", "SCHEMA sales"),
        ("s3://lake", "raw/v1.2/g.csv"): ("PLATFORM s3", "NAMESPACE s3://lake", "FOLDER raw", "FOLDER v1.2"),
        ("file", "/数据/h.csv"): ("PLATFORM file", "FOLDER 数据"),
        ("kafka://k", "shop.clicks"): ("PLATFORM kafka", "NAMESPACE kafka://k:9092"),
        ("tableau://bi", "Sales vs. plan"): ("PLATFORM tableau", "NAMESPACE tableau://bi"),
        ("default", "Rpt.i"): ("NAMESPACE default", "SCHEMA Rpt"),
        ("landing", "Web/j"): ("NAMESPACE landing", "FOLDER Web"),
    }
    catalog.submit(*(exists(DatasetName(*name)) for name in places))
    assert tree(catalog) == {name: above for (_, name), above in places.items()}
    assert catalog.query(LEVEL, path=["postgres", DB, "SHOP"])["browse"]["datasetCount"] == 3
    for path in (["postgres", DB, "sho"], ["nowhere"], [""], ["postgres\x01" + DB]):
        assert catalog.query(LEVEL, path=path) == {"browse": None}


def test_long_and_deep_names_are_not_lost(catalog):
    paths = ["x" * 3000 + "1/a", "x" * 3000 + "2/b", "/".join(["𠀀" * 90] * 10) + "/c", "tab\there/d"]
    catalog.submit(*(exists(DatasetName("s3://lake", path)) for path in paths))
    found = tree(catalog)
    assert found.keys() == set(paths)
    assert [found[path][2] for path in paths] == [f"FOLDER {path.split('/')[0]}" for path in paths]


@pytest.mark.parametrize("most_probed", [0, folders.MOST_PROBED])
def test_a_filter_and_a_time_apply_at_every_level(catalog, monkeypatch, most_probed):
    monkeypatch.setattr(folders, "MOST_PROBED", most_probed)
    catalog.submit(note("a.x.t1", tag="gold"), exists("a.y.t2"), exists("b.x.t3"), dropped("b.x.t3", on=2))
    catalog.submit(exists("c.x.t4", on=3))
    assert tree(catalog).keys() == {"a.x.t1", "a.y.t2", "c.x.t4"}
    assert tree(catalog, at=iso(1)).keys() == {"a.x.t1", "a.y.t2", "b.x.t3"}
    assert tree(catalog, filter={"tags": ["gold"]}).keys() == {"a.x.t1"}
    assert tree(catalog, filter={"statuses": ["DROPPED"]}).keys() == {"b.x.t3"}
    assert tree(catalog, filter={"tags": ["none"]}) == {}


def test_folders_and_datasets_are_paged(catalog):
    schemas = ["a", "a b", "a-", "aa", "b", "c", "é"]
    catalog.submit(*(exists(name) for each in schemas for name in (each, f"{each}.t", f"{each}.u.v")))
    for field in ("folders", "datasets"):
        text = f"""query($after: String) {{ browse(path: ["postgres", "{DB}"]) {{
            {field}(first: 2, after: $after) {{ edges {{ node {{ name }} }} {PAGE_INFO} }} }} }}"""
        assert [edge["node"]["name"] for edge in all_edges(catalog, text, "browse", field)] == schemas


def test_a_labels_datasets_are_paged_by_name_once_each(catalog):
    catalog.submit(*(note(name, tag="gold") for name in ["d", "B", "a", "c", "e"]), dropped("c", on=2))
    catalog.submit(note("B", tag="gold", by=Speaker("other")), note("f", column="x", tag="gold"))
    page = f"datasets(first: 2, after: $after) {{ totalCount edges {{ node {{ name }} }} {PAGE_INFO} }}"
    text = f'query($after: String) {{ tag(name: "gold") {{ {page} }} }}'
    assert [edge["node"]["name"] for edge in all_edges(catalog, text, "tag", "datasets")] == list("aBde")
    assert catalog.query(text)["tag"]["datasets"]["totalCount"] == 4
    [tag] = select(catalog, "a", "tags { datasets { totalCount nodes { name } } }", on=1)["tags"]
    assert (names(tag["datasets"]), tag["datasets"]["totalCount"]) == (list("aBcde"), 5)
