"""Files that are read again: edits win, and what is gone is withdrawn unless that looks like a fault."""

from itertools import permutations

from catalog.model.records import Sweep
from tests.conftest import Catalog
from tests.fold.inputs import dataset, day, edges, event, inventory, read, sql_file


def owners(catalog, ref, at=None):
    return [owner["name"] for owner in read(catalog, ref, "owners { name }", at)["owners"]]


def listed(catalog, at=None):
    found = catalog.query(
        "query($at: DateTime) { datasets(asOf: $at) { nodes { name } } }", at=at and at.isoformat()
    )
    return [each["name"] for each in found["datasets"]["nodes"]]


def tables(count):
    return [{"name": f"t{number}"} for number in range(count)]


def test_an_unchanged_file_adds_nothing(catalog):
    files = [inventory({"name": "a", "owner": "red"}), sql_file("CREATE VIEW v AS SELECT x FROM a")]
    assert catalog.submit(*files).changed
    assert catalog.submit(*files).changed == 0


def test_an_edit_wins_although_last_seen_did_not_move(catalog):
    for owner in ("red", "blue", "red", "green"):
        catalog.submit(inventory({"name": "a", "owner": owner, "last_seen": day(5).isoformat()}))
        assert owners(catalog, "a") == [owner]
    assert owners(catalog, "a", day(6)) == ["red"]


def test_an_older_export_does_not_win_by_arriving_later(catalog):
    for number, owner in ((5, "new"), (2, "old")):
        receipt = catalog.submit(
            inventory({"name": "a", "owner": owner, "last_seen": day(number).isoformat()})
        )
    assert "kept as history" in receipt.notices[0].message
    assert (owners(catalog, "a"), owners(catalog, "a", day(3))) == (["new"], ["old"])


def test_an_inventory_outranks_a_later_harvest_until_it_withdraws(catalog):
    catalog.submit(inventory({"name": "a", "description": "ours"}, at=day(1)))
    catalog.submit(event(day(2), [], [dataset("a", documentation={"description": "theirs"})]))
    assert read(catalog, "a", "description") == {"description": "ours"}
    catalog.submit(inventory({"name": "a"}, at=day(3)))
    assert read(catalog, "a", "description") == {"description": "theirs"}


def test_what_a_later_version_leaves_out_is_withdrawn_in_any_order(new_database):
    versions = [
        inventory({"name": "a"}, {"name": "b", "owner": "red", "upstream": ["a"]}, at=day(1)),
        inventory({"name": "a"}, at=day(2)),
        inventory({"name": "a"}, {"name": "b"}, at=day(3)),
    ]
    for order in permutations(versions):
        with Catalog(new_database()) as catalog:
            for version in order:
                catalog.submit(version)
            assert [listed(catalog, day(number)) for number in (1, 2, 3)] == [["a", "b"], ["a"], ["a", "b"]]
            assert (edges(catalog, day(1)), edges(catalog), owners(catalog, "b")) == ({"a>b"}, set(), [])


def test_a_dataset_that_runs_use_outlives_its_inventory_entry(catalog):
    catalog.submit(inventory(*tables(3), at=day(1)), event(day(2), ["t1"]))
    catalog.submit(inventory(*tables(1), at=day(3)))
    assert listed(catalog) == ["t0", "t1"]


def test_an_empty_or_sharply_smaller_harvest_removes_nothing_unless_allowed(catalog):
    catalog.submit(inventory(*tables(8)))
    for count in (2, 0):
        (notice,) = catalog.submit(inventory(*tables(count))).notices
        assert "--allow-removals" in notice.message
        assert len(listed(catalog)) == 8
    assert catalog.submit(inventory(*tables(2), allow_removals=True)).notices == []
    assert listed(catalog) == ["t0", "t1"]


def test_a_harvest_with_a_bad_entry_removes_nothing(catalog):
    catalog.submit(inventory(*tables(3)))
    (notice,) = catalog.submit(inventory(*tables(2), {"owner": "nameless"})).notices
    assert "could not be read" in notice.message
    assert len(listed(catalog)) == 3


def test_a_sql_file_ends_the_edges_it_no_longer_states_unless_it_is_broken(catalog):
    both = "CREATE VIEW v AS SELECT x FROM a; CREATE VIEW w AS SELECT x FROM a"
    catalog.submit(sql_file(both))
    for broken in ("CREATE VIEW v AS SELECT x FROM a; CREATE VIEW w AS SELEKT ) x", ""):
        catalog.submit(sql_file(broken))
        assert edges(catalog) == {"a>v", "a>w"}
    catalog.submit(sql_file("CREATE VIEW v AS SELECT x FROM b"))
    assert edges(catalog) == {"b>v"}
    catalog.submit(sql_file(both))
    assert edges(catalog) == {"a>v", "a>w"}


def test_a_deleted_file_is_withdrawn_unless_most_of_the_folder_went_with_it(catalog):
    def read_folder(count):
        paths = tuple(f"sql/{n}.sql" for n in range(count))
        files = [sql_file(f"CREATE VIEW v{n} AS SELECT x FROM a", path=path) for n, path in enumerate(paths)]
        return catalog.submit(*files, Sweep("sql", "repo", "sql/", paths))

    read_folder(6)
    assert read_folder(5).ended["edges"] == 1
    assert read_folder(5).changed == 0
    assert "4 of its 5 files" in read_folder(1).notices[0].message
    assert len(edges(catalog)) == 5
    read_folder(6)
    assert len(edges(catalog)) == 6


def test_tracing_again_keeps_what_a_later_version_withdrew(catalog):
    def schema(at, *names):
        return event(at, [], [dataset("a", columns=list(names))])

    catalog.submit(schema(day(1), "x"), sql_file("CREATE VIEW v AS SELECT * FROM a", day(2)))
    catalog.submit(sql_file("CREATE VIEW w AS SELECT * FROM a", day(4)))
    catalog.submit(schema(day(3), "x", "y"))
    assert edges(catalog) == {"a>w"}


def test_a_file_that_is_commented_out_takes_back_its_edges_and_its_drops(catalog):
    catalog.submit(event(day(1), [], ["old"]), sql_file("CREATE VIEW v AS SELECT x FROM a; DROP TABLE old"))
    assert listed(catalog) == ["a", "v"]
    catalog.submit(sql_file("-- CREATE VIEW v AS SELECT x FROM a"))
    assert (edges(catalog), listed(catalog)) == (set(), ["a", "old", "v"])


def test_a_dataset_that_sql_reads_outlives_its_inventory_entry(catalog):
    catalog.submit(inventory(*tables(3), at=day(1)), sql_file("CREATE VIEW v AS SELECT x FROM t1", day(2)))
    catalog.submit(inventory(*tables(1), at=day(3)))
    assert listed(catalog) == ["t0", "t1", "v"]


def test_a_file_that_only_reads_says_so(catalog):
    assert "writes none" in catalog.submit(sql_file("SELECT x FROM a")).notices[0].message
