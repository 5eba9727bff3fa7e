"""Schemathesis on the demo. The server delivers no webhook, and no operation that could call out is sent."""

import json
import subprocess
from collections import Counter
from pathlib import Path

import pytest

from catalog.api.access.policy import Policy
from catalog.api.app import create_app
from catalog.cli.connection import connect
from catalog.cli.demo_load import load_demo
from catalog.model.times import now
from tests.explorer.sites import Site
from tests.limits.demo_names import demo_names
from tests.limits.test_fuzz_server import nothing_is_logged_as_a_fault  # noqa: F401  It applies here too.
from tests.orchestrators.programs import installed


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["rest", "graphql"])
def test_every_operation_is_reached_and_none_fails(kind, database_url, tmp_path):
    with connect(create_app(database_url)) as connection:
        load_demo(connection, now().date())
    with Site(database_url, Policy(rate_limit=0)) as site:
        command = [installed("schemathesis") / "python", Path(__file__).with_name("run_schemathesis.py")]
        printed = subprocess.check_output(
            [*command, site.url, kind], input=json.dumps(demo_names(site)), text=True, cwd=tmp_path
        )
    found = json.loads(printed)
    total = sum(map(Counter, found["counts"].values()), Counter())
    print(f"{len(found['counts'])} operations, {total.total():,} requests: {dict(total)}")
    assert found["faults"] == {}
    assert total["200"] > total.total() / 3
    assert [label for label, counts in found["counts"].items() if "200" not in counts] == []
