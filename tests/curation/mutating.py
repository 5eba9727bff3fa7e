"""Run a mutation by name, with its input as plain data."""

from catalog.api.graphql.schema import schema

PAYLOAD = "changed warnings entities { __typename }"


def _document(name, selection):
    kind = schema._schema.mutation_type.fields[name].args["input"].type
    return f"mutation($input: {kind}) {{ {name}(input: $input) {{ {selection} }} }}"


def mutate(catalog, name, /, *inputs, selection=PAYLOAD):
    return catalog.query(_document(name, selection), input=inputs)[name]


def once(catalog, name, /, *inputs):
    """Apply it, and show that a repeat changes and logs nothing."""
    changed = mutate(catalog, name, *inputs)["changed"]
    counts = "SELECT (SELECT count(*) FROM audit_log), (SELECT count(*) FROM sightings)"
    before = catalog.sql(counts)
    assert changed > 0
    assert mutate(catalog, name, *inputs)["changed"] == 0
    assert catalog.sql(counts) == before
    return changed


def refusal(catalog, name, /, *inputs):
    """The code and message of the error."""
    body = {"query": _document(name, "changed"), "variables": {"input": inputs}}
    (error,) = catalog.http.post("/graphql", json=body).json()["errors"]
    return error["extensions"]["code"], error["message"]


def names(things):
    return [each["name"] for each in (things["nodes"] if isinstance(things, dict) else things)]
