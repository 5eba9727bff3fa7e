"""A definition, rewritten so that the tracer reads it as its database does.

Tables get their full names, a partition gives way to its table, and a trigger's NEW and OLD become
its table's columns. Words stay on their lines. People are shown the text as it was.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from catalog.model.names import case_blind
from catalog.sources.databases.contents import Name, Routine, Table
from catalog.sources.databases.directory import Directory
from catalog.sources.databases.mentions import Mention, is_name, mentions, name_end
from catalog.sources.quoting import in_quotes
from catalog.sql.lexer import Kind, Word, lex
from catalog.sql.words import Words, find, key_at, text_of, unquoted

_BEFORE_STATEMENT = frozenset({"", "BEGIN", "THEN", "ELSE", "LOOP", "DO", "ATOMIC", "ROW", "REPEAT"})
_FOLLOWS_TABLE = frozenset(
    {"WHERE", "GROUP", "HAVING", "ORDER", "LIMIT", "OFFSET", "WINDOW", "UNION", "INTERSECT", "EXCEPT", "FOR"}
    | {"JOIN", "INNER", "LEFT", "RIGHT", "FULL", "CROSS", "NATURAL", "STRAIGHT_JOIN", "ON", "USING", "SET"}
    | {"RETURNING", "INTO", "LOOP", "FETCH", "TABLESAMPLE", "VALUES", "SELECT", "WITH", "DEFAULT"}
    | {"OVERRIDING", "TABLE"}
)


@dataclass
class Rewritten:
    text: str = ""
    reads: set[Name] = field(default_factory=set)
    writes: set[Name] = field(default_factory=set)
    # It may change data, even where no table of this database is among `writes`.
    may_write: bool = False
    # Names that mean no table of this database.
    missing: set[str] = field(default_factory=set)


def rewrite_view(view: Table, directory: Directory) -> Rewritten:
    """It gets the view's present columns, which a rename or a `*` may have changed since it was written."""
    rewriter = _Rewriter(directory, view.search_path)
    words = lex(view.definition or "", directory.dialect)
    if key_at(words, 0) == "CREATE":
        words = words[find(words, {"AS"}) + 1 :]
    columns = ", ".join(rewriter.quoted(column.name) for column in view.columns or ())
    header = f"CREATE VIEW {rewriter.full_name(view.name)}{f' ({columns})' if columns else ''} AS "
    rewriter.found.text = header + text_of(rewriter.script(words))
    return rewriter.found


def rewrite_routine(routine: Routine, directory: Directory) -> Rewritten:
    rewriter = _Rewriter(directory, routine.search_path, routine)
    rewriter.found.text = text_of(rewriter.script(lex(routine.definition or "", directory.dialect)))
    return rewriter.found


class _Rewriter:
    def __init__(self, directory: Directory, path: Sequence[str], routine: Routine | None = None) -> None:
        self.found = Rewritten()
        self._directory = directory
        self._path = path
        self._routine = routine
        # Tables that the text itself creates.
        self._created: set[str] = set()
        self._temporary: set[str] = set()

    def quoted(self, name: str) -> str:
        return in_quotes(name, "`" if self._directory.dialect == "mysql" else '"')

    def full_name(self, name: Name) -> str:
        return ".".join(map(self.quoted, self._directory.parts(name)))

    def script(self, words: Words) -> list[Word]:
        ends = [at + 1 for at, word in enumerate(words) if word.key == ";"]
        bounds = zip([0, *ends], [*ends, len(words)], strict=True)
        return [word for start, end in bounds for word in self._statement(list(words[start:end]))]

    def _statement(self, words: list[Word]) -> list[Word]:
        words = self._without_upkeep(words)
        edits = {}
        for mention in mentions(words, self._directory.dialect):
            if text := self._table(words, mention):
                edits[mention.start] = (mention.end, text)
        if self._routine:
            edits = dict(self._body(words)) | dict(self._changed_rows(words)) | edits
        for start, (end, text) in sorted(edits.items(), reverse=True):
            words[start:end] = [words[start]._replace(text=text)]
        return words

    def _parts(self, words: Words, start: int) -> list[str]:
        folds = self._directory.dialect == "postgres"
        return [
            _lower(word.text) if folds and word.kind is Kind.WORD else unquoted(word)
            for word in words[start : name_end(words, start) : 2]
        ]

    def _table(self, words: Words, mention: Mention) -> str | None:
        parts = self._parts(words, mention.start)
        written = case_blind(".".join(parts))
        if written in self._temporary or parts[0] == "pg_temp" or written == "dual":
            return None
        self.found.may_write |= mention.is_written
        if self._routine and len(parts) == 1 and parts[0] in self._routine.transition_tables:
            name = self._routine.table
        else:
            name = self._directory.resolve(parts, self._path)
        if name is None:
            is_here = len(parts) == 1 or parts[-2] in self._directory.schemas
            if is_here and written not in self._created:
                self.found.missing.add(".".join(parts))
            return None
        (self.found.writes if mention.is_written else self.found.reads).add(name)
        text = self.full_name(name)
        after = words[mention.end] if mention.end < len(words) else None
        has_alias = after is not None and is_name(after) and after.key not in _FOLLOWS_TABLE
        takes_alias = mention.keyword not in ("TABLE", "TRUNCATE") and (
            mention.keyword != "INTO" or self._directory.dialect == "postgres"
        )
        is_renamed = case_blind(self._directory.whole(name).name) != case_blind(parts[-1])
        if is_renamed and takes_alias and not has_alias:
            text += f" AS {words[mention.end - 1].text}"
        return text

    def _without_upkeep(self, words: list[Word]) -> list[Word]:
        """A routine's DROP or ALTER has not happened, so it must not change what the scan found."""
        for at, word in enumerate(words if self._routine else ()):
            if key_at(words, at - 1) not in _BEFORE_STATEMENT or (at and not words[at - 1].key):
                continue
            if word.key == "SET" and "SEARCH_PATH" in (key_at(words, at + 1), key_at(words, at + 2)):
                values = words[find(words, {"TO", "="}, at) + 1 :]
                self._path = [self._parts([each], 0)[0] for each in values if each.key not in (",", ";")]
            elif word.key in ("EXECUTE", "COPY", "LOAD"):
                self.found.may_write = True
            elif word.key in ("CREATE", "DROP", "ALTER") and not self._is_own_table(words, at):
                return words[:at] + ([words[-1]] if words[-1].key == ";" else [])
        return words

    def _is_own_table(self, words: Words, at: int) -> bool:
        """Whether the CREATE, DROP or ALTER at `at` is to be traced."""
        kind = next((n for n in range(at + 1, at + 6) if key_at(words, n) in ("TABLE", "VIEW")), None)
        keys = {word.key for word in words[at:kind]}
        if kind is None or keys & {"FUNCTION", "PROCEDURE", "TRIGGER", "EVENT"}:
            return True
        start = kind + 1
        while key_at(words, start) in ("IF", "NOT", "EXISTS", "ONLY"):
            start += 1
        name = case_blind(".".join(self._parts(words, start)))
        if words[at].key != "CREATE":
            return name in self._created
        if key_at(words, name_end(words, start)) == "PARTITION":
            return False
        self._created.add(name)
        if keys & {"TEMP", "TEMPORARY"}:
            self._temporary.add(name)
        else:
            self.found.may_write = True
        return True

    def _body(self, words: Words) -> Iterator[tuple[int, tuple[int, str]]]:
        for at, word in enumerate(words):
            if word.kind is Kind.STRING and word.text[0] == "$" and key_at(words, at - 1) in ("AS", "DO"):
                tag = word.text[: word.text.index("$", 1) + 1]
                inner = lex(unquoted(word), self._directory.dialect)
                while key_at(inner, 0) == "#":  # a compiler option, such as #variable_conflict use_column
                    inner = inner[3:]
                inner = self.script(inner)
                blank_lines = "\n" * (inner[0].line - 1 if inner else 0)
                yield at, (at + 1, f"{tag}{blank_lines}{text_of(inner)} {tag}")

    def _changed_rows(self, words: Words) -> Iterator[tuple[int, tuple[int, str]]]:
        name = self._routine.table if self._routine else None
        table = name and self._directory.table(name)
        first = next(mentions(words, self._directory.dialect), None)
        if not name or not table or first is None:
            return
        source = self.full_name(name)
        columns = {case_blind(column.name): self.quoted(column.name) for column in table.columns or ()}
        for at in range(first.end, len(words)):
            if words[at].key not in ("NEW", "OLD") or key_at(words, at - 1) in ("INTO", "AS"):
                continue
            if key_at(words, at + 1) != ".":
                end, values = at + 1, [f"(SELECT {words[at].text} FROM {source} AS {words[at].text})"]
                if self._directory.dialect != "postgres":
                    continue
            else:
                end, column = at + 3, case_blind("".join(map(unquoted, words[at + 2 : at + 3])))
                wanted = [each for key, each in columns.items() if column in ("*", key)]
                values = [f"(SELECT {each} FROM {source})" for each in wanted]
            if values:
                self.found.reads.add(name)
                yield at, (end, ", ".join(values))


def _lower(text: str) -> str:
    """Postgres folds only ASCII letters."""
    return text.encode().lower().decode()
