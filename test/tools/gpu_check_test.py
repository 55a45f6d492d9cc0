import json
from pathlib import Path

import pytest

from pixtrack_tools import ToolError, gpu_check

SANITIZER = """#!/bin/sh
tool=$2
shift 8
"$@" || exit
[ "$tool" != "$PLANTED" ] || { echo "========= a hazard"; exit 9; }
"""


@pytest.fixture
def check(fakes):
    for name in ("serial", "cuda", "cudadev", "generate"):
        fakes.make(name)
    fakes.script("compute-sanitizer", SANITIZER)

    def run(*arguments):
        status = gpu_check.main(["--programs", str(fakes.folder), *arguments])
        return status, json.loads(Path("result-gpu-check.json").read_text())["steps"]

    return run


def problems(step):
    return [check["name"] for check in step["checks"] if check["problem"]]


def test_a_sound_machine_passes_and_never_falls_back(check, fakes):
    status, steps = check()
    assert (status, list(steps)) == (0, ["digests", "sanitizer", "scan", "kernels"])
    assert steps["scan"]["cudadev"]["streams"] == 4
    assert all("--backend cuda" in call["line"] for call in fakes.calls("cuda") + fakes.calls("cudadev"))


def test_a_wrong_digest_fails_but_later_steps_run(check, fakes):
    fakes.make("cudadev", wrongOn="--batchSize 7")
    status, steps = check("--steps", "digests,kernels")
    assert status == 1
    assert problems(steps["digests"]) == ["cudadev --batchSize 7 --numberOfThreads 2 --numberOfStreams 3"]
    assert "error" not in steps["kernels"]


def test_a_sanitizer_finding_fails(check, monkeypatch):
    monkeypatch.setenv("PLANTED", "racecheck")
    status, steps = check("--steps", "sanitizer")
    assert (status, problems(steps["sanitizer"])) == (1, ["racecheck: cudadev --batchSize 2 --noGraph"])


def test_a_hang_is_cut_short(check, fakes):
    fakes.make("cuda", hangOn="--maxEvents")
    with pytest.raises(ToolError, match="did not end within"):
        check("--timeout", "0.1")


def test_the_peer_is_timed_at_its_best(check, fakes):
    fakes.make("cudadev", microseconds={"all": 10})
    peer = fakes.make("peer", upstream=True, bestStreams=8, failOn="--numberOfThreads 16")
    status, steps = check("--steps", "peer", "--peer", peer, "--batchSizes", "8")
    first, *_, latency = steps["peer"]["comparison"]
    assert (status, first["ours"], first["peer"], first["ratio"], latency["ratio"]) == (0, 4e5, 16000, 25, 1)
    long_runs = [run["program"] for run in steps["peer"]["runs"] if run["seconds"] >= 5]
    assert long_runs == ["peer", "peer", "cudadev", "cuda"] * 2
