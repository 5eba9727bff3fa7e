"""Reads the cases in `cases/`, and scores a trace against a case.

A case is `=== name | dialect`, its SQL, then lines of:

    --- t: a b            the columns of table t
    --- problem           a problem must be reported; without this line, none may be
    --- optional: x > y   an edge that is neither required nor penalised
    s.a s.b > t.x t.y     DIRECT column edges, pairwise; they imply their table edges
    s.a s.b >> t.x        several sources of one column
    s u > t               table edges that no column edge implies
"""

import re
from pathlib import Path

from catalog.sql import trace

_EDGES = re.compile(r"([^\s,()=]+(?: [^\s,()=]+)*) >>? ([^\s,()=]+(?: [^\s,()=]+)*)")


def own_cases():
    for path in sorted(Path(__file__).with_name("cases").glob("*.txt")):
        for block in path.read_text().split("=== ")[1:]:
            yield _case(block)


def _case(block):
    title, *lines = block.strip().splitlines()
    name, dialect = (part.strip() for part in title.split("|"))
    case = {"id": name, "dialect": dialect or None, "schema": {}, "edges": set(), "optional": set()}
    while lines[-1].startswith("--- ") or (len(lines) > 1 and _is_edges(lines[-1])):
        line = lines.pop()
        if line == "--- problem":
            case["problem"] = True
        elif line.startswith("--- optional: "):
            case["optional"] |= _pairs(line.removeprefix("--- optional: "))
        elif line.startswith("--- "):
            table, columns = line.removeprefix("--- ").split(": ")
            case["schema"][table] = columns.split()
        else:
            case["edges"] |= _pairs(line)
    return case | {"sql": "\n".join(lines)}


def _is_edges(line):
    return _EDGES.fullmatch(line) and not re.search(r"\b(select|from|where)\b", line)


def _pairs(line):
    sources, targets = (side.split() for side in _EDGES.fullmatch(line).groups())
    return set(zip(sources, targets * len(sources) if len(targets) == 1 else targets, strict=True))


def lowered(pairs):
    return {(source.lower(), target.lower()) for source, target in pairs}


def traced(case):
    """The table edges, the DIRECT column edges and the problems."""
    result = trace(case["sql"], case["dialect"], case.get("schema")).to_dict()
    tables = lowered((edge["source"], edge["target"]) for edge in result["tables"])
    direct = [edge for edge in result["columns"] if edge["kind"] == "DIRECT"]
    return tables, lowered((edge["source"], edge["target"]) for edge in direct), result["problems"]
