"""An export in, items out."""

from collections.abc import Callable, Iterable, Iterator

from msgspec import Struct, ValidationError, convert, field

from catalog.model.records import Item, Notice, Rejection
from catalog.sources.archives import open_archive
from catalog.sources.atlas import INFO, SUFFIXES
from catalog.sources.atlas.entities import Entities, Types
from catalog.sources.atlas.telling import Telling
from catalog.sources.catalogs import Import
from catalog.sources.input_file import InputFile
from catalog.sources.json_files import read_json
from catalog.sources.located import Found, Located
from catalog.sources.text import Text, UnreadableFile, decoded
from catalog.sources.wording import NOT_OURS

_TYPES = "atlas-typesdef.json"
_ORDER = "atlas-export-order.json"


class _Request(Struct):
    options: dict[str, object] | None = None


class _Info(Struct, rename="camel"):
    request: _Request = field(default_factory=_Request)
    operation_status: str | None = None


def read_export(file: InputFile) -> Iterator[Item]:
    export = _Export(file)
    if file.path.is_dir():
        names = sorted(each.name for each in file.path.glob("*.json"))
        yield from export.members(names, lambda name: Text(file.path / name).chunks())
    elif file.path.name.lower().endswith(SUFFIXES) or file.text.is_binary:
        try:
            with open_archive(file.path) as archive:
                if is_export := any(name.rpartition("/")[2] == INFO for name in archive.names):
                    yield from export.members(archive.names, lambda name: iter([decoded(archive.read(name))]))
        except UnreadableFile:
            if file.is_named or export.is_begun:
                raise
            is_export = False
        if not is_export and file.is_named:
            raise UnreadableFile(f"is not an Atlas export, and {NOT_OURS}. Please unpack an archive.")
        if not is_export:
            yield Notice(file.place, f"skipped: {NOT_OURS}")
            return
    else:
        yield from export.values(file.records())
    yield from export.finish()


class _Export:
    def __init__(self, file: InputFile) -> None:
        self._file, self._entities = file, Entities()
        self._into = Import(file)
        self.is_begun = False

    def members(self, names: Iterable[str], chunks: Callable[[str], Iterator[str]]) -> Iterator[Item]:
        self.is_begun = True
        for name in names:
            own = name.rpartition("/")[2]
            if own.endswith(".json") and not own.startswith(".") and own != _ORDER:
                yield from self.values(read_json(chunks(name), f"{self._file.place}: {name}"), own)

    def values(self, values: Iterable[Found], member: str = "") -> Iterator[Item]:
        for found in values:
            for item in self._value(found, member) if isinstance(found, Located) else [found]:
                self._into.whole &= not isinstance(item, Rejection)
                yield item

    def _value(self, found: Located, member: str) -> list[Item]:
        try:
            if member == INFO:
                return self._info(convert(found.value, _Info))
            if member == _TYPES:
                self._entities.types = convert(found.value, Types)
                return []
            problems = self._entities.add(found.value)
        except ValidationError as error:
            problems = [str(error)]
        return [Rejection(found.place, f"not as Atlas writes it: {problem}") for problem in problems]

    def _info(self, info: _Info) -> list[Item]:
        if str((info.request.options or {}).get("changeMarker") or 0) != "0":
            reason = "it holds only changes"
        elif info.operation_status in ("PARTIAL_SUCCESS", "FAIL"):
            reason = "Atlas did not finish it"
        else:
            return []
        self._into.whole = False
        return [Notice(self._file.place, f"this export only adds, since {reason}")]

    def finish(self) -> Iterator[Item]:
        if not self._entities.by_guid:
            raise UnreadableFile("holds no Atlas entities")
        Telling(self._entities, self._into).tell()
        yield from self._into.items()
