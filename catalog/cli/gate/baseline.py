"""The lineage that a repository expects of itself, as a YAML file that is reviewed with the code."""

import os
import shutil
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import yaml

from catalog.cli.gate.rules import flaws
from catalog.cli.gate.verdict import Failure, Outcome
from catalog.cli.terminal import counted
from catalog.model.errors import CatalogError, InvalidRecord
from catalog.model.names import parse_dataset_urn
from catalog.model.outline import Outline, OutlineDataset
from catalog.model.records import Notice, Rejection
from catalog.sources.git import printable
from catalog.sources.json_values import filled
from catalog.sources.text import Text
from catalog.sources.yaml_files import read_yaml

Baseline = dict[str, Any]

_MARK, _VERSION = "lineage_baseline", "1"
_HEADER = f"# Written by `catalog check --update`. Any other lineage fails the check.\n{_MARK}: {_VERSION}\n"


def baseline_of(outline: Outline) -> Baseline:
    """It has no `datasets` key, by which it would be taken for an inventory."""
    expected = {
        urn: _entry(each, outline) for urn, each in sorted(outline.datasets.items()) if each.is_defined
    }
    return filled(expected=expected, accepted=flaws(outline))


def _entry(dataset: OutlineDataset, outline: Outline) -> Baseline:
    feeding: dict[str | None, set[str]] = defaultdict(set)
    for flow in dataset.flows:
        how = (flow.subtype or ("direct" if flow.direct else "indirect")).lower().replace("_", " ")
        how += ", masking" if flow.masking else ""
        column = _as_listed(flow.source_column, outline.datasets.get(flow.source))
        source = f"{_short(flow.source, dataset)}.{column}"
        feeding[flow.target_column].add(source if how == "identity" else f"{source} ({how})")
    columns = {
        dataset.name.column_key(column.name): filled(
            type=column.data_type,
            **{"from": sorted(feeding[column.name])},
            **{"masked" if column.masked else "personal": list(column.personal)},
        )
        for column in sorted(dataset.columns, key=lambda column: dataset.name.column_key(column.name))
    }
    return filled(
        kind=dataset.kind.lower(),
        sources=sorted(_short(urn, dataset) for urn in dataset.sources),
        columns=columns,
        rows_shaped_by=sorted(feeding[None]),
        untraced=sorted(set(dataset.problems)),
    )


def _as_listed(column: str, source: OutlineDataset | None) -> str:
    """Spelled one way, so that changing the letter case in SQL changes nothing."""
    return source.name.column_key(column) if source else column


def _short(urn: str, reader: OutlineDataset) -> str:
    name = parse_dataset_urn(urn)
    return name.name if name and name.namespace == reader.name.namespace else urn


def _write(path: Path, baseline: Baseline) -> None:
    text = _HEADER + yaml.safe_dump(baseline, sort_keys=False, allow_unicode=True, width=10_000)
    real = path.resolve()
    draft = real.with_name(f".{real.name}.{os.getpid()}")
    try:
        if real.exists() and real.stat().st_size and _MARK not in Text(real).head:
            raise CatalogError(f"{printable(path)}: is not a baseline, so it is not overwritten")
        with draft.open("w", encoding="utf-8", newline="\n") as file:
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        if real.exists():
            shutil.copymode(real, draft)
        draft.replace(real)
    except InvalidRecord as error:
        raise CatalogError(f"{printable(path)}: {error}") from None
    except OSError as error:
        raise CatalogError(f"{printable(path)}: cannot be written: {error.strerror}") from None
    finally:
        if os.path.lexists(draft):
            draft.unlink()


def read_baseline(path: Path) -> Baseline:
    place = printable(path)
    if not os.path.lexists(path):
        raise CatalogError(f"{place}: there is no such baseline. Write it with --update.")
    try:
        found = read_yaml(Text(path).whole(), place)
    except InvalidRecord as error:
        raise CatalogError(f"{place}: {error}. Write the baseline again with --update.") from None
    documents = []
    for each in found:
        if isinstance(each, Rejection):
            raise CatalogError(f"{each.place}: {each.reason}. Write the baseline again with --update.")
        if not isinstance(each, Notice):
            documents.append(each.value)
    match documents:
        case [{"lineage_baseline": version, **baseline}] if version == _VERSION:
            accepted = baseline.get("accepted") or []
            is_text = isinstance(accepted, list) and all(isinstance(each, str) for each in accepted)
            if is_text and isinstance(baseline.get("expected"), dict):
                return {str(key): value for key, value in baseline.items()}
    raise CatalogError(f"{place}: is not a baseline of version {_VERSION}, as --update writes it")


def check_baseline(expected: Baseline, outline: Outline) -> Outcome:
    found = list(_differences(expected, baseline_of(outline)))
    if not found:
        return Outcome("baseline", "no difference")
    return Outcome("baseline", f"{counted(len(found), 'differences')}; --update accepts them", found)


def update_baseline(path: Path, outline: Outline) -> Outcome:
    if outline.refusals or not any(each.is_defined for each in outline.datasets.values()):
        failure = Failure(f"{printable(path)} is left as it was, since not all inputs were read")
        return Outcome("baseline", "not written", [failure])
    baseline = baseline_of(outline)
    _write(path, baseline)
    return Outcome("baseline", f"written, with {counted(len(baseline['expected']), 'datasets')}")


def _differences(expected: Baseline, found: Baseline) -> Iterator[Failure]:
    """`-` is only in the file, and `+` only in the code. Order and layout do not count."""
    for sign, path, value in _differing(expected, found, ()):
        is_dataset = path[0] == "expected" and len(path) > 1
        urn = path[1] if is_dataset else None
        column = path[3] if is_dataset and len(path) > 3 and path[2] == "columns" else None
        where = " > ".join((_name_in(urn), *path[2:]) if urn else path)
        yield Failure(f"{sign} {where}: {value}" if value else f"{sign} {where}", urn, column)


def _name_in(urn: str) -> str:
    name = parse_dataset_urn(urn)
    return name.name if name else urn


def _differing(old: object, new: object, path: tuple[str, ...]) -> Iterator[tuple[str, tuple[str, ...], str]]:
    if isinstance(old or {}, Mapping) and isinstance(new or {}, Mapping):
        before, after = (side if isinstance(side, Mapping) else {} for side in (old, new))
        holds_names = path == ("expected",) or (len(path) == 3 and path[2] == "columns")
        for key in sorted({*before, *after}):
            if holds_names and (key in before) != (key in after):
                yield "-" if key in before else "+", (*path, key), ""
            else:
                yield from _differing(before.get(key), after.get(key), (*path, key))
    else:
        was, now = _values(old), _values(new)
        yield from (("-", path, value) for value in sorted(was - now))
        yield from (("+", path, value) for value in sorted(now - was))


def _values(value: object) -> set[str]:
    return set(map(str, value if isinstance(value, list) else [value] if value else []))
