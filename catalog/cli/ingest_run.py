"""Carries out one ingest."""

import re
from collections.abc import Iterator
from urllib.parse import quote

from msgspec.structs import replace

from catalog.cli.connection import Connection
from catalog.cli.ingest_hints import Namespaces
from catalog.cli.ingest_inputs import Order
from catalog.cli.ingest_log import LoggedIngest
from catalog.cli.ingest_namesakes import Namesakes
from catalog.cli.ingest_report import Report
from catalog.cli.terminal import tell
from catalog.client import LineageClientError
from catalog.model.ids import digest
from catalog.model.records import Item, Notice, Rejection
from catalog.model.secrets import MASK
from catalog.model.secrets.signs import is_secret
from catalog.sources.files import read_paths
from catalog.sources.services.reading import read_service
from catalog.sources.services.visit import Visit


def store(connection: Connection, order: Order, logged: LoggedIngest, report: Report) -> None:
    namespaces, namesakes = Namespaces(), Namesakes()
    with logged:
        visits = _visits(order, report)
        for visit in () if order.from_start else visits:
            visit.position = connection.position(_position_id(visit))
        for receipt in logged.send(namesakes.watch(namespaces.watch(_read(order, visits, report)))):
            report.add(receipt)
        for visit in visits:
            if visit.position is None:
                continue
            if logged.stored_all:
                logged.keep_position(_position_id(visit), visit.position, visit.origin)
            else:
                tell(f"note: {visit.label}: not all was stored, so the next ingest reads this part again")
    try:
        report.hints = namespaces.hints(connection)
    except LineageClientError as error:
        tell(f"note: names without a host were not looked for: {error}")
    try:
        for warning in namesakes.warnings(connection):
            report.add_problem(warning)
    except LineageClientError as error:
        tell(f"note: Power BI models of the same name were not looked for: {error}")
    report.finish(logged.total)


def rehearse(order: Order, report: Report) -> None:
    """There is no catalog to ask, so services are read from their start."""
    from catalog.cli.dry_run import DryRun  # sqlglot is slow to import

    rehearsal = DryRun(keep=report.as_json)
    for problem in rehearsal.problems(_read(order, _visits(order, report), report)):
        report.add_problem(problem)
    report.finish_dry_run(rehearsal.read)


def _visits(order: Order, report: Report) -> list[Visit]:
    return [Visit(each, order.options, order.environment, report.show) for each in order.inputs.services]


def _position_id(visit: Visit) -> int:
    """Whatever changes what is read, or where it is put, starts afresh. A new password does not."""
    options = visit.options
    parameters = sorted(item for item in visit.address.parameters.items() if not is_secret(item[0]))
    selection = sorted(set(options.include)), sorted(set(options.exclude))
    return digest(visit.origin, visit.label, visit.address.user, parameters, selection, options.where)


def _read(order: Order, visits: list[Visit], report: Report) -> Iterator[Item]:
    spellings = {spelling for secret in order.secrets for spelling in (secret, quote(secret, safe=""))}
    words = "|".join(map(re.escape, sorted(spellings, key=len, reverse=True)))
    secret = re.compile(rf"(?<!\w)(?:{words})(?!\w)") if words else None
    for item in _items(order, visits, report):
        if secret and isinstance(item, Rejection):
            item = replace(item, reason=secret.sub(MASK, item.reason))
        elif secret and isinstance(item, Notice):
            item = replace(item, message=secret.sub(MASK, item.message))
        yield item


def _items(order: Order, visits: list[Visit], report: Report) -> Iterator[Item]:
    """Databases come first, so that SQL in the rest is traced against their schemas."""
    if order.inputs.databases:
        from catalog.sources.databases.scan import read_databases  # SQLAlchemy is slow to import

        yield from read_databases(order.inputs.databases, order.options, report.show, report.add_database)
    for visit in visits:
        yield from report.watch_service(visit.label, read_service(visit))
    if order.inputs.paths:
        yield from report.watch(read_paths(order.inputs.paths, order.options, report.start_file))
    report.show("Tracing and indexing")
