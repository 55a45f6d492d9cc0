"""Checks and times the CUDA programs on this machine's GPU, from prebuilt programs and with no network.

steps:
  digests    cuda and cudadev give serial's bits, in every mode and with four processes on the card
  sanitizer  compute-sanitizer's memcheck, racecheck, synccheck and initcheck
  scan       throughput against streams and batch size
  kernels    each kernel's time
  peer       throughput and latency beside upstream's cudadev at its best (needs --peer)

A step that fails does not stop the others. The status is 1 if any failed.
"""

import argparse
import shlex
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from .. import ROOT, Record, ToolError
from ..cli import at_least, list_of, make_parser, positive_number, say
from ..files import write_json
from . import correctness, speed
from .rig import Rig

STEPS: dict[str, Callable[[Rig, Record], None]] = {
    "digests": correctness.digests,
    "sanitizer": correctness.sanitizer,
    "scan": speed.scan,
    "kernels": speed.kernels,
    "peer": speed.peer,
}


def parse(arguments: Sequence[str]) -> argparse.Namespace:
    parser = make_parser(__doc__)
    add = parser.add_argument
    add("--programs", type=Path, default=ROOT, metavar="DIR", help="holds serial, cuda, cudadev and generate")
    add("--peer", metavar="PATH", help="upstream's cudadev, built for this card")
    add("--steps", metavar="LIST", help="comma-separated (default: all that apply)")
    add("--data", type=Path, metavar="DIR", help="the sample (default: generate one)")
    add("--events", type=at_least(1), default=1000, help="events in the generated sample and in a digest (1000)")
    add("--pileup", type=at_least(0), default=50, help="of the generated sample; the dense one has 4 times it (50)")
    add("--streams", type=list_of(1), default=[1, 2, 4, 8, 16], metavar="LIST", help="to scan (1,2,4,8,16)")
    add("--batchSizes", type=list_of(1), default=[16, 32, 64, 128], metavar="LIST", help="to scan (16,32,64,128)")
    add("--seconds", type=positive_number, default=5, help="least length of a run beside the peer; scans take 1/5 (5)")
    add("--timeout", type=positive_number, default=60, help="seconds after which a run counts as hung (60)")
    add("--launcher", type=shlex.split, default=[], metavar="COMMAND", help="runs the CUDA programs: './gpusim --'")
    add("--json", type=Path, default=Path("result-gpu-check.json"), metavar="FILE", help="(result-gpu-check.json)")
    options = parser.parse_args(arguments)
    unfit = {"peer": not options.peer, "sanitizer": bool(options.launcher)}
    options.steps = (options.steps or "").replace(",", " ").split() or [step for step in STEPS if not unfit.get(step)]
    for step in options.steps:
        if step not in STEPS:
            parser.error(f"no step is called {step!r}; choose among {', '.join(STEPS)}")
        if unfit.get(step):
            parser.error("the step peer needs --peer, and the step sanitizer cannot run under --launcher")
    if not options.streams or not options.batchSizes:
        parser.error("--streams and --batchSizes need at least one number")
    return options


def main(arguments: Sequence[str]) -> int:
    options = parse(arguments)
    with tempfile.TemporaryDirectory(prefix="pixtrack-") as folder:
        rig = Rig(options, Path(folder))
        report: Record = {**rig.describe(), "steps": {}}
        write_json(options.json, report)
        for name in options.steps:
            say(f"\n== {name}")
            start = time.monotonic()
            step: Record = report["steps"].setdefault(name, {})
            try:
                STEPS[name](rig, step)
            except ToolError as error:
                step["error"] = str(error)
                say(f"FAILED: {error}")
            step["seconds"] = time.monotonic() - start
            write_json(options.json, report)
    outcomes = {name: "FAILED" if "error" in step else "passed" for name, step in report["steps"].items()}
    say("\n" + ", ".join(f"{name} {outcomes[name]} ({report['steps'][name]['seconds']:.0f} s)" for name in outcomes))
    say(f"Results: {options.json}" + ("; they are the launcher's, not a GPU's" if options.launcher else ""))
    return int("FAILED" in outcomes.values())
