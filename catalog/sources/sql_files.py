"""SQL files. They are sent as text: the server traces them, and again when it learns a schema."""

from collections.abc import Iterator

from catalog.model.records import Harvest, Item, Record
from catalog.model.statements import Evidence, Said, Speaker, Sql
from catalog.sources.code import code_said
from catalog.sources.input_file import Format, InputFile
from catalog.sql.limits import MAX_CHARACTERS


def recognises(file: InputFile) -> bool:
    return file.format is Format.SQL


def read(file: InputFile) -> Iterator[Item]:
    options, document = file.options, file.document
    text = file.text.whole(MAX_CHARACTERS)
    speaker = Speaker(document.origin, file=document.path, evidence=Evidence.PARSED)
    said = Said(document, speaker, Sql(text, options.dialect, options.where), replaces=True)
    code = code_said(document, speaker, text, file.path, file.documents, options.at)
    if code.earlier and text.strip():
        yield Record(file.place, code.earlier)
    yield Harvest(
        file.place,
        document,
        (said, code.present) if text.strip() else (),
        at=file.at,
        at_is_given=options.at is not None,
        allow_removals=options.allow_removals,
    )
