import csv
import io

from catalog.model.names import DatasetName
from catalog.model.records import Record
from catalog.model.statements import ColumnFlow, Lineage, Said, Speaker
from tests.cli.running import Command
from tests.fold.inputs import dataset, day, dropped, event, inventory, sql_file

PLACES = """query($at: DateTime, $since: DateTime, $filter: DatasetFilter, $first: Int, $after: String) {
  personalData(asOf: $at, since: $since, filter: $filter) {
    places(first: $first, after: $after) { totalCount pageInfo { hasNextPage endCursor } nodes {
      dataset { name } column { name } categories masked lingering markedUntil owners { name }
      readers { user }
      reasons { kind tag origin authority path { name dataset { name } } }
    } }
    possiblePlaces { nodes { dataset { name } reason via { name } source { name } } }
    datasetsWithoutColumns
} }"""


def people(**more):
    columns = [{"name": "id", "type": "int"}, {"name": "handle", "type": "text", "tags": ["pii.email"]}]
    return {"name": "people", "owner": "crm", "columns": columns, **more}


def report(catalog, **variables):
    times = {key: variables[key].isoformat() for key in variables.keys() & {"at", "since"}}
    return catalog.query(PLACES, **variables | times)["personalData"]


def name_of(place):
    return ".".join(each["name"] for each in (place["dataset"], place["column"]) if each)


def places(catalog, **variables):
    return {name_of(each): each for each in report(catalog, **variables)["places"]["nodes"]}


def possible(catalog, **variables):
    nodes = report(catalog, **variables)["possiblePlaces"]["nodes"]
    return {each["dataset"]["name"]: (each["reason"], each["via"]["name"]) for each in nodes}


def test_a_place_has_its_path_owner_and_masking(catalog):
    models = """CREATE TABLE staged AS SELECT id, handle AS a FROM people;
        CREATE TABLE mart AS SELECT lower(a) AS b, md5(a) AS c FROM staged;
        CREATE TABLE joined AS SELECT id FROM people WHERE handle <> ''"""
    catalog.submit(inventory(people(), at=day(1)), sql_file(models, day(2)))
    found = places(catalog)
    assert {name: each["masked"] for name, each in found.items()} == {
        "mart.b": False,
        "mart.c": True,
        "people.handle": False,
        "staged.a": False,
    }
    assert found["people.handle"]["owners"] == [{"name": "crm"}]
    assert [each["kind"] for each in found["people.handle"]["reasons"]] == ["TAGGED"]
    for last in "bc":
        [reason] = found[f"mart.{last}"]["reasons"]
        assert (reason["kind"], reason["origin"], reason["authority"]) == ("INHERITED", "team", "INVENTORY")
        assert [each["name"] for each in reason["path"]] == ["handle", "a", last]
        assert found[f"mart.{last}"]["categories"] == ["email"]
    assert possible(catalog) == {}
    assert list(places(catalog, at=day(1, 12))) == ["people.handle"]
    assert list(places(catalog, filter={"hasOwner": False})) == ["mart.b", "mart.c", "staged.a"]


def test_data_lingers_after_its_edge_ends(catalog):
    copy = "CREATE TABLE copied AS SELECT handle AS a FROM people"
    listed = {"name": "copied", "columns": [{"name": "a", "type": "text"}]}
    catalog.submit(inventory(people(), listed, at=day(1)), sql_file(copy, day(2)))
    catalog.submit(sql_file("CREATE TABLE other AS SELECT id FROM people", day(4)))
    assert not places(catalog, at=day(3))["copied.a"]["lingering"]
    assert places(catalog)["copied.a"]["lingering"]


def test_since_lists_what_is_gone(catalog):
    whole = {"name": "leads", "tags": ["PHI"]}
    catalog.submit(inventory(people(), whole, at=day(1)), event(day(5), outputs=[dropped("leads")]))
    catalog.submit(inventory(people(columns=[{"name": "id", "type": "int"}]), whole, at=day(4)))
    assert places(catalog) == places(catalog, since=day(6)) == {}
    found = places(catalog, since=day(3))
    assert list(found) == list(places(catalog, at=day(3))) == ["leads", "people.handle"]
    assert found["people.handle"]["markedUntil"] == day(4).isoformat()
    backwards = {"at": day(1).isoformat(), "since": day(2).isoformat()}
    reply = catalog.http.post("/graphql", json={"query": PLACES, "variables": backwards}).json()
    assert "cannot be later" in reply["errors"][0]["message"]


def test_missing_lineage_is_listed_with_all_beneath_it(catalog):
    catalog.submit(
        inventory(people(), {"name": "leads", "tags": ["pii"]}, at=day(1)),
        event(day(2), ["people"], ["export"], job="a"),
        event(day(2), ["export"], ["mailing"], job="b"),
        event(day(2), ["people"], [dataset("half", columns=["id", "x"], flows={"id": "people.id"})], job="c"),
        event(day(2), ["people"], [dataset("safe", columns=["id"], flows={"id": "people.id"})], job="d"),
        event(day(2), ["safe"], ["under_safe"], job="e"),
        event(day(2), ["leads"], ["scored"], job="f"),
    )
    assert possible(catalog) == {
        "export": ("TABLE_LEVEL", "people"),
        "half": ("PARTIAL", "people"),
        "mailing": ("BENEATH", "export"),
        "scored": ("WHOLE_DATASET", "leads"),
    }
    assert list(possible(catalog, filter={"namePrefix": "mail"})) == ["mailing"]
    assert report(catalog)["datasetsWithoutColumns"] == 5


def test_readers_are_unknown_until_a_log_covers_them(server_url, tmp_path):
    command = Command(CATALOG_URL=server_url)
    (tmp_path / "inventory.yml").write_text(
        "datasets:\n- {name: people, columns: [{name: a, tags: [pii]}, {name: b, tags: [pii]}]}"
    )
    (tmp_path / "log.csv").write_text(
        "query_text,user_name,start_time\nSELECT a FROM people,ann,2026-01-05 10:00\n"
    )

    def read_by(*options):
        rows = csv.DictReader(io.StringIO(command("pii", "--format", "csv", *options).stdout))
        return [row["read_by"] for row in rows if row["certainty"] == "known"]

    command("ingest", tmp_path / "inventory.yml", "--at", "2026-01-01")
    assert read_by() == ["unknown", "unknown"]
    command("ingest", tmp_path / "log.csv")
    assert read_by() == ["ann", "nobody in the logs"]
    assert read_by("--since", "2026-01-05") == ["ann", "nobody in the logs"]
    assert read_by("--since", "1d", "--as-of", "2026-01-06") == ["ann", "nobody in the logs"]
    # The log says nothing of a period that it does not reach.
    assert read_by("--since", "2026-01-06") == read_by("--as-of", "2026-01-04") == ["unknown"] * 2


def test_pages_hold_each_place_once(catalog):
    columns = [{"name": f"c{n}", "tags": ["pii", "sensitive"][: 1 + n % 2]} for n in range(3)]
    catalog.submit(inventory(*({"name": f"t{n}", "tags": ["phi"], "columns": columns} for n in range(3))))
    seen, page = [], {"hasNextPage": True, "endCursor": None}
    while page["hasNextPage"]:
        found = report(catalog, first=2, after=page["endCursor"])["places"]
        seen, page = seen + list(map(name_of, found["nodes"])), found["pageInfo"]
    assert seen == [f"t{n}{column}" for n in range(3) for column in ("", ".c0", ".c1", ".c2")]
    assert found["totalCount"] == 12


def test_the_count_agrees_with_the_pages_at_any_time(catalog):
    late = {"name": "late", "columns": [{"name": "email", "type": "text"}]}
    catalog.submit(inventory(people(), {"name": "leads", "tags": ["phi", "pii"]}, at=day(1)))
    catalog.submit(inventory(people(columns=[{"name": "id", "type": "int"}]), at=day(3), path="b.yml"))
    catalog.submit(inventory(late, at=day(3), path="c.yml"), event(day(5), outputs=[dropped("leads")]))
    sizes = set()
    for at, since in ((2, 2), (4, 4), (4, 2), (6, 6), (6, 4), (6, 2)):
        for wanted in (None, {"hasOwner": False}):
            found = report(catalog, at=day(at), since=day(since), filter=wanted)["places"]
            assert found["totalCount"] == len(found["nodes"])
            sizes.add(found["totalCount"])
    assert sizes == {1, 2, 3}


def test_a_table_level_copy_stays_possible_after_its_edge_ends(catalog):
    catalog.submit(
        inventory(people(), {"name": "board", "kind": "dashboard"}, at=day(1)),
        event(day(2), ["people"], ["export", "board", "temporary", "wrong"], job="send"),
        event(day(2), ["export"], ["mailing"], job="mail"),
    )
    catalog.query('mutation { removeLineage(input: [{source: "people", target: "wrong"}]) { changed } }')
    catalog.submit(
        event(day(3), ["products"], ["export", "board", "temporary"], job="send"),
        event(day(4), outputs=[dropped("temporary")], job="tidy"),
    )
    assert possible(catalog, at=day(2, 12))["export"] == ("TABLE_LEVEL", "people")
    assert possible(catalog) == {"export": ("EDGE_ENDED", "people"), "mailing": ("BENEATH", "export")}


def test_the_command_follows_pages_and_keeps_cells_text(catalog, server_url):
    wide = {"name": "wide", "columns": [{"name": f"c{n}", "tags": ["pii"]} for n in range(1001)]}
    catalog.submit(inventory(wide, {"name": "=A1|<b>[x](y)", "tags": ["pii"]}))
    command = Command(CATALOG_URL=server_url)
    rows = list(csv.DictReader(io.StringIO(command("pii", "--format", "csv").stdout)))
    assert (len(rows), rows[0]["place"]) == (1004, "'=A1|<b>[x](y) (as a whole)")
    assert r"| =A1\|\<b\>\[x\](y) (as a whole) |" in command("pii", "--format", "markdown").stdout
    assert command.json("pii", "--as-of", "2020-01-01")["places"] == []
    assert "may still hold personal data" in command("pii", "--as-of", "2020-01-01").stdout


def test_a_report_that_shows_a_column_is_a_possible_place(catalog):
    people_name, speaker = DatasetName("default", "people"), Speaker("bi")
    uses = {
        "board": Lineage(flows=(ColumnFlow(people_name, "handle", None),), constants=("n",)),
        "counts": Lineage(flows=(ColumnFlow(people_name, "id", None),), constants=("n",)),
    }
    said = tuple(Said(DatasetName("default", name), speaker, each, day(2)) for name, each in uses.items())
    listed = ({"name": name, "columns": [{"name": "n", "type": "int"}]} for name in uses)
    catalog.submit(inventory(people(), *listed, at=day(1)), Record("bi", said))
    assert possible(catalog) == {"board": ("USES_COLUMN", "people")}
