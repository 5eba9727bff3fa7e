"""The warehouse's query log: what people asked on each morning before today."""

import csv
from datetime import date, timedelta
from pathlib import Path

import msgspec

from catalog.demo import company


class _Habit(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    user: str
    # In days.
    every: int
    sql: str


def write_log(path: Path, today: date) -> None:
    habits = msgspec.yaml.decode((company.FOLDER / "readers.yml").read_bytes(), type=list[_Habit])
    with path.open("w", encoding="utf-8", newline="") as file:
        log = csv.writer(file)
        log.writerow(["time", "user", "query"])
        for number, habit in enumerate(habits):
            for days_ago in range(1, company.FIRST_NIGHT + 1, habit.every):
                at = company.midnight(today, days_ago) + timedelta(hours=8, minutes=17 * number)
                log.writerow([at.isoformat(), habit.user, habit.sql])
