"""The CSV files that the programs' --output writes."""

import csv
from collections.abc import Iterator
from pathlib import Path

Row = dict[str, str]


def rows(folder: Path, name: str) -> Iterator[Row]:
    with (folder / f"{name}.csv").open(newline="", encoding="utf-8-sig") as file:
        yield from csv.DictReader(file)


def hit_numbers(track: Row) -> list[str]:
    return [hit for index in range(5) if (hit := track[f"hit{index}"]) != "-1"]


def is_good(track: Row) -> bool:
    return track["quality"] == "loose"
