"""Where in a statement a token stands."""

from dataclasses import dataclass, field

from catalog.sources.query_logs.tokens import Tokens


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_SORTED = words("GROUP ORDER SORT CLUSTER DISTRIBUTE")
CLAUSES = words(
    "SELECT FROM WHERE HAVING QUALIFY WINDOW LIMIT OFFSET FETCH UNION EXCEPT INTERSECT SET VALUES VALUE FOR "
    "USING INTO RETURNING SETTINGS ON"
)


@dataclass
class Bracket:
    """What is known of the bracket that a token is in. The statement itself is the outermost."""

    # The position of the opening token.
    start: int
    outer: "Bracket | None" = None
    # The word before it.
    head: str = ""
    clause: str = ""
    has_select: bool = False
    in_query: bool = False
    # After DuckDB's `PIVOT t`.
    pivots: bool = False
    items: list[str] = field(default_factory=list)
    pieces: list[str] = field(default_factory=list)

    def inner(self, tokens: Tokens, at: int) -> "Bracket":
        head = tokens.key(at - 1)
        lists_keys = self.clause == "BY" and head in ("BY", ",", "(", "ROLLUP", "CUBE", "SETS")
        is_distinct_on = head == "ON" and tokens.key(at - 2) == "DISTINCT"
        return Bracket(at, self, head, "BY" if lists_keys or is_distinct_on else "", in_query=self.in_query)

    def meet(self, tokens: Tokens, at: int) -> None:
        key, before = tokens.key(at), tokens.key(at - 1)
        if key == "BY":
            self.clause = key if before in _SORTED else ""
        elif key in CLAUSES and before not in ("DISTINCT", "."):
            self.clause = key
        self.pivots |= key == "PIVOT" and tokens.key(at + 1) != "("
        if key in ("SELECT", "WHERE", "SET"):
            self.in_query = True
            self.has_select |= key == "SELECT"

    @property
    def lists_pivot_values(self) -> bool:
        outer = self.outer
        if self.head != "IN" or outer is None:
            return False
        return (outer.head, outer.clause) == ("PIVOT", "FOR") or (outer.pivots and outer.clause == "ON")
