"""One connection's temporary tables, each as the statements that made and filled it."""

import re
from collections.abc import Callable
from typing import NamedTuple

from catalog.model.masks import CUT_MARK
from catalog.model.names import Place
from catalog.sources.query_logs.effects import Effect
from catalog.sources.query_logs.whereabouts import switch_to
from catalog.sql.dialects import POSTGRES
from catalog.sql.result import TableName

# In one connection at once. Past this, the oldest are forgotten.
MAX_TEMPORARIES = 10_000
# Of the statements behind one temporary table.
MAX_HISTORY = 200

_WORD = re.compile(r"\w+")
_NEVER_PARSES = " SELECT = = …"


class Step(NamedTuple):
    number: int
    text: str
    place: Place
    search_path: tuple[str, ...]


class _Temporary(NamedTuple):
    # The spellings that mean it, in lower case.
    names: frozenset[str]
    # What made and filled it, and the temporary tables that those read.
    history: tuple[Step, ...] = ()


class Temporaries:
    def __init__(self) -> None:
        # By the last part of the name.
        self._held: dict[str, _Temporary] = {}
        # A word of each name, to pass over most statements without parsing them.
        self._words: set[str] = set()
        self._until_commit: set[str] = set()

    def commit(self) -> None:
        while self._until_commit:
            self._held.pop(self._until_commit.pop(), None)

    def bridge(
        self, effect: Effect, step: Step, dialect: str, warn: Callable[[str], None]
    ) -> tuple[Step, ...]:
        """Returns what must come before the statement, and notes what it does to temporary tables."""
        held = self._held
        if not effect.may_make_temporary and (not held or self._words.isdisjoint(effect.words)):
            return ()
        tables = effect.tables
        used = {
            name: held[name[-1]]
            for name in (tables.used | tables.made if effect.keeps_existing else tables.used)
            if name[-1] in held and not held[name[-1]].names.isdisjoint(_spellings(name, step, dialect))
        }
        earlier = tuple(
            sorted({past.number: past for each in used.values() for past in each.history}.values())
        )
        changed = {name: used[name] for name in tables.written & used.keys()}
        made, gone = (
            tables.made - (used.keys() if effect.keeps_existing else set()),
            tables.dropped & changed.keys(),
        )
        if tables.renames and changed:
            made, gone = made | (tables.written - changed.keys()), set(changed)
        changed |= {name: _Temporary(_spellings(name, step, dialect)) for name in made}
        for name, temporary in changed.items():
            if name in gone:
                held.pop(name[-1], None)
            elif not _adds_nothing(step, temporary.history, earlier):
                history = (*earlier, step)
                if len(history) > MAX_HISTORY:
                    warn(f"more than {MAX_HISTORY} statements lead to {name[-1]}, so it is not traced")
                    history = (step._replace(text=f"CREATE TEMPORARY TABLE {name[-1]} AS{CUT_MARK}"),)
                self._hold(name[-1], temporary._replace(history=history))
        if effect.drops_on_commit:
            self._until_commit.update(name[-1] for name in made)
        return earlier

    def _hold(self, key: str, temporary: _Temporary) -> None:
        self._held[key] = temporary
        if len(self._held) > MAX_TEMPORARIES:
            del self._held[next(iter(self._held))]
        if len(self._words) > 2 * MAX_TEMPORARIES:
            self._words = {word for name in self._held for word in _WORD.findall(name)[:1]}
        self._words.update(_WORD.findall(key)[:1])


def _spellings(name: TableName, step: Step, dialect: str) -> frozenset[str]:
    """Postgres keeps temporary tables in a schema of their own. Others make them in the current one."""
    written = ".".join(name)
    return frozenset(
        (written,) if dialect in POSTGRES else (written, step.place.qualify(name).name.casefold())
    )


def _adds_nothing(step: Step, history: tuple[Step, ...], earlier: tuple[Step, ...]) -> bool:
    """A loop that fills a table again and again, from sources that have not changed."""
    if len(history) != len(earlier):
        return False
    for past in reversed(history):
        if past[1:] == step[1:]:
            return True
        if not past.text.upper().startswith("INSERT"):
            break
    return False


def script_of(earlier: tuple[Step, ...], step: Step, dialect: str) -> str:
    is_moved = any(past[2:] != step[2:] for past in earlier)
    shows_place = is_moved or (dialect not in POSTGRES and bool(step.place.schema))
    *lines, own = (
        (switch_to(each.place, is_on_path=bool(each.search_path)) if shows_place else "") + each.text
        for each in (*earlier, step)
    )
    # A quote left open would swallow the lines below it.
    return ";\n".join((*(line.replace(CUT_MARK, _NEVER_PARSES) for line in lines), own))
