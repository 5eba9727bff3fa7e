"""A model's code: as it was written, with its history, and compiled."""

import hashlib
import os
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import cast

from msgspec.structs import replace

from catalog.model.statements import Code, Said, Speaker
from catalog.sources.code import CodeSaid, code_said
from catalog.sources.dbt.folder import PROJECT_FILE, ProjectFolder, text_of
from catalog.sources.dbt.project import Project
from catalog.sources.dbt.shapes import Node
from catalog.sources.documents import Documents

# dbt Fusion leaves this where the code would be.
_PLACEHOLDER = "--placeholder--"


class Codes:
    def __init__(
        self, project: Project, folder: ProjectFolder | None, target: Path, run_code: Mapping[str, str]
    ) -> None:
        """`run_code` is what the results of the manifest's own invocation say was compiled."""
        self._project, self._folder, self._target, self._run_code = project, folder, target, run_code

    def path(self, node: Node) -> Path | None:
        return self._folder.file(self._project.file(node)) if self._folder else None

    def written(self, node: Node) -> str:
        raw = (node.raw_code or "").replace("\r\n", "\n").strip()
        if raw and raw != _PLACEHOLDER and node.kind != "snapshot":
            return raw
        text = (text_of(self._code_file(node)) or "").strip()
        if raw and raw != _PLACEHOLDER:
            # A snapshot's code is what lies inside its block, and git knows only the whole file.
            return text if raw in text else raw
        checksum = node.checksum.get("checksum") if isinstance(node.checksum, dict) else None
        return text if hashlib.sha256(text.encode()).hexdigest() == checksum else ""

    def _code_file(self, node: Node) -> Path | None:
        path = self.path(node)
        return path if path and path.suffix.lower() in (".sql", ".py") else None

    @cached_property
    def _documents(self) -> Documents | None:
        return Documents([], None, [self._folder.root]) if self._folder else None

    def said(self, node: Node, speaker: Speaker) -> CodeSaid | None:
        text, file, job = self.written(node), self._code_file(node), self._project.job(node)
        if not text:
            return None
        if file is None or self._documents is None:
            return CodeSaid(Said(job, speaker, Code(text), replaces=True))
        at = self._project.options.at
        present, earlier, committed_at = code_said(
            job, speaker, text, file, self._documents, at, is_outdated=not self._is_as_on_disk(node)
        )
        return CodeSaid(replace(present, at=None if at else committed_at), tuple(map(_stripped, earlier)))

    def edited_since(self, manifest: Path) -> list[Node]:
        """None unless it is the project's own manifest: one that was put aside is meant to be older."""
        folder = self._folder
        if not folder or manifest not in [each / "manifest.json" for each in folder.targets]:
            return []
        written_at = _modified(manifest)
        return [
            node
            for node in self._project.own("model", "snapshot")
            if (file := self._code_file(node))
            and _modified(file) > written_at
            and not self._is_as_on_disk(node)
            and text_of(file)
        ]

    def compiled(self, node: Node) -> str | None:
        text = node.compiled_code or self._run_code.get(node.unique_id) or self._left_on_disk(node)
        return text if text and text.strip() not in ("", _PLACEHOLDER) else None

    def _left_on_disk(self, node: Node) -> str | None:
        """What an earlier command compiled, if nothing that went into it has changed since."""
        if self._folder is None or not node.original_file_path:
            return None
        compiled = ProjectFolder(self._target / "compiled" / (node.package_name or self._project.name))
        path = compiled.file(node.original_file_path.replace("\\", "/"))
        if path and node.kind == "snapshot" and os.path.isdir(path):  # noqa: PTH112
            path /= f"{node.name}.sql"
        text = text_of(path) if path and path.is_relative_to(self._target) else None
        if text is None:
            return None
        inlined = [node, *(each for each in self._project.reached(node) if each.is_ephemeral)]
        written_at = max(self._macros_written_at, *(_modified(self.path(each)) for each in inlined))
        is_current = written_at <= _modified(path) and all(map(self._is_as_on_disk, inlined))
        # It may have been compiled for another target.
        return (
            text
            if is_current and all(self._is_read_in(text, each) for each in self._project.parents(node))
            else None
        )

    def _is_read_in(self, text: str, parent: Node) -> bool:
        return (parent.relation_name or ".".join(self._project.parts(parent))) in text

    def _is_as_on_disk(self, node: Node) -> bool:
        return self.written(node) == (text_of(self.path(node)) or "").strip() != ""

    @cached_property
    def _macros_written_at(self) -> float:
        folder = cast(ProjectFolder, self._folder)
        macros = (file for each in folder.paths("macro-paths") for file in each.rglob("*.sql"))
        return max(map(_modified, (folder.root / PROJECT_FILE, *macros)))


def _modified(path: Path | None) -> float:
    try:
        return path.stat().st_mtime if path else float("inf")
    except OSError:
        return float("inf")


def _stripped(said: Said) -> Said:
    """As dbt strips it, or one version would count as two."""
    code = cast(Code, said.statement)
    return replace(said, statement=replace(code, text=code.text.strip()))
