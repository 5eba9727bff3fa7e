"""Short ways to tell the catalog things, and to ask it."""

from datetime import UTC, datetime, timedelta

from catalog.model.names import DatasetName, JobName, RunName
from catalog.model.records import JobEvent, Record, RunState, RunUpdate
from catalog.model.statements import (
    Annotation,
    ColumnFlow,
    Entry,
    Existence,
    Field,
    Lineage,
    Presence,
    RunInput,
    RunOutput,
    RunReport,
    Said,
    Schema,
    Speaker,
    Topic,
)

DB = "postgres://db:5432"
# Recent enough for every day up to 20 to count towards trust.
START = datetime.now(UTC).replace(hour=0, minute=0, second=0, microsecond=0) - timedelta(days=25)
SPEAKER = Speaker("tests")


def day(number):
    return START + timedelta(days=number)


def iso(number):
    return day(number).isoformat()


def table(name):
    return DatasetName(DB, name) if isinstance(name, str) else name


def say(subject, statement, on=0, by=SPEAKER):
    return Record("test", (Said(table(subject), by, statement, day(on), replaces=True),))


def exists(name, on=0):
    return say(name, Presence(Existence.EXISTS), on)


def dropped(name, on):
    return say(name, Presence(Existence.DROPPED), on)


def columns(name, *fields, on=0):
    """Each field is "name" or "name type"."""
    return say(name, Schema(tuple(Field(*field.split()) for field in fields), complete=True), on)


def feeds(target, *sources, on=0, by=SPEAKER):
    """Each source is a dataset's name or a `flow`."""
    flows = tuple(each for each in sources if isinstance(each, ColumnFlow))
    tables = tuple(table(each) for each in sources if not isinstance(each, ColumnFlow))
    return say(target, Lineage(tables, flows or None), on, by)


def flow(source, target_column, **more):
    name, _, column = source.rpartition(".")
    return ColumnFlow(table(name), column, target_column, **more)


def note(subject, on=0, by=SPEAKER, column=None, **facts):
    """`owner="sales"`, `tag=("pii", "email")` or `description="..."`. Each topic is said in full."""
    entries = []
    for topic, fact in facts.items():
        keyed = topic in ("owner", "tag", "term", "synonym", "property", "depends_on")
        key, value = fact if isinstance(fact, tuple) else (fact, None) if keyed else ("", fact)
        entries += [Entry(Topic(topic), key, value, column)] if fact else []
    return say(subject, Annotation(tuple(entries), tuple(map(Topic, facts))), on, by)


def job(name):
    return JobName("etl", name)


def run(job_name, run_id, inputs=(), outputs=(), *, on, lasts=0.25, state="COMPLETED", parent=None, **more):
    report = RunReport(
        tuple(RunInput(table(name)) for name in inputs),
        tuple(each if isinstance(each, RunOutput) else RunOutput(table(each)) for each in outputs),
    )
    parent = parent and RunName(job(parent[0]), parent[1])
    updates = [(on, RunUpdate(run_id, RunState.RUNNING, starts=True, parent=parent))]
    if state != "RUNNING":
        updates.append((on + lasts, RunUpdate(run_id, RunState(state), **more)))
    return Record(
        "test", events=tuple(JobEvent(job(job_name), "etl", day(at), report, u) for at, u in updates)
    )


def ask(catalog, text, **variables):
    """The whole reply, errors included."""
    return catalog.http.post("/graphql", json={"query": text, "variables": variables}).json()


def error_of(catalog, text, **variables):
    [error] = ask(catalog, text, **variables)["errors"]
    return error["extensions"]["code"], error["message"]


def select(catalog, ref, selection, root="dataset", on=None):
    text = f"query($ref: String!, $at: DateTime) {{ {root}(ref: $ref, asOf: $at) {{ {selection} }} }}"
    return catalog.query(text, ref=ref, at=None if on is None else iso(on))[root]


def names(items, key="name"):
    return [item[key] for item in (items["nodes"] if isinstance(items, dict) else items)]


def all_edges(catalog, text, *path, **variables):
    """Follows `$after` through the connection at `path`, which selects `edges` and `pageInfo`."""
    found, after = [], None
    while True:
        page = catalog.query(text, after=after, **variables)
        for key in path:
            page = page[key]
        found += page["edges"]
        if not page["pageInfo"]["hasNextPage"]:
            return found
        after = page["pageInfo"]["endCursor"]


PAGE_INFO = "pageInfo { hasNextPage endCursor }"
