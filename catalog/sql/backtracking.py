"""sqlglot's parser, stopped when it backtracks too much.

On some inputs, such as nested STRUCT(...) calls, its time doubles with each level, and its own `max_nodes`
does not count that work.
"""

import inspect
from collections.abc import Callable
from functools import cache

from sqlglot import exp
from sqlglot.dialects import Dialect
from sqlglot.parser import Parser

from catalog.sql.limits import BACKTRACKING_PER_TOKEN, MAX_BACKTRACKING, TooComplex


class Backtracking:
    """One script's allowance. Every statement has its own share, and may draw on a common reserve."""

    def __init__(self) -> None:
        self._reserve = MAX_BACKTRACKING
        self._share = 0

    def parse(self, text: str, dialect: str) -> list[exp.Expr | None]:
        language = Dialect.get_or_raise(dialect)
        tokens = language.tokenize(text)
        self._share = BACKTRACKING_PER_TOKEN * len(tokens)
        parser = _counting(dialect)(dialect=language, max_nodes=self._share + self._reserve)
        if isinstance(parser, _Counting):
            parser.spend = self._spend
        return parser.parse(tokens, text)

    def _spend(self, tokens: int) -> None:
        self._share -= tokens
        if self._share < 0:
            self._reserve, self._share = max(0, self._reserve + self._share), 0
            if self._reserve == 0:
                raise TooComplex("parsing it passes the work limit")


class _Counting:
    spend: Callable[[int], None]


@cache
def _counting(dialect: str) -> type[Parser]:
    base: type[Parser] = Dialect.get_or_raise(dialect).parser_class
    if not inspect.isfunction(base._retreat):  # sqlglot's compiled build cannot be subclassed
        return base

    def retreat(self: Parser, index: int) -> None:
        if index < self._index and isinstance(self, _Counting):
            self.spend(self._index - index)
        base._retreat(self, index)

    return type(base.__name__, (base, _Counting), {"_retreat": retreat})
