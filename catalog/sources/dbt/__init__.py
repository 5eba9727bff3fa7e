"""dbt projects, read through their artifacts."""

from collections.abc import Iterator
from pathlib import Path

from catalog.model.records import Item, Rejection
from catalog.sources.dbt.artifacts import identify
from catalog.sources.dbt.finding import Finder
from catalog.sources.dbt.reader import read_bundle
from catalog.sources.input_file import InputFile
from catalog.sources.text import UnreadableFile

__all__ = ["Finder", "read", "read_bundle", "recognises"]


def recognises(file: InputFile) -> bool:
    return identify(file.path, file.place) is not None


def read(file: InputFile) -> Iterator[Item]:
    """The whole project of one artifact. For many paths, one `Finder` reads each project once."""
    finder = Finder()
    if not finder.takes_file(file.path, Path(file.place)):
        raise UnreadableFile("is not dbt's manifest.json, catalog.json, run_results.json or sources.json")
    for found in finder.found():
        yield from [found] if isinstance(found, Rejection) else read_bundle(found, file.options)
