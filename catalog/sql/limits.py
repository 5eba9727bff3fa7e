"""The limits that keep one monstrous statement from stalling a process, and the guard around sqlglot."""

import logging
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

MAX_CHARACTERS = 5_000_000
MAX_TOKENS = 100_000  # in one statement
MAX_NESTING = 100  # of brackets and CASE in one statement
MAX_RETRIED_TOKENS = 200_000  # in failed parses, after which a script's statements get one attempt each
BACKTRACKING_PER_TOKEN = 20  # tokens that the parser may read again
MAX_BACKTRACKING = 50_000  # more of them, for a whole script
MAX_VARIABLES = 5_000  # in scope at once
MAX_BODY_NESTING = 8  # of quoted routine bodies
MAX_COLUMNS = 20_000  # in one query's result
MAX_STATEMENT_WORK = 1_000_000  # columns and edges handled
MAX_SCRIPT_WORK = 5_000_000
WORK_PER_EDGE = 8  # an edge in the result is dearer than one passed along
MAX_EXPRESSION = 2_000  # characters kept of an edge's expression

# sqlglot takes up to 40 frames for each level of nesting, so Python's default would stop it at 25 levels.
_FRAMES = 6_000


class TooComplex(Exception):
    """A limit was passed. The message says which."""


class Budget:
    """Work is counted, not timed, so that the same text always gives the same answer."""

    def __init__(self) -> None:
        self._spent = 0
        self._stop = 0

    def start_statement(self) -> None:
        self._stop = min(self._spent + MAX_STATEMENT_WORK, MAX_SCRIPT_WORK)

    def spend(self, work: int) -> None:
        self._spent += work
        if self._spent > self._stop:
            raise TooComplex("it passes the work limit")


_inside = ContextVar("inside_sql_tracer", default=False)
# sqlglot's warnings quote the SQL, secrets included. Other users of sqlglot keep theirs.
logging.getLogger("sqlglot").addFilter(lambda _record: not _inside.get())

_lock = threading.Lock()
_limits_before: list[int] = []


@contextmanager
def guarded() -> Iterator[None]:
    """Silence sqlglot and give it stack enough for `MAX_NESTING`, until the last thread leaves."""
    with _lock:
        _limits_before.append(sys.getrecursionlimit())
        sys.setrecursionlimit(max(_FRAMES, _limits_before[0]))
    token = _inside.set(True)
    try:
        yield
    finally:
        _inside.reset(token)
        with _lock:
            sys.setrecursionlimit(_limits_before.pop())
