from datetime import UTC, datetime

import pytest

from tests.curation.mutating import names, once, refusal
from tests.fold.inputs import day, inventory, read


def listing(*datasets, at=None):
    tagged = [
        {"name": name, "tags": ["old"], "columns": [{"name": "c", "tags": ["old"]}]} for name in datasets
    ]
    return inventory(*tagged, at=at, tags=[{"name": "old", "description": "Kept"}])


def tags_of(catalog, ref, at=None):
    found = read(catalog, ref, "tags { name } columns { nodes { tags { name } } }", at)
    return names(found["tags"]) + names(found["columns"]["nodes"][0]["tags"])


def all_tags(catalog):
    return catalog.query("{ tags { nodes { name description } } }")["tags"]["nodes"]


def term(catalog, name, selection):
    return catalog.query(f'{{ glossaryTerm(name: "{name}") {{ {selection} }} }}')["glossaryTerm"]


def test_a_rename_holds_for_sources_that_keep_the_old_name(catalog):
    catalog.submit(listing("a", at=day(1)))
    once(catalog, "renameTags", {"name": "OLD", "newName": "new"})
    catalog.submit(listing("a", "b"))
    assert tags_of(catalog, "a") == tags_of(catalog, "b") == ["new", "new"]
    assert tags_of(catalog, "a", day(2)) == ["old", "old"]
    assert all_tags(catalog) == [{"name": "new", "description": "Kept"}]
    assert catalog.query('{ search(query: "old", kinds: [TAG]) { totalCount } }')["search"]["totalCount"] == 0
    once(catalog, "annotate", {"ref": "a", "removeTags": ["new"]})
    once(catalog, "renameTags", {"name": "new", "newName": "old"})
    assert (tags_of(catalog, "a"), tags_of(catalog, "b")) == (["old"], ["old", "old"])
    assert catalog.rebuild() == 0


def test_a_deleted_tag_stays_deleted_and_its_name_can_start_afresh(catalog):
    catalog.submit(listing("a", at=day(1)))
    once(catalog, "annotate", {"ref": "a", "addTags": ["old"]})
    once(catalog, "deleteTags", {"name": "old"})
    catalog.submit(listing("a", "b", at=datetime.now(UTC)))
    assert (tags_of(catalog, "a"), tags_of(catalog, "b"), all_tags(catalog)) == ([], [], [])
    once(catalog, "annotate", {"ref": "a", "addTags": ["old"]})
    assert (tags_of(catalog, "a"), tags_of(catalog, "b")) == (["old"], [])
    assert catalog.rebuild() == 0


def test_renaming_onto_an_owner_joins_them(catalog):
    catalog.submit(inventory({"name": "a", "owner": "dataops"}, {"name": "b", "owner": "data.ops"}))
    once(catalog, "putOwners", {"name": "dataops", "email": "ops@example.com"})
    once(catalog, "renameOwners", {"name": "dataops", "newName": "data.ops"})
    assert catalog.query("{ owners { nodes { name email datasets { totalCount } } } }")["owners"][
        "nodes"
    ] == [{"name": "data.ops", "email": "ops@example.com", "datasets": {"totalCount": 2}}]


def test_owners_have_teams_and_contacts(catalog):
    contacts = [{"channel": "slack", "address": "#on-call"}, {"channel": "pager", "address": "42"}]
    once(
        catalog,
        "putOwners",
        {"name": "on-call", "email": "a@example.com", "contacts": contacts, "teams": ["data"]},
    )
    once(catalog, "putOwners", {"name": "on-call", "contacts": contacts[:1]})
    found = catalog.query(
        '{ owner(name: "data") { kind members { nodes { email contacts { channel address } } } } }'
    )
    assert found["owner"] == {
        "kind": "TEAM",
        "members": {"nodes": [{"email": "a@example.com", "contacts": contacts[:1]}]},
    }
    once(catalog, "deleteOwners", {"name": "data"})
    assert catalog.query("{ owners { nodes { teams { totalCount } } } }")["owners"]["nodes"] == [
        {"teams": {"totalCount": 0}}
    ]


def test_the_glossary_keeps_its_shape_through_edits(catalog):
    catalog.submit(inventory(glossary=[{"name": "Revenue", "synonyms": ["Sales", "Takings"]}]))
    once(
        catalog,
        "putGlossaryTerms",
        {"name": "Net", "parent": "Revenue", "related": ["Refund"]},
        {"name": "Revenue", "definition": "Money in", "synonyms": ["Sales", "Turnover"]},
    )
    once(catalog, "renameGlossaryTerms", {"name": "Revenue", "newName": "Income"})
    assert term(catalog, "net", "parent { name definition synonyms }")["parent"] == {
        "name": "Income",
        "definition": "Money in",
        "synonyms": ["Sales", "Turnover"],
    }
    assert names(term(catalog, "Refund", "related { nodes { name } }")["related"]) == ["Net"]
    once(catalog, "putGlossaryTerms", {"name": "Refund", "related": []})
    once(catalog, "deleteGlossaryTerms", {"name": "Income"})
    assert term(catalog, "Net", "parent { name } related { totalCount }") == {
        "parent": None,
        "related": {"totalCount": 0},
    }
    assert catalog.rebuild() == 0


@pytest.mark.parametrize(
    ("name", "inputs", "words"),
    [
        ("putGlossaryTerms", [{"name": "a", "parent": "b"}, {"name": "b", "parent": "a"}], "loop"),
        ("putGlossaryTerms", [{"name": "a", "related": ["A"]}], "itself"),
        ("putOwners", [{"name": "a", "contacts": [{"channel": "x", "address": "1"}] * 2}], "of its own"),
        ("putTags", [{"name": ""}], "is empty"),
        ("deleteTags", [{"name": "missing"}], "No tag matches"),
        ("renameOwners", [{"name": "missing", "newName": "b"}], "No owner matches"),
    ],
)
def test_what_makes_no_sense_is_refused(catalog, name, inputs, words):
    assert words in refusal(catalog, name, *inputs)[1]


def test_a_term_is_not_renamed_onto_one_beneath_it(catalog):
    once(catalog, "putGlossaryTerms", {"name": "b", "parent": "a"}, {"name": "c", "parent": "b"})
    assert "loop" in refusal(catalog, "renameGlossaryTerms", {"name": "a", "newName": "c"})[1]
