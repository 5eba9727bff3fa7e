"""The names that stand for files while a statement is parsed. No option or credential goes with them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from catalog.sql.commands import Opaque
from catalog.sql.files.urls import url_of, without_glob
from catalog.sql.lexer import Kind, Word
from catalog.sql.naming import Naming, folded
from catalog.sql.result import TableName
from catalog.sql.templates import Templates, is_marker
from catalog.sql.words import Words, key_at, unquoted

COMPUTED = "The name of a file here is computed or missing, so the statement is not traced."
_NAMED_FORMATS = re.compile(
    r"parquet|avro\w*|orc|arrow\w*|delta|iceberg|hudi|native|tskv|xml|\w*withnames\w*|\w*json(?!compact|as)\w*"
)


@dataclass(frozen=True)
class Files:
    """One or more files or folders that are read or written together."""

    urls: tuple[str, ...]
    has_names: bool = True  # the names that the SQL uses are the file's own
    has_order: bool = True  # the dataset's columns, in order, are the fields that the SQL sees
    columns: tuple[str, ...] = ()  # those that the SQL declares it to have
    alias: str = ""
    added: tuple[str, ...] = ()  # columns that the reader adds, such as the file's name


def names_its_columns(file_format: str) -> bool:
    return _NAMED_FORMATS.fullmatch(file_format.lower()) is not None


class StandIns:
    """One script's files, and the stages that it defines."""

    def __init__(self, templates: Templates, naming: Naming, dialect: str) -> None:
        self.templates = templates
        self.dialect = dialect
        self._naming = naming
        self._files: dict[str, Files] = {}
        self._stages: dict[TableName, str] = {}

    def files_named(self, name: str) -> Files | None:
        return self._files.get(name)

    def word(
        self,
        urls: Sequence[str],
        line: int,
        *,
        has_names: bool = True,
        has_order: bool = True,
        columns: Sequence[str] = (),
        alias: str = "",
        added: Sequence[str] = (),
    ) -> Word:
        if not urls:
            raise Opaque(COMPUTED)
        folders, is_part = zip(*map(without_glob, urls), strict=True)
        name = f"file__{len(self._files)}__"
        has_order = has_order and not any(is_part)
        self._files[name] = Files(
            tuple(dict.fromkeys(folders)), has_names, has_order, tuple(columns), alias, tuple(added)
        )
        return Word(Kind.WORD, name, name.upper(), line, False)

    def url(self, written: str, *, local: bool = False, within: str | None = None) -> str:
        """`within` names the stage, data source or directory that the path is relative to."""
        text = self.templates.restored(written).strip()
        if not text or text.lower() in ("/dev/stdin", "/dev/stdout"):
            raise Opaque(COMPUTED)
        if within and "://" not in text:
            text = f"@{within}/{text.lstrip('/')}"
        if not text.startswith("@"):
            return url_of(text, "" if local else self.dialect)
        stage, slash, path = text[1:].partition("/")
        name = self._stage_name(stage)
        return self._stages.get(folded(name), f"@{'.'.join(name)}").rstrip("/") + slash + path

    def location(self, words: Words, at: int, *, local: bool = False) -> tuple[str, int]:
        """The URL that is written at `at`, in quotes or not, and where it ends."""
        at += key_at(words, at) == "N"
        end = at + 1
        if at >= len(words) or is_marker(words[at].text) or key_at(words, end) in ("+", "|"):
            raise Opaque(COMPUTED)
        if words[at].kind in (Kind.STRING, Kind.QUOTED):
            return self.url(unquoted(words[at]), local=local), end
        while end < len(words) and words[end].glued and words[end].key not in ("(", ")", ",", ";"):
            end += 1
        text = "".join(word.text for word in words[at:end])
        if text[0] in ":$?%" or not re.search(r"^@|[/.]", text):
            raise Opaque(COMPUTED)
        return self.url(text, local=local), end

    def define_stage(self, name: str, url: str | None) -> None:
        key = folded(self._stage_name(self.templates.restored(name)))
        if url:
            self._stages[key] = self.url(url)
        else:
            self._stages.pop(key, None)

    def _stage_name(self, text: str) -> TableName:
        parts = tuple(part.strip('"[]') for part in text.split("."))
        return parts if text == "~" else self._naming.qualified(parts)
