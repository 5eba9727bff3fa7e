"""A project's folder: its dbt_project.yml, and the files that people wrote."""

import os
import re
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from catalog.sources.located import Located
from catalog.sources.text import Text, UnreadableFile
from catalog.sources.yaml_files import read_yaml

PROJECT_FILE = "dbt_project.yml"

_PATHS = {
    "model-paths": "models",
    "seed-paths": "seeds",
    "snapshot-paths": "snapshots",
    "test-paths": "tests",
    "analysis-paths": "analyses",
    "macro-paths": "macros",
    "function-paths": "functions",
    "log-path": "logs",
    "target-path": "target",
    "packages-install-path": "dbt_packages",
}
PACKAGE_FOLDERS = ("dbt_packages", "dbt_modules", "dbt_internal_packages")
_SETTINGS_FILES = ("profiles.yml", "packages.yml", "dependencies.yml", "selectors.yml", "package-lock.yml")
_ENV_VAR = re.compile(
    r"""\{\{-?\s*+env_var\(\s*+(['"])(?P<name>\w++)\1\s*+"""
    r"""(?:,\s*+(?:default\s*+=\s*+)?(?:(['"])(?P<text>[^'"]*+)\3|(?P<number>\d++))\s*+)?\)"""
    r"""(?>\s*+\|\s*+(?:as_number|as_text|as_native|int|string))*+\s*+-?\}\}"""
)


def rendered(value: object) -> str | None:
    """A setting with its `env_var()` filled in. None where that takes a secret, or other Jinja."""

    def fill(call: re.Match[str]) -> str:
        default = call["text"] if call["number"] is None else call["number"]
        found = None if call["name"].startswith("DBT_ENV_SECRET") else os.environ.get(call["name"], default)
        return call[0] if found is None else found

    if not isinstance(value, str):
        return None
    text = _ENV_VAR.sub(fill, value).strip()
    return None if "{{" in text or "{%" in text else text


def read_settings(path: Path) -> Mapping[str, Any]:
    """Raises UnreadableFile."""
    found = (each.value for each in read_yaml(Text(path).whole(), path.name) if isinstance(each, Located))
    return next((value for value in found if isinstance(value, dict)), {})


def is_project(folder: Path) -> bool:
    return os.path.isfile(folder / PROJECT_FILE)  # noqa: PTH113 (pathlib raises where it is unreadable)


class ProjectFolder:
    def __init__(self, root: Path) -> None:
        self.root = root

    @classmethod
    def around(cls, path: Path) -> "ProjectFolder | None":
        return next((cls(folder) for folder in (path, *path.parents) if is_project(folder)), None)

    @cached_property
    def _settings(self) -> Mapping[str, Any]:
        try:
            return read_settings(self.root / PROJECT_FILE)
        except UnreadableFile:
            return {}

    def setting(self, key: str) -> str | None:
        return rendered(self._settings.get(key))

    def paths(self, key: str) -> list[Path]:
        given = self._settings.get(key)
        texts = filter(None, map(rendered, given if isinstance(given, list) else [given]))
        return [Path(os.path.normpath(self.root / text)) for text in [*texts] or [_PATHS[key]]]

    @property
    def targets(self) -> list[Path]:
        """Where its manifest may be, the likeliest first."""
        given = os.environ.get("DBT_TARGET_PATH")
        return [*([self.root / given] if given else []), *self.paths("target-path"), self.root]

    def owns(self, path: Path) -> bool:
        """Whether dbt reads or writes this file or folder."""
        own = [folder for key in _PATHS for folder in self.paths(key)]
        own += [self.root / name for name in (*PACKAGE_FOLDERS, *_SETTINGS_FILES)]
        return any(map(path.is_relative_to, own))

    def file(self, relative: str) -> Path | None:
        """A manifest may come from anywhere, so the paths in it cannot lead out of the project."""
        path = Path(os.path.normpath(self.root / relative))
        return path if "\0" not in relative and path.is_relative_to(self.root) else None


def text_of(path: Path | None) -> str | None:
    try:
        return Text(path).whole() if path and os.path.isfile(path) else None  # noqa: PTH113
    except UnreadableFile:
        return None
