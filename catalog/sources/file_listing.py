"""Finds the files to read among the paths that were given."""

import os
from dataclasses import dataclass, field, replace
from pathlib import Path

from catalog.model.records import Item, Notice, Rejection
from catalog.sources import dbt
from catalog.sources.git import printable
from catalog.sources.options import Options
from catalog.sources.registry import SOURCES, source_of_folder

_TOOL_FOLDERS = frozenset((".git", ".venv", ".tox", "node_modules", "__pycache__"))


@dataclass(frozen=True)
class Entry:
    path: Path
    # The folder that was given, or the parent of a file that was.
    base: Path
    place: str
    named: bool = False
    # Set for a folder that is read as one thing.
    source: str | None = None


@dataclass
class FileListing:
    options: Options
    # None where the user said that every file is something else.
    projects: dbt.Finder | None
    files: dict[Path, Entry] = field(default_factory=dict)
    # Not read this time, but still there: a sweep must not withdraw them.
    hidden: list[Entry] = field(default_factory=list)
    folders: list[Entry] = field(default_factory=list)
    # Folders that could not be listed in full.
    unsure: list[Entry] = field(default_factory=list)
    problems: list[Item] = field(default_factory=list)

    def add(self, given: Path) -> None:
        place = printable(given)
        if os.path.isdir(given):  # noqa: PTH112 (pathlib raises where a parent is unreadable)
            folder = given.resolve()
            if self.projects and self.projects.takes_given(folder, given):
                return
            if self._takes_whole(Entry(folder, folder.parent, place)):
                if self._add_left(self.files[folder], folder):
                    self.folders.append(Entry(folder, folder, place))
                return
            self.folders.append(Entry(folder, folder, place))
            self._walk(folder, self.folders[-1], given, hidden=False)
            return
        try:
            given.stat()
        except OSError as error:
            self.problems.append(Rejection(place, f"cannot be read: {error.strerror}"))
            return
        if not given.is_file():
            self.problems.append(Rejection(place, "not a regular file. Save it to one first."))
            return
        path = given.parent.resolve() / given.name
        if self.projects and self.projects.takes_given(path, given):
            return
        base = self.files[path].base if path in self.files else path.parent
        self.files[path] = Entry(path, base, place, named=True)

    def _takes_whole(self, folder: Entry) -> bool:
        if source := source_of_folder(folder.path, self.options):
            self.files[folder.path] = replace(folder, named=True, source=source)
        return source is not None

    def _add_left(self, taken: Entry, base: Path) -> bool:
        leaves = SOURCES[taken.source].leaves if taken.source else None
        paths = leaves(taken.path, self.options) if leaves else []
        for path in paths:
            self.files.setdefault(path, Entry(path, base, printable(Path(taken.place, path.name))))
        return bool(paths)

    def _walk(self, folder: Path, root: Entry, shown: Path, *, hidden: bool, in_dbt: bool = False) -> None:
        """Nothing in a dbt project's folder is read by itself."""
        projects = None if hidden else self.projects
        if projects and projects.takes_folder(folder, shown, is_nested=in_dbt):
            in_dbt = True
        try:
            with os.scandir(folder) as found:
                entries = sorted(found, key=lambda entry: entry.name)
        except OSError as error:
            if not hidden and not in_dbt:
                self.unsure.append(root)
                self.problems.append(Rejection(printable(shown), f"cannot be read: {error.strerror}"))
            return
        for entry in entries:
            path = Entry(Path(entry.path), root.base, printable(shown / entry.name))
            is_hidden = hidden or entry.name.startswith(".")
            is_folder = entry.is_dir(follow_symlinks=False)
            if projects and not is_hidden and not in_dbt:
                is_hidden = projects.takes_found(path.path, shown / entry.name, is_folder=is_folder)
            if is_folder:
                if entry.name in _TOOL_FOLDERS:
                    continue
                if is_hidden or in_dbt or not self._takes_whole(path):
                    self._walk(path.path, root, shown / entry.name, hidden=is_hidden, in_dbt=in_dbt)
                else:
                    self._add_left(self.files[path.path], root.base)
            elif is_hidden or in_dbt:
                self.hidden.append(path)
            elif path.path in self.files:
                self.files[path.path] = Entry(path.path, root.base, path.place, self.files[path.path].named)
            elif entry.is_file(follow_symlinks=False) or os.path.isfile(entry):  # noqa: PTH113
                self.files[path.path] = path
            else:
                self.hidden.append(path)
                self.problems.append(
                    Notice(path.place, "skipped: a special file, or a link that is not to a file")
                )
