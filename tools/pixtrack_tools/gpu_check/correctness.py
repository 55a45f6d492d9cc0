"""The steps that check results."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from .. import Record, ToolError
from ..cli import say
from ..jobs import Job, find_cuda_tool, run, usable_cores
from .rig import Rig

PROCESSOR_FLAGS = {
    "baseline": set[str](),
    "avx2": {"avx2", "bmi2", "fma"},
    "avx512": {"avx512f", "avx512bw", "avx512cd", "avx512dq", "avx512vl"},
}
MODES = [
    "cuda",
    "cuda --numberOfThreads 2 --numberOfStreams 4",
    "cudadev --validation",
    "cudadev --noGraph",
    "cudadev --batchSize 1",
    "cudadev --batchSize 7 --numberOfThreads 2 --numberOfStreams 3",
    "cudadev --batchSize 128 --numberOfThreads 2",
]
DENSE_MODES = ["cuda", "cudadev", "cudadev --batchSize 3 --numberOfThreads 2"]
DENSE_EVENTS = 16
SANITIZED_EVENTS = 3  # a full batch of two, and a partial one
SANITIZED_MODES = [
    ("memcheck", "cuda"),
    ("memcheck", "cudadev --batchSize 2"),
    *((tool, "cudadev --batchSize 2 --noGraph") for tool in ("racecheck", "synccheck", "initcheck")),
]


def instruction_sets() -> list[str]:
    flags = set(Path("/proc/cpuinfo").read_text().split())
    return [name for name, needed in PROCESSOR_FLAGS.items() if needed <= flags]


def digest_job(rig: Rig, mode: str, events: int, data: Path | None = None) -> Job:
    return rig.job(*mode.split(), "--digest", "--maxEvents", events, data=data)


def check_together(rig: Rig, jobs: Sequence[tuple[str, Job]], reference: Job) -> list[Record]:
    """Starts named jobs four at a time, and holds each one's digest against that of `reference`."""
    expected = run(reference.with_arguments("--numberOfThreads", len(usable_cores())), rig.options.timeout)["digest"]

    def check(name: str, job: Job) -> Record:
        try:
            digest = run(job, rig.options.timeout)["digest"]
            problem = "" if digest == expected else f"digest {digest}, but serial gives {expected}"
        except ToolError as error:
            problem = str(error)
        say(f"  FAILED  {name}: {problem}" if problem else f"  {expected}  {name}")
        return {"name": name, "digest": expected, "problem": problem}

    with ThreadPoolExecutor(4) as pool:
        return list(pool.map(check, *zip(*jobs, strict=True)))


def conclude(checks: list[Record], report: Record) -> None:
    report["checks"] = checks
    if failed := sum(bool(check["problem"]) for check in checks):
        raise ToolError(f"{failed} of {len(checks)} runs")


def digests(rig: Rig, report: Record) -> None:
    events = rig.options.events
    serial = [f"serial --simd {name} --numberOfThreads 4" for name in instruction_sets()]
    # Enough passes through the sample for the four to meet on the card.
    passes = 1 if rig.options.launcher else 5
    dense_events = min(events, DENSE_EVENTS)
    groups = [
        ("", serial + MODES, events, None),
        (" (one of four processes)", ["cudadev --numberOfThreads 2"] * 4, passes * events, None),
        (" (dense events)", serial[:1] + DENSE_MODES, dense_events, rig.dense_sample(dense_events)),
    ]
    checks: list[Record] = []
    for note, modes, count, data in groups:
        jobs = [(mode + note, digest_job(rig, mode, count, data)) for mode in modes]
        checks += check_together(rig, jobs, digest_job(rig, "serial", count, data))
    conclude(checks, report)


def sanitizer(rig: Rig, report: Record) -> None:
    wrapper = find_cuda_tool("compute-sanitizer", "NVIDIA's cuda-sanitizer package")
    jobs = [
        (
            f"{tool}: {mode}",
            digest_job(rig, mode, SANITIZED_EVENTS).under(
                wrapper, "--tool", tool, "--error-exitcode", 9, "--print-limit", 2, "--show-backtrace", "device"
            ),
        )
        for tool, mode in SANITIZED_MODES
    ]
    conclude(check_together(rig, jobs, digest_job(rig, "serial", SANITIZED_EVENTS)), report)
