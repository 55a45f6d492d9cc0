"""Counters from `gpusim --gpu NAME --counters FILE`, which uses the names of the authors' columns."""

from dataclasses import replace
from pathlib import Path

from .. import ToolError
from ..files import read_json
from .model import Kernel, Measurement
from .settings import Clocks
from .tables import Row


def read_gpusim(path: Path) -> tuple[list[Kernel], str]:
    """The kernels, each anchored to gpusim's time for it, and the GPU's name."""
    record = read_json(path)
    try:
        gpu, kernels = record["gpu"], []
        for counts in record["kernels"]:
            if counts["timed_launches"] != counts["launches"]:
                raise KeyError("times for every launch")
            row = Row(f"{path}, {counts['name']}", {name: str(value) for name, value in counts.items()})
            time = Measurement(Clocks(gpu["coreMHz"], gpu["memoryMHz"]), row.number("time_us", positive=True) / 1e3)
            kernels.append(replace(row.kernel(), launches=counts["launches"], anchor=time))
        return kernels, gpu["name"]
    except (KeyError, TypeError) as error:
        raise ToolError(
            f"{path} lacks {error}; write it with gpusim --gpu NAME --counters FILE, and no --kernels"
        ) from None
