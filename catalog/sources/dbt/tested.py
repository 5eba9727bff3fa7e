"""Which tables and column a test is about, and what its check is called."""

import re

from catalog.model.names import DatasetName, unquote
from catalog.sources.dbt.project import Project, relation_parts
from catalog.sources.dbt.shapes import Json, Node

_TESTED = re.compile(r"""\b(ref|source)\(([^()]*+)\)""")


def namesakes(project: Project) -> set[str]:
    """dbt gives tests of `a > b` and of `a < b` one name. One's pass must not hide the other's failure."""
    alike: dict[tuple[str, int], list[str]] = {}
    for key, test in project.nodes.items():
        for dataset in tested_tables(project, test) if test.kind == "test" else ():
            alike.setdefault((test.name, dataset.id), []).append(key)
    return {key for keys in alike.values() if len(keys) > 1 for key in keys}


def tested_tables(project: Project, test: Node) -> list[DatasetName]:
    """A relationships test depends on two tables and is about one. A singular test is about all it reads."""
    parents = [project.nodes[key] for key in test.parent_ids if key in project.nodes]
    if test.attached_node:
        parents = [project.nodes[test.attached_node]] if test.attached_node in project.nodes else []
    elif test.kind == "unit_test":
        parents = parents[:1]
    elif len(parents) > 1 and (call := _TESTED.search(str(_arguments(test).get("model")))):
        words = re.findall(r"""['"]([^'"]*+)['"]""", call[2])
        parents = [
            each
            for each in parents
            if (
                [each.source_name, each.name] == words
                if call[1] == "source"
                else each.kind != "source" and each.name in words
            )
        ]
    return sorted({project.dataset(each) for each in parents if project.has_dataset(each)})


def _arguments(test: Node) -> Json:
    given = (test.test_metadata or {}).get("kwargs")
    return given if isinstance(given, dict) else {}


def tested_column(project: Project, test: Node) -> str | None:
    """None where it tests an expression, such as `a || b`."""
    given = str(test.column_name or _arguments(test).get("column_name") or "").strip()
    parents = filter(None, map(project.nodes.get, test.parent_ids))
    is_documented = any(column.name == given for parent in parents for column in parent.documented)
    return unquote(given) if relation_parts(given) or (is_documented and "(" not in given) else None
