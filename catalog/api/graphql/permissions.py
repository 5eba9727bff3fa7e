"""The role that each top-level field needs, and the fields that some callers do not get to see."""

from collections.abc import Callable
from typing import Any, NamedTuple

from catalog.ingest.edits.tokens import AUDIT_FIELD
from catalog.model.access import Role

# Any other mutation needs an admin.
WRITER_MUTATIONS = frozenset(
    {
        "annotate",
        "addLineage",
        "removeLineage",
        "putDatasets",
        "retireJobs",
        *(
            verb + labels
            for verb in ("put", "rename", "delete")
            for labels in ("Owners", "Tags", "GlossaryTerms")
        ),
    }
)
# Any other query needs a reader.
ADMIN_QUERIES = frozenset({"tokens", "rejectedEvents"})

WITHHELD_TEXT = "Withheld: this may quote SQL."


def least_role(root_type: str, field: str) -> Role:
    if root_type == "Query" or field == "__typename":
        return Role.ADMIN if field in ADMIN_QUERIES else Role.READER
    return Role.WRITER if field in WRITER_MUTATIONS else Role.ADMIN


def _null(_: Any) -> None:
    return None


def _each_text(texts: list[str]) -> list[str]:
    return [WITHHELD_TEXT] * len(texts)


# Each field that holds SQL or a raw event, or may quote one, and what takes the place of its value.
SQL_FIELDS: dict[tuple[str, str], Callable[[Any], Any]] = {
    ("Check", "detail"): _null,
    ("ColumnEdge", "expression"): _null,
    ("Dataset", "lineageProblems"): _each_text,
    ("Job", "code"): _null,
    ("RawEvent", "body"): _null,
    ("Run", "error"): _null,
    ("Run", "facets"): lambda _: {"_withheld": True},
}
# Withheld only in the entries that are about SQL.
_AUDIT_VALUES = (("AuditEntry", "oldValue"), ("AuditEntry", "newValue"))


class Sight(NamedTuple):
    """What one caller may see."""

    sql: bool
    tokens: bool

    @classmethod
    def of(cls, role: Role, withholds_sql: bool) -> "Sight":
        return cls(sql=role > Role.READER or not withholds_sql, tokens=role is Role.ADMIN)

    @property
    def withheld(self) -> list[str]:
        return [] if self.sql else sorted(map(".".join, [*SQL_FIELDS, *_AUDIT_VALUES]))

    def sees_audit_values(self, field: str) -> bool:
        return {"sql": self.sql, AUDIT_FIELD: self.tokens}.get(field, True)
