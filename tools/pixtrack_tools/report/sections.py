"""Sorts the inputs by what they hold, and makes a section of each kind."""

import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from .. import ToolError
from ..files import read_json, read_text
from . import clocks, display, histograms, speed, truth
from .page import Section

SECTIONS: dict[str, Callable[[dict[str, Any]], Section]] = {
    "scan": speed.throughput_section,
    "many": speed.many_section,
    "timing": speed.timing_section,
    "event": display.section,
    "truth": truth.section,
    "clocks": clocks.section,
    "histograms": histograms.section,
}


def contents(path: Path, event: int) -> Iterator[tuple[str, Any]]:
    if path.is_dir():
        yield "event", display.read_event(path, event)
    elif not (text := read_text(path)).lstrip().startswith("{"):
        yield "histograms", histograms.parse(path, text)
    elif "predictions" in (record := read_json(path)):
        yield "clocks", record
    elif truth.is_truth(record):
        yield "truth", record
    elif not record.get("results"):
        raise ToolError(f"{path} holds no results of a scan, --json, --truth or dvfs.py")
    elif timed := [result for result in record["results"] if "timing" in result]:
        yield "timing", timed[0]
        if len(record["results"]) > 1:
            yield "scan", record
    else:
        yield "many" if "programs" in record["results"][0] else "scan", record


def labels_of(paths: Sequence[Path]) -> list[str]:
    """File names, with as much of their folders as it takes to tell them apart."""
    names = [path.resolve().name for path in paths]
    common = os.path.commonpath([path.resolve().parent for path in paths])
    return [
        name if names.count(name) == 1 else os.path.relpath(path.resolve(), common)
        for name, path in zip(names, paths, strict=True)
    ]


def make_sections(paths: Sequence[Path], event: int) -> list[Section]:
    inputs: dict[str, dict[str, Any]] = {kind: {} for kind in SECTIONS}
    culprit = ""
    try:
        for culprit, path in zip(labels_of(paths), paths, strict=True):
            for kind, content in contents(path, event):
                inputs[kind][culprit] = content
        sections = []
        for kind, files in inputs.items():
            if culprit := " or ".join(files):
                sections.append(SECTIONS[kind](files))
    except (LookupError, TypeError, ValueError) as error:
        raise ToolError(f"{culprit} has a missing or malformed field: {error}") from None
    return sections
