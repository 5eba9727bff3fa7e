from tests.graphql.building import columns, dropped, feeds, flow, iso, names, note, select


def test_a_filter_narrows_the_answer_and_not_the_walk(catalog):
    catalog.submit(feeds("b", "a"), feeds("c", "b"), note("c", kind="DASHBOARD"))
    walk = "downstream(filter: {kinds: [DASHBOARD]}) { totalCount edges { distance path { name } } }"
    found = select(catalog, "a", walk)["downstream"]
    assert (found["totalCount"], found["edges"][0]["distance"]) == (1, 2)
    assert names(found["edges"][0]["path"]) == ["a", "b", "c"]


def test_a_dropped_source_shows_unless_a_filter_is_given(catalog):
    catalog.submit(feeds("b", "a"), dropped("a", on=1))
    for arguments, expected in [("", 1), ("(filter: {})", 0), ("(filter: {statuses: [DROPPED]})", 1)]:
        found = select(catalog, "b", f"upstream{arguments} {{ totalCount nodes {{ status }} }}")["upstream"]
        assert found == {"totalCount": expected, "nodes": [{"status": "DROPPED"}] * expected}


def test_since_adds_the_edges_that_held_from_then_on(catalog):
    catalog.submit(feeds("t", "first"), feeds("t", "second", on=2), feeds("t", "third", on=4))
    for since, on, expected in [
        (1, None, ["first", "second", "third"]),
        (2, None, ["second", "third"]),
        (1, 3, ["first", "second"]),
        (9, 3, ["second"]),
    ]:
        found = select(catalog, "t", f'upstream(since: "{iso(since)}") {{ nodes {{ name }} }}', on=on)
        assert sorted(names(found["upstream"])) == expected


def test_gaps(catalog):
    catalog.submit(
        note("source", source_of_record="true"),
        feeds("traced", flow("source.x", "x"), flow("unknown.x", "x")),
        columns("partial", "x", "untraced"),
        feeds("partial", flow("traced.x", "x")),
        feeds("tables_only", "partial"),
        feeds("beside", flow("source.other", "x")),
        feeds("mixed", flow("source.other", "x"), "traced"),
    )

    def gaps(ref, walk, root="dataset"):
        return names(select(catalog, ref, f"walk: {walk} {{ gaps {{ name }} }}", root)["walk"]["gaps"])

    assert gaps("tables_only", "upstream(first: 1)") == ["partial", "unknown"]
    assert gaps("partial", "upstream(depth: 1)") == ["partial"]
    assert gaps("beside", "upstream") == []
    assert gaps("partial.x", "upstream", "column") == ["partial", "unknown"]
    assert gaps("source.x", "downstream", "column") == ["mixed", "partial", "tables_only"]
    assert gaps("source.x", "downstream(depth: 1)", "column") == ["mixed"]
    assert gaps("source.x", "downstream(depth: 0)", "column") == []


def test_a_drawing_says_when_the_limit_cut_it(catalog):
    catalog.submit(
        feeds("b", flow("a.x", "x")),
        feeds("c", flow("b.x", "x")),
        feeds("d", flow("c.x", "x"), flow("b.x", "x"), flow("a.key", None, direct=False)),
        feeds("e", flow("d.x", "x")),
    )
    for arguments, nodes, edges, truncated in [
        ("limit: 5", "abcde", 6, False),
        ("limit: 3", "bcd", 3, True),
        ("upstream: 1, downstream: 0", "bc", 1, False),
        ("upstream: 0, downstream: 0, limit: 1", "c", 0, False),
    ]:
        drawing = f"lineage({arguments}) {{ nodes {{ name }} edges {{ validFrom }} truncated }}"
        found = select(catalog, "c", drawing)["lineage"]
        assert found["nodes"][0] == {"name": "c"}
        assert ("".join(sorted(names(found["nodes"]))), len(found["edges"])) == (nodes, edges)
        assert found["truncated"] is truncated
    found = select(catalog, "c.x", "lineage { nodes { name } edges { kind } truncated }", "column")["lineage"]
    assert (len(found["nodes"]), names(found["edges"], "kind"), found["truncated"]) == (
        5,
        ["DIRECT"] * 5,
        False,
    )


def test_a_billion_paths_are_sixty_nodes(catalog):
    catalog.submit(*(feeds(f"{side}{n}", f"l{n - 1}", f"r{n - 1}") for n in range(1, 31) for side in "lr"))
    found = select(catalog, "l0", "downstream { totalCount edges { distance } lineageEdges { totalCount } }")
    assert found["downstream"]["totalCount"] == 60
    assert names(found["downstream"]["edges"], "distance") == [n for n in range(1, 31) for _ in "lr"]
    assert found["downstream"]["lineageEdges"]["totalCount"] == 2 + 29 * 4
