"""The examples of docs/start.md. Files written for the test stand in for dbt, and a fixture for `serve`."""

import json
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from catalog.demo import demo_items
from catalog.model.times import now
from tests.cli.running import Command, environment
from tests.dbt.projects import Shop
from tests.sources.gitting import Git, march, needs_git

ROOT = Path(__file__).parents[1]
PAGE = (ROOT / "docs/start.md").read_text()
ADDRESS = "http://127.0.0.1:8000"


def blocks(heading, language="sh"):
    section = PAGE.partition(f"## {heading}\n")[2].partition("\n## ")[0]
    return re.findall(rf"```{language}\n(.*?)```", section, re.DOTALL)


def lines(block):
    return [shlex.split(line, comments=True) for line in block.splitlines()]


def test_it_is_short():
    assert len(PAGE.split()) < 700


def test_the_questions_to_the_demo(catalog, server_url):
    catalog.submit(*demo_items(now().date()))
    [(export, *asked, unset)] = map(lines, blocks("Look at the demo"))
    assert (export, unset) == (["export", f"CATALOG_URL={ADDRESS}"], ["unset", "CATALOG_URL"])
    command = Command(CATALOG_URL=server_url)
    lineage, impact, why = (command(*words[1:]).stdout for words in asked)
    assert "dwh.raw.order" in lineage
    assert re.search(r"dwh.staging.customers +view +breaks", impact)
    assert re.search(r"1\. .*raw.customers.tenure .*renamed tenure_days", why)


@needs_git
@pytest.mark.skipif(not shutil.which("curl"), reason="curl is absent")
def test_from_a_dbt_project_to_an_audit(database_url, server_url, tmp_path, monkeypatch, capsys):
    shop = Shop(tmp_path / "shop")
    tagged = {"contact": {"name": "contact", "tags": ["pii"]}}
    raw = shop.source("sales", columns=tagged, meta={"owner": "platform"})
    model = shop.model("orders", "select id, md5(contact) as buyer from {{ source('sales') }}")
    shop.add("exposures", "exposure", "weekly_sales", [model], type="dashboard")
    Git(shop.save_files()).commit("Add orders", march(1))
    monkeypatch.chdir(shop.folder)
    monkeypatch.setenv("HOME", str(tmp_path))
    dbt = {
        "build": lambda: (shop.save(), shop.save_results((model, "success"))),
        "docs": lambda: shop.save_catalog((raw, "id contact total"), (model, "id buyer")),
    }

    command, printed = Command(CATALOG_DATABASE_URL=database_url), []
    for program, *arguments in lines(*blocks("Add your dbt project")):
        if program == "dbt":
            dbt[arguments[0]]()
        else:
            printed.append(command(*arguments).stdout)
    built, documented, lineage, pii = printed
    assert ("1 run" in built, "Added 1 column" in documented) == (True, True)
    assert "── dw.raw.sales" in lineage
    assert "dw.analytics.orders.buyer" in pii
    command("query", 'mutation { annotate(input: [{ref: "raw.sales", description: "Sales"}]) { changed } }')

    setup, request = blocks("Ask from a BI tool")
    making = re.fullmatch(r"export CATALOG_TOKEN=\$\(catalog (.*)\)\ncatalog serve &\n", setup)
    token = command(*making[1].split()).stdout.strip()
    settings = environment(CATALOG_TOKEN=token, no_proxy="127.0.0.1")

    def upstream(after):
        script = request.replace(ADDRESS, server_url).replace("first: 100", "first: 1")
        reply = subprocess.check_output(["sh", "-c", script.replace("null", json.dumps(after))], env=settings)
        return json.loads(reply)["data"]["dataset"]["upstream"]

    first = upstream(None)
    last = upstream(first["pageInfo"]["endCursor"])
    assert [each["name"] for each in first["nodes"] + last["nodes"]] == [
        "dw.analytics.orders",
        "dw.raw.sales",
    ]
    assert (first["pageInfo"]["hasNextPage"], last["pageInfo"]["hasNextPage"]) == (True, False)

    monkeypatch.setenv("CATALOG_TOKEN", token)
    [script] = blocks("Write an audit script", "python")
    exec(script.replace(ADDRESS, server_url), {})
    *found, edit = capsys.readouterr().out.splitlines()
    assert found == [
        "dw.analytics.orders.buyer is masked, owned by nobody",
        "dw.raw.sales.contact is readable, owned by platform",
        "dw.analytics.orders: ana committed 'Add orders'",
    ]
    assert re.fullmatch(r"dw.raw.sales: .+ edited description", edit)
