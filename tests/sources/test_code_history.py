import pytest

from catalog.model.diffs import unified_diff
from tests.fold.inputs import day, derived_rows, event
from tests.fold.inputs import read as read_dataset
from tests.sources.gitting import Git, march, needs_git
from tests.sources.reading import read, write

FIRST = "CREATE TABLE rpt.sales AS\nSELECT o.amount AS total\nFROM stg.orders o\n"
SECOND = FIRST.replace("o.amount", "o.net")
THIRD = FIRST.replace("o.amount", "o.gross")
VERSIONS = """codeVersions { totalCount nodes {
    number changedAt file text diff commit { sha author email message repository path url } } }"""
BEHIND_THE_EDGE = "upstreamEdges { nodes { claims { file codeVersion { text commit { sha author } } } } }"


def ingest(catalog, folder, **options):
    receipt = catalog.submit(*read(folder, **options).clean.items)
    assert receipt.rejections == []
    return receipt


def versions(catalog, at=None):
    return read_dataset(catalog, "rpt.sales", VERSIONS, at)["codeVersions"]["nodes"]


def claim(catalog, at=None):
    return read_dataset(catalog, "rpt.sales", BEHIND_THE_EDGE, at)["upstreamEdges"]["nodes"][0]["claims"][0]


@pytest.fixture
def git(tmp_path):
    return Git(tmp_path / "etl")


@needs_git
def test_one_ingest_gives_the_commit_behind_an_edge_and_the_earlier_versions(catalog, git):
    write(git.folder / "sql/my sales.sql", FIRST)
    first = git.commit("Add sales", march(1))
    write(git.folder / "sql/my sales.sql", SECOND.replace("\n", "\r\n").encode("utf-16"))
    second = git.commit("Use net amounts", march(5), author="bo")
    write(git.folder / "README", "notes")
    git.commit("Unrelated", march(6))
    ingest(catalog, git.folder / "sql")

    assert claim(catalog) == {
        "file": "sql/my sales.sql",
        "codeVersion": {"text": SECOND, "commit": {"sha": second, "author": "bo"}},
    }
    new, old = versions(catalog)
    assert new["commit"] == {
        "sha": second,
        "author": "bo",
        "email": "bo@example.com",
        "message": "Use net amounts",
        "repository": "github.com/acme/etl",
        "path": "sql/my sales.sql",
        "url": f"https://github.com/acme/etl/blob/{second}/sql/my%20sales.sql",
    }
    assert (new["number"], new["changedAt"]) == (2, march(5).isoformat())
    assert "-SELECT o.amount AS total\n+SELECT o.net AS total\n" in new["diff"]
    assert (old["text"], old["diff"], old["commit"]["sha"]) == (FIRST, None, first)
    assert ingest(catalog, git.folder / "sql").changed == 0
    assert catalog.rebuild() == 0


@needs_git
def test_an_edit_has_no_commit_until_it_is_committed(catalog, git):
    write(git.folder / "sales.sql", FIRST)
    first = git.commit("Add sales", march(1))
    ingest(catalog, git.folder)
    write(git.folder / "sales.sql", SECOND)
    ingest(catalog, git.folder)
    assert [each["commit"] and each["commit"]["sha"] for each in versions(catalog)] == [None, first]
    assert claim(catalog, march(2))["codeVersion"]["text"] == FIRST

    second = git.commit("Use net amounts", None)
    ingest(catalog, git.folder)
    assert [each["commit"]["sha"] for each in versions(catalog)] == [second, first]


@needs_git
def test_commits_of_one_second_keep_their_order(catalog, git):
    for text in (FIRST, SECOND, THIRD, FIRST):
        write(git.folder / "sales.sql", text)
        git.commit("Change", march(1))
    ingest(catalog, git.folder)
    assert [each["text"] for each in versions(catalog)] == [FIRST, THIRD, SECOND, FIRST]


@needs_git
def test_a_merged_change_is_credited_to_its_author_and_dated_by_the_merge(catalog, git):
    write(git.folder / "sales.sql", FIRST)
    git.commit("Add sales", march(1))
    git("switch", "-c", "net")
    write(git.folder / "sales.sql", SECOND)
    written = git.commit("Use net amounts", march(2), author="bo")
    git("switch", "main")
    git("merge", "--no-ff", "-m", "Merge", "net", at=march(9), author="bot")
    ingest(catalog, git.folder)
    new, _ = versions(catalog)
    assert (new["commit"]["sha"], new["commit"]["author"]) == (written, "bo")
    assert new["changedAt"] == march(9).isoformat()


@needs_git
def test_a_shallow_clone_blames_nobody_for_what_it_cannot_see(catalog, git, tmp_path):
    write(git.folder / "sales.sql", FIRST)
    git.commit("Add sales", march(1))
    write(git.folder / ".notes", "")
    git.commit("Unrelated", march(2), author="bo")
    git("clone", "--depth", "1", git.folder.as_uri(), str(tmp_path / "clone"))
    ingest(catalog, tmp_path / "clone")
    assert claim(catalog)["codeVersion"] == {"text": FIRST, "commit": None}


@needs_git
def test_a_secret_that_an_earlier_commit_held_is_not_stored(catalog, git):
    write(git.folder / "sales.sql", f"CREATE USER etl PASSWORD 'hunter2';\n{FIRST}")
    git.commit("Connect to postgres://etl:hunter2@db/shop", march(1))
    write(git.folder / "sales.sql", FIRST)
    git.commit("Remove the password", march(2))
    ingest(catalog, git.folder)
    assert "-CREATE USER etl" in versions(catalog)[0]["diff"]
    assert catalog.sql("SELECT id FROM statements WHERE body LIKE '%hunter2%'") == []


def test_a_file_outside_git_has_the_versions_that_were_ingested(catalog, tmp_path):
    for number, text in enumerate((FIRST, FIRST, SECOND), 1):
        ingest(catalog, write(tmp_path / "sales.sql", text), at=march(number))
    assert [(each["text"], each["commit"]) for each in versions(catalog)] == [(SECOND, None), (FIRST, None)]
    assert [each["text"] for each in versions(catalog, march(2))] == [FIRST]


def test_a_jobs_versions_come_from_its_runs_in_any_order(catalog):
    location = {
        "version": "c0ffee1",
        "repoUrl": "https://gitlab.example.com/data/etl.git",
        "path": "sales.sql",
    }
    first, second = FIRST.strip(), SECOND.strip()
    for number, text in ((3, second), (1, first), (4, first), (2, first)):
        facets = {"sourceCodeLocation": location} if text == second else {}
        catalog.submit(event(day(number), ["stg.orders"], ["rpt.sales"], sql={"query": text}, **facets))
    query = """query ($after: String) { job(ref: "load") { code codeVersions(first: 2, after: $after) {
        totalCount pageInfo { endCursor } nodes { changedAt text job { name } commit { url author } } } } }"""
    job = catalog.query(query)["job"]
    page = job["codeVersions"]
    rest = catalog.query(query, after=page["pageInfo"]["endCursor"])["job"]["codeVersions"]
    found = page["nodes"] + rest["nodes"]
    assert (job["code"], page["totalCount"]) == (first, 3)
    assert [(each["changedAt"], each["text"]) for each in found] == [
        (day(4).isoformat(), first),
        (day(3).isoformat(), second),
        (day(1).isoformat(), first),
    ]
    url = "https://gitlab.example.com/data/etl/-/blob/c0ffee1/sales.sql"
    assert (found[1]["job"], found[1]["commit"]) == ({"name": "load"}, {"url": url, "author": None})
    before = derived_rows(catalog)
    assert (catalog.rebuild(), derived_rows(catalog)) == (0, before)


def test_a_diff_has_a_hunk_for_each_distant_change():
    before = [f"line {number}" for number in range(1, 21)]
    after = ["new", *before[:14], *before[15:]]
    assert unified_diff("\n".join(before), "\n".join(after)).splitlines() == [
        "@@ -1,3 +1,4 @@",
        "+new",
        *(f" {line}" for line in before[:3]),
        "@@ -12,7 +13,6 @@",
        *(f" {line}" for line in before[11:14]),
        "-line 15",
        *(f" {line}" for line in before[15:18]),
    ]
    assert unified_diff("", "a") == "@@ -0,0 +1,1 @@\n+a\n"
    assert unified_diff("a", "a") == ""
