"""Runs under Data.Rentgen's own Python, and does what its Kafka consumer does with a batch.

Each line of input names a file of events; the answer is a line with the seconds that they took.
"""

import asyncio
import logging
import os
import sys
import time
from pathlib import Path

from data_rentgen.consumer.extractors import BatchExtractor
from data_rentgen.consumer.saver import DatabaseSaver
from data_rentgen.consumer.subscribers import OpenLineageRunEventAdapter
from data_rentgen.db.factory import create_session_factory
from data_rentgen.db.settings import DatabaseSettings


async def main(batch: int) -> None:
    sessions = create_session_factory(DatabaseSettings(url=os.environ["DATA_RENTGEN__DATABASE__URL"]))
    for line in sys.stdin:
        events = Path(line.rstrip("\n")).read_bytes().splitlines()
        start = time.perf_counter()
        for first in range(0, len(events), batch):
            extractor = BatchExtractor()
            extractor.add_events(list(map(OpenLineageRunEventAdapter.validate_json, events[first:][:batch])))
            async with sessions() as session:
                await DatabaseSaver(session, logging.getLogger(__name__)).save(extractor.result)
        print(time.perf_counter() - start, flush=True)


if __name__ == "__main__":
    asyncio.run(main(int(sys.argv[1])))
