"""Seeded histories of jobs that mostly repeat themselves."""

import random
from datetime import UTC, datetime, timedelta

from tests.openlineage_events import column_lineage, dataset, dataset_event, field_of, run_event, schema

START = datetime(2026, 1, 1, tzinfo=UTC)
JOBS = 3


def at(hour):
    return (START + timedelta(hours=hour)).isoformat()


def run(job, name, start, end, inputs, outputs, *, kind="COMPLETE", parent=None, facets=None):
    """Its start names the datasets with no facets, so by itself it says more than the whole run does."""
    run_facets = {"parent": {"run": {"runId": parent}, "job": {"namespace": "etl", "name": "dag"}}}
    shared = {"job": job, "run": name, "run_facets": run_facets if parent else {}, "job_facets": facets or {}}
    bare = [[each if isinstance(each, str) else each["name"] for each in side] for side in (inputs, outputs)]
    return [
        run_event(*bare, kind="START", at=at(start), **shared),
        run_event(inputs, outputs, kind=kind, at=at(end), **shared),
    ]


def _way(rng, job):
    """One way for a job to work: its sources, its output's columns, and its facets."""
    target, columns = f"t{job + 2}", rng.sample("abc", rng.randint(1, 3))
    sources = rng.sample([f"t{number}" for number in range(job + 2)], rng.randint(1, 2))
    facets = {"ownership": {"owners": [{"name": rng.choice(["red", "blue"])}]}}
    described = {"schema": schema(*columns)}
    if rng.random() < 0.5:
        selected = rng.choice(["*", ", ".join(columns)])
        facets["sql"] = {"query": f"INSERT INTO {target} SELECT {selected} FROM {sources[0]}"}
    else:
        flows = {column: [field_of(rng.choice(sources), rng.choice("abc"))] for column in columns}
        described["columnLineage"] = column_lineage(**flows)
    if rng.random() < 0.3:
        described["lifecycleStateChange"] = {"lifecycleStateChange": "OVERWRITE"}
    inputs = [dataset(name, schema=schema("a")) if rng.random() < 0.3 else name for name in sources]
    return inputs, dataset(target, **described), facets


def history(seed, hours):
    """The events of each run, or one event about a dataset."""
    rng = random.Random(seed)
    found = [[dataset_event(f"t{number}", at(-1), schema=schema(*"abc"))] for number in range(2)]
    for job in range(JOBS):
        way, has_parent = _way(rng, job), rng.random() < 0.5
        for hour in range(hours):
            if rng.random() < 1 / hours:
                way = _way(rng, job)
            inputs, output, facets = way
            counted = {"outputStatistics": {"rowCount": rng.randint(100, 110)}}
            start = hour + job / 4 + rng.random() / 10
            found.append(
                run(
                    f"j{job}",
                    f"r{hour}",
                    start,
                    start + rng.choice([0.1, 0.3]),
                    inputs,
                    [output | {"outputFacets": counted}],
                    kind="FAIL" if rng.random() < 0.02 else "COMPLETE",
                    parent=f"d{hour}" if has_parent else None,
                    facets=facets,
                )
            )
    return found


def latecomers(seed, hours):
    """Back-dated news of every sort, for the times that `history` covers."""
    rng = random.Random(f"late {seed}")
    found = []
    for number, kind in enumerate(["COMPLETE", "COMPLETE", "FAIL"]):
        job, start = rng.randrange(JOBS), rng.uniform(0, hours)
        inputs, output, facets = _way(rng, job)
        found.append(
            run(f"j{job}", f"late{number}", start, start + 0.2, inputs, [output], kind=kind, facets=facets)
        )
    table, dropped = (f"t{rng.randrange(JOBS + 2)}" for _ in range(2))
    drop = {"lifecycleStateChange": "DROP"}
    found.append([dataset_event(table, at(rng.uniform(0, hours)), schema=schema("a", "b", "z"))])
    found.append([dataset_event(dropped, at(rng.uniform(0, hours)), lifecycleStateChange=drop)])
    job, hour = rng.randrange(JOBS), rng.randrange(hours)
    found.append(
        [run_event(["extra"], job=f"j{job}", run=f"r{hour}", kind="OTHER", at=at(hour + job / 4 + 0.1))]
    )
    rng.shuffle(found)
    return found
