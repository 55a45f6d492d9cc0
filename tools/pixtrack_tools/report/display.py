"""An event of an --output folder, seen along the beam and from the side."""

import itertools
import math
from dataclasses import dataclass
from pathlib import Path

from matplotlib.collections import LineCollection
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure

from .. import ToolError
from ..output import Row, hit_numbers, is_good, rows
from .page import Section, make_figure, plain


@dataclass(frozen=True)
class Event:
    number: int
    hits: dict[str, tuple[float, float, float]]
    tracks: list[Row]  # the good ones, softest first
    vertices: list[float]


def read_event(folder: Path, number: int) -> Event:
    def rows_of(name: str) -> list[Row]:
        so_far = itertools.takewhile(lambda row: int(row["event"]) <= number, rows(folder, name))
        return [row for row in so_far if int(row["event"]) == number]

    if not (folder / "counts.csv").exists():
        raise ToolError(f"{folder} has no counts.csv, so --output did not write it")
    if not rows_of("counts"):
        raise ToolError(f"{folder} has no event {number}")
    hits = {hit["hit"]: (float(hit["x"]), float(hit["y"]), float(hit["z"])) for hit in rows_of("hits")}
    tracks = sorted(filter(is_good, rows_of("tracks")), key=lambda track: float(track["pt"]))
    return Event(number, hits, tracks, [float(vertex["z"]) for vertex in rows_of("vertices")])


def draw(label: str, event: Event) -> Figure:
    figure = make_figure(12.4, 3.9)
    front, side = figure.subplots(1, 2, width_ratios=[1, 2.4])
    for axes, sideways in ((front, False), (side, True)):
        points = [(z, math.copysign(math.hypot(x, y), y)) if sideways else (x, y) for x, y, z in event.hits.values()]
        axes.plot([x for x, _ in points], [y for _, y in points], ".", color="0.55", markersize=0.8, zorder=0)
        paths = []
        for track in event.tracks:
            hits = [event.hits[hit] for hit in hit_numbers(track)]
            # A track stays in the half of its outermost hit, even if it bends across y = 0.
            paths.append(
                [(z, math.copysign(math.hypot(x, y), hits[-1][1])) if sideways else (x, y) for x, y, z in hits]
            )
        lines = LineCollection(
            paths,
            array=[float(track["pt"]) for track in event.tracks],
            norm=LogNorm(0.5, 10),
            cmap="plasma_r",
            linewidths=0.6,
        )
        axes.add_collection(lines)
        axes.grid(visible=False)
    side.plot(event.vertices, [0] * len(event.vertices), "|", color="black", markersize=7)
    front.set(xlabel="x, cm", ylabel="y, cm", xlim=(-17.5, 17.5), ylim=(-17.5, 17.5), aspect="equal")
    side.set(xlabel="z, cm", ylabel="r with the sign of y, cm", xlim=(-56, 56), ylim=(-17.5, 17.5))
    figure.colorbar(lines, label="pT, GeV", ticks=[0.5, 1, 2, 5, 10], format="%g", pad=0.01).minorticks_off()
    counts = f"{len(event.hits)} hits, {len(event.tracks)} good tracks, {len(event.vertices)} vertices"
    figure.suptitle(plain(f"{label}, event {event.number}: {counts}"))
    return figure


def section(events: dict[str, Event]) -> Section:
    text = "Hits are grey, good tracks are drawn through their hits, and vertices are the ticks on the beam line."
    return Section("Event display", text, [(f"event {label}", draw(label, event)) for label, event in events.items()])
