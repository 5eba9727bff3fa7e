import json
from collections import Counter
from datetime import UTC, datetime
from functools import cache

from benchmarks.events import HISTORY, RUNS_IN_HISTORY, history
from benchmarks.misspellings import searches
from benchmarks.results import Row, Times, compare
from benchmarks.warehouse import PlantedWarehouse
from catalog.model.records import Record
from catalog.sources.openlineage import read_event

END = datetime(2026, 3, 1, tzinfo=UTC)


def test_a_seed_decides_everything():
    def made(seed):
        warehouse = PlantedWarehouse(500, seed)
        return list(history(warehouse, END)), searches(warehouse, seed)

    assert made(1) == made(1)
    assert all(one != other for one, other in zip(made(1), made(2), strict=True))


def test_the_warehouse_has_hubs_diamonds_and_cycles():
    warehouse = PlantedWarehouse(10_000, 1)
    tables, hub = warehouse.tables, warehouse.hubs[0]
    assert len(warehouse.by_name) == 10_000
    assert {len(set(table.columns)) for table in tables} == {20}
    assert sum(hub in table.inputs for table in tables) > 700
    below_hub = warehouse.distances(hub)
    assert len(below_hub) > 1500
    in_cycles = [table for table in tables if any(table in each.inputs for each in table.inputs)]
    assert len(in_cycles) == 6
    assert all(table.name in below_hub for table in in_cycles)
    two_steps_up = (Counter(far for near in table.inputs for far in near.inputs) for table in tables)
    assert sum(max(ways.values(), default=0) > 1 for ways in two_steps_up) > 500


def test_the_planted_shapes():
    warehouse = PlantedWarehouse(500, 1)

    @cache
    def paths(start):
        return sum(paths(table) for table in warehouse.tables if start in table.inputs) or 1

    assert (paths(warehouse.many_paths), paths(warehouse.few_paths)) == (2**30, 2)
    many, few = (warehouse.distances(top) for top in (warehouse.many_paths, warehouse.few_paths))
    assert list(many.values()) == list(few.values())
    now, then = (warehouse.distances(warehouse.tree, formerly=formerly) for formerly in (False, True))
    assert len(now) == len(then) == 100
    assert now != then


def test_the_events_are_clean_and_describe_every_table_over_weeks():
    warehouse = PlantedWarehouse(500, 1)
    events = list(map(json.loads, history(warehouse, END)))
    assert all(isinstance(item, Record) for event in events for item in read_event(event, "test"))
    described = {each["name"] for e in events for each in e["inputs"] + e["outputs"] if each["facets"]}
    assert described == set(warehouse.by_name)
    assert len({event["run"]["runId"] for event in events}) == len(events)
    times = sorted({datetime.fromisoformat(event["eventTime"]) for event in events})
    assert (times[0], times[-1], len(times)) == (END - HISTORY, END, RUNS_IN_HISTORY)


def test_a_ratio_is_judged_against_its_target():
    slow, quick = Times(n / 100 for n in range(1, 101)), Times([0.25] * 100)
    assert compare("work", slow, "other", quick, 2).verdict == "met"
    assert compare("work", slow, "other", quick, 2, percent=95).markdown.endswith(
        "3.8x | at most 2x | missed |"
    )
    assert [Row("work", "", value=value, at_least=3).verdict for value in (2.9, 3)] == ["missed", "met"]
