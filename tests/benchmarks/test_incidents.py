from collections import Counter
from datetime import UTC, datetime, timedelta
from statistics import mean

from benchmarks.incidents.__main__ import is_right
from benchmarks.incidents.generator import incidents
from catalog.model.records import Record
from catalog.sources.openlineage import read_event

END = datetime(2026, 3, 1, tzinfo=UTC)
KINDS = (
    *("COLUMN_RENAMED", "COLUMN_REMOVED", "COLUMN_RETYPED", "CODE_CHANGED", "INPUTS_CHANGED"),
    *("RUN_FAILED", "RUN_MISSING", "CHECK_FAILED", "ROW_COUNT_JUMP", "NULL_RATIO_JUMP"),
)


def test_a_seed_decides_everything():
    first, again, other = (list(incidents(seed, 10, END)) for seed in (1, 1, 2))
    assert first == again
    assert all(one.events != two.events for one, two in zip(first, other, strict=True))


def test_every_kind_comes_in_a_small_pipeline_with_weeks_of_runs():
    made = list(incidents(1, 120, END))
    assert Counter(each.kind for each in made) == dict.fromkeys(KINDS, 12) | {None: 20}
    assert len({each.events[0]["outputs"][0]["namespace"] for each in made}) == len(made)
    assert 70 < mean(len(each.events) for each in made) < 90
    for each in made:
        assert 4 <= len({event["outputs"][0]["name"] for event in each.events}) <= 7
        assert any(len(event["inputs"]) == 2 for event in each.events)
        times = [datetime.fromisoformat(event["eventTime"]) for event in each.events]
        assert END - timedelta(days=21) < min(times) < END - timedelta(days=13)
        assert max(times) < END


def test_the_events_are_read_without_warnings():
    events = [event for each in incidents(1, 20, END) for event in each.events]
    assert {type(item) for event in events for item in read_event(event, "test")} == {Record}


def test_only_the_first_cause_counts():
    incident, quiet = incidents(1, 1, END)
    [(kind, urn)] = incident.answers
    true, false = {"kind": kind, "urn": urn}, {"kind": "RUN_FAILED", "urn": urn}
    assert [is_right(incident, causes) for causes in ([true, false], [false, true], [])] == [
        True,
        False,
        False,
    ]
    assert [is_right(quiet, causes) for causes in ([], [true])] == [True, False]
