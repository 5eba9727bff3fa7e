"""Runs `catalog`: inside the test's process, which is quick, or as the real program."""

import json
import os
import subprocess
import sys

from click.testing import CliRunner

from catalog.cli.main import catalog
from catalog.cli.settings import Setting

PROGRAM = (sys.executable, "-m", "catalog")


def environment(**settings):
    return {name: value for name, value in os.environ.items() if not name.startswith("CATALOG_")} | settings


def program(*arguments, stdin="", **settings):
    command = (*PROGRAM, *map(str, arguments))
    return subprocess.run(command, env=environment(**settings), input=stdin, capture_output=True, text=True)


class Command:
    def __init__(self, **settings):
        self._runner = CliRunner(env=dict.fromkeys(Setting.__members__) | settings, catch_exceptions=False)

    def __call__(self, *arguments, stdin=None, status=0):
        result = self._runner.invoke(catalog, list(map(str, arguments)), input=stdin)
        assert result.exit_code == status, result.output
        return result

    def json(self, *arguments, **options):
        return json.loads(self(*arguments, "--format", "json", **options).stdout)
