"""Writes small logs, and reads back what they gave."""

import csv
import json
from datetime import UTC, datetime, timedelta

from catalog.model.statements import Sql
from tests.fold.inputs import read as read_dataset
from tests.sources.reading import read

START = datetime(2026, 1, 10, 9, tzinfo=UTC)


def minute(number):
    return START + timedelta(minutes=number)


def row(text, at=0, user="ana", **more):
    return {"text": text, "time": minute(at).isoformat(), "user": user, **more}


def in_turn(*texts, start=0, **more):
    return [row(text, start + number, **more) for number, text in enumerate(texts)]


def save(path, rows, **options):
    with path.open("w", newline="", encoding="utf-8") as file:
        if path.suffix == ".jsonl":
            file.writelines(json.dumps(each) + "\n" for each in rows)
        else:
            writer = csv.DictWriter(
                file, list(dict.fromkeys(key for each in rows for key in each)), **options
            )
            writer.writeheader()
            writer.writerows(rows)
    return path


def ingest(catalog, folder, rows, **options):
    return catalog.submit(*read(save(folder / "log.csv", rows), **options).items)


def statements(found):
    return [said.statement for said in found.said if isinstance(said.statement, Sql)]


def readers(catalog, ref, *, at=None, since=None):
    arguments = f'(since: "{since.isoformat()}")' if since else ""
    found = read_dataset(catalog, ref, f"readers{arguments} {{ nodes {{ user count }} }}", at)
    return [(each["user"], each["count"]) for each in found["readers"]["nodes"]]


def column_readers(catalog, ref):
    found = catalog.query(
        "query($r: String!) { column(ref: $r) { readers { nodes { user count } } } }", r=ref
    )
    return [(each["user"], each["count"]) for each in found["column"]["readers"]["nodes"]]


def messages(receipt):
    return [notice.message for notice in receipt.notices]
