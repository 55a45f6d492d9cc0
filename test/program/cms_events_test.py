"""The programs against upstream's output on CMS events, which are not part of the project."""

import os
import sys
from pathlib import Path

import pytest

REFERENCE = os.environ.get("PIXTRACK_REFERENCE_DATA")
pytestmark = pytest.mark.skipif(REFERENCE is None, reason="PIXTRACK_REFERENCE_DATA is not set")


@pytest.mark.parametrize("event", ["cms-event1", "cms-event1000", "cms-overlay"])
def test_every_program_agrees_with_upstream(build, run, event):
    programs = build / "bin"
    commands = [[programs / "serial"]]
    if (programs / "gpusim").exists():
        commands += [[programs / "gpusim", "--", programs / name, "--backend", "cuda"] for name in ("cuda", "cudadev")]
    data = Path(REFERENCE) / "data" / event
    digests = set()
    for command in commands:
        digests.add(run(*command, "--data", data, "--validation", "--digest", "--output", "output").digest)
        comparison = run(sys.executable, Path(REFERENCE) / "tools/compare.py", data / "expected", "output")
        assert comparison.lines[-1] == "agrees"
    assert len(digests) == 1
