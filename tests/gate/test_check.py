"""`catalog check`, as a build would call it."""

import json
import re
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from catalog.cli.gate.verdict import MOST_CHARACTERS
from tests.cli.running import Command, environment
from tests.gate.repository import commit, needs_git
from tests.openlineage_events import dataset, run_event
from tests.shared import SAMPLES, needs_shared
from tests.sources.reading import write

ROOT = Path(__file__).parents[2]
SHOP = {
    "orders.sql": "CREATE TABLE shop.orders (id int, amount numeric, email text, note text)",
    "sales.sql": "CREATE VIEW shop.sales AS SELECT id, amount * 2 AS gross FROM shop.orders WHERE id > 0",
    "top.sql": "CREATE VIEW shop.top AS SELECT max(gross) AS best FROM shop.sales",
    "owners.yml": "datasets: [{name: shop.sales, owner: finance}]",
}
NO_AMOUNT = {"orders.sql": "CREATE TABLE shop.orders (id int, email text, note text)"}
UNREADABLE = {"odd.sql": "selec frm ("}
CONTRACT = """
apiVersion: v3.1.0
kind: DataContract
id: orders
status: active
schema:
  - name: shop.orders
    properties: [{name: note, logicalType: string}]
"""

# Any attempt to open the database fails.
offline = Command(CATALOG_DATABASE_URL="none")


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def folder(name, *layers):
    """Later layers replace the files of earlier ones, and None removes one."""
    shutil.rmtree(name, ignore_errors=True)
    for file, text in {file: text for layer in layers for file, text in layer.items()}.items():
        if text is not None:
            write(Path(name, file), text)
    return name


def failures(*arguments, command=offline):
    report = command.json("check", *arguments, status=1)
    assert not report["passed"]
    return {
        each["name"]: [failure["message"] for failure in each["failures"]]
        for each in report["checks"]
        if not each["passed"]
    }


def warnings(*arguments, command=offline):
    report = command.json("check", *arguments)
    assert report["passed"]
    return report["warnings"]


@pytest.mark.parametrize(
    ("sql", "words"),
    [
        ("INSERT INTO shop.orders (id, NOTE) SELECT a, b FROM feed", "shop.orders.note is written"),
        ("UPDATE shop.orders SET note = 'x'", "shop.orders.note is written"),
        ("INSERT INTO shop.orders SELECT a, b, c, d FROM feed", "4 values go into 3 columns"),
    ],
)
def test_what_still_writes_a_removed_column_fails_unless_it_is_a_migration(sql, words):
    no_note = {"orders.sql": SHOP["orders.sql"].replace(", note text", "")}

    def arguments(file):
        return folder("new", SHOP, no_note, {file: sql}), "--base", folder("old", SHOP, {file: sql})

    found = failures(*arguments("load.sql"))
    assert words in found["columns"][0]
    assert found["breaking"] == ["shop.orders (table, no owner) breaks: shop.orders.note is removed"]
    offline("check", *arguments("V2__seed.sql"))


def test_a_removed_column_fails_only_while_something_reads_it():
    old = folder("old", SHOP)
    assert failures(folder("new", SHOP, NO_AMOUNT), "--base", old) == {
        "columns": ["shop.sales reads shop.orders.amount, which does not exist (sales.sql)"],
        "breaking": ["shop.sales (view, owned by finance) breaks: shop.orders.amount is removed"],
    }
    mended = {"sales.sql": "CREATE VIEW shop.sales AS SELECT id, 0 AS gross FROM shop.orders"}
    assert warnings(folder("new", SHOP, NO_AMOUNT, mended), "--base", old, "--strict") == []
    assert "breaking" in failures(folder("new", SHOP, {"orders.sql": None}), "--base", old)


def test_a_doubt_is_a_warning_and_fails_only_under_strict():
    retyped = {"orders.sql": SHOP["orders.sql"].replace("numeric", "date")}
    arguments = (folder("new", SHOP, retyped), "--base", folder("old", SHOP))
    assert any("may be affected: shop.orders.amount has a new type" in each for each in warnings(*arguments))
    assert failures(*arguments, "--strict").keys() == {"strict"}


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        (SHOP | UNREADABLE, "odd.sql: line 1"),
        (SHOP | {"owners.yml": "datasets: ["}, "not valid YAML"),
        (SHOP | {"dbt/dbt_project.yml": "name: shop"}, "manifest.json is missing"),
        ({"README.md": "Hello"}, "no dataset is defined"),
        ({}, "cannot be read"),
    ],
)
def test_what_was_not_read_does_not_pass(files, reason):
    assert reason in failures(folder("new", files))["inputs"][0]


def test_a_skipped_file_is_named():
    result = offline("check", folder("new", SHOP, {"extra.sql.j2": "SELECT 1"}))
    assert "1 file skipped" in result.stdout
    assert "new/extra.sql.j2: skipped" in result.stderr


def test_an_old_flaw_is_excused_but_not_a_second_one_like_it():
    old = folder("old", SHOP, NO_AMOUNT, UNREADABLE)
    moved = folder("new", SHOP, NO_AMOUNT, {"odd.sql": "\n\nselec frm ("})
    assert sum(each.startswith("not new: ") for each in warnings(moved, "--base", old)) == 2
    offline("check", old, "--baseline", "lineage.yml", "--update")
    assert len(warnings(moved, "--baseline", "lineage.yml")) == 2
    twice = folder("new", SHOP, NO_AMOUNT, {"odd.sql": "selec frm a;\nselec frm b"})
    for excuse in (("--base", old), ("--baseline", "lineage.yml")):
        assert len(failures(twice, *excuse)["inputs"]) == 1


def test_a_base_that_cannot_be_compared_fails():
    new = folder("new", SHOP)
    assert "in the base: absent: cannot be read" in failures(new, "--base", "absent")["breaking"][0]
    elsewhere = folder("old", {name: text.replace("shop.", "dev.") for name, text in SHOP.items()})
    assert "none of the same datasets" in failures(new, "--base", elsewhere)["breaking"][0]


def test_the_baseline_changes_with_lineage_and_not_with_layout():
    baseline = Path(folder("new", SHOP), "lineage.yml")
    offline("check", "new", "--baseline", baseline, "--update")
    written = baseline.read_text()
    assert "- shop.orders.amount (transformation)" in written
    assert warnings("new", "--baseline", baseline, "--strict") == []

    reformatted = (
        "-- Sales\ncreate view shop.sales as\n select o.AMOUNT*2 gross, o.ID from shop.orders o where id>0"
    )
    moved = folder("moved", SHOP, {"sales.sql": None, "views/a.sql": reformatted})
    offline("check", moved, "--baseline", "moved.yml", "--update")
    assert Path("moved.yml").read_text() == written

    leaking = SHOP["sales.sql"].replace("SELECT id", "SELECT email AS id")
    write(Path("new/sales.sql"), leaking)
    assert failures("new", "--baseline", baseline) == {
        "baseline": [
            "- shop.sales > columns > id > from: shop.orders.id",
            "+ shop.sales > columns > id > from: shop.orders.email",
            "+ shop.sales > columns > id > personal: email",
        ]
    }
    assert baseline.read_text() == written


def test_a_baseline_holds_any_name():
    names = ("no", "null", "010", "a: b", "- #x", "größe 😀", "columns", "<<", "x" * 300)
    files = {
        "a.sql": f"CREATE TABLE a ({', '.join(f'{json.dumps(n, ensure_ascii=False)} int' for n in names)})"
    }
    offline("check", folder("new", files), "--baseline", "lineage.yml", "--update")
    assert warnings("new", "--baseline", "lineage.yml") == []


def test_update_mends_a_merge_conflict_and_harms_nothing_else(monkeypatch):
    baseline = Path(folder("new", SHOP), "lineage.yml")
    update = ("check", "new", "--baseline", baseline, "--update")
    assert "Write it with --update" in offline(*update[:-1], status=1).stderr
    offline(*update)
    written = baseline.read_text()
    baseline.write_text(written.replace("expected:\n", "expected:\n<<<<<<< HEAD\n a: [\n=======\n"))
    assert "again with --update" in offline(*update[:-1], status=1).stderr
    offline(*update)
    assert baseline.read_text() == written

    inventory = offline("check", "new", "--baseline", "new/owners.yml", "--update", status=1)
    assert "not overwritten" in inventory.stderr
    assert Path("new/owners.yml").read_text() == SHOP["owners.yml"]

    def full(_):
        raise OSError(28, "No space left on device")

    write(Path("new/more.sql"), "CREATE TABLE more (x int)")
    with monkeypatch.context() as patched:
        patched.setattr("os.fsync", full)
        assert "No space" in offline(*update, status=1).stderr
    write(Path("new/owners.yml"), "datasets: [")
    assert "not written" in offline(*update, status=1).stdout
    assert baseline.read_text() == written
    assert not list(Path("new").glob(".*"))


def test_coverage_counts_what_is_built_and_what_cannot_be_listed():
    assert "100% (3 of 3 columns)" in offline("check", folder("new", SHOP), "--min-coverage", 1).stdout
    new = folder("new", SHOP, {"all.sql": "CREATE VIEW shop.copy AS SELECT * FROM far.away"})
    assert failures(new, "--min-coverage", 0.76) == {"coverage": ["shop.copy.* is not traced (all.sql)"]}
    offline("check", new, "--min-coverage", 0.75)
    assert "coverage" in failures(folder("new", NO_AMOUNT), "--min-coverage", 0.5)


def test_a_broken_contract_fails_though_nothing_reads_the_column():
    contract = {"orders.odcs.yaml": CONTRACT}
    assert "0 terms of 1 contract broken" in offline("check", folder("new", SHOP, contract)).stdout
    for changed in (", note int)", ")"):
        orders = {"orders.sql": SHOP["orders.sql"].replace(", note text)", changed)}
        (message,) = failures(folder("new", SHOP, contract, orders))["contracts"]
        assert "note" in message
    assert "contracts" in failures(folder("new", SHOP, contract, {"orders.sql": None, "sales.sql": None}))
    offline("check", folder("new", SHOP, orders, {"orders.odcs.yaml": CONTRACT.replace("active", "draft")}))


@pytest.mark.parametrize(
    "arguments",
    [
        (),
        ("",),
        ("new", "--update"),
        ("new", "--base", ""),
        ("new", "--baseline", ""),
        ("new", "--min-coverage", "95"),
        ("new", "--min-coverage", "nan"),
        ("postgresql://me:hunter2@db/shop",),
    ],
)
def test_a_wrong_call(arguments):
    assert "hunter2" not in offline("check", *arguments, status=2).output


def test_markdown_stays_short_and_names_stay_text():
    columns = ", ".join(f'"@team <b>{number}{"😀" * 200}"' for number in range(40))
    new = folder("new", SHOP, {"bad.sql": f"CREATE VIEW bad AS SELECT {columns} FROM shop.orders"})
    text = offline("check", new, "--format", "markdown", status=1).stdout
    assert len(text.encode("utf-16-le")) // 2 <= MOST_CHARACTERS + 1
    assert "@team" in text
    assert "more are left out" in text
    assert not re.search("[@<]", re.sub("`[^`]*`", "", text))


@needs_git
def test_a_bare_revision_is_the_same_paths_as_they_were():
    folder("etl", {f"sql/{name}": text for name, text in SHOP.items()}, {".gitignore": "target"})
    commit(Path())
    write(Path("etl/more/a.sql"), "CREATE TABLE a (x int)")
    paths = ("etl/sql", Path("etl/more").absolute(), "--base", "git:HEAD")
    assert warnings(*paths) == []
    write(Path("etl/sql/orders.sql"), NO_AMOUNT["orders.sql"])
    assert "breaking" in failures(*paths)
    write(Path("etl/target/a.sql"), "CREATE TABLE b (x int)")
    assert "git does not keep etl/target" in offline("check", "etl/target", *paths, status=1).stderr
    assert "no revision" in offline("check", "etl/sql", "--base", "git:nope", status=1).stderr


def test_a_server_adds_the_dashboards_and_jobs_elsewhere(server_url):
    online = Command(CATALOG_URL=server_url)
    elsewhere = {
        "bi.yml": """
datasets:
  - {name: board, kind: dashboard, owner: execs, columns: [{name: Note, upstream: [shop.orders.note]}]}
""",
        "mailer.json": json.dumps(
            run_event(
                [dataset("shop.orders", "default")],
                [dataset("mail.sent", "default")],
                job="mailer",
                job_facets={"sql": {"query": "INSERT INTO mail.sent (body) SELECT note FROM shop.orders"}},
            )
        ),
    }
    online("ingest", folder("old", SHOP), folder("elsewhere", elsewhere))
    no_note = {"orders.sql": SHOP["orders.sql"].replace(", note text", "")}
    arguments = (folder("new", SHOP, no_note), "--base", "old")
    assert "in these files only" in offline("check", *arguments).stdout
    assert failures(*arguments, command=online) == {
        "breaking": [
            "board (dashboard, outside the repository, owned by execs) breaks: shop.orders.note is removed",
            "mail.sent (table, outside the repository, no owner) breaks: shop.orders.note is removed",
            "mailer (job, outside the repository, no owner) breaks: shop.orders.note is removed",
        ]
    }
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        down = Command(CATALOG_URL=f"http://127.0.0.1:{silent.getsockname()[1]}")
        assert "did not answer" in failures(*arguments, command=down)["breaking"][0]

    no_email = {"orders.sql": SHOP["orders.sql"].replace(" email text,", "")}
    assert warnings(folder("new", SHOP, no_email), "--base", "old", command=online) == []


@needs_shared
def test_a_dbt_model_that_loses_a_column_breaks_the_models_beneath():
    sample = SAMPLES / "dbt" / "jaffle-shop-bigquery-v7" / "manifest.json"
    offline("check", sample, "--base", sample, "--min-coverage", 1, "--strict")
    manifest = json.loads(sample.read_text())
    (model,) = (each for each in manifest["nodes"].values() if each["name"] == "stg_payments")
    model["compiled_code"] = model["compiled_code"].replace("as amount", "as dollars")
    found = failures(write(Path("manifest.json"), json.dumps(manifest)), "--base", sample)["breaking"]
    assert sorted(each.split()[0].rpartition(".")[2] for each in found) == ["customers", "orders"]


def test_the_recipe_does_what_the_page_says():
    page = (ROOT / "docs/guides/ci-gate.md").read_text().partition("## catalog check\n")[2]
    recipe, shown = re.findall(r"```\w+\n(.*?)```", page, re.DOTALL)[:2]
    Path("catalog").mkdir()
    script = f'catalog() {{ "{sys.executable}" -P -m catalog "$@"; }}\n{recipe}'
    Path("catalog/demo").symlink_to(ROOT / "catalog/demo")
    done = subprocess.run(["bash", "-ec", script], env=environment(), capture_output=True, text=True)
    assert done.returncode == 1
    assert shown in done.stdout
