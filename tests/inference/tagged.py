"""Short ways to tag columns and to read their tags back."""

from tests.fold.inputs import dataset, event

_ASSIGNMENTS = """query($ref: String!, $at: DateTime) { column(ref: $ref, asOf: $at) {
    terms { name }
    tagAssignments { tag { name } value authority origin reason
        inheritedFrom { ... on Column { name dataset { name } } } path { name dataset { name } } } } }"""


def _column(catalog, ref, at):
    return catalog.query(_ASSIGNMENTS, ref=ref, at=at and at.isoformat())["column"]


def assignments(catalog, ref, at=None):
    return _column(catalog, ref, at)["tagAssignments"]


def tags(catalog, ref, at=None):
    return {
        "=".join(filter(None, (each["tag"]["name"], each["value"]))) for each in assignments(catalog, ref, at)
    }


def terms(catalog, ref):
    return [term["name"] for term in _column(catalog, ref, None)["terms"]]


def named(column):
    return f"{column['dataset']['name']}.{column['name']}"


def mutate(catalog, name, kind, /, **given):
    text = f"mutation($input: [{kind}!]!) {{ {name}(input: $input) {{ changed }} }}"
    return catalog.query(text, input=[given])[name]["changed"]


def annotate(catalog, ref, **given):
    return mutate(catalog, "annotate", "AnnotationInput", ref=ref, **given)


def feeds(at, target, columns=None, *, job=None, **flows):
    """A completed run that writes `target`. Each flow is `column="table.column"`."""
    sources = sorted({source.rsplit(".", 1)[0] for source in flows.values()})
    output = dataset(target, columns=columns or list(flows), flows=flows)
    return event(at, sources, [output], job=job or f"load_{target}")
