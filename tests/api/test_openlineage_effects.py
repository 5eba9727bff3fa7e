"""What facets that the public samples lack do to the catalog's answers."""

from tests.openlineage_events import DB, column_lineage, dataset, dataset_event, field_of, run_event, schema

DATASET = """query($ref: String!) { dataset(ref: $ref) { status lineageStatus description aliases
  owners { name } tags { name } columns { nodes { name } } upstream(depth: 1) { nodes { name } } } }"""


def at(hour):
    return f"2026-01-10T{hour:02}:00:00Z"


def post(catalog, *events):
    assert catalog.http.post("/api/v1/lineage/batch", json=events).json()["status"] == "success"


def look(catalog, ref):
    """The dataset, with each list reduced to names."""
    found = catalog.query(DATASET, ref=ref)["dataset"]
    for key in ("columns", "upstream"):
        found[key] = [node["name"] for node in found[key]["nodes"]]
    return found | {key: [label["name"] for label in found[key]] for key in ("owners", "tags")}


def test_a_streams_schema_changes_within_one_run(catalog):
    def running(hour, *columns):
        facets = {"jobType": {"processingType": "STREAMING"}}
        output = dataset("b", schema=schema(*columns))
        return run_event([], [output], kind="RUNNING", at=at(hour), job_facets=facets)

    post(catalog, running(1, "x", "y"))
    post(catalog, running(2, "x", "z"))
    assert look(catalog, "b")["columns"] == ["x", "z"]
    then = catalog.query(f'{{ dataset(ref: "b", asOf: "{at(1)}") {{ columns {{ nodes {{ name }} }} }} }}')
    assert then["dataset"]["columns"]["nodes"] == [{"name": "x"}, {"name": "y"}]


def test_labels_last_until_they_are_denied_or_deleted(catalog):
    def written(hour, **facets):
        return run_event([], [dataset("b", **facets)], at=at(hour), run=str(hour))

    def labels():
        found = look(catalog, "b")
        return found["owners"], found["tags"], found["description"], len(found["aliases"])

    facets = {
        "ownership": {"owners": [{"name": "finance"}]},
        "documentation": {"description": "Totals"},
        "symlinks": {"identifiers": [{"namespace": "s3://lake", "name": "tables/b"}]},
    }
    post(catalog, written(1, tags={"tags": [{"key": "pii", "value": "true"}]}, **facets), written(2))
    assert labels() == (["finance"], ["pii"], "Totals", 1)
    deleted = {name: {"_deleted": True} for name in facets}
    post(catalog, written(3, tags={"tags": [{"key": "pii", "value": "false"}]}, **deleted))
    assert labels() == ([], [], None, 0)


def test_dataset_events_replace_their_lineage_and_rename(catalog):
    def declared(hour, source):
        inputs = [{"type": "DATASET", "namespace": DB, "name": source}]
        return dataset_event("view", at(hour), lineage={"inputs": inputs})

    post(catalog, declared(2, "second"), declared(1, "first"))
    assert look(catalog, "view")["upstream"] == ["second"]
    rename = {"lifecycleStateChange": "RENAME", "previousIdentifier": {"namespace": DB, "name": "view"}}
    post(catalog, dataset_event("renamed", at(3), lifecycleStateChange=rename))
    assert (look(catalog, "view")["status"], look(catalog, "renamed")["upstream"]) == ("DROPPED", ["view"])


def test_explicit_lineage_draws_no_other_edge(catalog):
    def entry(name, **more):
        return {"type": "DATASET", "namespace": DB, "name": name, **more}

    facets = {"lineage": {"entries": [entry("c", inputs=[entry("a")])]}}
    post(catalog, run_event("ab", "cd", kind="START", at=at(0)), run_event("ab", "cd", job_facets=facets))
    assert (look(catalog, "c")["upstream"], look(catalog, "d")["upstream"]) == (["a"], [])


def test_lineage_that_was_not_all_read_is_partial(catalog):
    def output(name, *more):
        return dataset(name, schema=schema("x"), columnLineage=column_lineage(x=[field_of("a", "x"), *more]))

    gave_up = {"extractionError": {"failedTasks": 1}}
    post(
        catalog,
        run_event("a", [output("whole")], job="one"),
        run_event("a", [output("damaged", {"name": "c"})], job="two"),
        run_event("a", [output("unsure")], job="three", run_facets=gave_up),
    )
    statuses = [look(catalog, name)["lineageStatus"] for name in ("whole", "damaged", "unsure")]
    assert statuses == ["TRACED", "PARTIAL", "PARTIAL"]


def test_a_parents_own_word_outranks_the_root(catalog):
    def reference(job):
        return {"job": {"namespace": "etl", "name": job}, "run": {"runId": job}}

    def family():
        return catalog.query('{ job(ref: "app") { parent { name } dependsOn { nodes { name } } } }')["job"]

    facets = {"parent": reference("app") | {"root": reference("dag")}}
    post(catalog, run_event(at=at(2), run_facets=facets))
    assert family()["parent"] == {"name": "dag"}
    post(
        catalog,
        run_event(job="app", run="app", run_facets={"parent": reference("task")}),
        run_event(job="extract", run_facets={"jobDependencies": {"downstream": [reference("app")]}}),
    )
    assert family() == {"parent": {"name": "task"}, "dependsOn": {"nodes": [{"name": "extract"}]}}
