"""Time, power and energy over a grid of clocks."""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from .. import Record, ToolError
from ..cli import print_table, say
from ..files import read_text, write_json
from .collect import print_clock_commands
from .gpusim import read_gpusim
from .model import Measurement, Workload, milliseconds, watts
from .ncu import read_ncu
from .settings import Card, Clocks, find_card, read_applications, read_benchmark
from .tables import Row, read_table, reference_row, workload_of


def chosen_rows(path: Path, name: str | None, kernel_file: Path | None = None) -> dict[str, list[Row]]:
    table = read_table(path)
    wanted = [name] if name else list(read_applications(kernel_file) if kernel_file else table)
    chosen = {key: rows for key, rows in table.items() if key in wanted or rows[0].cells["appName"] in wanted}
    if not chosen:
        raise ToolError(f"{path} has none of {', '.join(wanted)}; it has {', '.join(table)}")
    return chosen


def read_workloads(options: argparse.Namespace) -> tuple[list[Workload], str]:
    """Also gives text that may name the card."""
    path, gpu = options.input, options.input.name
    if simulated := read_text(path).lstrip().startswith("{"):
        kernels, gpu = read_gpusim(path)
    elif (launches := read_ncu(path)) is not None:
        kernels = launches
    else:
        return [workload_of(*entry) for entry in chosen_rows(path, options.name, options.kernels).items()], gpu
    if not kernels:
        raise ToolError(f"{path} has no kernel launch")
    if not options.events:
        raise ToolError(f"{path} does not say how many events its launches processed; give --events N")
    return [Workload(options.name or path.stem, kernels, options.events, simulated=simulated)], gpu


def chosen_anchor(options: argparse.Namespace) -> Measurement | None:
    if options.measured:
        rows, *others = chosen_rows(options.measured, options.name).values()
        if others:
            raise ToolError(f"{options.measured} has several applications; choose one with --name")
        return reference_row(rows).measurement()
    if options.anchor:
        core, memory, throughput, *power = options.anchor
        return Measurement(Clocks(core, memory), 1e3 / throughput, *power)
    return None


def basis(workload: Workload) -> str:
    anchor = workload.anchor
    if anchor and anchor.watts:
        return f"time and power anchored at {anchor.clocks}"
    if anchor or not workload.simulated:
        return "time anchored to a measurement, power not"
    return "from gpusim's modelled times, anchored to no measurement"


def prediction(card: Card, workload: Workload, grid: Sequence[Clocks]) -> Record:
    points = []
    for clocks in grid:
        time, power = milliseconds(card, workload, clocks), watts(card, workload, clocks)
        points.append(
            {**clocks._asdict(), "milliseconds": time, "watts": power, "eventsPerJoule": 1e3 / (time * power)}
        )
    best = max(points, key=lambda point: point["eventsPerJoule"])
    return {"name": workload.name, "basis": basis(workload), "points": points, "best": best}


def cells(point: Record) -> list[str]:
    figures = (
        point["milliseconds"],
        1e3 / point["milliseconds"],
        point["watts"],
        1e3 / point["eventsPerJoule"],
        point["eventsPerJoule"],
    )
    return [f"{point['core']:g}/{point['memory']:g}", *(f"{figure:.5g}" for figure in figures)]


def predict(options: argparse.Namespace) -> int:
    workloads, gpu = read_workloads(options)
    card, benchmark = find_card(options.gpu or gpu), read_benchmark(options.settings)
    if anchor := chosen_anchor(options):
        if len(workloads) > 1:
            raise ToolError("an anchor belongs to one application; choose it with --name")
        workloads = [replace(workloads[0], anchor=anchor)]
    cores = sorted(options.core or benchmark.core_clocks or card.core_clocks)
    memories = sorted(options.memory or benchmark.memory_clocks or card.memory_clocks)
    predictions = [
        prediction(card, workload, [Clocks(c, m) for m in memories for c in cores]) for workload in workloads
    ]

    say(f"Predictions for the {card.name}, {predictions[0]['basis']}. {card.note}".strip())
    header = ["core/memory MHz", "ms an event", "events/s", "W", "mJ an event", "events/J"]
    if len(predictions) > 1:
        say("The clocks with the most events per joule, where an event is a launch:")
        print_table(["application", *header], ([each["name"], *cells(each["best"])] for each in predictions))
    else:
        best = predictions[0]["best"]
        print_table(header, map(cells, predictions[0]["points"]))
        clocks = Clocks(best["core"], best["memory"])
        say(f"Most events per joule: {clocks}, {best['eventsPerJoule']:.5g}")
        print_clock_commands(benchmark.device, clocks, len(memories) > 1)
    if options.json:
        write_json(options.json, {"gpu": card.name, "note": card.note, "predictions": predictions})
    return 0
