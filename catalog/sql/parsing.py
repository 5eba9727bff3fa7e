"""One statement's words to sqlglot trees."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

from sqlglot import exp
from sqlglot.errors import ParseError

from catalog.sql.backtracking import Backtracking
from catalog.sql.column_clauses import column_alteration
from catalog.sql.commands import Opaque, read_command
from catalog.sql.dialects import TSQL
from catalog.sql.lexer import Kind
from catalog.sql.limits import MAX_NESTING, MAX_RETRIED_TOKENS, MAX_TOKENS, TooComplex
from catalog.sql.misreadings import mend
from catalog.sql.repairs import normalised, repaired
from catalog.sql.spelled_names import with_global_temp_schema, with_plain_names
from catalog.sql.templates import first_branches, without_tags
from catalog.sql.words import Words, after_brackets, after_name, find, key_at, nesting, phrase, text_of

_TEMPLATE_LOGIC = "Template logic shapes this statement; render it to be sure of its lineage."
_WRITES = frozenset({"INSERT", "UPDATE", "DELETE", "MERGE"})
_UNDERSTOOD = (
    *(exp.Cache, exp.Create, exp.Declare, exp.Delete, exp.Insert, exp.Merge),
    *(exp.MultitableInserts, exp.Pivot, exp.Query, exp.TruncateTable, exp.Update, exp.Values),
)


@dataclass(frozen=True)
class Parsed:
    trees: Sequence[exp.Expr]
    dialect: str
    caveat: str | None = None  # why the trees may not be the whole truth


class StatementParser:
    """Parses the statements of one script. `routines` are those that the script itself defines."""

    def __init__(self, dialects: Sequence[str], routines: Container[str]) -> None:
        self._dialects = dialects
        self._routines = routines
        self._failed_tokens = 0
        self._parser = Backtracking()

    def parse(self, tagged: Words) -> Parsed:
        """Raises Opaque, with the reason, for a statement that cannot be read."""
        words = normalised(with_plain_names(without_tags(tagged), self._dialects[0]))
        words = with_global_temp_schema(words, self._dialects[0])
        if len(words) > MAX_TOKENS:
            raise Opaque(f"This statement has more than {MAX_TOKENS:,} tokens, so it is not traced.")
        if any(word.kind is Kind.BROKEN for word in words):
            raise Opaque("A quote or comment in this statement is never closed.")
        if (trees := read_command(words, self._routines)) is not None:
            return Parsed(trees, self._dialects[0])
        if nesting(words) > MAX_NESTING:
            raise Opaque(f"This statement is nested more than {MAX_NESTING} deep, so it is not traced.")
        if words[0].key == "ALTER":
            return Parsed(column_alteration(words, self._column), self._dialects[0], _caveat(tagged))
        return self._first_that_parses(tagged, words)

    def _column(self, words: Words) -> exp.ColumnDef | None:
        head, tail = phrase("CREATE TABLE t (", words[0].line), phrase(")", words[-1].line)
        try:
            return _parse(self._parser, [*head, *words, *tail], self._dialects[0]).find(exp.ColumnDef)
        except Exception:  # the column's name counts even if its type cannot be read
            return None

    def _first_that_parses(self, tagged: Words, words: Words) -> Parsed:
        failed_at = None
        attempts = ((*form, dialect) for form in _forms(tagged, words) for dialect in self._dialects)
        for form, caveat, dialect in attempts:
            try:
                return Parsed([_parse(self._parser, form, dialect)], dialect, caveat)
            except TooComplex as reason:
                raise Opaque(f"This statement is not traced: {reason}.") from None
            except Exception as error:  # sqlglot's builders raise whatever they meet on odd input
                details = error.errors if isinstance(error, ParseError) else []
                failed_at = failed_at or next((found.get("line") for found in details), None)
            self._failed_tokens += len(form)
            if self._failed_tokens > MAX_RETRIED_TOKENS:
                break
        # sqlglot's own message quotes the SQL, which may hold secrets.
        where = f" (near line {words[0].line + failed_at - 1})" if failed_at and failed_at > 1 else ""
        dialect = self._dialects[0] or "generic"
        raise Opaque(f"This statement does not parse as {dialect} SQL{where}, or is of a kind not traced.")


def _caveat(tagged: Words) -> str | None:
    return _TEMPLATE_LOGIC if any(word.kind is Kind.TAG for word in tagged) else None


def _forms(tagged: Words, words: Words) -> Iterator[tuple[Words, str | None]]:
    caveat = _caveat(tagged)
    for form in chain([words], repaired(words)):
        yield form, caveat
    if len(plainer := first_branches(tagged)) < len(without_tags(tagged)):
        yield normalised(plainer), _TEMPLATE_LOGIC


def _parse(parser: Backtracking, words: Words, dialect: str) -> exp.Expr:
    if dialect in TSQL and (
        special := _insert_exec(parser, words, dialect)
        or _insert_changes(parser, words, dialect)
        or _with_output(parser, words, dialect)
    ):
        return special
    (tree,) = parser.parse(text_of(words), dialect)
    if not isinstance(tree, _UNDERSTOOD):
        raise ParseError("not a statement")
    mend(tree)
    if isinstance(tree, exp.Create) and tree.kind not in ("TABLE", "VIEW"):
        raise ParseError("not a table or view")
    return tree


def _insert_exec(parser: Backtracking, words: Words, dialect: str) -> exp.Expr | None:
    """`INSERT t EXEC p` takes rows from a source as unknown as any table function's."""
    at = find(words, {"EXEC", "EXECUTE"})
    if words[0].key != "INSERT" or at == len(words):
        return None
    return _parse(parser, [*words[:at], *phrase("SELECT * FROM [EXEC] ( )", words[at].line)], dialect)


def _insert_changes(parser: Backtracking, words: Words, dialect: str) -> exp.Expr | None:
    """`INSERT t SELECT ... FROM (MERGE ... OUTPUT ...) c`, where the inner write is parsed on its own."""
    at = find(words, {"FROM"}) + 1
    if key_at(words, at) != "(" or key_at(words, at + 1) not in _WRITES:
        return None
    end = after_brackets(words, at)
    inner = _with_output(parser, normalised(words[at + 1 : end - 1]), dialect, is_read=True)
    tree = _parse(parser, [*words[: at + 1], *phrase("SELECT 1", words[at].line), *words[end - 1 :]], dialect)
    if inner is None or not isinstance(tree, exp.Insert):
        return None
    tree.expression.args["from_"].this.set("this", inner)
    return tree


def _with_output(parser: Backtracking, words: Words, dialect: str, is_read: bool = False) -> exp.Expr | None:
    """sqlglot drops or refuses parts of `OUTPUT ... INTO t (a, b)`, so the clause is parsed on its own."""
    start = find(words, {"OUTPUT"})
    if start == len(words) or find(words, _WRITES) > start:
        return None
    end = into = find(words, {"INTO", "FROM", "WHERE", "SELECT", "VALUES", "DEFAULT", "OPTION"}, start)
    if key_at(words, into) == "INTO":
        end = after_name(words, into + 1)
        end = after_brackets(words, end) if key_at(words, end) == "(" else end
    tree = _parse(parser, [*words[:start], *words[end:]], dialect)
    if end > into:
        line = words[0].line
        insert = [
            *phrase("INSERT", line),
            *words[into:end],
            *phrase("SELECT", line),
            *words[start + 1 : into],
        ]
        output = _parse(parser, insert, dialect)
        tree.set("returning", exp.Returning(expressions=output.expression.expressions, into=output.this))
    elif is_read:
        output = _parse(parser, [*phrase("SELECT", words[0].line), *words[start + 1 : end]], dialect)
        tree.set("returning", exp.Returning(expressions=output.expressions))
    return tree
