from pathlib import Path

from graphql import build_schema, get_introspection_query, is_specified_scalar_type, parse, print_ast

from catalog.api.graphql.schema import schema
from tests.shared import SHARED, needs_shared

PRINTED = str(schema)


def definitions(text):
    return {each.name.value: each for each in parse(text).definitions if hasattr(each, "name")}


def members(definition):
    parts = ("fields", "values", "types", "arguments", "interfaces")
    return {each.name.value: each for part in parts for each in getattr(definition, part, None) or ()}


def signature(node):
    return [
        print_ast(part)
        for part in (getattr(node, "type", None), getattr(node, "default_value", None))
        if part
    ]


def test_the_committed_schema_is_current():
    committed = (Path(__file__).parents[2] / "schema.graphql").read_text()
    assert committed == PRINTED + "\n", "run: python -m catalog.api.graphql.schema > schema.graphql"


@needs_shared
def test_it_holds_the_whole_core_schema():
    ours = definitions(PRINTED)
    for name, wanted in definitions((SHARED / "core.graphql").read_text()).items():
        assert ours[name].kind == wanted.kind
        for member_name, member in members(wanted).items():
            found = members(ours[name])[member_name]
            assert signature(found) == signature(member), (name, member_name)
            arguments = {key: signature(each) for key, each in members(member).items()}
            if "Connection" in "".join(signature(member)):
                arguments |= {"first": ["Int", "100"], "after": ["String"]}
            taken = {key: signature(each) for key, each in members(found).items()}
            assert {key: taken.get(key) for key in arguments} == arguments, member_name
            # An added argument must not be required.
            assert all(
                len(taken[key]) == 2 or "!" not in taken[key][0][-1] for key in taken.keys() - arguments
            )


def test_every_connection_is_a_relay_connection():
    connections = [
        each for name, each in build_schema(PRINTED).type_map.items() if name.endswith("Connection")
    ]
    assert len(connections) > 10
    for connection in connections:
        assert {"nodes", "edges", "pageInfo", "totalCount"} <= connection.fields.keys()


def test_everything_has_a_description():
    missing = []
    for name, kind in build_schema(PRINTED).type_map.items():
        if name.startswith("__") or is_specified_scalar_type(kind):
            continue
        parts = {name: kind}
        for key, member in (getattr(kind, "fields", None) or getattr(kind, "values", {})).items():
            parts[f"{name}.{key}"] = member
            parts |= {f"{name}.{key}({arg})": each for arg, each in getattr(member, "args", {}).items()}
        missing += [place for place, part in parts.items() if not part.description]
    assert missing == []


def test_standard_introspection_is_within_the_limits(catalog):
    answer = catalog.query(get_introspection_query(specified_by_url=True, input_value_deprecation=True))
    types = {each["name"]: each for each in answer["__schema"]["types"]}
    assert "upstream" in {field["name"] for field in types["Dataset"]["fields"]}
    assert {each["name"] for each in types["Node"]["possibleTypes"]} >= {"Dataset", "Run"}
