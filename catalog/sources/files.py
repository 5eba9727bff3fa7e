"""Files and folders in, items out."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from catalog.model.errors import InvalidRecord
from catalog.model.names import DocumentName
from catalog.model.records import Harvest, Item, Notice, Record, Rejection
from catalog.sources import dbt
from catalog.sources.documents import Documents
from catalog.sources.file_listing import Entry, FileListing
from catalog.sources.file_sweeps import folder_sweeps, former_names, has_remote
from catalog.sources.harvest_lists import is_harvest_list
from catalog.sources.input_file import Format, InputFile, may_be_ours
from catalog.sources.options import Options
from catalog.sources.registry import SOURCES, source_by_suffix
from catalog.sources.text import UnreadableFile
from catalog.sources.wording import NOT_OURS

# A file that yields this many refusals in a row is not what it seemed.
MAX_REFUSALS_IN_A_ROW = 1000

# Called before each file with its number, the number of files and its name.
Progress = Callable[[int, int, str], None]

_SKIPPED = f"skipped: {NOT_OURS}"
_IF_DATA = "If it is data, --source csv lists it as a dataset."


def read_paths(paths: Sequence[Path], options: Options, progress: Progress | None = None) -> Iterator[Item]:
    """Everything in the files and folders, in a stable order. Problems come as items; nothing is raised."""
    listing = FileListing(options, dbt.Finder() if options.source in (None, "dbt") else None)
    for given in paths:
        listing.add(given)
    yield from listing.problems
    documents = Documents(listing.files, options.origin, (folder.path for folder in listing.folders))
    harvested: dict[DocumentName, str] = {}
    under_remote: list[Entry] = []
    projects = list(listing.projects.found()) if listing.projects else []
    total = len(projects) + len(listing.files)
    for number, project in enumerate(projects, 1):
        if progress and not isinstance(project, Rejection):
            progress(number, total, project.manifest.place)
        for item in [project] if isinstance(project, Rejection) else dbt.read_bundle(project, options):
            yield _unless_taken(item, harvested)
    for number, entry in enumerate(listing.files.values(), len(projects) + 1):
        if progress:
            progress(number, total, entry.place)
        file = InputFile(entry.path, entry.place, documents.name(entry.path, entry.base), documents, options)
        file.is_named = entry.named
        for item in _read(file, entry):
            item = _unless_taken(item, harvested)
            if isinstance(item, Harvest) and item.complete and item.said and has_remote(item, options):
                under_remote.append(entry)
            yield item
    yield from former_names(under_remote, listing, options)
    yield from folder_sweeps(listing, documents, options)


def _unless_taken(item: Item, harvested: dict[DocumentName, str]) -> Item:
    if isinstance(item, Harvest) and harvested.setdefault(item.document, item.place) != item.place:
        other = harvested[item.document]
        return Rejection(item.place, f"would replace {other}. Give each folder its own --origin.")
    return item


def _read(file: InputFile, entry: Entry) -> Iterator[Item]:
    if not entry.named and is_harvest_list(entry.path):
        yield Notice(file.place, "skipped: a list of harvests, which runs only when it is given alone")
        return
    try:
        name = entry.source or source_by_suffix(entry.path)
        if name is None or file.options.source not in (None, name):
            name = _source_of(file) if entry.named or may_be_ours(entry.path) else None
        if name is not None:
            yield from _until_hopeless(SOURCES[name].read(file))
            if file.text.guessed:
                yield Notice(file.place, "is not UTF-8, and was read as Windows-1252")
        elif entry.named:
            raise UnreadableFile(_why_not(file))
        elif may_be_ours(entry.path) and file.named_format and not file.text.is_binary and file.syntax_error:
            yield file.syntax_error
        elif file.named_format is Format.TABLE:
            yield Notice(file.place, f"{_SKIPPED}, as far as its header shows. {_IF_DATA}")
        else:
            yield Notice(file.place, _SKIPPED)
    except InvalidRecord as error:
        # Text with no telling extension, such as a licence, only looked like YAML.
        if entry.named or file.named_format or not str(error).startswith("not valid YAML"):
            yield Rejection(file.place, str(error))
        else:
            yield Notice(file.place, _SKIPPED)


def _source_of(file: InputFile) -> str | None:
    if file.text.is_binary:
        if file.named_format:
            raise UnreadableFile("is not text")
        return None
    return file.options.source or next(
        (name for name, source in SOURCES.items() if source.recognises(file)), None
    )


def _why_not(file: InputFile) -> str:
    if file.text.is_binary:
        return f"is not text, and {NOT_OURS}. Save a spreadsheet as CSV, and unpack an archive."
    if not file.text.head.strip():
        return "is empty"
    if error := file.syntax_error:
        return error.reason
    why = f"{NOT_OURS}, as far as its keys or header show. Say which with --source: {', '.join(SOURCES)}."
    return f"{why} {_IF_DATA}" if file.named_format is Format.TABLE else why


def _until_hopeless(items: Iterator[Item]) -> Iterator[Item]:
    refusals = 0
    for item in items:
        yield item
        if isinstance(item, Record):
            refusals = 0
        elif isinstance(item, Rejection) and item.raw is not None:
            refusals += 1
            if refusals >= MAX_REFUSALS_IN_A_ROW:
                raise UnreadableFile(f"{refusals:,} records in a row were refused, so the rest is not read")


def is_skip(notice: Notice) -> bool:
    return notice.message.startswith("skipped: ")
