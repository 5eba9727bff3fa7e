"""The shipped queries and the hygiene command, run as their pages say, against the demo."""

import re
import shlex
from pathlib import Path

import pytest

from catalog.demo import company
from catalog.model.times import now
from tests.cli.running import Command

ROOT = Path(__file__).parents[1]
QUERIES = ROOT / "docs/queries"


@pytest.fixture(scope="module")
def run(demo_database):
    return Command(CATALOG_DATABASE_URL=demo_database)


def ask(run, name, **variables):
    """Runs the command in the file's comment. Later variables replace its own."""
    path = QUERIES / f"{name}.graphql"
    [line] = re.findall(
        rf"^#   catalog query -f docs/queries/{path.name}(.*)", path.read_text(), re.MULTILINE
    )
    given = dict(word.split("=") for word in shlex.split(line) if "=" in word) | variables
    options = [f"--var={key}={value}" for key, value in given.items() if value]
    return run.json("query", "-f", path, "--all", *options)


def days_ago(days):
    return company.midnight(now().date(), days).isoformat()


def names(datasets):
    return {dataset["name"] for dataset in datasets}


def qualified(columns):
    return {f"{column['dataset']['name']}.{column['name']}" for column in columns}


def test_every_query_has_a_test_and_is_listed():
    for path in QUERIES.iterdir():
        assert f"test_{path.stem.replace('-', '_')}" in globals()
        assert f"(../queries/{path.name})" in (ROOT / "docs/guides/hygiene.md").read_text()


def test_report_dependencies(run):
    found = ask(run, "report-dependencies")["dataset"]["dependencies"]
    assert {"dwh.marts.product_margins", "shop/orders"} <= names(found["datasets"])
    assert names(found["datasets"]).isdisjoint({"dwh.raw.vouchers", "dwh.raw.tickets"})
    assert "dwh.raw.orders.status" in qualified(found["columns"])
    assert "dwh.raw.settlements" in names(found["troubled"])
    then = ask(run, "report-dependencies", asOf=days_ago(14))["dataset"]["dependencies"]
    assert "dwh.raw.vouchers" in names(then["datasets"])


def test_unowned_pii(run):
    def places(as_of):
        found = ask(run, "unowned-pii", asOf=as_of)["personalData"]["places"]["nodes"]
        return [(place["dataset"]["name"], place["column"]["name"], place["masked"]) for place in found]

    assert places(None) == places(days_ago(14)) == [("dwh.scratch.tickets_backup", "requester_email", False)]
    assert places(days_ago(90)) == []


def test_low_trust_sources(run):
    found = ask(run, "low-trust-sources")["dataset"]["upstream"]["edges"]
    assert names(edge["node"] for edge in found) == {"dwh.ml.churn_scores", "churn_model"}


def test_column_origins(run):
    assert qualified(ask(run, "column-origins")["column"]["origins"]["nodes"]) == {
        "shop/order_items.quantity",
        "shop/order_items.unit_price_cents",
        "shop/orders.discount_cents",
        "payments/settlements.amount_cents",
    }


def test_column_readers(run):
    [reader] = ask(run, "column-readers", since=days_ago(10))["column"]["readers"]["nodes"]
    assert (reader["user"], reader["count"]) == ("marketing_analyst", 2)


def test_schema_changes(run):
    latest = ask(run, "schema-changes")["dataset"]["schemaHistory"]["nodes"][0]["changes"]
    assert {(each["kind"], each["column"]) for each in latest} == {
        ("REMOVED", "tenure"),
        ("ADDED", "tenure_days"),
    }


def test_dashboard_health(run):
    found = {each["name"]: each["health"] for each in ask(run, "dashboard-health")["datasets"]["nodes"]}
    assert found.keys() == {"board_pack", "retention", "sales_overview", "support_desk"}
    assert "dwh.raw.settlements" in names(each["dataset"] for each in found["sales_overview"]["reasons"])


def test_the_demo_has_each_hygiene_finding(run):
    summary = run.json("hygiene")
    assert [summary[key] for key in ("orphans", "unowned", "redundancies")] == [1, 2, 2]
    assert (summary["drift"]["neverRun"], summary["drift"]["notInCode"]) == (1, 1)
    assert names(run.json("hygiene", "unread", "--days", 7)["usage"]["unread"]) == {
        "dwh.marts.customer_spend",
        "dwh.raw.vouchers",
        "dwh.scratch.fair_stands",
        "dwh.scratch.tickets_backup",
    }
    for arguments, pattern in {
        "": r"Datasets with no owner +2 +unowned",
        "coverage": r"\(nobody\) +2 +0 +1 +0 +0 +1 +62%",
        "orphans --owner Marketing": r"dwh.scratch.fair_stands .* marketing",
        "unowned": r"no owner: 2\n",
        "unread": r"nothing reports reads(.*\n)+newsletter/win_back.csv",
        "redundant": r"total_spent +lifetime_value\n(.*\n)+.*tickets_backup is a copy of dwh.raw.tickets",
        "drift": r"orders +dwh.marts.product_margins(.*\n)+.*orders +dwh.marts.support_load",
        "bottlenecks sales_overview": r"build_fct_orders .* 3\dm \d\ds(.*\n)+.*sales_targets: nothing says",
    }.items():
        assert re.search(pattern, run("hygiene", *arguments.split()).stdout), arguments
    assert "sales_overview" in run("hygiene", "bottlenecks", "sales_overveiw", status=1).stderr
    assert "Give the REF" in run("hygiene", "bottlenecks", status=2).stderr


def test_the_example_on_the_page_finds_something(run):
    [example] = re.findall(r"```graphql\n(.*?)```", (ROOT / "docs/guides/hygiene.md").read_text(), re.DOTALL)
    found = run.json("query", example)
    assert len(found["hygiene"]["redundancies"]["nodes"]) == 2
    assert max(found["bottlenecks"]["steps"], key=lambda step: step["share"])["job"] == {
        "name": "build_fct_orders"
    }
