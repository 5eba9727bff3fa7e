"""Requests to one account's Data Catalog."""

import re
from collections.abc import Iterator
from importlib import import_module
from typing import Any

from msgspec import convert

from catalog.sources import aws
from catalog.sources.databases.address import ScanError
from catalog.sources.extras import needs_extra
from catalog.sources.glue.shapes import Database, Table, Tags
from catalog.sources.services.api import ATTEMPTS, Cursors
from catalog.sources.services.visit import Visit

_REGION = re.compile(r"[a-z]{2,4}(?:-[a-z]+)+-\d+")
_OUT_OF_REACH = ("AccessDeniedException", "EntityNotFoundException")


class OutOfReach(ScanError):
    """The role may not see it, or it has just been deleted."""


class Account:
    def __init__(self, visit: Visit) -> None:
        self.region = visit.address.hosts.lower()
        if not _REGION.fullmatch(self.region) or visit.address.database:
            raise ScanError("name only the region, as in glue://eu-west-1. Choose databases with --include.")
        self.id = visit.address.parameters.get("account")
        if self.id is not None and not re.fullmatch(r"[0-9]{12}", self.id):
            raise ScanError("account must be the 12 digits of an AWS account")
        self._visit = visit
        self._clients: dict[str, Any] = {}
        with needs_extra("glue", "reading Glue"):
            self._boto3, self._errors = import_module("boto3"), import_module("botocore.exceptions")

    def close(self) -> None:
        for client in self._clients.values():
            client.close()

    def databases(self) -> list[Database]:
        return [convert(each, Database) for each in self._pages("get_databases", "DatabaseList")]

    def tables(self, database: str) -> Iterator[Table]:
        return (
            convert(each, Table) for each in self._pages("get_tables", "TableList", DatabaseName=database)
        )

    def tags(self, database: str, table: str) -> Tags:
        resource = {"Table": {"DatabaseName": database, "Name": table} | self._catalog}
        return convert(self._call("lakeformation", "get_resource_lf_tags", Resource=resource), Tags)

    @property
    def _catalog(self) -> dict[str, str]:
        return {"CatalogId": self.id} if self.id else {}

    def _pages(self, operation: str, key: str, **arguments: str) -> Iterator[object]:
        cursors = Cursors()
        while True:
            page = self._call("glue", operation, **arguments)
            yield from page.get(key, ())
            if not page.get("NextToken"):
                return
            arguments["NextToken"] = cursors.fresh(page["NextToken"])

    def _call(self, service: str, operation: str, **arguments: object) -> Any:
        try:
            if service not in self._clients:
                self._clients[service] = self._client(service)
            return getattr(self._clients[service], operation)(**arguments, **self._catalog)
        except self._errors.ClientError as error:
            is_out_of_reach = error.response.get("Error", {}).get("Code") in _OUT_OF_REACH
            raise (OutOfReach if is_out_of_reach else ScanError)(str(error)) from None
        except (self._errors.BotoCoreError, ValueError) as error:
            raise ScanError(str(error)) from None
        except (AttributeError, TypeError, OverflowError):
            # botocore takes a reply's shape on trust.
            raise ScanError(f"the reply to {operation} does not have the documented shape") from None

    def _client(self, service: str) -> Any:
        session = self._boto3.Session(region_name=self.region, **aws.credentials(self._visit))
        retries = {"mode": "standard", "total_max_attempts": ATTEMPTS}
        config = import_module("botocore.config").Config(retries=retries, connect_timeout=15)
        return session.client(service, endpoint_url=aws.endpoint_of(self._visit, service), config=config)
