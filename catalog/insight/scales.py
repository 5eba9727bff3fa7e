"""How each kind of measurement is compared: on what scale, and the least change that matters."""

import math

# Extremes are outliers by nature, and the other two describe the measuring, not the data.
_NOT_JUDGED = frozenset({"min", "max", "last_updated", "sample_row_count"})
_LARGEST = 1e300


class Scale:
    """Any number, as it is."""

    def forward(self, value: float) -> float:
        return min(max(value, -_LARGEST), _LARGEST)

    def back(self, position: float) -> float:
        return position

    def floor(self, expected: float) -> float:
        return abs(expected) * 0.3

    def caution(self, expected: float, knows_little: bool) -> float:
        """The floor where no earlier week can be compared."""
        return math.inf if knows_little else abs(expected)


class _Count(Scale):
    """Logarithmic, since growth and rhythm multiply."""

    def forward(self, value: float) -> float:
        return math.log1p(max(value, 0))

    def back(self, position: float) -> float:
        return round(math.expm1(min(max(position, 0), math.log(_LARGEST))), 0)

    def floor(self, expected: float) -> float:
        # Small counts vary by their square root through chance alone.
        return max(math.log(1.3), min(5 * math.exp(-max(expected, 0) / 2), 2.5))

    def caution(self, expected: float, knows_little: bool) -> float:
        return math.log(15 if knows_little else 1.8)


class _Share(Scale):
    """The arcsine of the root, on which chance moves a share near 0 or 1 as far as one near a half."""

    def forward(self, value: float) -> float:
        return math.asin(math.sqrt(min(max(value, 0), 1)))

    def back(self, position: float) -> float:
        return round(math.sin(min(max(position, 0), math.pi / 2)) ** 2, 6)

    def floor(self, expected: float) -> float:
        return 0.12

    def caution(self, expected: float, knows_little: bool) -> float:
        return 0.25 if knows_little else 0.18


def scale_of(name: str) -> Scale | None:
    if name in _NOT_JUDGED:
        return None
    if name == "null_ratio":
        return _Share()
    return _Count() if name in ("count", "rows_written") or name.endswith("_count") else Scale()
