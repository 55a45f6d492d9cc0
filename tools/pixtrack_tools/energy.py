"""The energy of a run's timed loop, from the counters of whole CPU packages (RAPL) and whole GPUs (NVML)."""

import os
import time
from collections.abc import Sequence
from pathlib import Path

from . import Record
from .nvml import Gpu
from .stats import interpolate

POWERCAP = Path("/sys/class/powercap")
INTERVAL = 0.1  # seconds; NVML's counter moves no faster


class Package:
    """A processor's RAPL counter, unwrapped."""

    def __init__(self, zone: Path) -> None:
        self.counter = zone / "energy_uj"
        self.period = int((zone / "max_energy_range_uj").read_text())
        self.last = int(self.counter.read_text())
        self.total = 0

    def joules(self) -> float:
        now = int(self.counter.read_text())
        self.total += (now - self.last) % self.period
        self.last = now
        return self.total / 1e6


def readable_packages() -> list[Package]:
    zones = [zone for zone in POWERCAP.glob("intel-rapl:*") if os.access(zone / "energy_uj", os.R_OK)]
    return [Package(zone) for zone in zones if (zone / "name").read_text().startswith("package")]


class EnergyMeter:
    def __init__(self, gpus: Sequence[Gpu]) -> None:
        self.counters: dict[str, Sequence[Package | Gpu]] = {
            "cpu": readable_packages(),
            "gpu": [gpu for gpu in gpus if gpu.joules() is not None],
        }
        self.times: list[float] = []
        self.joules: dict[str, list[float]] = {kind: [] for kind, counters in self.counters.items() if counters}

    def read(self) -> None:
        self.times.append(time.time())
        for kind, readings in self.joules.items():
            readings.append(sum(counter.joules() or 0 for counter in self.counters[kind]))

    def summarise(self, result: Record) -> Record:
        """The fields to add to a result: none if no counter moved. Idle GPUs do not count against a CPU run."""
        energy = {}
        for kind, readings in self.joules.items():
            before, after = (interpolate(self.times, readings, result[key]) for key in ("startTime", "stopTime"))
            if after > before and (kind, result.get("backend")) != ("gpu", "cpu"):
                energy[kind] = after - before
        return {"joules": energy, "eventsPerJoule": result["events"] / sum(energy.values())} if energy else {}
