#!/usr/bin/env python3
"""Prints the checksums of a sample's events, with the counts that pixeltrack-standalone's serial finds in them."""

import argparse
import re
import struct
import subprocess
import sys
import tempfile
import zlib
from collections.abc import Iterator
from pathlib import Path

CONDITIONS = ("beamspot.bin", "cablingMap.bin", "cpefast.bin", "fedIds.bin", "gain.bin")
COUNTS = ("modules", "digis", "clusters", "tracks", "vertices")


def event_checksums(raw: bytes) -> Iterator[int]:
    end = 0
    while end < len(raw):
        start, end = end, end + 4
        for _ in range(struct.unpack_from("<I", raw, start)[0]):
            end += 8 + struct.unpack_from("<I", raw, end + 4)[0]
        yield zlib.crc32(raw[start:end])


def counts(serial: Path, sample: Path, events: int) -> list[list[str]]:
    """Its validator prints every count that misses its reference, so give it references that all must miss."""
    with tempfile.TemporaryDirectory() as folder:
        for name in (*CONDITIONS, "raw.bin"):
            Path(folder, name).symlink_to((sample / name).resolve())
        for name, columns in (("digicluster.bin", 3), ("tracks.bin", 1), ("vertices.bin", 1)):
            Path(folder, name).write_bytes(struct.pack("<I", 10**9) * columns * events)
        command = [str(serial.resolve()), "--data", folder, "--validation"]
        log = subprocess.run(command, capture_output=True, text=True, check=False).stdout
    columns_found = [re.findall(rf"N\({name}\) is (\d+)", log) for name in COUNTS]
    if any(len(column) != events for column in columns_found):
        sys.exit(f"{serial} did not print the counts of all {events} events:\n{log[-1000:]}")
    return [list(row) for row in zip(*columns_found, strict=True)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("serial", type=Path, help="built with its default flags")
    parser.add_argument("sample", type=Path)
    arguments = parser.parse_args()
    conditions = zlib.crc32(b"".join((arguments.sample / name).read_bytes() for name in CONDITIONS))
    checksums = list(event_checksums((arguments.sample / "raw.bin").read_bytes()))
    rows = counts(arguments.serial, arguments.sample, len(checksums))
    print("conditions_crc32", "event_crc32", *COUNTS, sep=",")
    for checksum, row in zip(checksums, rows, strict=True):
        print(f"{conditions:#010x}", f"{checksum:#010x}", *row, sep=",")


if __name__ == "__main__":
    main()
