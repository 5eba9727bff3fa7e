"""An S3 bucket, through boto3. It is only listed and read."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import IO, Any
from urllib.parse import urlsplit

from catalog.model.names import DatasetName
from catalog.sources import aws
from catalog.sources.databases.address import ScanError
from catalog.sources.extras import needs_extra
from catalog.sources.lake.stores import File, Folder, Unreadable, inside
from catalog.sources.services.visit import Visit

with needs_extra("s3", "reading S3"):
    import boto3  # type: ignore[import-untyped,import-not-found,unused-ignore]
    from botocore import config, exceptions  # type: ignore[import-untyped,import-not-found,unused-ignore]

ATTEMPTS = 5
# These concern one object or prefix. Anything else would fail for the next one too.
_OWN_FAULTS = ("AccessDenied", "NoSuchKey", "InvalidObjectState", "InvalidRange")


@contextmanager
def _asking() -> Iterator[None]:
    try:
        yield
    except exceptions.ClientError as error:
        code = error.response.get("Error", {}).get("Code")
        raise (Unreadable if code in _OWN_FAULTS else ScanError)(f"S3 answered {code}") from None
    except exceptions.NoCredentialsError:
        raise ScanError("set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE") from None
    except exceptions.BotoCoreError as error:
        raise ScanError(" ".join(str(error).split())) from None


def _client(visit: Visit) -> Any:
    parameters = visit.parameters("endpoint", "region")
    endpoint = parameters.get("endpoint") or aws.endpoint_of(visit, "s3")
    region = parameters.get("region") or aws.setting(visit, "REGION", "DEFAULT_REGION")
    try:
        if endpoint and urlsplit(endpoint).scheme not in ("http", "https"):
            raise ValueError
        with _asking():
            session = boto3.Session(region_name=region, **aws.credentials(visit))
            retries = {"mode": "standard", "total_max_attempts": ATTEMPTS}
            settings = config.Config(retries=retries, connect_timeout=10)
            return session.client("s3", endpoint_url=endpoint, config=settings)
    except ValueError:
        raise ScanError("write the endpoint as https://HOST:PORT") from None


class Bucket:
    def __init__(self, visit: Visit) -> None:
        if visit.address.user or not visit.address.hosts or visit.address.driver:
            raise ScanError("write the URL as s3://BUCKET/PREFIX, with credentials in the AWS variables")
        self._client, self._name = _client(visit), visit.address.hosts
        self._listed: dict[str, Folder] = {}
        # By the server's clock, which is the one that dates the files.
        self.first_asked: datetime | None = None

    def dataset(self, path: str) -> DatasetName:
        return DatasetName(f"s3://{self._name}", path or "/")

    def list(self, path: str) -> Folder:
        if path in self._listed:
            return self._listed[path]
        folder = Folder([], [])
        for page in self._pages(path, Delimiter="/"):
            folder.files.extend(page.files)
            folder.folders.extend(page.folders)
        return folder

    def will_list_all(self, path: str) -> None:
        """One request for a thousand files, instead of one for each partition."""
        if path in self._listed:
            return
        listed = {path: Folder([], [])}
        for page in self._pages(path):
            for file in page.files:
                folder = path
                for name in filter(None, file.path.removeprefix(inside(path, "")).split("/")[:-1]):
                    if (below := inside(folder, name)) not in listed:
                        listed[below] = Folder([], [])
                        listed[folder].folders.append(below)
                    folder = below
                listed[folder].files.append(file)
        self._listed = listed

    def open(self, file: File) -> IO[bytes]:
        return io.BufferedReader(_Object(self._client, self._name, file))

    def _pages(self, path: str, **more: str) -> Iterator[Folder]:
        paginator = self._client.get_paginator("list_objects_v2")
        try:
            with _asking():
                for page in paginator.paginate(Bucket=self._name, Prefix=inside(path, ""), **more):
                    if not self.first_asked and (date := page["ResponseMetadata"]["HTTPHeaders"].get("date")):
                        self.first_asked = parsedate_to_datetime(date)
                    yield Folder(files=[*_files(page)], folders=[*_folders(page)])
        except (KeyError, ValueError, TypeError, AttributeError, OverflowError):
            # botocore takes a reply's shape on trust.
            raise ScanError("a listing does not have the documented shape") from None


def _folders(page: dict[str, Any]) -> Iterator[str]:
    below = (each["Prefix"][:-1] for each in page.get("CommonPrefixes", ()))
    return (each for each in below if each and not each.endswith("/"))


def _files(page: dict[str, Any]) -> Iterator[File]:
    for each in page.get("Contents", ()):
        if not each["Key"].endswith("/"):
            yield File(each["Key"], each["Size"], each["LastModified"].astimezone(UTC))


class _Object(io.RawIOBase):
    """Fetches only the ranges that are read."""

    def __init__(self, client: Any, bucket: str, file: File) -> None:
        self._client, self._bucket, self._file, self._at = client, bucket, file, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._at = offset + (0, self._at, self._file.size)[whence]
        return self._at

    def readall(self) -> bytes:
        return self._fetch(self._file.size)

    def readinto(self, buffer: Any) -> int:
        data = self._fetch(len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def _fetch(self, most: int) -> bytes:
        end = min(self._at + most, self._file.size)
        if end <= self._at:
            return b""
        with _asking():
            wanted = f"bytes={self._at}-{end - 1}"
            reply = self._client.get_object(Bucket=self._bucket, Key=self._file.path, Range=wanted)
            data: bytes = reply["Body"].read()
        self._at += len(data)
        return data
