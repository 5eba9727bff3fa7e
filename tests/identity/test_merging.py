import re
from pathlib import Path

from tests.curation.mutating import mutate, names, once, refusal
from tests.fold.inputs import columns, dataset, day, edges, event, inventory, read, sql_file
from tests.identity.stored import everything

DB = "postgres://db:5432"
PAIR = {"ref": "default:stg.orders", "sameAs": "shop.stg.orders"}
PREFIXES = {"prefix": "default:stg.*", "sameAs": f"{DB}:shop.stg.*"}
MERGES = "{ merges { totalCount nodes { name sameAs isPrefix actor reason } } }"


def twins(catalog):
    catalog.submit(
        event(day(1), ["raw"], [dataset("SHOP.STG.ORDERS", DB, columns=["id", "total"])], job="load"),
        sql_file(
            "CREATE VIEW report AS SELECT * FROM stg.orders; CREATE VIEW b AS SELECT 1 FROM stg.items", day(2)
        ),
    )


def test_a_merge_joins_lineage_and_its_undo_restores_every_row(catalog):
    twins(catalog)
    before = everything(catalog)
    once(catalog, "mergeDatasets", PAIR | {"reason": "one table"})
    assert {"raw>SHOP.STG.ORDERS", "SHOP.STG.ORDERS>report"} <= edges(catalog, day(3))
    assert list(columns(catalog, "report")) == ["id", "total"]
    assert catalog.query(MERGES)["merges"]["nodes"] == [
        {
            "name": "urn:dataset:default:stg.orders",
            "sameAs": f"urn:dataset:{DB}:SHOP.STG.ORDERS",
            "isPrefix": False,
            "actor": "local",
            "reason": "one table",
        }
    ]
    assert catalog.rebuild() == 0
    once(catalog, "unmergeDatasets", {"ref": "shop.stg.orders", "sameAs": "stg.orders"})
    assert everything(catalog) == before
    assert catalog.query(MERGES)["merges"]["totalCount"] == 0
    logged = catalog.query('{ auditLog(filter: {ref: "default:stg.orders"}) { nodes { action } } }')
    assert [each["action"] for each in logged["auditLog"]["nodes"]] == ["unmergeDatasets", "mergeDatasets"]


def test_prefixes_join_later_names_too_and_are_undone_either_way_round(catalog):
    twins(catalog)
    before = everything(catalog)
    once(catalog, "mergePrefixes", PREFIXES)
    assert "shop.stg.items>b" in edges(catalog)
    (listed,) = catalog.query(MERGES)["merges"]["nodes"]
    assert (listed["name"], listed["sameAs"], listed["isPrefix"]) == (*PREFIXES.values(), True)
    once(catalog, "unmergePrefixes", {"prefix": "postgresql://DB:SHOP.stg.*", "sameAs": "stg.*"})
    assert everything(catalog) == before
    once(catalog, "mergePrefixes", PREFIXES)
    catalog.submit(event(day(3), ["stg.new"], ["c"], job="later"))
    assert "shop.stg.new>c" in edges(catalog)


def test_edits_made_while_merged_stay_with_the_name_that_was_shown(catalog):
    twins(catalog)
    mutate(catalog, "annotate", {"ref": "default:stg.orders", "addTags": ["earlier"]})
    mutate(catalog, "mergePrefixes", PREFIXES)
    mutate(
        catalog, "annotate", *({"ref": ref, "addTags": ["meanwhile"]} for ref in ("stg.orders", "stg.items"))
    )
    mutate(catalog, "unmergePrefixes", PREFIXES)
    tags = {ref: names(read(catalog, ref, "tags { name }")["tags"]) for ref in (*PAIR.values(), "stg.items")}
    assert tags == {
        "default:stg.orders": ["earlier"],
        "shop.stg.orders": ["meanwhile"],
        "stg.items": ["meanwhile"],
    }
    assert read(catalog, "shop.stg.items", "name") is None


def test_a_struck_edge_follows_a_merge_and_its_undo(catalog):
    catalog.submit(event(day(1), ["b"], ["t"], job="one"), event(day(1), ["a"], ["t"], job="two"))
    mutate(catalog, "removeLineage", {"source": "b", "target": "t"})
    before = everything(catalog)
    mutate(catalog, "mergeDatasets", {"ref": "a", "sameAs": "b"})
    assert edges(catalog) == set()
    assert catalog.rebuild() == 0
    mutate(catalog, "unmergeDatasets", {"ref": "a", "sameAs": "b"})
    assert everything(catalog) == before


def test_undoing_what_something_else_joins_says_what_does(catalog):
    link = {"identifiers": [{"namespace": "default", "name": "linked"}]}
    catalog.submit(
        event(day(1), [dataset("path", "s3://lake", symlinks=link), "a", "b", "c", "x.t"], ["out"]),
        inventory({"name": "first"}, aliases=[["first", "second"], ["x.*", "y.*"]]),
    )
    mutate(catalog, "mergeDatasets", {"ref": "a", "sameAs": "b"}, {"ref": "b", "sameAs": "c"})
    before = everything(catalog)
    for ref, other, cause in (
        ("linked", "s3://lake/path", "a symlink from the origin etl"),
        ("first", "second", "inventory.yml (origin team)"),
        ("x.t", "y.t", "inventory.yml (origin team) joins default:x.* and default:y.*"),
        ("a", "c", "mergeDatasets joins urn:dataset:default:b and urn:dataset:default:c"),
        ("a", "a", "Give the two names"),
    ):
        assert cause in refusal(catalog, "unmergeDatasets", {"ref": ref, "sameAs": other})[1]
    assert "inventory.yml" in refusal(catalog, "unmergePrefixes", {"prefix": "x.*", "sameAs": "y.*"})[1]
    refusal(catalog, "unmergeDatasets", {"ref": "a", "sameAs": "b"}, {"ref": "first", "sameAs": "second"})
    assert everything(catalog) == before


def test_bad_input_changes_nothing(catalog):
    twins(catalog)
    before = everything(catalog)
    assert refusal(catalog, "mergeDatasets", PAIR, {"ref": "raw", "sameAs": "nowhere"})[0] == "NOT_FOUND"
    for prefix, other in (("a", "b"), ("a.*", "b"), ("a.*", "A.*"), ("", "b.*"), ("a*b*", "c*")):
        code, message = refusal(catalog, "mergePrefixes", PREFIXES, {"prefix": prefix, "sameAs": other})
        assert (code, message[:9]) == ("BAD_INPUT", "input[1]:")
    assert everything(catalog) == before
    warned = mutate(catalog, "mergePrefixes", {"prefix": "typo.*", "sameAs": "stg.*"})["warnings"]
    assert warned == ["typo.*: no name starts with it yet"]


def test_the_examples_in_the_manual(catalog):
    twins(catalog)
    before = everything(catalog)
    page = (Path(__file__).parents[2] / "docs/guides/merging.md").read_text()
    examples = re.findall(r"```graphql\n(.*?)```", page, re.DOTALL)
    assert len(examples) == 6
    for example in examples:
        (answer,) = catalog.query(example).values()
        assert answer.get("changed") or answer["nodes"], example
    assert everything(catalog) == before
