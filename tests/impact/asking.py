"""Short ways to ask for an impact."""

_HIT = "effect distance"
_LISTS = f"""
    datasets(first: 1000) {{ totalCount nodes {{ {_HIT} dataset {{ name }} }} }}
    jobs(first: 1000) {{ totalCount nodes {{ {_HIT} job {{ name }} }} }}
    columns(first: 1000) {{ totalCount nodes {{ {_HIT} column {{ name dataset {{ name }} }} }} }}
"""


def impact(catalog, ref, selection, change="DROP", at=None):
    text = f"""query($ref: String!, $change: ImpactChange!, $at: DateTime) {{
        impact(ref: $ref, change: $change, asOf: $at) {{ {selection} }} }}"""
    return catalog.query(text, ref=ref, change=change, at=at and at.isoformat())["impact"]


def name_of(node):
    if column := node.get("column"):
        return f"{column['dataset']['name']}.{column['name']}"
    return (node.get("dataset") or node["job"])["name"]


def effects(catalog, ref, change="DROP", at=None):
    """For datasets, jobs and columns: each one's effect, in rank order."""
    found = impact(catalog, ref, _LISTS, change, at)
    listed = {kind: {name_of(node): node["effect"] for node in found[kind]["nodes"]} for kind in found}
    assert {kind: len(each) for kind, each in listed.items()} == {
        k: v["totalCount"] for k, v in found.items()
    }
    return listed
