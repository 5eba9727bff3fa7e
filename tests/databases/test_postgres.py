import asyncio
import re

import asyncpg
import pytest

from catalog.sources.databases import contents, postgres_catalog, profiling
from catalog.sources.databases.address import ScanError, address_of
from catalog.sources.databases.postgres import open_postgres
from tests.postgres import run_sql
from tests.sources.reading import write

TABLES = """
CREATE SCHEMA mart;
CREATE TABLE customers (id int PRIMARY KEY, email varchar(80) UNIQUE, region text, code text);
CREATE UNIQUE INDEX ON customers (region, code) INCLUDE (email);
CREATE UNIQUE INDEX ON customers (code) WHERE id > 0;
CREATE TABLE orders (id int, customer_id int REFERENCES customers, total numeric(9, 2));
CREATE VIEW mart.spend (who, spent) AS
    SELECT c.email, sum(o.total) FROM orders o JOIN customers c ON c.id = o.customer_id GROUP BY 1;
CREATE MATERIALIZED VIEW mart.top AS SELECT * FROM mart.spend WHERE spent > 9;
"""
PARTITIONS = """
CREATE TABLE events (id int, day date, kind text, PRIMARY KEY (id, day)) PARTITION BY RANGE (day);
CREATE TABLE a_2025 PARTITION OF events FOR VALUES FROM ('2025-01-01') TO ('2026-01-01');
CREATE SCHEMA old;
CREATE TABLE old.a_2024 PARTITION OF events FOR VALUES FROM ('2024-01-01') TO ('2025-01-01')
    PARTITION BY HASH (id);
CREATE TABLE old.a_2024_0 PARTITION OF old.a_2024 FOR VALUES WITH (MODULUS 1, REMAINDER 0);
INSERT INTO events SELECT n, date '2024-12-25' + n, 'x' FROM generate_series(1, 30) n;
ANALYZE a_2025, old.a_2024_0;
CREATE TABLE a_2026 PARTITION OF events FOR VALUES FROM ('2026-01-01') TO ('2027-01-01');
"""


def test_tables_views_comments_and_keys(shop):
    shop.run(TABLES)
    shop.run("""
        COMMENT ON TABLE customers IS 'Who buys';
        COMMENT ON COLUMN customers.email IS 'Where to write';
        CREATE FOREIGN DATA WRAPPER elsewhere;
        CREATE SERVER far FOREIGN DATA WRAPPER elsewhere;
        CREATE FOREIGN TABLE remote (x int) SERVER far;
        CREATE TABLE of_extension (x int);
        ALTER EXTENSION plpgsql ADD TABLE of_extension;
    """)
    result = shop.command("ingest", shop.source, "--strict")
    assert result.stdout.startswith("Read 1 database (3 tables, 2 views).\nAdded 5 datasets")
    found = shop.datasets()
    assert {name: each["kind"] for name, each in found.items()} == {
        "public.customers": "TABLE",
        "public.orders": "TABLE",
        "public.remote": "TABLE",
        "mart.spend": "VIEW",
        "mart.top": "VIEW",
    }
    customers = found["public.customers"]
    assert (customers["namespace"], customers["description"]) == ("postgres://localhost:5432", "Who buys")
    email = {"name": "email", "dataType": "character varying(80)", "description": "Where to write"}
    assert customers["columns"]["email"] == email
    assert customers["properties"] == {"primary_key": "id", "unique_keys": "(email); (region, code)"}
    referred = f"(customer_id) -> {shop.prefix}public.customers (id)"
    assert found["public.orders"]["properties"] == {"foreign_keys": referred}
    assert found["mart.top"]["properties"] == {"table_type": "materialized view"}
    assert found["mart.spend"]["lineageStatus"] == "TRACED"
    assert shop.flows() == {
        "public.customers.email > mart.spend.who",
        "public.orders.total > mart.spend.spent",
        "mart.spend.who > mart.top.who",
        "mart.spend.spent > mart.top.spent",
    }
    assert "public.customers > public.orders" not in shop.edges()


def test_a_rescan_records_changes_and_an_unchanged_one_nothing(shop):
    shop.run(TABLES + "COMMENT ON COLUMN orders.id IS 'Soon gone';\nINSERT INTO orders VALUES (1);\nANALYZE")
    shop.scan()
    assert shop.scan()["changed"] is False
    shop.run("""
        DROP MATERIALIZED VIEW mart.top;
        ALTER TABLE customers DROP region, ADD born date, ALTER code TYPE varchar(3);
        COMMENT ON COLUMN orders.id IS NULL;
        ALTER VIEW mart.spend RENAME who TO address;
    """)
    shop.scan()
    assert shop.dropped() == {"mart.top"}
    assert shop.flows() == {
        "public.customers.email > mart.spend.address",
        "public.orders.total > mart.spend.spent",
    }
    assert shop.datasets()["public.orders"]["columns"]["id"]["description"] is None
    history = shop.query("""{
      customers: dataset(ref: "customers") { schemaHistory { nodes { changes { kind column } } } }
      spend: dataset(ref: "spend") { codeVersions { nodes { file text } } }
    }""")
    changes = [each["changes"] for each in history["customers"]["schemaHistory"]["nodes"]]
    expected = [("RETYPED", "code"), ("ADDED", "born"), ("REMOVED", "region")]
    assert [{"kind": kind, "column": column} for kind, column in expected] in changes
    new, old = history["spend"]["codeVersions"]["nodes"]
    assert (new["file"], "AS address" in new["text"], "AS who" in old["text"]) == ("mart.spend", True, True)
    shop.run("CREATE TABLE mart.top (x int)")
    shop.scan()
    assert (shop.dropped(), shop.datasets()["mart.top"]["kind"]) == (set(), "TABLE")


def test_a_narrower_scan_drops_only_what_is_gone(shop):
    shop.run(TABLES + "CREATE TABLE scratch (x int)")
    shop.scan("--include", "PUBLIC", "--exclude", "scr*")
    assert set(shop.datasets()) == {"public.customers", "public.orders"}
    shop.scan()
    edges = shop.edges()
    shop.run("DROP TABLE scratch")
    assert shop.warnings("--include", "public.*", "--include", "nope")[0].endswith(
        "--include nope matches nothing"
    )
    assert (shop.dropped(), shop.edges()) == ({"public.scratch"}, edges)


def test_a_sharp_loss_needs_allow_removals(shop):
    shop.run(TABLES)
    shop.scan()
    shop.run("DROP TABLE orders CASCADE")
    assert "--allow-removals" in shop.warnings()[0]
    assert shop.dropped() == set()
    shop.scan("--allow-removals")
    assert (shop.dropped(), shop.edges()) == ({"public.orders", "mart.spend", "mart.top"}, set())


@pytest.mark.parametrize("options", [(), ("--origin", "warehouse")])
def test_two_databases_do_not_withdraw_each_other(shop, empty_database_url, options):
    script = "CREATE TABLE t (x int);\nCREATE VIEW v AS TABLE t"
    shop.run(script)
    shop.scan(*options)
    shop.source = empty_database_url
    shop.run(script)
    shop.scan(*options, "--allow-removals")
    assert (len(shop.datasets()), shop.dropped(), len(shop.edges())) == (4, set(), 2)


def test_partitions_fold_into_their_table(shop):
    shop.run(PARTITIONS)
    shop.run("""
        CREATE VIEW two_years AS SELECT a_2025.id, a_2024_0.kind FROM a_2025, ONLY old.a_2024_0;
        CREATE TABLE feed (id int, day date);
        CREATE PROCEDURE load() LANGUAGE plpgsql AS $$ BEGIN
            DROP TABLE a_2026;
            CREATE TABLE a_2027 PARTITION OF events DEFAULT;
            TRUNCATE a_2025, old.a_2024;
            INSERT INTO a_2025 (id, day) SELECT id, day FROM feed;
        END $$;
    """)
    assert shop.warnings() == []
    found = shop.datasets()
    assert (set(found), shop.dropped()) == ({"public.events", "public.two_years", "public.feed"}, set())
    assert found["public.events"]["properties"]["partition_key"] == "RANGE (day)"
    assert shop.measured("public.events") == {"estimated_row_count": 30}
    assert shop.flows() == {
        "public.events.id > public.two_years.id",
        "public.events.kind > public.two_years.kind",
        "public.feed.id > public.events.id",
        "public.feed.day > public.events.day",
    }


def test_routines_that_write_are_jobs(shop):
    shop.run("""
        CREATE SCHEMA a;
        CREATE SCHEMA b;
        CREATE TABLE src (x int);
        CREATE TABLE b.src (x int);
        CREATE TABLE a.dst (x int);
        CREATE TABLE dst (x int);
        CREATE TABLE third (x int);
        CREATE PROCEDURE fill() SET search_path = a, b LANGUAGE plpgsql AS $$
            #variable_conflict use_column
            DECLARE dst int; BEGIN SELECT 1 INTO dst;
            CREATE TEMP TABLE third AS SELECT x FROM src; INSERT INTO dst SELECT x FROM third; END $$;
        COMMENT ON PROCEDURE fill() IS 'Fills it';
        CREATE FUNCTION fill(n int) RETURNS void LANGUAGE sql AS $$
            WITH src AS (SELECT x FROM src) INSERT INTO dst SELECT x + n FROM src $$;
        CREATE PROCEDURE b.copy() LANGUAGE sql BEGIN ATOMIC INSERT INTO third SELECT x FROM a.dst; END;
        CREATE FUNCTION total() RETURNS int LANGUAGE sql AS 'SELECT x FROM src FOR UPDATE';
        CREATE PROCEDURE dynamic(t text) LANGUAGE plpgsql AS $$
            BEGIN EXECUTE 'TRUNCATE ' || t; END $$;
    """)
    (warning,) = shop.warnings()
    assert re.match(r"public.dynamic: line 4: Dynamic SQL", warning)
    assert shop.flows() == {
        "b.src.x > a.dst.x",
        "public.src.x > public.dst.x",
        "a.dst.x > public.third.x",
    }
    jobs = shop.jobs()
    assert set(jobs) == {"public.fill()", "public.fill(integer)", "b.copy", "public.dynamic"}
    fill = jobs["public.fill()"]
    assert (fill["description"], fill["inputs"], fill["outputs"]) == ("Fills it", {"b.src"}, {"a.dst"})
    assert "INSERT INTO dst SELECT x FROM third" in fill["code"]
    assert shop.scan()["changed"] is False
    shop.run("DROP PROCEDURE b.copy")
    shop.scan()
    assert (shop.edges(), shop.dropped()) == ({"b.src > a.dst", "public.src > public.dst"}, set())


def test_a_trigger_carries_its_tables_columns(shop):
    shop.run(PARTITIONS)
    shop.run("""
        CREATE TABLE audit (op text, id int, was jsonb);
        CREATE TABLE prices (id int, price int);
        CREATE TABLE copies (id int, price int);
        CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS $$
            BEGIN IF NEW.id > 0 THEN INSERT INTO audit (op, id) VALUES (TG_OP, NEW.id); END IF;
            RETURN NEW; END $$;
        CREATE TRIGGER noted AFTER INSERT ON events FOR EACH ROW EXECUTE FUNCTION note();
        CREATE FUNCTION keep() RETURNS trigger LANGUAGE plpgsql AS $$
            BEGIN INSERT INTO copies SELECT OLD.*; INSERT INTO audit (was) VALUES (to_jsonb(OLD));
            RETURN OLD; END $$;
        CREATE TRIGGER kept AFTER DELETE ON prices FOR EACH ROW EXECUTE FUNCTION keep();
        CREATE FUNCTION bulk() RETURNS trigger LANGUAGE plpgsql AS $$
            BEGIN INSERT INTO audit (id) SELECT fresh.price FROM fresh; RETURN NULL; END $$;
        CREATE TRIGGER bulk AFTER INSERT ON copies REFERENCING NEW TABLE AS fresh EXECUTE FUNCTION bulk();
        CREATE FUNCTION stamp() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN NEW.id := 1; RETURN NEW; END $$;
        CREATE TRIGGER stamped BEFORE UPDATE ON prices FOR EACH ROW EXECUTE FUNCTION stamp();
    """)
    assert shop.warnings() == []
    assert set(shop.jobs()) == {"public.events.noted", "public.prices.kept", "public.copies.bulk"}
    assert shop.flows() == {
        "public.events.id > public.audit.id",
        "public.prices.id > public.copies.id",
        "public.prices.price > public.copies.price",
        "public.prices.id > public.audit.was",
        "public.prices.price > public.audit.was",
        "public.copies.price > public.audit.id",
    }


def test_names_that_differ_only_in_case_stay_apart(shop):
    shop.run("""
        CREATE TABLE orders (id int, "ID" int);
        CREATE TABLE "Orders" (other text);
        CREATE TABLE orders__dbt_tmp (half_built int);
        CREATE VIEW v AS SELECT "Orders".other, o.id FROM "Orders", orders o;
    """)
    warnings = shop.warnings()
    found = shop.datasets()
    (twin,) = (name for name in found if "~" in name)
    assert sorted(warnings) == [
        "public.Orders: the catalog cannot tell its name from public.orders, "
        f"so it is listed as {shop.prefix}{twin}",
        "public.orders: its columns id and ID differ only in case, and are taken for one",
    ]
    assert (list(found["public.orders"]["columns"]), list(found[twin]["columns"])) == (["id"], ["other"])
    assert shop.flows() == {f"{twin}.other > public.v.other", "public.orders.id > public.v.id"}


def test_hostile_names_stay_text(shop):
    table, column = 'x"; DROP TABLE keep; -- $$ {{ y }}', "%s :b $1 '\\"
    quoted = table.replace('"', '""')
    shop.run(f"""
        CREATE TABLE keep (x int);
        CREATE TABLE "{quoted}" ("{column}" text, doc json);
        INSERT INTO "{quoted}" VALUES ('a', '1'), (NULL, '1');
        CREATE VIEW v AS SELECT "{column}" AS c FROM "{quoted}";
    """)
    assert shop.scan("--profile")["refused"] == []
    assert shop.measured(f"public.{table}")[f"{column}.null_ratio"] == 0.5
    assert shop.flows() == {f"public.{table}.{column} > public.v.c"}
    assert run_sql(shop.source, "SELECT count(*) FROM keep") == [(0,)]


def test_a_profile_is_exact_only_for_a_table_that_fits_the_sample(shop, monkeypatch):
    monkeypatch.setattr(profiling, "SAMPLE_ROWS", 5000)
    monkeypatch.setattr(profiling, "COUNTED_ROWS", 25_000)
    rows = "SELECT n AS id, nullif(n % 4, 0) AS kind FROM generate_series(1, {}) n"
    shop.run(f"""
        CREATE TABLE small AS {rows.format(8)};
        CREATE TABLE large AS {rows.format(20_000)};
        CREATE TABLE huge AS {rows.format(30_000)};
        CREATE TABLE empty (x int);
        CREATE MATERIALIZED VIEW unfilled AS TABLE small WITH NO DATA;
    """)
    (warning,) = shop.warnings("--profile")
    assert re.match("public.unfilled: it was not profiled in full: .* has not been populated", warning)
    assert shop.measured("public.small") == {
        "row_count": 8,
        "id.null_count": 0,
        "id.null_ratio": 0,
        "id.distinct_count": 8,
        "kind.null_count": 2,
        "kind.null_ratio": 0.25,
        "kind.distinct_count": 3,
    }
    large = shop.measured("public.large")
    assert (large["row_count"], large["kind.sample_distinct_count"]) == (20_000, 3)
    assert large["id.sample_distinct_count"] == large["sample_row_count"] <= 5000
    assert large["kind.null_ratio"] == pytest.approx(0.25, abs=0.02)
    assert not {"id.distinct_count", "kind.null_count"} & large.keys()
    assert "row_count" not in shop.measured("public.huge")
    assert shop.measured("public.empty") == {"row_count": 0, "x.null_count": 0, "x.distinct_count": 0}


def test_a_user_with_few_rights_drops_nothing_and_gets_no_false_counts(shop):
    role = f"{shop.prefix[:-1]}_reader"
    shop.run(TABLES)
    shop.scan()
    shop.run(f"""
        CREATE ROLE {role} LOGIN;
        GRANT SELECT ON customers TO {role};
        INSERT INTO customers VALUES (1);
        ALTER TABLE customers ENABLE ROW LEVEL SECURITY;
    """)
    owner, shop.source = shop.source, re.sub(r"//\w+@", f"//{role}@", shop.source)
    warnings = "\n".join(shop.warnings("--profile"))
    assert "permission denied for table orders" in warnings
    assert "row-level security" in warnings
    assert "row_count" not in shop.measured("public.customers")
    reader, shop.source = shop.source, owner
    shop.run("REVOKE SELECT ON pg_proc FROM PUBLIC")
    shop.source = reader
    (refusal,) = shop.scan(status=1)["refused"]
    assert refusal["message"] == "cannot read its catalog: permission denied for table pg_proc"
    assert (shop.dropped(), len(shop.edges())) == (set(), 3)


def test_a_locked_view_keeps_its_lineage_and_holds_up_no_other(shop, monkeypatch):
    monkeypatch.setattr(contents, "LOCK_SECONDS", 0.1)
    monkeypatch.setattr(postgres_catalog, "DEFINITIONS_AT_ONCE", 2)
    shop.run(TABLES + PARTITIONS)
    shop.scan()
    shop.run("CREATE VIEW later AS SELECT id FROM orders")
    with asyncio.Runner() as runner:
        other = runner.run(asyncpg.connect(shop.source))
        runner.run(other.execute("BEGIN; REFRESH MATERIALIZED VIEW mart.top; LOCK events"))
        warnings = shop.warnings()
        runner.run(other.close())
    assert any(each.startswith("mart.top: its definition was not read") for each in warnings)
    assert shop.edges() >= {"mart.spend > mart.top", "public.orders > public.later"}


def test_the_session_cannot_write_or_run_for_long(shop, monkeypatch):
    monkeypatch.setattr(contents, "PROFILE_SECONDS", 0.05)
    with open_postgres(address_of(shop.source)) as session:
        with pytest.raises(ScanError, match="read-only transaction"):
            session.rows("CREATE TABLE public.t (x int)")
        with pytest.raises(ScanError, match="statement timeout"):
            session.rows("SELECT pg_sleep(9)")
        assert session.rows("SELECT 1") == [(1,)]


def test_a_scan_mixes_with_files_and_takes_a_namespace_and_a_time(shop, tmp_path):
    shop.run("CREATE TABLE t (x int)")
    path = write(tmp_path / "copy.sql", "CREATE TABLE copy AS SELECT * FROM t")
    place = ("--namespace", "postgresql://db", "--database", shop.prefix[:-1])
    url = shop.source.replace("postgresql:", "postgresql+psycopg2:") + "&sslmode=disable"
    rehearsal = shop.command("ingest", url, "--dry-run").stdout
    assert (rehearsal.splitlines()[0], shop.datasets()) == ("Read 1 database (1 table).", {})
    result = shop.command("ingest", path, url, *place, "--at", "2025-01-01", "--strict")
    assert result.stdout.startswith("Read 1 database (1 table) and 1 file.")
    assert shop.flows() == {"public.t.x > public.copy.x"}
    then = shop.query('{ datasets(asOf: "2025-01-02T00:00:00Z") { nodes { namespace } } }')["datasets"]
    assert then["nodes"] == [{"namespace": "postgres://db:5432"}] * 2
