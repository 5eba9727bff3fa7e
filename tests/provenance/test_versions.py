import random

import pytest

from tests.openlineage_events import column_lineage, dataset, field_of
from tests.provenance.history import ask, inputs, kinds, makers, minute, run, send


def test_a_stated_version_beats_a_later_write(shared):
    send(
        shared,
        run("1", ["a_source@7"], ["a_features@1"], 0, 1),
        run("2", ["a_source@8"], ["a_features@2"], 2, 3),
        run("3", ["a_features@1"], ["a_model@x"], 4, 5),
    )
    answer = ask(shared, "a_model")
    assert inputs(answer) == {"a_features": ("STATED", "1")}
    assert makers(answer) == ["3", "1", None]
    assert (answer["steps"][2]["version"]["label"], kinds(answer["steps"][2])) == ("7", ["NO_SUCH_VERSION"])
    assert not answer["exact"]
    shared.query('mutation { annotate(input: [{ref: "a_source", sourceOfRecord: true}]) { changed } }')
    assert ask(shared, "a_model")["exact"]
    assert not ask(shared, "a_model", depth=1)["exact"]


def test_a_label_that_nobody_wrote_is_not_replaced_by_a_guess(shared):
    send(
        shared,
        run("1", [], ["b_in@1"], 0, 1),
        run("2", [], ["b_in@2"], 2, 3, "FAIL"),
        run("3", ["b_in@2"], ["b_out"], 4, 5),
        run("4", [], ["b_in@2"], 6, 7),
    )
    assert inputs(ask(shared, "b_out")) == {"b_in": ("STATED", None)}


def test_a_writer_may_report_after_its_reader_and_a_label_may_repeat(shared):
    send(
        shared,
        run("late", [], ["c_late@1"], 0, 9),
        run("old", [], ["c_twice@latest"], 0, 1),
        run("new", [], ["c_twice@latest"], 2, 3),
        run("reader", ["c_late@1", "c_twice@latest"], ["c_out"], 4, 5),
    )
    assert inputs(ask(shared, "c_out")) == {
        "c_late": ("STATED", "late"),
        "c_twice": ("STATED", "new", "SEVERAL_WRITES"),
    }


def test_each_doubt_about_an_inferred_version_is_named(shared):
    names = ["d_plain", "d_failed", "d_busy", "d_running", "d_dropped"]
    drop = dataset("d_dropped", lifecycleStateChange={"lifecycleStateChange": "DROP"})
    send(
        shared,
        run("first", [], names, 0, 1),
        run("failed", [], ["d_failed"], 2, 3, "FAIL"),
        run("drop", [], [drop], 2, 3),
        run("running", [], ["d_running"], 3, None),
        run("busy", [], ["d_busy"], 5, 20),
        run("reader", [*names, "d_never"], ["d_out"], 4, 6),
        run("after", [], ["d_plain"], 7, 8),
        run("startless", ["d_plain"], ["d_other"], None, 9),
    )
    assert inputs(ask(shared, "d_out")) == {
        "d_plain": ("INFERRED", "first"),
        "d_failed": ("INFERRED", "first", "FAILED_WRITE"),
        "d_busy": ("INFERRED", "first", "OVERLAPPING_WRITE"),
        "d_running": ("INFERRED", "first", "OVERLAPPING_WRITE"),
        "d_dropped": ("UNKNOWN", None, "DROPPED"),
        "d_never": ("UNKNOWN", None, "NO_WRITE"),
    }
    assert inputs(ask(shared, "d_other")) == {"d_plain": ("INFERRED", "after", "NO_START")}


def test_a_retry_reads_anew(shared):
    send(
        shared,
        run("1", [], ["e_in"], 0, 1),
        run("retried", ["e_in"], ["e_out"], 2, 3, "FAIL"),
        run("2", [], ["e_in"], 4, 5),
        run("retried", ["e_in"], ["e_out"], 6, 7),
    )
    assert inputs(ask(shared, "e_out")) == {"e_in": ("INFERRED", "2")}


def test_choosing_a_version(shared):
    send(
        shared,
        run("f1", [], ["f@1"], 0, 1),
        run("f2", [], ["f@2"], 2, 3),
        run("f3", [], ["f@3"], 4, 5, "FAIL"),
        run("f4", [], ["f@4"], 6, 7, "ABORT"),
    )
    latest = ask(shared, "f")
    assert (makers(latest), kinds(latest), kinds(latest["steps"][0])) == (
        ["f2"],
        ["FAILED_WRITE"],
        ["NO_INPUTS"],
    )
    for choice in ({"version": "1"}, {"runId": "f1"}, {"asOf": minute(2.5)}):
        assert makers(ask(shared, "f", **choice)) == ["f1"]
    for choice in ({"version": "3"}, {"runId": "f4"}, {"version": "2", "asOf": minute(2.5)}):
        answer = ask(shared, "f", **choice)
        assert (answer["version"], kinds(answer), answer["exact"]) == (None, ["NO_SUCH_VERSION"], False)
    assert ask(shared, "no_such_table") is None
    text = """query ($after: String) { dataset(ref: "f") {
        dataVersions(first: 1, after: $after) { totalCount nodes { label } pageInfo { endCursor } } } }"""
    first = shared.query(text)["dataset"]["dataVersions"]
    second = shared.query(text, after=first["pageInfo"]["endCursor"])["dataset"]["dataVersions"]
    assert (first["totalCount"], first["nodes"], second["nodes"]) == (2, [{"label": "2"}], [{"label": "1"}])


def test_self_reads_and_cycles_end_and_a_cut_is_said(shared):
    send(shared, *(run(str(n), ["g"], ["g"], 2 * n, 2 * n + 1) for n in range(4)))
    whole = ask(shared, "g", depth=3, limit=4)
    assert (makers(whole), whole["truncated"]) == (["3", "2", "1", "0"], False)
    for limit in ({"depth": 2}, {"limit": 3}):
        cut = ask(shared, "g", **limit)
        assert (makers(cut), cut["truncated"]) == (["3", "2", "1"], True)
    send(shared, run("x", ["g_y@1"], ["g_x@1"], 0, 5), run("y", ["g_x@1"], ["g_y@1"], 0, 5))
    cycle = ask(shared, "g_x")
    assert (makers(cycle), cycle["truncated"]) == (["x", "y"], False)
    reply = shared.http.post("/graphql", json={"query": '{ provenance(ref: "g", depth: 1001) { exact } }'})
    assert reply.json()["errors"][0]["extensions"]["code"] == "LIMIT_EXCEEDED"


def test_a_view_is_read_through_at_the_time_of_the_read(shared):
    view = dataset("h_view", datasetType={"datasetType": "VIEW"})
    send(
        shared,
        run("1", [], ["h_base"], 0, 1),
        run("create", ["h_base"], [view], 2, 3),
        run("2", [], ["h_base"], 4, 5),
        run("reader", ["h_view"], ["h_out"], 6, 7),
        run("3", [], ["h_base"], 8, 9),
    )
    answer = ask(shared, "h_out")
    assert inputs(answer) == {"h_view": ("VIEW", None, "MAY_BE_STORED")}
    assert inputs(answer, 1) == {"h_base": ("INFERRED", "2")}


def test_inputs_belong_to_the_outputs_that_they_feed(shared):
    outputs = [
        dataset(f"i_out_{side}", columnLineage=column_lineage(id=[field_of(f"i_in_{side}", "id")]))
        for side in "ab"
    ]
    sql = {"sql": {"query": "INSERT INTO shop.public.i_made SELECT id FROM shop.public.i_read"}}
    send(
        shared,
        run("both", ["i_in_a", "i_in_b"], outputs, 0, 1),
        run("sql", [], ["shop.public.i_made"], 0, 1, job_facets=sql),
    )
    assert list(inputs(ask(shared, "i_out_a"))) == ["i_in_a"]
    assert list(inputs(ask(shared, "i_made"))) == ["shop.public.i_read"]


def test_a_merge_joins_a_writer_to_its_reader(shared):
    send(shared, run("w", [], ["j_path@1"], 0, 1), run("r", ["j_table@1"], ["j_out"], 2, 3))
    assert inputs(ask(shared, "j_out")) == {"j_table": ("STATED", None)}
    shared.query('mutation { mergeDatasets(input: [{ref: "j_path", sameAs: "j_table"}]) { changed } }')
    assert list(inputs(ask(shared, "j_out")).values()) == [("STATED", "w")]


@pytest.mark.parametrize("seed", range(3))
def test_any_history_in_any_order_agrees_with_a_plain_model(shared, seed):
    chance = random.Random(seed)
    names = [f"random_{seed}_{n}" for n in range(4)]
    times = chance.sample(range(200), 60)
    runs = {
        f"r{n}": (
            chance.sample(names, 2),
            [chance.choice(names)],
            *sorted(times[2 * n : 2 * n + 2]),
            chance.choice(["COMPLETE", "COMPLETE", "COMPLETE", "FAIL"]),
        )
        for n in range(30)
    }
    events = [event for run_id, parts in runs.items() for event in run(run_id, *parts, job=f"random_{seed}")]
    chance.shuffle(events)
    send(shared, events[:30])
    send(shared, events[25:])

    def last_write(name, before):
        done = [
            (end, key) for key, (_, [out], _, end, kind) in runs.items() if (out, kind) == (name, "COMPLETE")
        ]
        return max((each for each in done if each[0] <= before), default=(None, None))[1]

    checked = 0
    for name in names:
        answer = ask(shared, name, depth=100)
        expected = {last_write(name, 200)}
        for number, run_id in enumerate(makers(answer)):
            reads, _, start, *_ = runs[run_id]
            met = {read: found[1] for read, found in inputs(answer, number).items()}
            assert met == {read: last_write(read, start) for read in reads}
            expected.update(met.values())
            checked += 1
        assert sorted(makers(answer)) == sorted(expected - {None})
    assert checked > 4
