"""Reads files as `catalog ingest` does, and picks out what was said."""

from catalog.model.records import Harvest, Notice, Record, Rejection
from catalog.sources.files import read_paths
from catalog.sources.options import Options


class Read:
    def __init__(self, items):
        self.items = list(items)
        self.harvests, self.records = self.of(Harvest), self.of(Record)
        self.refused = [f"{item.place}: {item.reason}" for item in self.of(Rejection)]
        self.notices = [f"{item.place}: {item.message}" for item in self.of(Notice)]
        self.said = [said for item in (*self.harvests, *self.records) for said in item.said]
        self.events = [event for record in self.records for event in record.events]

    def of(self, kind):
        return [item for item in self.items if isinstance(item, kind)]

    def statements(self, kind):
        """By the subject's name."""
        found = [said for said in self.said if isinstance(said.statement, kind)]
        return {getattr(said.subject, "name", None): said.statement for said in found}

    @property
    def clean(self):
        assert self.refused + self.notices == []
        return self


def read(*paths, **options):
    return Read(read_paths(paths, Options(**options)))


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path
