"""What an auditor is handed: filters, evidence and gaps, in every format."""

import csv
import io

import pytest

from catalog.insight import erasure, personal_gaps
from catalog.store.reads import kept_lists
from tests.cli.running import Command
from tests.fold.inputs import dataset, day, event, inventory, sql_file

MODELS = """CREATE TABLE staged AS SELECT email AS a, phone AS b FROM people;
    CREATE TABLE mart AS SELECT a FROM staged"""
POSSIBLE = """query($after: String) { list: personalData { page: possiblePlaces(first: 1, after: $after) {
  pageInfo { hasNextPage endCursor } nodes { dataset { name } } } } }"""
STEPS = """query($after: String) { list: erasurePlan(ref: "people.email") {
  page: steps(first: 1, after: $after) {
    pageInfo { hasNextPage endCursor } nodes { dataset { name } } } } }"""


@pytest.fixture
def filled(catalog):
    columns = [{"name": name, "type": "text"} for name in ("email", "phone")]
    people = {"name": "people", "owner": "crm", "tags": ["gold"], "columns": columns}
    catalog.submit(
        inventory(people, {"namespace": "lake", "name": "people", "tags": ["phi"]}, at=day(1)),
        sql_file(MODELS, day(2)),
        event(day(2), ["mart"], ["export"], job="send"),
        event(day(2), ["export"], ["mailing"], job="mail"),
        event(day(2), [dataset("people", "lake")], ["scores"], job="score"),
    )
    return catalog


@pytest.fixture
def command(filled, server_url):
    return Command(CATALOG_URL=server_url)


def rows(command, *options):
    return list(csv.DictReader(io.StringIO(command("pii", "--format", "csv", *options).stdout)))


def found(command, *options):
    return [row["place"] for row in rows(command, *options) if row["certainty"] != "unchecked"]


def test_flags_narrow_the_report_and_it_says_so(command):
    own = ["people.email", "people.phone"]
    assert found(command, "--owner", "crm") == found(command, "--tag", "gold") == own
    assert found(command, "--namespace", "lake") == ["people (as a whole)"]
    assert found(command, "staged") == ["mart.a", "staged.a", "staged.b", "export", "mailing"]
    assert found(command, "people.phone") == ["people.phone", "staged.b"]
    assert found(command, "people.email", "--unowned") == ["mart.a", "staged.a", "export", "mailing"]
    assert (
        "only datasets that nobody owns, and at or downstream of mart"
        in command("pii", "mart", "--unowned").stdout
    )


def test_a_misspelt_name_is_no_clean_report(command, filled):
    for flag in ("--owner", "--namespace", "--tag"):
        assert "there are no datasets" in command("pii", flag, "nothing", status=1).stderr
    assert "No dataset or column" in command("pii", "nothing", status=1).stderr
    assert "must list every place" in command("pii", "--erasure-plan", "mart.a", "--unowned", status=2).stderr
    query = '{ personalData(downstreamOf: "nothing") { datasetsWithoutColumns } }'
    assert "no dataset or column" in filled.http.post("/graphql", json={"query": query}).text


def test_every_format_names_what_could_not_be_checked(command):
    unchecked = {
        (r["namespace"], r["place"]): r["why"] for r in rows(command) if r["certainty"] == "unchecked"
    }
    assert unchecked == {
        ("default", "export"): "no columns are known",
        ("default", "mailing"): "no columns are known",
        ("default", "scores"): "no columns are known",
        ("default", "people"): "not all that feeds it is known",
        ("lake", "people"): "no columns are known; not all that feeds it is known",
    }
    answer = command.json("pii", "--as-of", day(3).isoformat())
    assert (answer["asOf"], len(answer["gaps"])) == (day(3).isoformat(), 5)
    assert "may still hold personal data" in answer["notes"][0]
    assert "## Datasets that could not be checked: 5" in command("pii", "--format", "markdown").stdout
    first = rows(command, "--erasure-plan", "mart.a")[0]
    assert (first["dataset"], first["why"].split("; ")[-1]) == ("people", "not all that feeds it is known")


def test_markdown_shows_the_evidence_and_tells_namesakes_apart(command):
    markdown = command("pii", "--format", "markdown").stdout.replace("\\", "")
    assert "inherited from people.email (classified) | people.email > staged.a > mart.a |" in markdown
    assert "| people (as a whole) | lake |" in markdown
    assert "mart > ... > export > mailing" in markdown
    assert "Namespace" in command("pii").stdout


def test_a_possible_place_has_its_readers(command, tmp_path):
    def said():
        return {
            r["place"]: (r["masked"], r["read_by"]) for r in rows(command) if r["certainty"] == "possible"
        }

    assert said()["export"] == ("unknown", "unknown")
    (tmp_path / "log.csv").write_text(
        "query_text,user_name,start_time\nSELECT 1 FROM export,ann,2026-01-05 10:00\n"
    )
    command("ingest", tmp_path / "log.csv")
    assert (said()["export"][1], said()["mailing"][1]) == ("ann", "nobody in the logs")


def pages(catalog, query, after=None):
    while True:
        page = catalog.query(query, after=after)["list"]["page"]
        after = page["pageInfo"]["endCursor"]
        yield page["nodes"][0]["dataset"]["name"]
        if not page["pageInfo"]["hasNextPage"]:
            return


@pytest.mark.parametrize(
    ("query", "module", "work", "expected"),
    [
        (POSSIBLE, personal_gaps, "_unseen", ["export", "mailing", "scores"]),
        (STEPS, erasure, "_plan", ["people", "staged", "mart", "export", "mailing"]),
    ],
    ids=["possible places", "erasure"],
)
def test_later_pages_do_not_work_the_list_out_again(filled, monkeypatch, query, module, work, expected):
    calls, real = [], getattr(module, work)
    monkeypatch.setattr(module, work, lambda *given, **named: calls.append(1) or real(*given, **named))
    assert (list(pages(filled, query)), len(calls)) == (expected, 1)

    filled.submit(event(day(3), ["mailing"], ["zone"], job="more"))
    assert list(pages(filled, query)) == [*expected, "zone"]

    # As when another process serves the later pages.
    monkeypatch.setattr(kept_lists, "_MOST_KEPT", 0)
    assert list(pages(filled, query)) == [*expected, "zone"]
