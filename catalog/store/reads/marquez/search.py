"""Datasets and jobs whose name, or an alias, holds a text."""

import re
from datetime import datetime
from typing import NamedTuple

from catalog.store.expressions import BACKWARDS
from catalog.store.reads.marquez.listings import (
    DATASET_UPDATED,
    JOB_UPDATED,
    NOT_DROPPED,
    Window,
    page,
    spellings,
)
from catalog.store.reads.snapshot import Snapshot


class Wanted(NamedTuple):
    """None does not narrow the search."""

    text: str
    kind: str | None
    namespace: str | None
    before: datetime | None
    after: datetime | None
    by_name: bool


class Hit(NamedTuple):
    kind: str
    namespace: str
    name: str
    updated_at: datetime


async def hits(snapshot: Snapshot, wanted: Wanted, window: Window) -> tuple[list[Hit], int]:
    holds_text = f"{BACKWARDS} LIKE $pattern"
    if wanted.namespace is not None:
        holds_text += " AND namespace = ANY($namespaces)"
    by_kind = {
        "DATASET": f"""SELECT 'DATASET', d.namespace, d.name, {DATASET_UPDATED} FROM datasets d
            WHERE d.id IN (SELECT dataset_id FROM dataset_names WHERE {holds_text}) AND {NOT_DROPPED}""",
        "JOB": f"SELECT 'JOB', j.namespace, j.name, {JOB_UPDATED} FROM jobs j WHERE {holds_text}",
    }
    found = by_kind[wanted.kind] if wanted.kind else " UNION ALL ".join(by_kind.values())
    select = f"SELECT * FROM ({found}) hit (kind, namespace, name, updated) WHERE true"
    if wanted.before:
        select += " AND updated < $before"
    if wanted.after:
        select += " AND updated > $after"
    by_name = 'name COLLATE "C", namespace, kind'
    rows, total = await page(
        snapshot,
        select,
        by_name if wanted.by_name else f"updated DESC, {by_name}",
        window,
        pattern="%" + re.sub(r"[\\%_]", r"\\\g<0>", wanted.text.lower()[::-1]) + "%",
        namespaces=spellings(wanted.namespace or ""),
        before=wanted.before,
        after=wanted.after,
    )
    return [Hit(*row) for row in rows], total
