"""A catalog's graph as GraphQL gives it, to compare with another's."""

import json

_LABELS = "tagAssignments { tag { name } value } terms { name }"
_NAMES = "{ nodes { name } }"
_LISTS = {
    "datasets": f"""urn kind status deprecationNote successor {{ urn }} displayName description url aliases
        sourceOfRecord lineageProblems properties {{ key value }} ownerships {{ owner {{ name }} role }}
        {_LABELS} columns(first: 1000) {{ nodes {{ name dataType description {_LABELS} }} }}""",
    "lineageEdges": "source { urn } target { urn } jobs { urn }",
    "columnEdges": """source { urn exists } target { urn } targetDataset { urn }
        kind subtype expression masking""",
    "owners": f"name email kind description contacts {{ channel address }} teams {_NAMES}",
    "tags": "name description",
    "glossaryTerms": f"name definition synonyms parent {{ name }} related {_NAMES}",
}
_ARGUMENTS = {"datasets": "filter: {statuses: [ACTIVE, DEPRECATED, DROPPED]}"}


def graph_of(command, **lists):
    graph = {}
    for name, fields in (lists or _LISTS).items():
        query = f"{{ {name}(first: 100 {_ARGUMENTS.get(name, '')}) {{ nodes {{ {fields} }} }} }}"
        graph[name] = {
            json.dumps(_plain(each)) for each in command.json("query", query, "--all")[name]["nodes"]
        }
    return graph


def _plain(value, in_order=False):
    """Two origins may give one tag, which is listed for each."""
    if isinstance(value, dict):
        return {key: _plain(each, key == "nodes") for key, each in value.items()}
    if isinstance(value, list):
        items = list(map(_plain, value))
        return items if in_order else [json.loads(text) for text in sorted(set(map(json.dumps, items)))]
    return value


def assert_same(ours, theirs):
    for name in ours:
        lost, gained = sorted(ours[name] - theirs[name]), sorted(theirs[name] - ours[name])
        assert not lost and not gained, "\n".join([name, *lost[:3], "became", *gained[:3]])
