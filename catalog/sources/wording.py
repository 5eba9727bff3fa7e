"""Words that the messages of several sources share."""

from collections.abc import Sequence

NOT_OURS = "not a kind of file that the catalog reads"


def first_few(names: Sequence[str], most: int, separator: str = ", ") -> str:
    """
    >>> first_few("abcd", 2), first_few("ab", 2)
    ('a, b and 2 more', 'a, b')
    """
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return separator.join(names[:most]) + more


def first_problems(problems: Sequence[str], most: int) -> str:
    """
    >>> first_problems(["no table", "no key", "no view"], 2)
    'no table; no key; and 1 more'
    """
    more = [f"and {len(problems) - most:,} more"] if len(problems) > most else []
    return "; ".join([*problems[:most], *more])
