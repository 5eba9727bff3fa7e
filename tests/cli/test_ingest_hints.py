import json

from tests.shared import SAMPLES, needs_shared
from tests.sources.reading import write


def declare(command, path, namespace, *names):
    return command("ingest", write(path, json.dumps({"namespace": namespace, "datasets": names}))).stdout


def pasted(report):
    return report[report.index("aliases:") :]


def urn(command, ref):
    return command.json("query", f'{{ dataset(ref: "{ref}") {{ urn }} }}')["dataset"]["urn"]


def test_the_line_names_the_host_once_one_is_known_and_goes_once_it_is_used(command, tmp_path):
    report = declare(command, tmp_path / "bare.json", "postgres", "shop.stg.orders", "shop.rpt.sales")
    assert '  - ["postgres:shop.*", "postgres://HOST:5432:shop.*"]  # 2 datasets; fill in' in report
    aliases = write(tmp_path / "aliases.yml", pasted(report))
    assert "fill in the capitals" in command("ingest", aliases, status=1).stderr

    assert "aliases" not in declare(command, tmp_path / "other.json", "postgres://crm", "crm.public.leads")
    report = declare(command, tmp_path / "hosted.json", "postgres://db", "shop.stg.ORDERS")
    assert command.json("ingest", tmp_path / "bare.json")["aliases"] == [
        {
            "line": '- ["postgres:shop.*", "postgres://db:5432:shop.*"]',
            "alias": ["postgres:shop.*", "postgres://db:5432:shop.*"],
            "datasets": 2,
            "host": "postgres://db:5432",
            "matches": 1,
        }
    ]
    command("ingest", write(aliases, pasted(report)))
    assert urn(command, "rpt.sales") == "urn:dataset:postgres://db:5432:shop.rpt.sales"
    assert command.json("ingest", tmp_path / "bare.json", tmp_path / "hosted.json")["aliases"] == []


def test_short_names_are_completed_and_rival_hosts_are_left_to_choose(command, tmp_path):
    declare(command, tmp_path / "a.json", "sqlserver://sql", "erp.dbo.items", "erp.dbo.plants")
    declare(command, tmp_path / "b.json", "kafka://broker", "clicks.v1")
    declare(command, tmp_path / "c.json", "mysql://live", "blog.posts")
    declare(command, tmp_path / "d.json", "mysql://test", "blog.posts")
    for number, (namespace, name, joined) in enumerate(
        [
            ("mssql", "dbo.items", "sqlserver://sql:1433:erp.dbo.items"),
            ("mssql", "plants", "sqlserver://sql:1433:erp.dbo.plants"),
            ("kafka", "clicks.v1", "kafka://broker:9092:clicks.v1"),
        ]
    ):
        report = declare(command, tmp_path / f"{number}.json", namespace, name)
        command("ingest", write(tmp_path / f"{number}.yml", pasted(report)))
        assert urn(command, f"urn:dataset:{namespace}:{name}") == f"urn:dataset:{joined}"
    report = declare(command, tmp_path / "e.json", "mssql", "hr.staff")
    assert "mssql://HOST:1433:DATABASE.hr.*" in report
    half_filled = write(tmp_path / "e.yml", pasted(report).replace("HOST", "sql"))
    assert "fill in the capitals" in command("ingest", half_filled, status=1).stderr
    assert "hr." not in declare(command, tmp_path / "unrelated.json", "mssql", "crm.dbo.leads")
    report = declare(command, tmp_path / "f.json", "mysql", "blog.posts")
    assert '# - ["mysql:blog.*", "mysql://live:3306:blog.*"]' in report
    assert '# - ["mysql:blog.*", "mysql://test:3306:blog.*"]' in report
    assert "aliases" not in declare(command, tmp_path / "g.json", "bigquery", "project.set.table")


def test_of_the_lone_names_with_no_host_only_the_first_is_printed(command, tmp_path):
    declare(command, tmp_path / "hosted.json", "mssql://sql", "erp.dbo.plants")
    report = declare(command, tmp_path / "bare.json", "mssql", "bins", "items", "lots", "plants", "hr.staff")
    lines = pasted(report).splitlines()[1:]
    assert [line.split('"')[1] for line in lines if '"' in line] == [
        "mssql:bins",
        "mssql:hr.*",
        "mssql:plants",
    ]
    assert lines[1] == "  # And 2 more like it in mssql, which --format json lists."
    assert len(command.json("ingest", tmp_path / "bare.json")["aliases"]) == 5


@needs_shared
def test_a_dbt_project_with_no_profile(command, tmp_path):
    report = command("ingest", SAMPLES / "dbt/sandbox-postgres-v12").stdout
    command("ingest", write(tmp_path / "aliases.yml", pasted(report).replace("HOST", "db")))
    namespaces = command.json("query", "{ datasets { nodes { namespace } } }")["datasets"]["nodes"]
    assert {each["namespace"] for each in namespaces if "postgres" in each["namespace"]} == {
        "postgres://db:5432"
    }
