"""A seeded, made-up history of a small warehouse, and the inputs that would report it."""

import random
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

from catalog.model.names import DocumentName
from catalog.sources.inventory import read_inventory
from catalog.sources.openlineage import read_event
from catalog.sources.options import Options
from tests.fold.inputs import sql_file

TABLES = [f"t{number}" for number in range(5)]
PATHS = [f"p{number}" for number in range(5)]
COLUMNS = ["a", "b", "c", "d"]
START = datetime(2026, 1, 1, tzinfo=UTC)
LAST_HOUR = 24


def moment(hour):
    return START + timedelta(hours=hour)


@dataclass
class Run:
    job: str
    id: str
    parent: str | None
    start: float
    end: float
    state: str | None
    inputs: list[str]
    output: str
    # (source, source column, target column); None where the run has no column lineage.
    flows: list[tuple[str, str, str]] | None = None
    schema: list[str] | None = None
    drops: bool = False


@dataclass
class World:
    runs: list[Run] = field(default_factory=list)
    # (hour, dataset, columns), from dataset events.
    schemas: list[tuple[float, str, list[str]]] = field(default_factory=list)
    # Paths that some event ties to their table: p2 is t2.
    linked: set[str] = field(default_factory=set)
    # Paths that a person has joined to their table, for now.
    merged: set[str] = field(default_factory=set)
    # (hour, {view: table that it selects * from}): the versions of one SQL file.
    views: list[tuple[float, dict[str, str]]] = field(default_factory=list)
    # (hour, {dataset: (owner, upstream)}): the versions of one inventory.
    inventories: list[tuple[float, dict[str, tuple[str, str]]]] = field(default_factory=list)


def make_world(seed, *, ties_everywhere=False):
    """Runs always share instants. Schemas and file versions do only with `ties_everywhere`."""
    rng = random.Random(seed)
    offsets = iter(rng.sample(range(1, 900), 200))

    def hour(low=0, high=LAST_HOUR):
        return rng.randrange(low, high) + (0 if ties_everywhere else next(offsets) / 1000)

    def some_columns():
        return rng.sample(COLUMNS, rng.randint(1, 4))

    world = World(linked=set(rng.sample(PATHS, 2)))
    for job in ("j0", "j1", "j2"):
        table = rng.randrange(5)
        # Few variants and many runs, so that a job goes back to what it did before.
        variants = []
        for _ in range(3):
            inputs = rng.sample(TABLES + PATHS, rng.randint(0, 2))
            flows = [(source, rng.choice(COLUMNS), rng.choice(COLUMNS)) for source in inputs * 2]
            output = rng.choice([TABLES[table], TABLES[table], PATHS[table], rng.choice(TABLES)])
            variants.append((inputs, output, flows if flows and rng.random() < 0.7 else None, some_columns()))
        for number in range(10):
            inputs, output, flows, schema = rng.choice([variants[0], *variants])
            start = rng.randrange(LAST_HOUR - 2)
            state = rng.choice(["COMPLETE"] * 5 + ["FAIL", "ABORT", None])
            parent = rng.choice([None, None, f"day{start // 6}"])
            run = Run(
                job, f"r{number}", parent, start, start + rng.randint(1, 2), state, inputs, output, flows
            )
            if rng.random() < 0.1:
                run.inputs, run.flows, run.drops, run.end = [], None, True, hour(start + 1, start + 2)
            elif rng.random() < 0.4:
                run.schema, run.end = schema, hour(start + 1, start + 2)
            world.runs.append(run)
    world.schemas = [(hour(), rng.choice(TABLES + PATHS), some_columns()) for _ in range(5)]
    texts = [
        {view: rng.choice(TABLES) for view in rng.sample(["v0", "v1"], rng.randint(1, 2))} for _ in range(2)
    ]
    world.views = [(at, texts[number % 2]) for number, at in enumerate(sorted(hour() for _ in range(3)))]
    listings = [
        {
            name: (rng.choice(["red", "blue"]), rng.choice(TABLES))
            for name in rng.sample(["d0", "d1", "d2"], 2)
        }
        for _ in range(2)
    ]
    world.inventories = [
        (at, listings[number % 2]) for number, at in enumerate(sorted(hour() for _ in range(3)))
    ]
    return world


def named(name, rng):
    if name in PATHS:
        return {"namespace": "s3://lake", "name": rng.choice([name, f"/{name}", f"{name}/day=1"])}
    return {"namespace": "default", "name": rng.choice([name, name.upper(), f'"{name}"'])}


def schema_facet(columns):
    return {"schema": {"fields": [{"name": column} for column in columns]}}


def run_events(run, rng):
    output = named(run.output, rng) | {"facets": schema_facet(run.schema) if run.schema else {}}
    if run.drops:
        # Dropping one partition would leave the dataset there.
        output["name"] = run.output
        output["facets"]["lifecycleStateChange"] = {"lifecycleStateChange": "DROP"}
    if run.flows:
        fields = {}
        for source, column, target in run.flows:
            fields.setdefault(target, {"inputFields": []})["inputFields"].append(
                named(source, rng) | {"field": column}
            )
        output["facets"]["columnLineage"] = {"fields": fields}
    facets = {"parent": {"run": {"runId": run.parent}, "job": {"namespace": "etl", "name": "dag"}}}
    phases = [
        ("START", run.start),
        ("RUNNING", run.start + 0.5),
        *([(run.state, run.end)] if run.state else []),
    ]
    events = [
        {
            "eventType": kind,
            "eventTime": moment(at).isoformat(),
            "job": {"namespace": "etl", "name": run.job},
            "run": {"runId": run.id, "facets": facets if run.parent else {}},
            "inputs": [],
        }
        for kind, at in phases
    ]
    for source in run.inputs:
        rng.choice(events)["inputs"].append(named(source, rng))
    for event in rng.sample(events, rng.randint(1, len(events))):
        event["outputs"] = [output]
    return events


def inputs_of(world, seed, origin=None):
    """Each element is one event or one version of a file."""
    rng = random.Random(seed)
    events = [event for run in world.runs for event in run_events(run, rng)]
    events += [
        {"eventTime": moment(at).isoformat(), "dataset": named(name, rng) | {"facets": schema_facet(columns)}}
        for at, name, columns in world.schemas
    ]
    for path in sorted(world.linked):
        link = {"symlinks": {"identifiers": [named(path.replace("p", "t"), rng) | {"type": "TABLE"}]}}
        job = {"namespace": "etl", "name": "reader"}
        reads = [named(path, rng) | {"facets": link}]
        events.append(
            {"eventTime": moment(9).isoformat(), "job": job, "run": {"runId": path}, "inputs": reads}
        )
    inputs = [read_event(event, "generated", origin) for event in events]
    for at, views in world.views:
        text = "".join(f"CREATE VIEW {view} AS SELECT * FROM {table};" for view, table in views.items())
        inputs.append([sql_file(text, moment(at))])
    for at, listed in world.inventories:
        datasets = [{"name": name, "owner": owner, "upstream": [up]} for name, (owner, up) in listed.items()]
        document = DocumentName("team", "inventory.yml")
        inputs.append(read_inventory({"datasets": datasets}, document, Options(at=moment(at))))
    return inputs
