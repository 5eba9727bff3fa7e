import json
import random
import re
from pathlib import Path

import pytest

from catalog.model.records import Record
from catalog.sources.openlineage import read_event
from catalog.sources.options import Options
from catalog.sources.runs import read_run
from tests.conftest import Catalog
from tests.curation.mutating import mutate, once, refusal
from tests.fold.inputs import columns, dataset, day, edges, event, inventory, read, sql_file
from tests.fold.world import inputs_of, make_world
from tests.identity.stored import dataset_names, everything, tables_holding
from tests.shared import SAMPLES, needs_shared

DB = "postgres://db:5432"
COUNTS = "changed datasets datasetUrns columns edges runs jobs events warnings"
# The audit log and the feed are never cut, and a word stays in the vocabulary, marked as unused.
LOGS = {"audit_log", "changes", "search_words"}


def purge(catalog, what, target):
    """Rehearse it, do it and repeat it."""
    key = {"Datasets": "urn", "Namespaces": "namespace", "Origins": "origin"}[what]
    text = f"""mutation($target: String!, $dry: Boolean!) {{
        done: purge{what}(input: [{{{key}: $target}}], dryRun: $dry) {{ {COUNTS} }} }}"""
    before = everything(catalog), catalog.sql("SELECT count(*) FROM audit_log")
    rehearsed = catalog.query(text, target=target, dry=True)["done"]
    assert (everything(catalog), catalog.sql("SELECT count(*) FROM audit_log")) == before
    assert catalog.query(text, target=target, dry=False)["done"] == rehearsed
    assert rehearsed["changed"] == 1
    after = everything(catalog)
    assert catalog.query(text, target=target, dry=False)["done"]["changed"] == 0
    assert catalog.rebuild() == 0
    assert everything(catalog) == after
    return rehearsed


def purge_dataset(catalog, name):
    return purge(catalog, "Datasets", f"urn:dataset:default:{name}")


def flat(inputs):
    return [item for items in inputs for item in items]


def assert_as_if_never_ingested(new_database, good, bad, origins):
    with Catalog(new_database()) as clean:
        clean.submit(*good)
        expected = everything(clean)
    with Catalog(new_database()) as catalog:
        catalog.submit(*bad[::2], *good, *bad[1::2])
        polluted = everything(catalog)
        assert polluted != expected
        for origin in origins:
            purge(catalog, "Origins", origin)
        assert everything(catalog) == expected
        catalog.submit(*bad)
        assert everything(catalog) == polluted


@pytest.mark.parametrize("seed", [3])
def test_a_purged_origin_is_as_if_never_ingested(new_database, seed):
    """The two worlds share their tables, jobs and run ids."""
    good = flat(inputs_of(make_world(seed), seed))
    other = flat(inputs_of(make_world(seed + 100), seed, origin="bad"))
    bad = random.Random(seed).sample([item for item in other if isinstance(item, Record)], 40)
    assert_as_if_never_ingested(new_database, good, bad, ["bad"])


def test_purged_files_take_their_names_labels_and_aliases_along(new_database):
    good = [event(day(2), ["STG.A"], [dataset("B", columns=["x"])], parent="p")]
    listed = {"name": "b", "owner": "Team", "tags": ["pii"], "upstream": ["ghost"]}
    bad = [
        inventory(listed, at=day(1), aliases=[["stg.*", f"{DB}:shop.stg.*"], ["b", "bee"]]),
        sql_file("CREATE VIEW v AS SELECT * FROM b", day(1)),
    ]
    assert_as_if_never_ingested(new_database, good, bad, ["team", "repo"])


@needs_shared
def test_public_events_under_a_wrong_origin(new_database):
    def items(path, origin=None):
        text = (SAMPLES / "openlineage" / path).read_text()
        events = map(json.loads, text.splitlines()) if path.endswith("l") else json.loads(text)
        return flat(read_event(each, "sample", origin) for each in events)

    good = items("airflow/events_airflow.jsonl")
    bad = items("marquez/metadata.json", "bad") + items("airflow/events_airflow.jsonl", "bad")
    assert_as_if_never_ingested(new_database, good, bad, ["bad"])


def test_a_parent_run_and_its_children_may_have_different_origins(new_database):
    def of(origin, job, run, at, **facets):
        raw = {"eventType": "START", "eventTime": at.isoformat(), "job": {"namespace": "etl", "name": job}}
        checked = dataset("t", dataQualityAssertions={"assertions": [{"assertion": job, "success": False}]})
        return read_event(raw | {"run": {"runId": run, "facets": facets}, "inputs": [checked]}, "", origin)[0]

    parent = {"run": {"runId": "p"}, "job": {"namespace": "etl", "name": "dag"}}
    dag, task = of("airflow", "dag", "p", day(2)), of("spark", "task", "c", day(1), parent=parent)
    assert_as_if_never_ingested(new_database, [dag], [task], ["spark"])
    assert_as_if_never_ingested(new_database, [task], [dag], ["airflow"])


def test_a_run_log_that_was_ingested_under_two_origins(new_database):
    row = {
        "job": "j",
        "run_id": "1",
        "reads": "a",
        "writes": "b",
        "status": "ok",
        "ended": day(1).isoformat(),
    }
    one, other = (read_run(row, "runs.csv", Options(origin=origin)) for origin in ("one", "other"))
    assert_as_if_never_ingested(new_database, one, other, ["other"])
    assert_as_if_never_ingested(new_database, other, one, ["one"])


def test_nothing_of_a_purged_origin_is_left_in_the_database(catalog):
    catalog.submit(
        event(day(1), ["a"], ["b"]),
        event(day(2), ["b"], [dataset("oops", columns=["oops_id"])], origin="bad", job="oops_job"),
    )
    assert purge(catalog, "Origins", "bad") == {
        "changed": 1,
        "datasets": 1,
        "datasetUrns": ["urn:dataset:default:oops"],
        "columns": 1,
        "edges": 1,
        "runs": 1,
        "jobs": 1,
        "events": 1,
        "warnings": [],
    }
    assert tables_holding(catalog, "oops") <= LOGS
    logged = catalog.query("{ auditLog { nodes { action field oldValue } } }")["auditLog"]["nodes"]
    assert logged == [{"action": "purgeOrigins", "field": "origin", "oldValue": "bad"}]


def test_curation_outlives_an_origin_but_not_its_dataset(catalog):
    catalog.submit(event(day(1), ["a"], ["b"]))
    mutate(catalog, "annotate", {"ref": "b", "description": "precious"})
    purge(catalog, "Origins", "etl")
    assert dataset_names(catalog) == {"b"}
    purge_dataset(catalog, "b")
    assert tables_holding(catalog, "precious") <= LOGS


@pytest.mark.parametrize(("seed", "name"), [(0, "t1"), (2, "v0")])
def test_a_purged_dataset_takes_only_its_own_edges_and_can_be_ingested_again(catalog, seed, name):
    items = flat(inputs_of(make_world(seed), seed))
    catalog.submit(*items)
    before = everything(catalog)
    ((gone,),) = catalog.sql("SELECT id FROM datasets WHERE lower(name) = $1", name)
    others = "SELECT * FROM claims WHERE $1 NOT IN (source_id, target_id) ORDER BY target_id, digest"
    kept = catalog.sql(others, gone)
    assert purge_dataset(catalog, name)["edges"]
    assert catalog.sql(others, 0) == kept
    assert [table for table, rows in everything(catalog).items() if str(gone) in str(rows)] in ([], ["runs"])
    catalog.submit(*items)
    assert everything(catalog) == before


def test_what_a_run_replaced_stays_replaced(catalog):
    narrowed = [dataset("t", flows={"x": "p.x"}), dataset("u", flows={"x": "a.x"})]
    catalog.submit(
        event(day(1), ["old"], ["t"], job="moved"),
        event(day(2), ["p"], ["t"], job="moved"),
        event(day(2), ["a", "p"], narrowed, job="narrowed"),
    )
    purge_dataset(catalog, "p")
    assert edges(catalog) == {"a>u"}
    assert edges(catalog, day(1, 12)) == {"old>t"}
    assert (
        catalog.query('{ job(ref: "moved") { inputs { totalCount } } }')["job"]["inputs"]["totalCount"] == 0
    )


def test_sql_brings_a_table_back_only_when_it_is_ingested_again(catalog):
    text = "CREATE VIEW p AS SELECT * FROM a; CREATE VIEW v AS SELECT * FROM a JOIN p USING (id)"
    query = {"query": "INSERT INTO w SELECT * FROM a JOIN p USING (id)"}
    catalog.submit(sql_file(text), event(day(1), ["a"], ["w"], sql=query))
    purge_dataset(catalog, "p")
    catalog.submit(event(day(2), outputs=[dataset("a", columns=["id"])], job="schema"))
    assert edges(catalog) == {"a>v", "a>w"}
    catalog.submit(event(day(3), ["a"], ["w"], sql=query))
    assert (edges(catalog), edges(catalog, day(2))) == ({"a>v", "a>w", "p>w"}, {"a>w"})
    catalog.submit(sql_file(text))
    assert edges(catalog) == {"a>v", "a>w", "p>w", "a>p", "p>v"}
    purge_dataset(catalog, "p")
    catalog.submit(sql_file("CREATE VIEW v AS SELECT * FROM a"))
    assert "p" not in dataset_names(catalog)


def test_a_purged_report_leaves_with_its_sql(catalog):
    catalog.submit(event(day(1), outputs=[dataset("sales", columns=["total"])]))
    before = everything(catalog)
    report = {
        "namespace": "bi://x",
        "name": "oops",
        "externalId": "7",
        "sql": "SELECT total AS oops FROM sales",
    }
    mutate(catalog, "putDatasets", report)
    purge(catalog, "Namespaces", "bi://x")
    assert everything(catalog) == before
    assert tables_holding(catalog, "oops") <= LOGS
    once(catalog, "putDatasets", report)
    assert list(columns(catalog, "oops")) == ["oops"]


def test_a_namespace_goes_without_the_tables_merged_with_it(catalog):
    catalog.submit(event(day(1), ["stg.a"], ["stg.b"]))
    before = everything(catalog)
    wrong = [{"name": f"shop.stg.{name}", "namespace": DB} for name in "abcd"]
    catalog.submit(inventory(*wrong))
    mutate(catalog, "mergePrefixes", {"prefix": "stg.*", "sameAs": f"{DB}:shop.stg.*"})
    mutate(catalog, "mergeDatasets", {"ref": "stg.a", "sameAs": "stg.c"})
    purge(catalog, "Namespaces", "postgresql://db")
    assert everything(catalog) == before
    assert catalog.query("{ merges { totalCount } }")["merges"]["totalCount"] == 0
    assert catalog.submit(inventory({"name": "right"})).notices == []


def test_what_pointed_at_a_purged_dataset_lets_go(catalog):
    catalog.submit(inventory({"name": "p"}, {"name": "t", "upstream": ["p"]}, {"name": "u"}))
    mutate(catalog, "addLineage", {"source": "p", "target": "u"})
    mutate(catalog, "removeLineage", {"source": "p", "target": "t"})
    mutate(catalog, "annotate", {"ref": "t", "deprecated": True, "successor": "p"})
    purge_dataset(catalog, "p")
    assert catalog.submit(inventory({"name": "t"}, {"name": "u"})).notices == []
    assert dataset_names(catalog) == {"t", "u"}
    catalog.submit(inventory({"name": "t", "upstream": ["p"]}, {"name": "u"}))
    assert edges(catalog) == {"p>t"}
    assert read(catalog, "t", "status successor { name }") == {"status": "DEPRECATED", "successor": None}


def test_what_a_file_withdrew_stays_withdrawn(catalog):
    catalog.submit(inventory({"name": "p"}, {"name": "t", "upstream": ["a"]}, at=day(1)))
    catalog.submit(inventory({"name": "p"}, at=day(2)))
    purge_dataset(catalog, "p")
    catalog.submit(inventory({"name": "new"}, at=day(3)))
    assert (edges(catalog, day(1)), edges(catalog, day(2))) == ({"a>t"}, set())


def test_refusals_change_nothing(catalog):
    catalog.submit(event(day(1), ["a"], ["b"]))
    before = everything(catalog)
    assert "people's edits" in refusal(catalog, "purgeOrigins", {"origin": "etl"}, {"origin": "curated"})[1]
    assert "URN" in refusal(catalog, "purgeDatasets", {"urn": "a"})[1]
    slip = mutate(catalog, "purgeOrigins", {"origin": "et"}, selection="changed warnings")
    assert slip == {"changed": 0, "warnings": ["There is no origin 'et', so nothing of it was removed."]}
    assert everything(catalog) == before


def test_the_examples_in_the_manual(catalog):
    catalog.submit(event(day(1), ["a"], ["b"], origin="load-test"), event(day(1), ["c"], ["tmp.scratch"]))
    page = (Path(__file__).parents[2] / "docs/operations/purging.md").read_text()
    for example in re.findall(r"```graphql\n(.*?)```", page, re.DOTALL):
        assert all(answer["datasets"] for answer in catalog.query(example).values())
    assert dataset_names(catalog) == {"a", "b", "c"}
