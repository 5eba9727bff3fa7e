"""A GraphQL answer as a table: a row for each item of its outermost lists."""

from collections.abc import Iterator

from catalog.cli.terminal import cell_text

_Path = tuple[str, ...]
_PLUMBING = ("nodes", "node")


def tabulate(data: dict[str, object]) -> tuple[list[str], list[list[object]]]:
    """Values outside those lists repeat on each row. Lists inside a row are joined with semicolons.

    >>> job = {"name": "load", "tags": [{"name": "a"}, {"name": "b"}]}
    >>> tabulate({"jobs": {"totalCount": 1, "nodes": [job]}})
    (['jobs.totalCount', 'name', 'tags.name'], [[1, 'load', 'a; b']])
    """
    outside = dict(_outside_lists(data, ()))
    lists = {path: value for path, value in outside.items() if _holds_rows(value)}
    # Beside a connection, a plain list such as `owners` is an attribute.
    lists = {path: value for path, value in lists.items() if path[-1] in ("nodes", "edges")} or lists
    shared = {
        name: cell
        for path, value in outside.items()
        if path not in lists
        for name, cell in _cells(value, path).items()
    }
    records = [
        shared | _cells(item, path if len(lists) > 1 else ())
        for path, items in lists.items()
        if isinstance(items, list)
        for item in items
    ] or ([shared] if shared else [])
    header = _header(records)
    return header, [[record.get(name) for name in header] for record in records]


def _header(records: list[dict[str, object]]) -> list[str]:
    """A null object has no column of its own where other rows show its fields."""
    names = list(dict.fromkeys(name for record in records for name in record))
    filled = {name for record in records for name, cell in record.items() if cell is not None}
    return [n for n in names if n in filled or (n and not any(other.startswith(f"{n}.") for other in names))]


def _holds_rows(value: object) -> bool:
    return isinstance(value, list) and all(item is None or isinstance(item, dict) for item in value)


def _outside_lists(value: object, path: _Path) -> Iterator[tuple[_Path, object]]:
    if not isinstance(value, dict):
        yield path, value
        return
    for key, item in value.items():
        if key != "pageInfo":
            yield from _outside_lists(item, (*path, key))


def _cells(value: object, path: _Path) -> dict[str, object]:
    cells: dict[str, object] = {}
    for inner, item in _outside_lists(value, path):
        name = ".".join(key for key in inner if key not in _PLUMBING)
        if isinstance(item, list) and item:
            records = [_cells(each, inner) for each in item]
            cells |= {key: "; ".join(cell_text(r.get(key)) for r in records) for key in _header(records)}
        else:
            # `edges { distance node { distance } }` must not lose one to the other.
            cells[".".join(inner) if name in cells else name] = None if item == [] else item
    return cells
