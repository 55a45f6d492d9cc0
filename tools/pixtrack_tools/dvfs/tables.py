"""Tables in the authors' columns: a row for each application and pair of clocks."""

import csv
import io
import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from .. import ToolError
from ..files import read_text, write_text
from .model import Kernel, Measurement, Workload
from .settings import Clocks

COLUMNS = ["", "appName", "coreF", "memF", "argNo", "kernel", "time/ms", "blocks", "warps", "power/W"]


@dataclass(frozen=True)
class Row:
    place: str  # for messages
    cells: dict[str, str]

    def number(self, column: str, positive: bool = False) -> float:
        text = self.cells.get(column) or ""
        try:
            value = float(text)
        except ValueError:
            value = math.nan
        if not 0 <= value < math.inf or (positive and not value):
            raise ToolError(f"{self.place}: {column} is " + (f"{text!r}, not a number above 0" if text else "missing"))
        return value

    def total(self, *columns: str) -> float:
        return sum(map(self.number, columns))

    def measurement(self) -> Measurement:
        core, memory, time = (self.number(column, positive=True) for column in ("coreF", "memF", "time/ms"))
        return Measurement(
            Clocks(core, memory), time, self.number("power/W", True) if self.cells.get("power/W") else None
        )

    def kernel(self) -> Kernel:
        warps, occupancy = self.number("warps", positive=True), self.number("achieved_occupancy", positive=True)
        if occupancy > 1:
            raise ToolError(f"{self.place}: achieved_occupancy is {occupancy:g}, but must be a fraction")
        return Kernel(
            warps=warps,
            occupancy=occupancy,
            instructions=warps * self.number("inst_per_warp"),
            l2=self.total("l2_read_transactions", "l2_write_transactions"),
            dram=self.total("dram_read_transactions", "dram_write_transactions"),
            shared_loads=self.number("shared_load_transactions"),
            shared_stores=self.number("shared_store_transactions"),
            fp64=self.number("inst_fp_64"),
        )


def read_rows(path: Path) -> tuple[Sequence[str], list[Row]]:
    reader = csv.DictReader(io.StringIO(read_text(path)), skipinitialspace=True)
    if not {"appName", "coreF", "memF", "time/ms"} <= set(reader.fieldnames or []):
        raise ToolError(f"{path} is not a comma-separated table with the columns appName, coreF, memF and time/ms")
    rows = [Row(f"{path}, line {reader.line_num}", cells) for cells in reader if any(cells.values())]
    if long := [row for row in rows if None in row.cells]:
        raise ToolError(f"{long[0].place} has more cells than the header; are there decimal commas?")
    return reader.fieldnames or [], rows


def read_table(path: Path) -> dict[str, list[Row]]:
    """Rows by application; one with several inputs is called `name/input00` and so on."""
    groups: dict[str, dict[str, list[Row]]] = defaultdict(lambda: defaultdict(list))
    for row in read_rows(path)[1]:
        groups[row.cells["appName"]][row.cells.get("argNo", "")].append(row)
    if not groups:
        raise ToolError(f"{path} has no rows")
    return {
        f"{name}/{key}" if len(inputs) > 1 else name: rows
        for name, inputs in groups.items()
        for key, rows in inputs.items()
    }


def reference_row(rows: Sequence[Row]) -> Row:
    """The latest row at the highest clocks."""
    return max(reversed(rows), key=lambda row: row.measurement().clocks)


def workload_of(name: str, rows: Sequence[Row]) -> Workload:
    reference = reference_row(rows)
    return Workload(name, [reference.kernel()], anchor=reference.measurement())


def add_row(path: Path, cells: dict[str, str]) -> None:
    """Keeps an existing table's columns, and numbers the new row."""
    columns, rows = read_rows(path) if path.exists() else (COLUMNS, [])
    text = io.StringIO()
    writer = csv.DictWriter(
        text, [*columns, *(column for column in cells if column not in columns)], extrasaction="ignore"
    )
    writer.writeheader()
    # A spreadsheet would take a name such as =x for a formula.
    safe = {column: "'" + cell if cell.startswith(tuple("=+-@")) else cell for column, cell in cells.items()}
    writer.writerows([*(row.cells for row in rows), {"": len(rows), **safe}])
    write_text(path, text.getvalue())
