"""Makes input with `generate`."""

from pathlib import Path

from .jobs import Job, find_program, output_of


def generate(programs: Path, folder: Path, events: int, pileup: int, seed: int) -> Path:
    sample = folder / f"pileup{pileup}-seed{seed}-events{events}"
    if not sample.exists():
        job = Job((find_program(programs / "generate"),))
        output_of(job.with_arguments("--events", events, "--pileup", pileup, "--seed", seed, "--output", sample))
    return sample
