"""The programs and samples that the steps share."""

import argparse
from dataclasses import dataclass
from pathlib import Path

from .. import Record
from ..cli import say
from ..jobs import Job, find_program, run
from ..samples import generate

SEED = 1


@dataclass(frozen=True)
class Point:
    """One way to run a program. Each stream has a thread."""

    program: str
    transfer: bool = False
    streams: int = 1
    processes: int = 1
    batchSize: int = 0  # 0 for the program's default

    @property
    def arguments(self) -> list[str]:
        return ["--transfer"] * self.transfer + ["--batchSize", str(self.batchSize)] * bool(self.batchSize)

    def __str__(self) -> str:
        copies = f"{self.processes} x " if self.processes > 1 else ""
        return " ".join([f"{copies}{self.program}", f"--numberOfThreads {self.streams}", *self.arguments])


class Rig:
    def __init__(self, options: argparse.Namespace, folder: Path) -> None:
        self.options = options
        self.folder = folder
        self.programs = {name: find_program(options.programs / name) for name in ("serial", "cuda", "cudadev")}
        if options.peer:
            self.programs["peer"] = find_program(options.peer)
        self.sample: Path = options.data or generate(options.programs, folder, options.events, options.pileup, SEED)
        self.speeds: dict[Point, float] = {}  # from short runs

    def dense_sample(self, events: int) -> Path:
        return generate(self.options.programs, self.folder, events, 4 * self.options.pileup, SEED + 1)

    def job(self, program: str, *arguments: object, data: Path | None = None) -> Job:
        launcher = [] if program == "serial" else self.options.launcher
        backend = ["--backend", "cuda"] if program in ("cuda", "cudadev") else []
        job = Job((*launcher, self.programs[program]))
        return job.with_arguments(*backend, "--data", data or self.sample, *arguments)

    def describe(self) -> Record:
        """Runs one event, so that a machine without a usable GPU is refused at once."""
        result = run(self.job("cuda", "--maxEvents", 1), self.options.timeout)
        hardware, data = result["hardware"], result["data"]
        say(f"{', '.join(hardware['gpus'])} ({result['description']}), {hardware['cpu']}")
        say(f"Data: {data['description']}, {data['events']} events")
        keys = ("hostname", "version", "description", "hardware", "data")
        return {"launcher": self.options.launcher, **{key: result[key] for key in keys}}
