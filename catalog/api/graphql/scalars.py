"""Scalars beyond GraphQL's own."""

from datetime import datetime
from typing import NewType

import strawberry
from graphql import GraphQLError
from strawberry.types.scalar import ScalarDefinition

from catalog.model.times import BEGINNING, PRESENT, in_utc

BigInt = NewType("BigInt", int)
JSON = NewType("JSON", object)


def _parse_time(value: object) -> datetime:
    try:
        time = in_utc(datetime.fromisoformat(value.strip().upper() if isinstance(value, str) else ""))
    except (ValueError, OverflowError):
        raise GraphQLError("Expected an ISO 8601 time such as 2026-01-10T01:00:00Z.") from None
    return min(max(time, BEGINNING), PRESENT)


SCALARS: dict[object, ScalarDefinition] = {
    datetime: strawberry.scalar(
        name="DateTime",
        description="An ISO 8601 time. One with no zone is read as UTC; answers are in UTC.",
        serialize=datetime.isoformat,
        parse_value=_parse_time,
    ),
    BigInt: strawberry.scalar(
        name="BigInt", description="A 64-bit integer, as a JSON number.", serialize=int
    ),
    JSON: strawberry.scalar(name="JSON", description="Any JSON value.", serialize=lambda value: value),
}
