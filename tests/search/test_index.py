from itertools import permutations

from catalog.ingest import refold
from catalog.store.reads.snapshot import Snapshot
from catalog.store.search import index
from tests.conftest import Catalog
from tests.search.helpers import declare, inventory, names, search

BEFORE = {"name": "stg.orders", "description": "Provisional.", "tags": ["draft"], "columns": {"fax": "text"}}
AFTER = {"name": "stg.orders", "description": "Audited.", "columns": {"mobile": "text"}}


def contents(catalog):
    tables = ("search_entries", "search_texts", "(SELECT word FROM search_words WHERE in_use)")
    return [sorted(row[0] for row in catalog.sql(f"SELECT t::text FROM {table} t")) for table in tables]


def test_what_is_withdrawn_is_no_longer_found(catalog):
    declare(catalog, BEFORE)
    assert all(names(catalog, word) for word in ("provisional", "draft", "fax"))
    declare(catalog, AFTER, day=2)
    assert not any(names(catalog, word) for word in ("provisional", "draft", "fax"))
    assert names(catalog, "audtied") == ["stg.orders"]
    declare(catalog, BEFORE, day=3)
    assert names(catalog, "provisoinal") == ["stg.orders"]


def test_a_dataset_is_indexed_again_only_when_a_text_changes(catalog, monkeypatch):
    def table(description="Old.", column_description="Old.", column_type="text", **more):
        column = {"name": "fax", "type": column_type, "description": column_description}
        return {"name": "orders", "description": description, "columns": [column], **more}

    declare(catalog, table())
    indexed, reindex = set(), refold.reindex
    monkeypatch.setattr(
        refold, "reindex", lambda *args, **ids: indexed.update(ids["dataset_ids"]) or reindex(*args, **ids)
    )
    declare(catalog, table(column_type="int", owner="finance"), day=2)
    assert not indexed
    assert names(catalog, "finance", kinds=["DATASET"]) == ["orders"]
    declare(catalog, table(column_description="Obsolete."), day=3)
    assert indexed and names(catalog, "obsolete") == ["fax"]
    declare(catalog, table("Audited.", "Obsolete."), day=4)
    assert names(catalog, "audited") == ["orders"]
    declare(catalog, table("Audited.", "Obsolete.", display_name="Ledger"), day=5)
    assert names(catalog, "ledger") == ["orders"]


def test_a_term_is_found_while_it_is_a_parent(catalog):
    declare(catalog, glossary=[{"name": "Churn", "parent": "Loyalty"}])
    assert names(catalog, "loyalty") == ["Loyalty"]
    declare(catalog, glossary=[{"name": "Churn"}], day=2)
    assert names(catalog, "loyalty") == []


def test_merged_names_are_one_hit_until_they_part(catalog):
    declare(catalog, "a.stock", "b.stock")
    declare(catalog, aliases=[["a.stock", "b.stock"]], file="aliases.yml")
    assert names(catalog, "stock") == names(catalog, "b.stock") == ["a.stock"]
    declare(catalog, "a.stock", file="aliases.yml", day=2)
    assert names(catalog, "stock") == ["a.stock", "b.stock"]


def test_the_index_does_not_depend_on_arrival_order(new_database):
    versions = [
        inventory(BEFORE),
        inventory(AFTER, day=2),
        inventory(aliases=[["stg.orders", "dwh.stg.purchases"]], file="aliases.yml"),
    ]
    outcomes = []
    for order in permutations(versions):
        with Catalog(new_database()) as catalog:
            for items in order:
                catalog.submit(*items)
            outcomes.append(contents(catalog))
    assert all(outcomes[0]) and all(outcome == outcomes[0] for outcome in outcomes)


def test_a_word_is_not_kept_in_use_by_a_name_with_the_same_letters(catalog, monkeypatch):
    monkeypatch.setattr(index, "SAMPLED_PERCENT", 100)
    kept = [{"name": "stg.orders", "columns": ["customer_id"]}]
    declare(catalog, *kept, {"name": "stg.visits", "columns": ["customerid", "customer"]})
    declare(catalog, *kept, {"name": "stg.visits", "columns": ["day"]}, day=2)
    words = {row[0] for row in catalog.sql("SELECT word FROM search_words WHERE in_use")}
    assert words == {"stg", "orders", "visits", "customer", "id", "day"}


def test_a_rebuild_restores_the_index(catalog):
    declare(catalog, BEFORE, edges=[{"source": "raw.orders", "target": "stg.orders", "job": "clean"}])
    before = contents(catalog)
    for table in ("search_entries", "search_texts", "search_words"):
        catalog.sql(f"TRUNCATE {table}")
    catalog.rebuild()
    assert contents(catalog) == before


def test_each_server_sees_new_words_at_once_and_only_its_own_databases(new_database):
    url = new_database()
    with Catalog(url) as writer, Catalog(url) as reader, Catalog(new_database()) as other:
        declare(other, {"name": "a", "description": "Seven quite different words, some more unusual."})
        assert names(other, "unusaul") == ["a"]
        assert names(reader, "invioces") == []
        declare(writer, {"name": "b", "description": "Invoices"})
        assert names(reader, "invioces") == ["b"]


def test_names_of_any_length_fit(catalog):
    name = "_".join(f"part{n}" for n in range(300))
    declare(catalog, {"name": name, "description": "語" * 30_000, "columns": ["x" * 900]})
    assert names(catalog, "part299") == [name]


def test_statements_do_not_grow_with_the_hits(catalog, monkeypatch):
    lone = {"name": "lone.walrus", "columns": ["walrus"]}
    declare(catalog, lone, *({"name": f"s{n}.herd_cows", "columns": ["cow"]} for n in range(30)))
    statements, connection = [], Snapshot.connection
    monkeypatch.setattr(Snapshot, "connection", lambda self: statements.append(1) or connection(self))

    def cost(query):
        statements.clear()
        return search(catalog, query)["totalCount"], len(statements)

    (few, for_few), (many, for_many) = cost("walrus"), cost("cow")
    assert (few, many) == (2, 60)
    assert for_few == for_many > 0
