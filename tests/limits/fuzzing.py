"""One seeded round for each kind of parser. A round that raises, or spins, has found a fault."""

import signal
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec

from catalog.ingest.clean import Cleaner, without_nuls
from catalog.ingest.rules import NameRules
from catalog.model.errors import InvalidRecord
from catalog.model.names import Place
from catalog.model.records import Harvest, Item, Record
from catalog.sql import trace
from tests.limits import specimens
from tests.limits.damage import damaged, damaged_text
from tests.sources.reading import read, write

# Processor time, which a busy machine does not stretch. The largest specimen needs about a second.
HANG_SECONDS = 20
_CLEANER = Cleaner(NameRules(), ())


class Hang(BaseException):
    """No reader may take it for bad input."""


@contextmanager
def no_hang():
    def give_up(*_):
        raise Hang

    before = signal.signal(signal.SIGVTALRM, give_up)
    signal.setitimer(signal.ITIMER_VIRTUAL, HANG_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)


def sent_and_cleaned(found):
    for item in msgspec.json.decode(msgspec.json.encode(found.items), type=list[Item]):
        with suppress(InvalidRecord):
            if isinstance(item, Record):
                _CLEANER.record(without_nuls(item))
            elif isinstance(item, Harvest):
                _CLEANER.harvest(without_nuls(item))
    return found


def read_files(files):
    """All that `catalog ingest` does before the database: read, send, and clean."""
    with tempfile.TemporaryDirectory() as folder, no_hang():
        for name, content in files.items():
            write(Path(folder, name), content)
        found = read(Path(folder), where=Place("postgres://db:5432", "shop"))
        return sent_and_cleaned(found)


def files_round(random, choices):
    files = dict(random.choice(choices))
    for name in random.sample(sorted(files), random.randint(1, 1 + len(files) // 4)):
        files[name] = damaged(random, files[name])
    return read_files(files)


def power_query_round(random):
    return read_files(specimens.model(power_query=damaged_text(random, specimens.POWER_QUERY)))


def dax_round(random):
    return read_files(specimens.model(dax=damaged_text(random, specimens.DAX)))


def sql_round(random):
    case = random.choice(specimens.sql_cases())
    with no_hang():
        return trace(damaged_text(random, case["sql"]), case.get("dialect"), case.get("schema")).to_dict()
