from catalog.model.statements import Evidence, RunOutput, Speaker
from tests.graphql.building import PAGE_INFO, all_edges, feeds, flow, iso, names, run, select, table

REPO = Speaker("repo", file="b.sql", evidence=Evidence.PARSED)
CLAIMS = "claims { evidence origin file job { name } lastRun { runId } lastSeen }"


def edge_into(catalog, target, selection, on=None):
    [edge] = select(catalog, target, f"upstreamEdges {{ nodes {{ {selection} }} }}", on=on)["upstreamEdges"][
        "nodes"
    ]
    return edge


def test_claims_say_who_and_when_last(catalog):
    catalog.submit(
        feeds("b", "a", by=REPO),
        run("load", "1", ["a"], ["b"], on=1),
        run("load", "2", ["a"], ["b"], on=2),
    )
    parsed = {"evidence": "PARSED", "origin": "repo", "file": "b.sql", "job": None, "lastRun": None}
    observed = {"evidence": "OBSERVED", "origin": "etl", "file": None, "job": {"name": "load"}}
    assert edge_into(catalog, "b", f"evidence jobs {{ name }} validFrom validTo {CLAIMS}") == {
        "evidence": ["PARSED", "OBSERVED"],
        "jobs": [{"name": "load"}],
        "validFrom": iso(0),
        "validTo": None,
        "claims": [
            parsed | {"lastSeen": iso(0)},
            observed | {"lastRun": {"runId": "2"}, "lastSeen": iso(2.25)},
        ],
    }
    assert edge_into(catalog, "b", "evidence", on=0.5) == {"evidence": ["PARSED"]}
    for on, run_id, seen in [(1.5, "1", 1.25), (2.1, "2", 2.1)]:
        claim = edge_into(catalog, "b", CLAIMS, on=on)["claims"][1]
        assert (claim["lastRun"], claim["lastSeen"]) == ({"runId": run_id}, iso(seen))


def test_last_seen_counts_only_runs_that_made_that_claim(catalog):
    catalog.submit(
        run("load", "1", ["a"], [RunOutput(table("b"), flows=(flow("a.x", "y"),))], on=1),
        run("load", "2", ["a"], ["b"], on=2),
        run("load", "3", ["other"], ["b"], on=3, state="FAILED"),
    )
    last = "claims { lastRun { runId } }"
    edges = select(
        catalog, "a", f"downstreamEdges {{ nodes {{ {last} columnEdges {{ nodes {{ {last} }} }} }} }}"
    )
    [edge] = edges["downstreamEdges"]["nodes"]
    assert edge["claims"] == [{"lastRun": {"runId": "2"}}]
    assert edge["columnEdges"]["nodes"] == [{"claims": [{"lastRun": {"runId": "1"}}]}]


def test_an_ended_edge_is_described_as_it_last_stood(catalog):
    catalog.submit(
        feeds("b", flow("a.x", "y", expression="x + 1"), by=REPO), feeds("b", "new", on=2, by=REPO)
    )
    walk = f"""upstream(since: "{iso(1)}") {{ lineageEdges {{ nodes {{ source {{ name }} validTo evidence
        claims {{ lastSeen }} columnEdges {{ nodes {{ expression evidence }} }} }} }} }}"""
    edges = select(catalog, "b", walk)["upstream"]["lineageEdges"]["nodes"]
    assert next(edge for edge in edges if edge["validTo"]) == {
        "source": {"name": "a"},
        "validTo": iso(2),
        "evidence": ["PARSED"],
        "claims": [{"lastSeen": iso(0)}],
        "columnEdges": {"nodes": [{"expression": "x + 1", "evidence": ["PARSED"]}]},
    }


def test_column_edges_combine_their_claims(catalog):
    catalog.submit(
        feeds(
            "b",
            flow("a.p", "agreed", masking=True, subtype="TRANSFORMATION", expression="md5(p)"),
            flow("a.p", "disputed", masking=True, direct=False, subtype="FILTER", expression="p > 0"),
            flow("a.key", None, direct=False, subtype="JOIN"),
            by=REPO,
        ),
        feeds("b", flow("a.p", "agreed"), flow("a.p", "disputed", masking=False, subtype="IDENTITY")),
    )
    fields = "target { name } kind subtype expression masking evidence"
    edges = edge_into(catalog, "b", f"columnEdges {{ nodes {{ {fields} }} }}")["columnEdges"]["nodes"]
    assert [list(edge.values()) for edge in edges] == [
        [{"name": "agreed"}, "DIRECT", "TRANSFORMATION", "md5(p)", True, ["PARSED", "OBSERVED"]],
        [{"name": "disputed"}, "DIRECT", "IDENTITY", None, False, ["PARSED", "OBSERVED"]],
        [None, "INDIRECT", "JOIN", None, False, ["PARSED"]],
    ]


def test_an_edges_ends_are_the_same_whatever_else_is_asked_of_them(catalog):
    catalog.submit(feeds("b", flow("a.p", "q"), flow("a.key", None, direct=False)))

    def ends(fields):
        asked = f"columnEdges {{ nodes {{ source {{ name }} source {{ {fields} }} target {{ {fields} }} }} }}"
        nodes = edge_into(catalog, "b", asked)["columnEdges"]["nodes"]
        return [(edge["source"], edge["target"]) for edge in nodes]

    assert ends("name") == [({"name": "p"}, {"name": "q"}), ({"name": "key"}, None)]
    assert ends("__typename")[0] == ({"name": "p", "__typename": "Column"}, {"__typename": "Column"})
    for fields in ("name exists", "... on Column { exists }"):
        assert ends(fields)[0][1]["exists"] is True


def test_every_list_of_edges_pages(catalog):
    flows = [flow("a.x", "p"), flow("a.y", "p"), flow("a.x", None, direct=False), flow("z.x", "q")]
    catalog.submit(feeds("b", *flows), feeds("c", *flows, on=2))

    def count(opening, closing, *path, node="validFrom", **variables):
        body = f"(first: 1, after: $after{closing[0]}) {{ edges {{ cursor node {{ {node} }} }} {PAGE_INFO} }}"
        edges = all_edges(
            catalog, f"query($after: String) {{ {opening}{body} {closing[1]} }}", *path, **variables
        )
        assert len(set(names(edges, "cursor"))) == len(edges)
        return len(edges)

    assert count("lineageEdges", ("", ""), "lineageEdges") == 4
    assert count("columnEdges", ("", ""), "columnEdges") == 8
    assert count("columnEdges", (f', asOf: "{iso(1)}"', ""), "columnEdges") == 4
    assert count('dataset(ref: "a") { downstreamEdges', ("", "}"), "dataset", "downstreamEdges") == 2
    nested = 'dataset(ref: "b") { upstreamEdges { nodes { columnEdges'
    assert count(nested, ("", "} } }"), "dataset", "upstreamEdges", "nodes", 0, "columnEdges") == 3
