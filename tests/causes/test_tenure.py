"""One rename, however the facts arrive."""

import pytest

from tests.causes.shop import (
    DIM_SQL,
    OLD_COLUMN,
    ONSET,
    RAW,
    RENAMED,
    STG_SQL,
    SUBJECT,
    build,
    load,
    metrics,
    nights,
    ranked,
    run,
    stage,
    why,
)
from tests.cli.running import Command
from tests.conftest import Catalog
from tests.fold.inputs import dataset, day, inventory, sql_file

VIEWS = f"CREATE VIEW stg_customers AS {STG_SQL}; CREATE TABLE dim_customers AS {DIM_SQL};"


def raw_columns(night):
    """`phone` goes on the same night, and has nothing to do with it."""
    return RAW if night < ONSET else {name: kind for name, kind in RENAMED.items() if name != "phone"}


def loading(night):
    return load(night, raw_columns(night))


def profiling(night):
    nulls = metrics(customer_tenure=450 if night >= ONSET else 2)
    return run("profile", day(night, 3), [dataset("dim_customers", **nulls)], [])


def with_sql():
    return nights(loading, stage, build)


def with_column_lineage():
    return nights(
        loading,
        lambda night: stage(night, None, flows={"customer_tenure": "raw_customers.tenure"}),
        lambda night: build(night, None, flows={"customer_tenure": "stg_customers.customer_tenure"}),
    )


def with_table_lineage():
    return nights(loading, lambda night: stage(night, None), lambda night: build(night, None))


def with_input_schemas():
    return nights(
        lambda night: stage(night, source=dataset("raw_customers", columns=raw_columns(night))), build
    )


def with_sql_files():
    def table(night):
        columns = ", ".join(f"{name} {kind}" for name, kind in raw_columns(night).items())
        return sql_file(f"CREATE TABLE raw_customers ({columns})", day(night), path="raw.sql")

    return [table(1), sql_file(VIEWS, day(1)), table(ONSET), *nights(profiling)]


def listed(night, at):
    columns = [{"name": name, "type": kind} for name, kind in raw_columns(night).items()]
    return inventory({"name": "raw_customers", "columns": columns}, at=at)


def with_inventories_and_undated_sql():
    return [listed(1, day(1)), listed(ONSET, day(ONSET)), sql_file(VIEWS), *nights(profiling)]


def with_the_rename_noticed_later():
    return [listed(1, day(1)), listed(ONSET, day(20)), sql_file(VIEWS, day(1)), *nights(profiling)]


def with_no_schema_from_before():
    return [listed(ONSET, day(ONSET)), sql_file(VIEWS, day(1)), *nights(profiling)]


@pytest.mark.parametrize(
    "facts",
    [
        with_sql,
        with_column_lineage,
        with_table_lineage,
        with_input_schemas,
        with_sql_files,
        with_inventories_and_undated_sql,
        with_the_rename_noticed_later,
        with_no_schema_from_before,
    ],
)
def test_the_rename_comes_first(catalog, facts):
    catalog.submit(*facts())
    answer = why(catalog, more="newColumn")
    assert answer["symptom"] == {"kind": "NULL_RATIO_JUMP", "at": day(ONSET, 3).isoformat()}
    best = answer["causes"][0]
    assert (best["kind"], best["urn"], best["newColumn"]) == ("COLUMN_RENAMED", OLD_COLUMN, "tenure_days")
    assert ranked(why(catalog, "dim_customers"))[0] == ("COLUMN_RENAMED", "raw_customers:tenure")


def test_the_command(database_url):
    with Catalog(database_url) as catalog:
        catalog.submit(*with_sql())
    command = Command(CATALOG_DATABASE_URL=database_url)
    [cause] = command.json("why", SUBJECT)["causes"]
    assert (cause["kind"], cause["at"], cause["urn"]) == (
        "COLUMN_RENAMED",
        day(ONSET, 1).isoformat(),
        OLD_COLUMN,
    )
    printed = command("why", SUBJECT, "--since", "3d", "--as-of", "2026-01-15").stdout
    assert "The null ratio of dim_customers.customer_tenure rose from 0.2% to 45.0%." in printed
    assert "1. raw_customers.tenure was probably renamed tenure_days." in printed
    assert "raw_customers.tenure -> stg_customers.customer_tenure -> dim_customers.customer_tenure" in printed
    late = command("why", SUBJECT, "--since", "2026-01-14").stdout
    assert "No cause found since 2026-01-14 00:00 UTC." in late
    assert "A likelier cause came before the time given" in late
    assert "The nearest names" in command("why", "dim_custmers", status=1).stderr
    assert "is not a date" in command("why", SUBJECT, "--since", "lately", status=2).stderr
