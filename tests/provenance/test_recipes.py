"""The page's recipes on the demo, through the real client and command."""

import re
from datetime import date
from decimal import Decimal
from pathlib import Path
from uuid import UUID

import pytest

from catalog import client
from catalog.cli.connection import Connection
from catalog.cli.demo_load import load_demo
from catalog.model.times import now
from tests.cli.running import Command

PAGE = (Path(__file__).parents[2] / "docs/guides/provenance.md").read_text()


def test_the_page_on_the_demo(server_url, monkeypatch):
    with Connection(server_url) as connection:
        load_demo(connection, now().date())
        model, record, erasure = map(connection.query, re.findall(r"```graphql\n(.*?)```", PAGE, re.DOTALL))
        steps = model["provenance"]["steps"]
        assert {"name": "registry_token", "value": "***"} in steps[0]["parameters"]
        assert steps[0]["inputs"][0]["version"]["key"] == steps[1]["version"]["key"]
        assert "dwh.raw.orders" in [step["version"]["dataset"]["name"] for step in steps]
        assert record["recordLineage"]["downstream"]["links"][-1]["target"]["key"] == "ann@example.com"
        assert erasure["eraseRecords"]["links"] == 6

        [recipe] = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)
        exec(recipe.replace("http://localhost:8000", server_url), {})
        monkeypatch.setattr(client, "_LINKS_PER_POST", 2)
        keys = (UUID(int=1), Decimal("7.0"), None, date(2026, 1, 9))
        with pytest.raises(client.LineageClientError, match="1 of 4 links were refused; link 2: source_key"):
            connection.emit_record_lineage(
                ((key, (date(2026, 1, 10), "DE")) for key in keys), source="fct_orders", target="daily_sales"
            )
        links = connection.query(
            """{ recordLineage(ref: "daily_sales", key: ["2026-01-10", "DE"]) {
                upstream { links { source { key } } } } }"""
        )["recordLineage"]["upstream"]["links"]
        assert [link["source"]["key"] for link in links] == [
            str(UUID(int=1)),
            "2026-01-09",
            "7",
            "9001",
            "9002",
        ]

    command = Command(CATALOG_URL=server_url)
    text = command("provenance", "churn_model", "--depth", 1).stdout
    for expected in ("Parameter max_depth = 6", "[stated by the run], see 2", "not followed", "Cut short"):
        assert expected in text
    assert len(command.json("provenance", "churn_model")["steps"]) == len(steps)
    assert "No completed run" in command("provenance", "churn_model", "--version", "x", status=1).stderr
    assert "nearest names" in command("provenance", "churn_modle", status=1).stderr
