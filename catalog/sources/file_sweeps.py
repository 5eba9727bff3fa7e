"""Withdraws what was said by files that a folder no longer holds, or holds under another name."""

import os
from collections.abc import Iterator
from pathlib import Path

from catalog.model.records import Harvest, Sweep
from catalog.sources.documents import Documents, absolute_prefix
from catalog.sources.file_listing import Entry, FileListing
from catalog.sources.git import printable
from catalog.sources.options import Options


def folder_sweeps(listing: FileListing, documents: Documents, options: Options) -> Iterator[Sweep]:
    present = [documents.name(entry.path, entry.base) for entry in (*listing.files.values(), *listing.hidden)]
    done = {documents.prefix(folder.path, folder.base) for folder in listing.unsure}
    for folder in listing.folders:
        origin, prefix = documents.prefix(folder.path, folder.base)
        if (origin, prefix) not in done:
            done.add((origin, prefix))
            paths = {
                name.path
                for name in present
                if name.path.startswith(prefix) and name.origin == (origin or name.path)
            }
            deleted = documents.deletion_times(folder.path)
            yield Sweep(
                folder.place,
                origin,
                prefix,
                tuple(sorted(paths)),
                options.at,
                options.allow_removals,
                deleted,
            )


def has_remote(harvest: Harvest, options: Options) -> bool:
    return options.origin is None and harvest.document.origin != harvest.document.path


def former_names(read: list[Entry], listing: FileListing, options: Options) -> Iterator[Sweep]:
    """Until their repository had a remote, these files spoke under their absolute paths."""
    if not read:
        return
    moved = frozenset(printable(entry.path.as_posix()) for entry in read)
    prefix = absolute_prefix(Path(os.path.commonpath([entry.path.parent for entry in read])))
    yield Sweep(read[0].place, None, prefix, (), options.at, allow_removals=True, among=moved)
    present = sorted(printable(entry.path.as_posix()) for entry in (*listing.files.values(), *listing.hidden))
    bases = {entry.base for entry in read}
    for folder in listing.folders:
        if folder.path in bases and folder not in listing.unsure:
            prefix = absolute_prefix(folder.path)
            paths = tuple(path for path in present if path.startswith(prefix))
            yield Sweep(folder.place, None, prefix, paths, options.at, options.allow_removals)
