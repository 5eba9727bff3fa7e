"""Names that the demo really has, by the routes and arguments that take them."""

from datetime import timedelta
from urllib.parse import quote

from catalog.demo import company, records
from catalog.model.times import now
from tests.limits.test_fuzz_server import EVENT

_LISTS = """{
  datasets(first: 200) { nodes { id urn namespace name } }
  columns(first: 300) { nodes { id urn name } }
  jobs(first: 100) { nodes { id urn } }
  runs(first: 30) { nodes { runId } }
  owners { nodes { name } }
  tags { nodes { name } }
  glossaryTerms { nodes { name } }
  webhooks { nodes { name } }
  serviceLevels { nodes { dataset { urn } } }
}"""


def _route(path, values=None, **more):
    return {"path": path, "values": values or {}, **more}


def _marquez(site):
    def get(path):
        return site.http.get(f"/api/v1{path}").raise_for_status().json()

    for source in get("/sources")["sources"]:
        yield _route("/sources/", {"source": source["name"]})
    for namespace in (each["name"] for each in get("/namespaces")["namespaces"]):
        yield _route("{namespace}(/jobs|/datasets)?$", {"namespace": namespace})
        for kind in "dataset", "job":
            listing = f"/namespaces/{quote(namespace, safe='')}/{kind}s"
            for thing in get(f"{listing}?limit=5")[f"{kind}s"]:
                values, node = {"namespace": namespace, kind: thing["name"]}, f"{namespace}:{thing['name']}"
                for each in get(f"{listing}/{quote(thing['name'], safe='')}/versions?limit=2")["versions"]:
                    yield _route(f"{{{kind}}}", values | {"version": each["version"]})
                    yield _route("column-lineage", query={"nodeId": f"{kind}:{node}#{each['version']}"})
                yield _route("GET /api/v1/(column-)?lineage", query={"nodeId": f"{kind}:{node}"})
                yield _route("/search", query={"q": thing["name"][-4:]})
                for field in thing.get("fields", ())[:1]:
                    yield _route("column-lineage", query={"nodeId": f"datasetField:{node}:{field['name']}"})
                if run := thing.get("latestRun"):
                    yield _route("/runs/{id}$", {"id": run["id"]})
                    for facets in "run", "job":
                        yield _route("/facets", {"id": run["id"]}, query={"type": facets})
                    yield _route("runlineage", query={"runId": run["id"]})


def demo_names(site):
    found = {kind: listed["nodes"] for kind, listed in site.query(_LISTS).items()}

    def all_of(key, *kinds):
        return [each[key] for kind in kinds for each in found[kind]]

    datasets, columns, jobs = (all_of("urn", kind) for kind in ("datasets", "columns", "jobs"))
    source, target, _, links = next(iter(records.posts()))
    routes = [
        *_marquez(site),
        *(_route("/history", {"id": urn}) for urn in datasets + columns[::5] + jobs),
        *(_route("/validate", body={"node_id": urn}) for urn in datasets + columns[::5]),
        *(_route("/lineage/column", query={"name": name}) for name in all_of("name", "columns")),
        *(_route("/lineage/events", body={"source": urn, "target": datasets[0]}) for urn in datasets),
        _route(
            "/records", query={"source": source, "target": target}, body={"source": source, "target": target}
        ),
        _route("POST /api/v1/lineage", body=EVENT),
        _route("GET /graphql", query={"query": "{ viewer { name } }"}),
    ]
    times = [(now() - timedelta(days=days)).isoformat() for days in (0, 1, 7, 30, 400)]
    # By the operation and the argument. The first that fits is used.
    arguments = [
        (r" (asOf|since|until|at)$|\.diff (from|to)$", times),
        (r"\.(job|retireJobs) ref$| job$", jobs),
        (r"\.column ref$", columns),
        (r"\.serviceLevel ref$", [each["urn"] for each in all_of("dataset", "serviceLevels")]),
        # Few, so that what is merged is also unmerged.
        (r"mergeDatasets ref$", datasets[:2]),
        (r"mergeDatasets sameAs$", datasets[2:3]),
        (r" prefix$", ["default:staging.*", "default:marts.*"]),
        (r"mergePrefixes sameAs$", [f"{found['datasets'][0]['namespace']}:old.*"]),
        (r"Records? ref$|recordLineage ref$", [source, target]),
        (r" keys?$", [str(key) for link in list(links)[:5] for key in link]),
        (r"\.(impact|annotate|erasurePlan|paths|addChecks) (ref|from|to)$", datasets + columns[::5]),
        (r" (refs?|from|to|source|target|sameAs|urn|upstream|successor|downstreamOf)$", datasets),
        (r"(?i)namespaces?$| path$", all_of("namespace", "datasets")),
        (r"(?i)owners? name$|(owners?|teams)$", all_of("name", "owners")),
        (r"(?i)tags? name$|tags?$", all_of("name", "tags")),
        (r"(?i)terms? name$|(terms|parent|related)$", all_of("name", "glossaryTerms")),
        (r"webhooks name$", all_of("name", "webhooks")),
        (r" runId$", all_of("runId", "runs")),
        (r" id$", all_of("id", "datasets", "columns", "jobs")),
        (r" origin$", [company.ORIGIN]),
        (r" (query|names?|newName|namePrefix)$", all_of("name", "columns", "datasets")),
    ]
    return {"routes": routes, "arguments": arguments}
