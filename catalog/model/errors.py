"""Errors whose text is meant for the user."""


class CatalogError(Exception):
    """An expected failure. `code` reaches GraphQL clients as `extensions.code`."""

    code = "BAD_INPUT"


class InvalidRecord(CatalogError):
    """One event or entry cannot be used. The message names the field and the cause."""


class AmbiguousRef(CatalogError):
    code = "AMBIGUOUS_REF"

    def __init__(self, ref: str, matches: list[str], *, more: bool = False) -> None:
        listed = ", ".join(matches) + (" and more" if more else "")
        super().__init__(f"{ref!r} matches {listed}. Use a longer name or a URN.")
        self.matches = matches


class LimitExceeded(CatalogError):
    code = "LIMIT_EXCEEDED"


class NotFound(CatalogError):
    code = "NOT_FOUND"

    def __init__(self, ref: str, what: str, nearest: list[str]) -> None:
        hint = f" The nearest names are {', '.join(nearest)}." if nearest else ""
        super().__init__(f"No {what} matches {ref!r}.{hint}")


class VersionConflict(CatalogError):
    code = "VERSION_CONFLICT"
