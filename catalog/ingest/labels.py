"""Fold stale owners, tags and terms. A rename or deletion makes stale whatever carries the label."""

from catalog.ingest.pending import Write
from catalog.model.fold import rows
from catalog.model.fold.annotations import fold_annotations
from catalog.model.fold.changes import ChangeKind
from catalog.model.fold.label import label_redirects, label_states
from catalog.store.writes import dependents, flow, names
from catalog.store.writes.differences import replace_rows
from catalog.store.writes.sightings import load_sightings, save_rests


async def refold_labels(write: Write) -> None:
    while write.stale.labels:
        label_ids, write.stale.labels = write.stale.labels, set()
        await _refold(write, label_ids)


async def _refold(write: Write, label_ids: set[int]) -> None:
    connection = write.connection
    heard = await load_sightings(connection, label_ids, ["annotation"])
    folded = {
        label: fold_annotations(heard.by_subject[label.id])
        for label in await names.load_labels(connection, label_ids)
    }
    moved = await replace_rows(
        connection,
        rows.LabelRedirect,
        label_ids,
        (row for label, (notes, _) in folded.items() for row in label_redirects(label, notes)),
    )
    write.count(moved)
    if moved_ids := {row.label_id for row in moved.both()}:
        write.known_redirects = None
        for label_id in moved_ids:
            write.changes["label", label_id].add(ChangeKind.NAMES)
        holders = await dependents.holders_of(connection, moved_ids, jobs=False)
        write.stale.names |= holders
        write.to_tag |= holders | await flow.datasets_holding(connection, moved_ids)
        write.stale.jobs |= await dependents.holders_of(connection, moved_ids, jobs=True)
        write.stale.labels |= await dependents.labels_pointing_at(connection, moved_ids)
    redirects = await write.redirects()
    states = await replace_rows(
        connection,
        rows.LabelState,
        label_ids,
        (row for label, (notes, _) in folded.items() for row in label_states(label, notes, redirects)),
    )
    await save_rests(
        connection, heard.scopes, {key: rest for _, rests in folded.values() for key, rest in rests.items()}
    )
    write.count(states)
    write.announce("label", states)
    write.labels_to_index.update(label_ids)
