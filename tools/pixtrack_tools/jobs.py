"""Runs benchmark programs, ours or upstream's, and gives each run's result as a record of run-scan.py's file."""

import functools
import os
import re
import shlex
import shutil
import signal
import socket
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from . import Record, ToolError
from .files import read_json

SUMMARY = re.compile(r"Processed (\d+) events in (\S+) seconds, throughput (\S+) events/s(?:.*thread: (\S+)%)?")


@dataclass(frozen=True)
class Job:
    """A command line: `wrapper` (such as taskset), `program` (with any launcher), then `arguments`."""

    program: tuple[str, ...]
    arguments: tuple[str, ...] = ()
    wrapper: tuple[str, ...] = ()
    environment: Mapping[str, str] = field(default_factory=dict)

    def with_arguments(self, *arguments: object) -> Self:
        return replace(self, arguments=(*self.arguments, *map(str, arguments)))

    def with_threads(self, threads: int, streams: int) -> Self:
        return self.with_arguments("--numberOfThreads", threads, "--numberOfStreams", streams)

    def under(self, *wrapper: object) -> Self:
        return replace(self, wrapper=(*map(str, wrapper), *self.wrapper))

    def pinned(self, cores: Iterable[int]) -> Self:
        return self.under("taskset", "-c", ",".join(map(str, cores)))

    @property
    def command(self) -> list[str]:
        return [*self.wrapper, *self.program, *self.arguments]

    def __str__(self) -> str:
        return shlex.join([*(f"{name}={value}" for name, value in self.environment.items()), *self.command])


def find_program(name: str | Path) -> str:
    """The absolute path of a program, given by its path, or by its name in this folder or on the PATH."""
    found = shutil.which(Path(name).absolute()) or shutil.which(name)
    if not found:
        raise ToolError(f"{name} is not an executable file; check the path, or build it with make")
    return os.path.abspath(found)


def find_cuda_tool(name: str, package: str) -> str:
    toolkit = Path(os.environ.get("CUDA_BASE", "/usr/local/cuda"))
    found = shutil.which(name) or shutil.which(toolkit / "bin" / name)
    if not found:
        raise ToolError(f"{name} is neither on the PATH nor in {toolkit / 'bin'}; install {package}, or set CUDA_BASE")
    return found


def usable_cores() -> list[int]:
    return sorted(os.sched_getaffinity(0))


class Process:
    """A job under way in its own process group. Leaving the `with` block ends the whole group."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self.lines: list[str] = []
        self.summary_time = 0.0
        self.popen = subprocess.Popen(
            job.command,
            env={**os.environ, **job.environment},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
            process_group=0,
        )
        self.reader = threading.Thread(target=self.read, daemon=True)
        self.reader.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self.popen.returncode is None:
            with suppress(ProcessLookupError):
                os.killpg(self.popen.pid, signal.SIGKILL)
            self.popen.wait()

    def read(self) -> None:
        assert self.popen.stdout
        with self.popen.stdout as stream:
            for line in stream:
                self.lines.append(line)
                if SUMMARY.search(line):
                    self.summary_time = time.time()

    def failure(self, cause: str) -> ToolError:
        return ToolError(f"`{self.job}` {cause}" + "".join(f"\n    {line.rstrip()}" for line in self.lines[-15:]))

    def wait(self, timeout: float | None = None) -> str:
        """The output of a job that succeeded."""
        self.reader.join(timeout)
        if self.reader.is_alive():
            raise self.failure(f"did not end within {timeout:g} s")
        if (status := self.popen.wait()) < 0:
            raise self.failure(f"was ended by a signal ({signal.strsignal(-status)})")
        if status:
            raise self.failure(f"failed with status {status}")
        return "".join(self.lines)


def output_of(job: Job, timeout: float | None = None) -> str:
    with Process(job) as process:
        return process.wait(timeout)


@functools.cache
def writes_json(program: tuple[str, ...]) -> bool:
    """Upstream's programs do not, and their last line is read instead."""
    with Process(Job(program, ("--help",))) as process:
        process.reader.join(20)
        return "--json" in "".join(process.lines)


class Run(Process):
    """A benchmark program under way."""

    def __init__(self, job: Job, result_file: Path) -> None:
        self.result_file = result_file
        super().__init__(job.with_arguments("--json", result_file) if writes_json(job.program) else job)
        self.job = job

    def result(self, timeout: float | None = None) -> Record:
        summary = SUMMARY.search(self.wait(timeout))
        if self.result_file.exists():
            return dict(read_json(self.result_file)["results"][0])
        if not summary:
            raise self.failure("printed no line `Processed N events in S seconds, throughput T events/s`")
        events, seconds, throughput, usage = map(float, summary.groups("0"))
        return {
            "hostname": socket.gethostname(),
            "events": int(events),
            "throughput": throughput,
            "cpueff": usage,
            "seconds": seconds,
            "startTime": self.summary_time - seconds,
            "stopTime": self.summary_time,
        }


@contextmanager
def started(jobs: Sequence[Job]) -> Iterator[list[Run]]:
    with tempfile.TemporaryDirectory(prefix="pixtrack-") as folder, ExitStack() as stack:
        for job in jobs:
            writes_json(job.program)  # ask first, so that the starts stay close together
        yield [stack.enter_context(Run(job, Path(folder, f"{index}.json"))) for index, job in enumerate(jobs)]


def run_together(jobs: Sequence[Job], timeout: float | None = None) -> list[Record]:
    with started(jobs) as runs:
        return [run.result(timeout) for run in runs]


def run(job: Job, timeout: float | None = None) -> Record:
    return run_together([job], timeout)[0]


def combine(results: Sequence[Record]) -> Record:
    """Adds up simultaneous runs. `overlap` is the share of the longest one during which all were being timed."""
    starts, stops = ([result[key] for result in results] for key in ("startTime", "stopTime"))
    longest = max(stop - start for start, stop in zip(starts, stops, strict=True))
    events = sum(result["events"] for result in results)
    return {
        "events": events,
        "throughput": sum(result["throughput"] for result in results),
        "seconds": min(result["seconds"] for result in results),
        "startTime": min(starts),
        "stopTime": max(stops),
        "overlap": max(0.0, min(stops) - max(starts)) / longest if longest else 0.0,
    }
