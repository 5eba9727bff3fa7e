from tests.fold.inputs import columns, edges, read, sql_file
from tests.identity.stored import dataset_names
from tests.query_logs.logs import column_readers, ingest, minute, readers, row

DAY = 24 * 60
ROWS = [
    row("SELECT x FROM a WHERE y = 1", 0),
    row("SELECT x FROM a WHERE y = 2", 0),
    row("SELECT x FROM a WHERE y = 3", 30),
    row("SELECT a.x, b.z FROM a JOIN b ON a.k = b.k", 10, "bo"),
    row("SELECT count(*) FROM a", DAY, "cy"),
    row("SELECT x FROM a", 5, "di", status="FAILED"),
    row("SELECT table_name FROM information_schema.tables", 6),
]
ALL = [("cy", 1), ("ana", 3), ("bo", 1)]


def purge(catalog, name):
    catalog.query(
        f'mutation {{ purgeDatasets(input: [{{urn: "urn:dataset:default:{name}"}}]) {{ datasets }} }}'
    )


def test_readers_of_a_dataset_and_its_columns(catalog, tmp_path):
    assert ingest(catalog, tmp_path, ROWS).notices == []
    assert dataset_names(catalog) == {"a", "b"}
    assert readers(catalog, "a") == ALL
    assert column_readers(catalog, "a.x") == [("ana", 3), ("bo", 1)]
    assert column_readers(catalog, "a.Y") == [("ana", 3)]
    assert readers(catalog, "a", at=minute(10)) == [("bo", 1), ("ana", 2)]
    assert readers(catalog, "a", since=minute(11), at=minute(60)) == [("ana", 1)]
    assert read(catalog, "a", "lastReadAt")["lastReadAt"] == minute(DAY).isoformat()
    assert read(catalog, "a", "lastReadAt", minute(29))["lastReadAt"] == minute(10).isoformat()
    first = read(catalog, "a", "readers(first: 1) { totalCount pageInfo { endCursor } }")["readers"]
    assert first["totalCount"] == 3
    after = first["pageInfo"]["endCursor"]
    following = f'readers(first: 1, after: "{after}") {{ nodes {{ firstReadAt lastReadAt }} }}'
    assert read(catalog, "a", following)["readers"]["nodes"] == [
        {"firstReadAt": minute(0).isoformat(), "lastReadAt": minute(30).isoformat()}
    ]


def test_a_read_does_not_overrule_a_complete_schema(catalog, tmp_path):
    catalog.submit(sql_file("CREATE TABLE a (x INT, unread INT)", minute(-5)))
    ingest(catalog, tmp_path, ROWS)
    assert set(columns(catalog, "a")) == {"x", "unread"}
    assert column_readers(catalog, "a.unread") == []


def test_nothing_counts_twice_under_another_origin(catalog, tmp_path):
    ingest(catalog, tmp_path, ROWS, origin="one")
    ingest(catalog, tmp_path, ROWS[:4], origin="two")
    assert readers(catalog, "a") == ALL
    catalog.query('mutation { purgeOrigins(input: [{origin: "one"}]) { datasets } }')
    assert readers(catalog, "a") == ALL[1:]


def test_a_merge_joins_readers_until_it_is_undone(catalog, tmp_path):
    ingest(catalog, tmp_path, [*ROWS, row("SELECT x FROM b", 2, "")])
    catalog.query('mutation { mergeDatasets(input: [{ref: "b", sameAs: "a"}]) { changed } }')
    assert readers(catalog, "a") == [*ALL, (None, 1)]
    assert column_readers(catalog, "a.x")[-1] == (None, 1)
    catalog.query('mutation { unmergeDatasets(input: [{ref: "b", sameAs: "a"}]) { changed } }')
    assert readers(catalog, "a") == ALL


def test_a_purge_takes_the_reads(catalog, tmp_path):
    ingest(catalog, tmp_path, [*ROWS, row("INSERT INTO c (x) SELECT x FROM a")])
    purge(catalog, "a")
    assert catalog.rebuild() == 0
    assert dataset_names(catalog) == {"b", "c"}
    assert edges(catalog) == set()
    assert readers(catalog, "b") == [("bo", 1)]
    assert not catalog.sql("SELECT 1 FROM executions WHERE user_name = 'cy'")
    ingest(catalog, tmp_path, ROWS)
    assert readers(catalog, "a") == ALL
    catalog.query('mutation { purgeNamespaces(input: [{namespace: "default"}]) { datasets } }')
    assert not catalog.sql("TABLE query_reads")
    assert not catalog.sql("SELECT 1 FROM executions WHERE user_name IN ('bo', 'cy')")
