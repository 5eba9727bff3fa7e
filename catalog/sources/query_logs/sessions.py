"""Follows one connection through its statements, and gives each what it needs to be traced alone."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count

from catalog.model.names import Place
from catalog.model.statements import Sql
from catalog.sources.query_logs.effects import Effect, Role
from catalog.sources.query_logs.spool import Logged
from catalog.sources.query_logs.temporaries import Step, Temporaries, script_of
from catalog.sources.query_logs.whereabouts import Whereabouts, stated, switched

MAX_PREPARED = 1000

_LOCAL = re.compile(r"SET LOCAL ", re.IGNORECASE)
# T-SQL needs no semicolon after it.
_USE_AND_MORE = re.compile(r"(USE (?:\[[^\]]*\]|\w+)) (?=SELECT|INSERT|WITH|UPDATE|MERGE|CREATE|SET)", re.I)


class Session:
    def __init__(
        self, given: Place, effect_of: Callable[[str, str], Effect], warn: Callable[[Logged, str], None]
    ):
        self._given, self._effect_of, self._warn = given, effect_of, warn
        self._numbers = count()
        self.reset()

    def reset(self) -> None:
        self._where = Whereabouts()
        self._after_commit: Whereabouts | None = None
        self._temporaries = Temporaries()
        self._prepared: dict[str, str] = {}

    def run(self, row: Logged) -> Iterator[Sql]:
        for text in row.text.split("\n") if row.text else ():
            effect = self._effect_of(text, row.dialect)
            if effect.switches and (use := _USE_AND_MORE.match(text)):
                self._switch(use[1], row.dialect)
                effect = self._effect_of(text[use.end() :], row.dialect)
            if effect.executes in self._prepared:
                effect = self._effect_of(self._prepared[effect.executes], row.dialect)
            if not self._takes_setting(effect, row.dialect) and (sql := self._statement(effect, row)):
                yield sql

    def _takes_setting(self, effect: Effect, dialect: str) -> bool:
        if effect.switches:
            self._switch(effect.text, dialect)
        elif effect.prepares:
            self._prepared[effect.prepares[0]] = effect.prepares[1]
            if len(self._prepared) > MAX_PREPARED:
                del self._prepared[next(iter(self._prepared))]
        elif effect.discards == "ALL":
            self.reset()
        elif effect.discards:
            self._temporaries = Temporaries()
        elif effect.ends_transaction:
            self._where, self._after_commit = self._after_commit or self._where, None
            self._temporaries.commit()
        else:
            return False
        return True

    def _switch(self, text: str, dialect: str) -> None:
        self._after_commit = (self._after_commit or self._where) if _LOCAL.match(text) else None
        self._where = switched(self._where, text, dialect)

    def _statement(self, effect: Effect, row: Logged) -> Sql | None:
        if effect.role is Role.NOT_SQL:
            self._warn(row, "its text is not a kind of SQL statement that is traced")
            return None
        where = stated(self._where, row.database, row.schema, row.dialect)
        place = where.place(self._given, row.dialect)
        step = Step(next(self._numbers), effect.text, place, where.schemas if len(where.schemas) > 1 else ())
        earlier = self._temporaries.bridge(effect, step, row.dialect, partial(self._warn, row))
        if effect.role is Role.IDLE:
            return None
        into = (
            place.qualify(tuple(row.destination.split("."))) if row.destination and effect.is_query else None
        )
        text = script_of(earlier, step, row.dialect) if earlier else step.text
        return Sql(text, row.dialect or None, place, into=into, logged=True, search_path=step.search_path)
