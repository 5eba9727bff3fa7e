"""Which dbt projects some paths stand for, and which artifacts belong together."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from catalog.model.records import Rejection
from catalog.sources.dbt.artifacts import Artifact, Kind, identify
from catalog.sources.dbt.folder import PACKAGE_FOLDERS, PROJECT_FILE, ProjectFolder, is_project
from catalog.sources.git import printable
from catalog.sources.input_file import suffix_of

HOW_TO_COMPILE = "Run `dbt docs generate` (or `dbt compile`) and ingest it again."

# What else dbt leaves beside a manifest.
_LEFTOVERS = frozenset(
    {"compiled", "run", "generic_tests", "snapshots", "index.html", "static_index.html", "graph.gpickle"}
    | {"graph_summary.json", "semantic_manifest.json", "partial_parse.msgpack", "perf_info.json"}
    | {"osi_document.json", "dbt.log"}
)
_TEMPLATES = (".sql", ".yml", ".yaml", ".csv", ".py")


@dataclass
class Bundle:
    """A manifest and the artifacts that go with it."""

    manifest: Artifact
    others: dict[Path, Artifact] = field(default_factory=dict)

    def of(self, kind: Kind) -> list[Artifact]:
        return [each for _, each in sorted(self.others.items()) if each.kind is kind]


class Finder:
    """Is shown files and folders, and takes those that are dbt's."""

    def __init__(self) -> None:
        self._taken: dict[Path, Artifact] = {}
        self._folders: dict[Path, list[Artifact]] = {}
        self._refused: dict[Path, Rejection] = {}

    def takes_given(self, path: Path, shown: Path) -> bool:
        """A path that the user named. Its folder is resolved."""
        if path.name == PROJECT_FILE:
            return self.takes_folder(path.parent, shown.parent)
        is_folder = path.is_dir()
        if not is_folder and self.takes_file(path, shown):
            return True
        project = ProjectFolder.around(path)
        if project is None or project.root == path:
            return self._is_leftover(path, shown) and self._refuse_part(path, shown, path.parent)
        if is_folder and (found := self._artifacts_in(path, shown)):
            self._taken |= {each.path: each for each in found}
            return True
        if is_folder and path in project.paths("target-path"):
            return self.takes_folder(project.root, shown / os.path.relpath(project.root, path))
        is_part = (is_folder or suffix_of(path) in _TEMPLATES) and project.owns(path)
        return is_part and self._refuse_part(path, shown, project.root)

    def _refuse_part(self, path: Path, shown: Path, root: Path) -> bool:
        reason = f"is part of a dbt project, which is read through its manifest. Ingest {printable(root)}"
        self._refused[path] = Rejection(printable(shown), f"{reason}, or give --source to read it alone.")
        return True

    def takes_file(self, path: Path, shown: Path) -> bool:
        if artifact := identify(path, printable(shown)):
            self._taken[path] = artifact
        return artifact is not None

    def takes_found(self, path: Path, shown: Path, *, is_folder: bool) -> bool:
        """Something in a folder that is not a project's."""
        if is_folder and path.name in PACKAGE_FOLDERS:
            return True
        may_be_artifact = suffix_of(path) in (".json", ".txt", "")
        return self._is_leftover(path, shown) or (
            not is_folder and may_be_artifact and self.takes_file(path, shown)
        )

    def _is_leftover(self, path: Path, shown: Path) -> bool:
        beside = self._artifacts_in(path.parent, shown.parent) if path.name in _LEFTOVERS else []
        return any(each.kind is Kind.MANIFEST for each in beside)

    def takes_folder(self, folder: Path, shown: Path, *, is_nested: bool = False) -> bool:
        """A project inside another is read only if it was built, and is no installed package."""
        if not is_project(folder):
            return False
        outer = ProjectFolder.around(folder.parent) if is_nested else None
        if outer and outer.owns(folder):
            return True
        targets = ProjectFolder(folder).targets
        for target in targets:
            found = self._artifacts_in(target.resolve(), shown / os.path.relpath(target, folder))
            manifests = [each for each in found if each.kind is Kind.MANIFEST]
            if usual := [each for each in manifests if each.path.name == "manifest.json"] or manifests:
                self._taken |= {each.path: each for each in usual}
                return True
        if not is_nested:
            expected = targets[0] / "manifest.json"
            lack = "is empty or damaged" if os.path.lexists(expected) else "is missing"
            where = printable(os.path.relpath(expected, folder))
            reason = f"is a dbt project whose {where} {lack}. {HOW_TO_COMPILE}"
            self._refused[folder] = Rejection(printable(shown), reason)
        return True

    def _artifacts_in(self, folder: Path, shown: Path) -> list[Artifact]:
        if folder not in self._folders:
            try:
                names = sorted(each.name for each in folder.iterdir() if suffix_of(each) == ".json")
            except OSError:
                names = []
            found = (identify(folder / name, printable(shown / name)) for name in names if name[0] != ".")
            self._folders[folder] = [each for each in found if each]
        return self._folders[folder]

    def found(self) -> Iterator[Bundle | Rejection]:
        yield from self._refused.values()
        bundles = {path: Bundle(each) for path, each in self._taken.items() if each.kind is Kind.MANIFEST}
        given = [bundle.manifest for bundle in bundles.values()]
        for artifact in self._taken.values():
            if artifact.kind is Kind.MANIFEST:
                continue
            if manifest := self._manifest_of(artifact) or (given[0] if len(given) == 1 else None):
                bundles.setdefault(manifest.path, Bundle(manifest)).others[artifact.path] = artifact
            else:
                lack = f"dbt's {artifact.kind}.json is read with the manifest.json of its project"
                yield Rejection(artifact.place, f"{lack}. Put the two in one folder, or name them together.")
        for path, bundle in bundles.items():
            for each in self._beside(bundle.manifest):
                manifest = None if each.kind is Kind.MANIFEST else self._manifest_of(each)
                if manifest and manifest.path == path:
                    bundle.others.setdefault(each.path, each)
            yield bundle

    def _beside(self, artifact: Artifact) -> list[Artifact]:
        return self._artifacts_in(artifact.path.parent, Path(artifact.place).parent)

    def _manifest_of(self, artifact: Artifact) -> Artifact | None:
        """The only one in its folder, or one named like it: `ci_manifest.json` for `ci_catalog.json`."""
        manifests = [each for each in self._beside(artifact) if each.kind is Kind.MANIFEST]
        name = artifact.path.name.replace(artifact.kind, Kind.MANIFEST)
        alike = [each for each in manifests if each.path.name == name] or manifests
        return alike[0] if len(alike) == 1 else None
