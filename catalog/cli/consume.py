"""`catalog consume`."""

import signal
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from threading import Event

import click
import msgspec

from catalog.cli.connection import Connection, connect
from catalog.cli.settings import Setting
from catalog.cli.terminal import counted, say, tell
from catalog.client import LineageClientError
from catalog.model.errors import CatalogError
from catalog.model.messages import Message
from catalog.model.records import Receipt
from catalog.sources.extras import needs_extra

# No answer, or the answer of a server or proxy that expects to do better later.
_PASSING = (None, 408, 429, 502, 503, 504)
_FIRST_WAIT_SECONDS = 0.5
_LONGEST_WAIT_SECONDS = 10
_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)


@click.command()
@click.argument("topics", metavar="TOPIC...", nargs=-1, required=True)
@click.option("--brokers", required=True, metavar="HOST:PORT,...", help="Where to find the Kafka cluster.")
@click.option("--group", default="lineage-catalog", show_default=True, help="The consumer group to join.")
def consume(topics: tuple[str, ...], brokers: str, group: str) -> None:
    """Store OpenLineage events from Kafka, until stopped.

    Offsets are committed once the events are stored. To sign in, set CATALOG_CONSUME_USER and
    CATALOG_CONSUME_PASSWORD. CATALOG_CONSUME_CONFIG holds other librdkafka properties, as JSON.
    """
    if "@" in brokers:
        raise click.UsageError("Put credentials in CATALOG_CONSUME_USER and CATALOG_CONSUME_PASSWORD.")
    if not all(each.strip() for each in (brokers, group, *topics)):
        raise click.UsageError("The brokers, the group and the topics cannot be blank.")
    with needs_extra("kafka", "Reading from Kafka"):
        from catalog.cli.consume_group import joined

    stored = set_aside = 0
    with (
        _stop_signals() as stop,
        joined(brokers, group, topics, _properties()) as member,
        connect() as connection,
    ):
        # Finds a wrong address or token now, and not when the first event comes.
        connection.deliver([])
        tell(f"Reading {', '.join(topics)} in the group {group}. Ctrl-C stops it.")
        while not stop.is_set():
            messages = member.take()
            if not messages or (receipt := _store(connection, messages, stop)) is None:
                continue
            for rejection in receipt.rejections:
                tell(f"set aside: {rejection.place}: {rejection.reason}")
            for notice in receipt.notices:
                tell(f"warning: {notice.place}: {notice.message}")
            member.commit()
            stored += len(messages) - len(receipt.rejections)
            set_aside += len(receipt.rejections)
    say(f"Stored {counted(stored, 'events')}, and set aside {counted(set_aside, 'messages')}.")


def _store(connection: Connection, messages: Sequence[Message], stop: Event) -> Receipt | None:
    """None if told to stop first."""
    seconds = _FIRST_WAIT_SECONDS
    while True:
        try:
            return connection.deliver(messages)
        except LineageClientError as error:
            if error.status not in _PASSING:
                raise
            tell(f"waiting {seconds:g} s to try again: {error}")
        if stop.wait(seconds):
            return None
        seconds = min(2 * seconds, _LONGEST_WAIT_SECONDS)


def _properties() -> dict[str, str | int | float | bool]:
    try:
        given = msgspec.json.decode(
            Setting.CATALOG_CONSUME_CONFIG.get() or "{}", type=dict[str, str | int | float | bool]
        )
    except (msgspec.DecodeError, UnicodeError):
        raise CatalogError(
            'CATALOG_CONSUME_CONFIG must be a flat JSON object, such as {"security.protocol": "SSL"}'
        ) from None
    user, password = Setting.CATALOG_CONSUME_USER.get(), Setting.CATALOG_CONSUME_PASSWORD.get()
    if not user and not password:
        return given
    if not user or not password:
        raise CatalogError("Set both CATALOG_CONSUME_USER and CATALOG_CONSUME_PASSWORD, or neither.")
    # librdkafka knows this property by two names.
    mechanism = given.pop("sasl.mechanisms", "PLAIN")
    defaults = {"security.protocol": "SASL_SSL", "sasl.mechanism": mechanism}
    return defaults | given | {"sasl.username": user, "sasl.password": password}


@contextmanager
def _stop_signals() -> Iterator[Event]:
    """The first signal lets the batch in hand finish. A second one kills the process."""
    stop = Event()

    def on_signal(*_: object) -> None:
        stop.set()
        # An exception would still wait for a database that hangs, or for librdkafka to return.
        for number in _STOP_SIGNALS:
            signal.signal(number, signal.SIG_DFL)

    before = {number: signal.signal(number, on_signal) for number in _STOP_SIGNALS}
    try:
        yield stop
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
