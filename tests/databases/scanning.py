"""Scans a database with the real command, and asks the catalog what it learned."""

import json
from urllib.request import Request, urlopen

from tests.cli.running import Command

_DATASETS = """{ datasets(first: 50, filter: {statuses: [ACTIVE, DROPPED]}) { nodes {
  name namespace kind status description lineageStatus properties { key value }
  columns(first: 20) { nodes { name dataType description } }
} } }"""
_COLUMN_EDGES = """{ columnEdges(first: 500) { nodes {
  kind source { name dataset { name } } target { name } targetDataset { name }
} } }"""
_MEASUREMENTS = """query($ref: String!) {
  dataset(ref: $ref) { measurements(first: 500) { nodes { name column value } } }
}"""


class Scanner:
    """Names are given back without `prefix`."""

    def __init__(self, server_url, source, prefix=""):
        self.command = Command(CATALOG_URL=server_url)
        self._graphql = f"{server_url}/graphql"
        self.source = source
        self.prefix = prefix

    def scan(self, *options, status=0):
        return self.command.json("ingest", self.source, *options, status=status)

    def warnings(self, *options):
        return [
            f"{each['place'].rpartition(': ')[2]}: {each['message']}"
            for each in self.scan(*options)["warnings"]
        ]

    def query(self, text, **variables):
        body = json.dumps({"query": text, "variables": variables}).encode()
        with urlopen(Request(self._graphql, body, {"Content-Type": "application/json"})) as reply:
            answer = json.load(reply)
        assert "errors" not in answer, answer["errors"]
        return answer["data"]

    def _short(self, named):
        return named["name"].removeprefix(self.prefix)

    def datasets(self):
        return {
            self._short(node): node
            | {
                "properties": {each["key"]: each["value"] for each in node["properties"]},
                "columns": {each["name"]: each for each in node["columns"]["nodes"]},
            }
            for node in self.query(_DATASETS)["datasets"]["nodes"]
        }

    def dropped(self):
        return {name for name, dataset in self.datasets().items() if dataset["status"] == "DROPPED"}

    def edges(self):
        nodes = self.query("{ lineageEdges { nodes { source { name } target { name } } } }")["lineageEdges"]
        return {f"{self._short(each['source'])} > {self._short(each['target'])}" for each in nodes["nodes"]}

    def flows(self):
        """The direct column edges."""
        return {
            f"{self._short(each['source']['dataset'])}.{each['source']['name']} > "
            f"{self._short(each['targetDataset'])}.{each['target']['name']}"
            for each in self.query(_COLUMN_EDGES)["columnEdges"]["nodes"]
            if each["kind"] == "DIRECT"
        }

    def jobs(self):
        nodes = self.query(
            """{ jobs(first: 30) { nodes {
              name description code inputs(first: 9) { nodes { name } } outputs(first: 9) { nodes { name } }
            } } }"""
        )["jobs"]["nodes"]
        return {
            self._short(job): job
            | {side: set(map(self._short, job[side]["nodes"])) for side in ("inputs", "outputs")}
            for job in nodes
        }

    def measured(self, name):
        """The latest value of each measurement."""
        nodes = self.query(_MEASUREMENTS, ref=self.prefix + name)["dataset"]["measurements"]["nodes"]
        return {".".join(filter(None, (each["column"], each["name"]))): each["value"] for each in nodes[::-1]}
