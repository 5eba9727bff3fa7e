"""Fills the tables directly with a large graph, which the write path would take minutes to build.

Dataset n is `mart.t<n>`, fed by n / 2 and n / 3, so `t1` reaches every other. Each has the columns c1, c2...
"""

from catalog.model.folders import folder_of
from catalog.model.ids import digest
from catalog.model.names import LabelKind, LabelName
from tests.graphql.building import DB, table
from tests.postgres import run_sql

THEN = "'2026-01-01T00:00:00Z'::timestamptz"
HELD = {"valid_from": THEN}


def _id(kind, number):
    return f"hashtextextended('{kind}' || ({number}), 0)"


def _label(kind, name):
    return LabelName(kind, name).id


def fill(url, size, width):
    each = f"generate_series(1, {size}) n"
    each_column = f"{each}, generate_series(1, {width}) c"
    sources = "LATERAL (SELECT DISTINCT p FROM unnest(ARRAY[n / 2, n / 3]) p WHERE p > 0) parents"
    dataset, source, job, run = _id("d", "n"), _id("d", "p"), _id("j", "n"), _id("r", "n")
    column, source_column = _id("c", f"n * {width} + c"), _id("c", f"p * {width} + c")
    name_ids = [digest(f"c{c}") for c in range(1, width + 1)]
    few, last, many = (_label(LabelKind.OWNER, name) for name in ("few", "last", "many"))
    team = f"CASE WHEN n <= 10 THEN {few} WHEN n::text >= '7' THEN {last} ELSE {many} END"
    named = {"namespace": f"'{DB}'", "name": "'mart.t' || n"}
    edge = {"target_id": dataset, "digest": "p", "source_id": source, **HELD}
    flow = {"target_dataset_id": dataset, "digest": f"p * {width} + c", "target_id": column, "direct": "true"}
    flow |= {"source_dataset_id": source, "source_id": source_column, **HELD}
    inserts = [
        _insert(
            "dataset_names", each, id=dataset, dataset_id=dataset, tail="reverse('mart.t' || n)", **named
        ),
        _insert(
            "datasets",
            each,
            id=dataset,
            namespace_id=digest(DB),
            sort_key=named["name"],
            digest=0,
            **named,
            aliases="'{}'",
            folder=f"'{folder_of(table('mart.t'))}'",
        ),
        _insert(
            "dataset_states",
            each,
            dataset_id=dataset,
            digest=0,
            kind="'TABLE'",
            status="'ACTIVE'",
            properties="'{}'",
            lineage_status="'TRACED'",
            problems="'{}'",
            coverage=1,
            transparency=1,
            **HELD,
        ),
        _insert("trust_scores", each, dataset_id=dataset, score="n % 100 / 100.0"),
        _insert(
            "columns",
            each_column,
            id=column,
            digest=0,
            dataset_id=dataset,
            name="'c' || c",
            name_id=f"(ARRAY{name_ids})[c]",
        ),
        _insert(
            "column_states",
            each_column,
            dataset_id=dataset,
            digest="c",
            column_id=column,
            position="c",
            **HELD,
        ),
        _insert("edges", f"{each}, {sources}", **edge),
        _insert(
            "claims",
            f"{each}, {sources}",
            speaker_id="n",
            evidence="'OBSERVED'",
            origin="'etl'",
            job_id=job,
            **edge,
        ),
        _insert("column_edges", f"{each_column}, {sources}", **flow),
        _insert(
            "column_claims",
            f"{each_column}, {sources}",
            speaker_id="n",
            mark=0,
            source_name="''",
            parsed="false",
            **flow,
        ),
        _insert(
            "labels",
            "(VALUES ('few', 1), ('many', 11), ('last', 99)) teams(name, n)",
            id=team,
            kind="'owner'",
            name="name",
            sort_key="name",
        ),
        _insert(
            "assignments",
            each,
            holder_id=dataset,
            digest=0,
            subject_id=dataset,
            subject_kind="'dataset'",
            label_id=team,
            label_kind="'owner'",
            authority=1,
            sort_key=named["name"],
            origin="'etl'",
            **HELD,
        ),
        _insert(
            "jobs",
            each,
            id=job,
            namespace="'etl'",
            name="'j' || n",
            tail="reverse('j' || n)",
            sort_key="'j' || n",
            first_seen=THEN,
        ),
        _insert("job_links", each, job_id=job, digest=0, role="'output'", other_id=dataset, **HELD),
        _insert(
            "runs",
            each,
            id=run,
            job_id=job,
            run_id="n",
            state="'COMPLETED'",
            first_at=THEN,
            last_at=THEN,
            names_outputs="true",
            facets="'{}'",
            memory="''",
            report_ids="'{}'",
            origin_ids="'{}'",
        ),
        _insert(
            "run_datasets",
            each,
            run_id=run,
            digest=0,
            name_id=dataset,
            is_output="true",
            at=THEN,
            failed="false",
        ),
    ]
    small_namespace = "UPDATE datasets SET namespace = 'small', namespace_id = 1 WHERE name = 'mart.t999'"
    run_sql(url, *inserts, small_namespace, "ANALYZE")


def _insert(table, rows, /, **values):
    return (
        f"INSERT INTO {table} ({', '.join(values)}) SELECT {', '.join(map(str, values.values()))} FROM {rows}"
    )
