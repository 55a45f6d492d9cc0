"""The --monitor options: a time series of memory, clocks and utilisation."""

import argparse
import os
import re
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from . import Record
from .nvml import SM_CLOCK, Gpu


def group_usage(group: int) -> tuple[list[int], float, float]:
    """A process group's members, their resident megabytes and their CPU seconds."""
    members, pages, ticks = [], 0, 0
    for pid in filter(str.isdigit, os.listdir("/proc")):
        with suppress(ProcessLookupError, FileNotFoundError, PermissionError):
            if os.getpgid(int(pid)) == group:
                fields = Path("/proc", pid, "stat").read_bytes().rpartition(b")")[2].split()  # see proc(5)
                members.append(int(pid))
                ticks += int(fields[11]) + int(fields[12])
                pages += int(fields[21])
    return members, pages * os.sysconf("SC_PAGE_SIZE") / 2**20, ticks / os.sysconf("SC_CLK_TCK")


class Monitor:
    def __init__(self, options: argparse.Namespace, groups: Sequence[int], gpus: Sequence[Gpu]) -> None:
        self.options = options
        self.gpus = gpus if options.monitorCuda else []
        self.last_usage = {group: (time.monotonic(), 0.0) for group in groups}
        self.times: list[str] = []
        self.processes: dict[int, list[Record]] = {group: [] for group in groups}
        self.cores: dict[str, list[Record]] = {}
        self.cards: dict[str, list[Record]] = {}

    def read(self) -> None:
        self.times.append(time.strftime("%y-%m-%d %H:%M:%S"))
        pids = [pid for group in self.processes for pid in self.read_process(group)]
        if self.options.monitorClock:
            for core, clock in enumerate(re.findall(r"cpu MHz\s*: (\S+)", Path("/proc/cpuinfo").read_text())):
                self.cores.setdefault(str(core), []).append({"clock": float(clock)})
        for gpu in self.gpus:
            self.cards.setdefault(str(gpu.index), []).append(
                {
                    "utilization": gpu.utilization() or 0,
                    "temperature": gpu.temperature() or 0,
                    "power": gpu.watts() or 0,
                    "clock": gpu.megahertz(SM_CLOCK) or 0,
                    "proc_mem_use": gpu.megabytes_used_by(pids),
                }
            )

    def read_process(self, group: int) -> list[int]:
        members, megabytes, busy = group_usage(group)
        then, busy_then = self.last_usage[group]
        now = time.monotonic()
        self.last_usage[group] = now, busy
        reading = {}
        if self.options.monitorMemory:
            reading["rss"] = megabytes
        if self.options.monitorUtilization:
            reading["utilization"] = 100 * max(0, busy - busy_then) / (now - then) if self.processes[group] else 0
        self.processes[group].append(reading)
        return members

    def summarise(self, one_process: bool) -> Record:
        host: Record = {"cpu": self.cores} if self.cores else {}
        if self.options.monitorMemory or self.options.monitorUtilization:
            series = list(self.processes.values())
            host |= {"process": series[0]} if one_process else {"processes": series}
        return {key: value for key, value in (("time", self.times), ("host", host), ("cuda", self.cards)) if value}
