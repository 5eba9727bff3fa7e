"""Small dbt projects, written as dbt would, and what the catalog then holds."""

import json
import re

from tests.sources.reading import read, write

GENERATED_AT = "2026-01-10T01:00:00Z"
_CALL = re.compile(r"\{\{ (ref|source)\('(\w+)'\) \}\}")


def artifact(kind, version, invocation="one", at=GENERATED_AT, **more):
    url = f"https://schemas.getdbt.com/dbt/{kind}/v{version}.json"
    return {"dbt_schema_version": url, "generated_at": at, "invocation_id": invocation, **more}


class Shop:
    def __init__(self, folder, name="shop", schema="analytics", adapter="postgres"):
        self.folder, self.name, self.schema, self.adapter = folder, name, schema, adapter
        self.target = folder / "target"
        self.sections = {"nodes": {}, "sources": {}}
        self._named = {}

    def add(self, section, kind, name, parents=(), **fields):
        key = fields.pop("unique_id", f"{kind}.{self.name}.{name}")
        node = {"name": name, "unique_id": key, "resource_type": kind, "package_name": self.name}
        node["depends_on"] = {"nodes": [parent["unique_id"] for parent in parents]}
        self.sections.setdefault(section, {})[key] = node = node | fields
        return node

    def _table(self, section, kind, name, schema, table, **fields):
        place = {"database": "dw", "schema": schema, "relation_name": f'"dw"."{schema}"."{table}"'}
        node = self._named[kind == "source", name] = self.add(section, kind, name, **place | fields)
        return node

    def source(self, name, **fields):
        key = f"source.{self.name}.raw.{name}"
        named = {"unique_id": key, "source_name": "raw", "identifier": name}
        return self._table("sources", "source", name, "raw", name, **named | fields)

    def model(self, name, code, kind="model", alias=None, **fields):
        """`code` names what it reads as {{ ref('x') }} and {{ source('x') }}."""
        parents = [self._named[call == "source", other] for call, other in _CALL.findall(code)]
        compiled = _CALL.sub(lambda call: self._named[call[1] == "source", call[2]]["relation_name"], code)
        usual = {
            "alias": alias or name,
            "original_file_path": f"{kind}s/{name}.sql",
            "config": {"materialized": "table" if kind == "model" else kind} | fields.pop("config", {}),
            "raw_code": code,
            "compiled_code": compiled,
            "parents": parents,
        }
        return self._table(
            "nodes", kind, name, fields.pop("schema", self.schema), alias or name, **usual | fields
        )

    def remove(self, node):
        del self.sections["nodes"][node["unique_id"]]

    def save(self, path=None, *, compiled=True, **metadata):
        metadata = artifact("manifest", 12, project_name=self.name, adapter_type=self.adapter, **metadata)
        nodes = self.sections["nodes"]
        if not compiled:
            nodes = {key: node | {"compiled_code": None} for key, node in nodes.items()}
        whole = {"metadata": metadata, **self.sections, "nodes": nodes}
        return write(path or self.target / "manifest.json", json.dumps(whole))

    def save_files(self):
        write(self.folder / "dbt_project.yml", f"name: {self.name}\nprofile: warehouse\n")
        for node in self.sections["nodes"].values():
            if node.get("raw_code"):
                write(self.folder / node["original_file_path"], node["raw_code"] + "\n")
        return self.folder

    def save_catalog(self, *tables, path=None, stats=None, **metadata):
        """Each table is a node and the names of its columns."""
        whole = {"metadata": artifact("catalog", 1, **metadata), "nodes": {}, "sources": {}}
        for node, names in tables:
            columns = {
                name: {"name": name, "type": "text", "index": n} for n, name in enumerate(names.split())
            }
            where = {"database": "dw", "schema": node["schema"], "name": node.get("alias", node["name"])}
            section = "sources" if node["resource_type"] == "source" else "nodes"
            whole[section][node["unique_id"]] = {"metadata": where, "columns": columns, "stats": stats}
        return write(path or self.target / "catalog.json", json.dumps(whole))

    def save_results(self, *results, args=None, **metadata):
        timing = [{"started_at": "2026-01-10T01:00:01Z", "completed_at": "2026-01-10T01:00:05Z"}]
        listed = [
            {"unique_id": node["unique_id"], "status": status, "timing": timing, **dict(*more)}
            for node, status, *more in results
        ]
        args = {"which": "build"} if args is None else args
        whole = {"metadata": artifact("run-results", 6, **metadata), "results": listed, "args": args}
        return write(self.target / "run_results.json", json.dumps(whole))


def ingest(catalog, *paths, **options):
    receipt = catalog.submit(*read(*paths, **options).items)
    assert receipt.rejections == []
    return receipt


def dataset(catalog, ref, fields):
    return catalog.query(f"query($ref: String!) {{ dataset(ref: $ref) {{ {fields} }} }}", ref=ref)["dataset"]


def status(catalog, ref):
    return dataset(catalog, ref, "lineageStatus")["lineageStatus"]


def columns(catalog, ref):
    return [each["name"] for each in dataset(catalog, ref, "columns { nodes { name } }")["columns"]["nodes"]]


def _edges(catalog, ref):
    flows = "columnEdges(first: 100) { nodes { kind source { name } target { name } } }"
    found = dataset(catalog, ref, f"upstreamEdges {{ nodes {{ source {{ name }} {flows} }} }}")
    return found["upstreamEdges"]["nodes"]


def sources(catalog, ref):
    return {edge["source"]["name"] for edge in _edges(catalog, ref)}


def flows(catalog, ref, kind="DIRECT"):
    """As `table.column > column`."""
    return {
        f"{edge['source']['name'].split('.')[-1]}.{flow['source']['name']} > {target and target['name']}"
        for edge in _edges(catalog, ref)
        for flow in edge["columnEdges"]["nodes"]
        for target in [flow["target"]]
        if flow["kind"] == kind
    }


def checks(catalog, ref):
    found = dataset(catalog, ref, "checks { nodes { name column passed severity } }")["checks"]["nodes"]
    return {each["name"]: (each["column"], each["passed"], each["severity"]) for each in found}


def runs(catalog):
    fields = "job { name } state error rowsWritten durationSeconds"
    found = catalog.query(f"{{ runs(first: 100) {{ nodes {{ {fields} }} }} }}")["runs"]["nodes"]
    return {run.pop("job")["name"].split(".", 2)[2]: run for run in found}
