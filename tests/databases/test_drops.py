from catalog.ingest.rules import NameRules
from catalog.sources.databases.address import address_of
from catalog.sources.databases.scan import read_databases
from catalog.sources.options import Options
from tests.conftest import Catalog
from tests.sources.reading import write


def test_a_dropped_table_is_dropped_whoever_else_names_it(shop, tmp_path):
    shop.run("""
        CREATE TABLE src (x int);
        CREATE TABLE dst (x int);
        CREATE PROCEDURE fill() LANGUAGE plpgsql AS $$ BEGIN INSERT INTO dst SELECT x FROM src; END $$;
    """)
    write(tmp_path / "report.sql", f"CREATE VIEW v AS SELECT x FROM {shop.prefix}public.src")
    both = (tmp_path, "--namespace", "postgres://localhost", "--origin", "ours", "--allow-removals")
    shop.scan(*both)
    assert (shop.scan(*both)["changed"], shop.dropped()) == (False, set())
    shop.run("DROP TABLE src")
    assert shop.warnings(*both) == ["public.fill: it names src, which this database does not have"]
    assert (shop.dropped(), "public.src > public.dst" in shop.edges()) == ({"public.src"}, True)
    shop.run("CREATE TABLE src (x int)")
    shop.scan(*both)
    assert shop.dropped() == set()


def test_dropping_one_of_the_tables_behind_a_rewritten_name_drops_nothing(shop, new_database, tmp_path):
    rules = write(tmp_path / "rules.yml", "datasets: {rewrite: [{match: '_[0-9]+$', to: ''}]}")
    with Catalog(new_database(), NameRules.load(rules)) as catalog:
        for script in ("CREATE TABLE t_1 (x int); CREATE TABLE t_2 (x int)", "DROP TABLE t_1"):
            shop.run(script)
            catalog.submit(*read_databases([address_of(shop.source)], Options()))
        assert catalog.query('{ dataset(ref: "t") { status } }') == {"dataset": {"status": "ACTIVE"}}
        assert catalog.rebuild() == 0
