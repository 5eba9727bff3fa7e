import random
from datetime import timedelta

from catalog.model.names import DatasetName
from catalog.model.records import Check, Measurement, Record
from catalog.model.times import now
from tests.cli.running import Command
from tests.fold.inputs import dataset, dropped, event, inventory, read, sql_file

NOW = now().replace(microsecond=0)
STATES = ("HEALTHY", "DEGRADED", "FAILING", "UNKNOWN")
TABLES = ("anomalies", "health_states", "trust_scores")


def ago(days):
    return NOW - timedelta(days=days)


def measured(table, days, column=None, **values):
    name = DatasetName("default", table)
    return Record(
        "m", measurements=tuple(Measurement(name, *each, ago(days), column) for each in values.items())
    )


def checked(table, days, passed, name="unique", severity=None):
    return Record(
        "c", checks=(Check(DatasetName("default", table), name, passed, ago(days), None, severity),)
    )


def states(catalog):
    """Each dataset's state, once the filter is seen to agree with it."""
    nodes = catalog.query("{ datasets { nodes { name health { state } } } }")["datasets"]["nodes"]
    found = {each["name"]: each["health"]["state"] for each in nodes}
    lists = " ".join(
        f"{each}: datasets(filter: {{health: [{each}]}}) {{ nodes {{ name }} }}" for each in STATES
    )
    listed = catalog.query(f"{{ {lists} }}")
    assert sorted((each["name"], state) for state in STATES for each in listed[state]["nodes"]) == sorted(
        found.items()
    )
    return found


def reasons(catalog, ref, at=None):
    found = read(catalog, ref, "health { reasons { kind distance dataset { name } } }", at)["health"][
        "reasons"
    ]
    return [(each["kind"], each["dataset"]["name"], each["distance"]) for each in found]


def stored(catalog):
    return {
        table: sorted(row[0] for row in catalog.sql(f"SELECT t::text FROM {table} t")) for table in TABLES
    }


def test_a_failed_run_degrades_all_downstream_until_its_job_succeeds(catalog):
    catalog.submit(
        event(ago(5), ["a"], ["b"]),
        event(ago(5), ["b", "d"], ["c"], job="c"),
        event(ago(5), ["c"], ["d"], job="d"),
        event(ago(3), kind="FAIL", run="bad"),
    )
    assert states(catalog) == {"a": "UNKNOWN", "b": "FAILING", "c": "DEGRADED", "d": "DEGRADED"}
    found = read(
        catalog,
        "d",
        """health { ownState reasons { distance path { name } run { runId } } }
        dependencies { health { state } troubled { name } unobserved { name } }""",
    )
    path = [{"name": name} for name in "bcd"]
    assert found == {
        "health": {
            "ownState": "HEALTHY",
            "reasons": [{"distance": 2, "path": path, "run": {"runId": "bad"}}],
        },
        "dependencies": {
            "health": {"state": "DEGRADED"},
            "troubled": path[:1],
            "unobserved": [{"name": "a"}],
        },
    }
    walked = read(catalog, "d", "upstream(filter: {health: [FAILING]}) { nodes { name } }")
    assert walked["upstream"]["nodes"] == path[:1]
    catalog.submit(event(ago(2), ["a"], ["b"], job="other"))
    assert states(catalog)["b"] == "DEGRADED"
    catalog.submit(event(ago(1), ["a"], ["b"]))
    assert set(states(catalog).values()) == {"UNKNOWN", "HEALTHY"}
    assert reasons(catalog, "d", ago(2.5)) == [("RUN_FAILURE", "b", 2)]
    assert reasons(catalog, "d", ago(4)) == []


def test_a_retired_job_no_longer_counts(catalog):
    catalog.submit(event(ago(3), ["a"], ["b"]), event(ago(2), ["a"], ["b"], kind="FAIL"))
    assert states(catalog)["b"] == "FAILING"
    catalog.query('mutation { retireJobs(input: [{ref: "urn:job:etl:load"}]) { __typename } }')
    assert states(catalog)["b"] == "HEALTHY"


def test_the_latest_result_of_each_check_counts(catalog):
    catalog.submit(
        *(checked("mended", 3, False), checked("mended", 2, True)),
        *(checked("broken", 3, False), checked("broken", 2, True, "other")),
        checked("warned", 2, False, severity="warn"),
        *(checked("removed", 50, False), checked("removed", 2, True, "other")),
        *(checked("forgotten", 50, True), checked("left", 50, False)),
    )
    assert states(catalog) == {
        "mended": "HEALTHY",
        "broken": "FAILING",
        "warned": "DEGRADED",
        "removed": "HEALTHY",
        "forgotten": "UNKNOWN",
        "left": "FAILING",
    }


def test_health_and_its_filter_age_with_no_event(catalog, monkeypatch):
    targets = {"freshness.warn_after": "2d", "freshness.error_after": "4d"}
    catalog.submit(
        inventory(
            {"name": "b", "properties": targets},
            {"name": "c", "properties": {"freshness.warn_after": "soon"}},
            at=ago(9),
        ),
        event(ago(1), ["a"], ["b"]),
        event(ago(1), ["a"], ["c"], job="c"),
    )
    assert (
        "'soon' is not a duration" in read(catalog, "c", "freshness { problems }")["freshness"]["problems"][0]
    )
    for days, freshness, b, c in (
        (0, "FRESH", "HEALTHY", "HEALTHY"),
        (2, "LATE", "DEGRADED", "HEALTHY"),
        (31, "STALE", "FAILING", "UNKNOWN"),
    ):
        for module in ("symptoms", "filters"):
            monkeypatch.setattr(f"catalog.store.reads.{module}.now", lambda days=days: ago(-days))
        assert states(catalog) == {"a": "UNKNOWN", "b": b, "c": c}
        assert read(catalog, "b", "freshness { state ageSeconds }")["freshness"] == {
            "state": freshness,
            "ageSeconds": (days + 1) * 86400,
        }


def test_a_reader_fails_while_a_column_or_table_that_it_reads_is_gone(catalog):
    def scan(days, *columns):
        return event(ago(days), [], [dataset("raw", columns=["id", *columns])])

    catalog.submit(
        scan(9, "tenure"),
        sql_file("CREATE VIEW stg AS SELECT tenure FROM raw; CREATE TABLE ids AS SELECT id FROM raw", ago(8)),
    )
    catalog.submit(scan(5, "tenure_days"))
    assert states(catalog) == {"raw": "HEALTHY", "stg": "FAILING", "ids": "UNKNOWN"}
    assert read(catalog, "stg", "health { reasons { message column { exists } } }")["health"]["reasons"] == [
        {"message": "It reads raw.tenure, which is gone.", "column": {"exists": False}}
    ]
    assert reasons(catalog, "stg", ago(6)) == []
    catalog.submit(scan(4, "tenure"))
    assert states(catalog)["stg"] == "UNKNOWN"
    catalog.submit(event(ago(2), [], [dropped("raw")]))
    assert states(catalog) == {"stg": "FAILING", "ids": "UNKNOWN"}


def nights():
    for days in range(12, 0, -1):
        yield measured("t", days, row_count=1000)
        yield measured("t", days, "email", null_count=450 if days in (6, 1) else 2)


def test_an_anomaly_is_charted_listed_and_counted_and_degrades_while_it_is_the_latest(catalog):
    catalog.submit(*nights())
    found = read(
        catalog,
        "t",
        """anomalies { nodes { name column value expected } } trust { anomalyRate observations }
        series(name: "null_ratio", column: "EMAIL") { points { value anomalous } }""",
    )
    jump = {"name": "null_ratio", "column": "email", "value": 0.45, "expected": 0.002}
    assert found["anomalies"]["nodes"] == [jump, jump]
    assert found["trust"] == {"anomalyRate": 2 / 12, "observations": 12}
    [series] = found["series"]
    assert [each["anomalous"] for each in series["points"]] == [days in (6, 1) for days in range(12, 0, -1)]
    assert states(catalog) == {"t": "DEGRADED"}
    assert reasons(catalog, "t", ago(5.5)) == [("ANOMALY", "t", 0)]
    assert reasons(catalog, "t", ago(4.5)) == []


def test_many_column_metrics_do_not_drown_a_failed_run(catalog):
    catalog.submit(
        event(ago(2), ["a"], ["t"], kind="FAIL"),
        *(measured("t", 1 + number / 1e5, f"c{number}", null_ratio=0) for number in range(200)),
    )
    assert read(catalog, "t", "trust { anomalyRate }")["trust"] == {"anomalyRate": 0.5}


def test_a_run_that_wrote_too_few_rows_counts_once(catalog):
    def load(days):
        statistics = {"outputStatistics": {"rowCount": 0 if days == 1 else 5000}}
        return event(ago(days), ["a"], [dataset("t") | {"outputFacets": statistics}])

    catalog.submit(*map(load, range(1, 11)))
    assert read(catalog, "t", "trust { anomalyRate }")["trust"] == {"anomalyRate": 0.1}
    assert reasons(catalog, "t") == [("ANOMALY", "t", 0)]


def test_arrival_order_and_rebuilding_change_nothing_and_a_purge_leaves_nothing(catalog):
    items, results = list(nights()), []
    for order in (items, random.Random(1).sample(items, len(items))):
        for start in range(0, len(order), 5):
            catalog.submit(*order[start : start + 5])
        results.append(stored(catalog))
        assert all(results[-1].values())
        assert catalog.rebuild() == 0
        assert stored(catalog) == results[0]
        catalog.query('mutation { purgeDatasets(input: [{urn: "urn:dataset:default:t"}]) { dryRun } }')
        assert not any(stored(catalog).values())


def test_the_filter_refuses_as_of(catalog):
    text = '{ datasets(filter: {health: [FAILING]}, asOf: "2026-01-01T00:00:00Z") { totalCount } }'
    [error] = catalog.http.post("/graphql", json={"query": text}).json()["errors"]
    assert "health cannot be used with asOf" in error["message"]


def test_the_command(catalog, server_url):
    catalog.submit(event(ago(3), ["a"], ["b"]), event(ago(3), ["b"], ["c"], job="c"), checked("b", 1, False))
    run = Command(CATALOG_URL=server_url)
    listed = run("health").stdout
    assert "from b: The check unique failed." in listed
    assert "1 failing, 1 degraded, 0 healthy." in listed
    assert [each["name"] for each in run.json("health")["datasets"]] == ["b", "c"]
    one = run("health", "c").stdout
    for text in ("degraded (by itself: healthy)", "updated 3d ago", "b (1 step upstream)", "feed them: a"):
        assert text in one
    assert run.json("health", "c", "--as-of", ago(2).isoformat())["health"]["state"] == "HEALTHY"
    catalog.submit(sql_file("CREATE TABLE d AS SELECT a.id FROM a JOIN {{ table }} USING (id)", ago(1)))
    blind = run("health", "d").stdout
    assert "nothing observed in 30 days)" in blind
    assert "could not be traced: d" in blind
    assert "No dataset or column is named" in run("health", "nothing", status=1).stderr
    run("health", "--as-of", "2026-01-01", status=2)


def test_a_success_that_names_no_output_ends_a_failure_that_named_none(catalog):
    catalog.submit(event(ago(5), ["a"], ["b"]), event(ago(3), kind="FAIL"))
    catalog.submit(event(ago(2)))
    assert states(catalog)["b"] == "HEALTHY"


def test_purging_an_origin_takes_the_anomalies_of_its_measurements(catalog):
    catalog.submit(event(ago(20), ["a"], ["t"]), *nights())
    assert stored(catalog)["anomalies"]
    catalog.query('mutation { purgeOrigins(input: [{origin: "default"}]) { dryRun } }')
    assert stored(catalog)["anomalies"] == []
    assert states(catalog)["t"] == "HEALTHY"
