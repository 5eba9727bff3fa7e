"""`--include` and `--exclude`, whatever a pattern means to the source."""

from collections.abc import Callable, Iterator, Sequence

from catalog.model.records import Notice


class Patterns:
    def __init__(self, include: Sequence[str], exclude: Sequence[str]) -> None:
        self._include, self._exclude = include, exclude
        self._unmatched = dict.fromkeys(include)

    def admit(self, matches: Callable[[str], bool]) -> bool:
        """`matches` says whether a pattern fits the thing in question."""
        matched = list(filter(matches, self._include))
        for pattern in matched:
            self._unmatched.pop(pattern, None)
        is_included = bool(matched) or not self._include
        return is_included and not any(map(matches, self._exclude))

    def warnings(self, place: str) -> Iterator[Notice]:
        return (Notice(place, f"--include {each} matches nothing") for each in self._unmatched)
