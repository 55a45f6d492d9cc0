"""Throughput curves and stage times."""

from collections import defaultdict

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from .. import Record
from ..results import by_point
from ..stats import mean_and_spread
from .page import Section, make_figure, plain

Curve = dict[int, list[Record]]


def provenance(result: Record) -> list[str]:
    hardware = result.get("hardware", {})
    gpus = hardware.get("gpus") or [device["name"] for device in result.get("cudaDevices", {}).values()]
    machine = ", ".join([*gpus, hardware.get("cpu", result.get("hostname", ""))])
    backend = " ".join(result.get(key, "") for key in ("backend", "description"))
    return [backend, machine, result.get("data", {}).get("description", "")]


def curves(label: str, scan: Record) -> dict[str, Curve]:
    """Results by streams: one curve if the threads follow the streams, or else one for each number of threads."""
    points = by_point(scan["results"])
    diagonal = all(threads == streams for threads, streams in points)
    found: dict[str, Curve] = defaultdict(dict)
    for (threads, streams), results in points.items():
        found[label if diagonal else f"{label}, {threads} threads"][streams] = results
    return found


def curve_figure(scans: dict[str, Record], key: str, unit: str) -> Figure:
    figure = make_figure(6, 3.8)
    axes = figure.subplots()
    for label, scan in scans.items():
        for name, curve in curves(label, scan).items():
            points = [
                (streams, *mean_and_spread(values))
                for streams, results in curve.items()
                if (values := [result[key] for result in results if key in result])
            ]
            if points:
                streams, means, spreads = zip(*points, strict=True)
                axes.errorbar(streams, means, spreads, marker="o", markersize=4, capsize=3, label=plain(name))
    axes.set(xlabel="streams", ylabel=unit, ylim=(0, 1.1 * axes.get_ylim()[1]))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.legend()
    return figure


def throughput_section(scans: dict[str, Record]) -> Section:
    figures = [("throughput", curve_figure(scans, "throughput", "events/s"))]
    if any("eventsPerJoule" in result for scan in scans.values() for result in scan["results"]):
        figures.append(("energy", curve_figure(scans, "eventsPerJoule", "events/J")))
    table = [["file", "command", "best events/s", "threads", "streams", "back end", "hardware", "data"]]
    for label, scan in scans.items():
        means = {
            point: mean_and_spread([each["throughput"] for each in results])[0]
            for point, results in by_point(scan["results"]).items()
        }
        best = max(means, key=means.__getitem__)
        note = " (some runs are too short to trust)" * any(result.get("tooShort", False) for result in scan["results"])
        command = f"{scan.get('program', '')} {scan.get('args', '')}"
        table.append([label, command, f"{means[best]:.6g}{note}", *map(str, best), *provenance(scan["results"][0])])
    return Section("Throughput", "Means and standard deviations of the runs at each point.", figures, table)


def bar_figure(series: dict[str, dict[str, float]], unit: str) -> Figure:
    labels = list(series)  # an empty series keeps its colour, but gets no room
    series = {label: values for label, values in series.items() if values}
    names = list(dict.fromkeys(name for values in series.values() for name in values))
    figure = make_figure(6, 1.3 + 0.12 * len(names) * (1 + len(series)))
    axes = figure.subplots()
    height = 0.8 / len(series)
    for index, (label, values) in enumerate(series.items()):
        colour = f"C{labels.index(label)}"
        positions = [names.index(name) - 0.4 + (index + 0.5) * height for name in values]
        bars = axes.barh(positions, list(values.values()), height, color=colour, label=plain(label))
        axes.bar_label(
            bars, labels=[f"{value:.{0 if value > 99 else 2}f}" for value in values.values()], padding=2, fontsize=8
        )
    axes.set_yticks(range(len(names)), [plain(name) for name in names])
    axes.set(xlabel=unit)
    axes.margins(x=0.12)
    axes.invert_yaxis()
    axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2)
    return figure


def many_section(files: dict[str, Record]) -> Section:
    totals = {
        label: mean_and_spread([result["throughput"] for result in file["results"]]) for label, file in files.items()
    }
    table = [["file", "processes", "events/s", "least overlap"]]
    for label, file in files.items():
        overlaps = [result["overlap"] for result in file["results"] if "overlap" in result]
        processes = len(file["results"][0]["programs"])
        table.append(
            [
                label,
                str(processes),
                "{:.6g} ± {:.2g}".format(*totals[label]).removesuffix(" ± 0"),
                f"{min(overlaps):.0%}" if overlaps else "unknown",
            ]
        )
    figure = bar_figure({"all processes": {label: mean for label, (mean, _) in totals.items()}}, "events/s")
    return Section("Several processes", "The sum of the processes' throughputs.", [("processes", figure)], table)


def timing_section(results: dict[str, Record]) -> Section:
    figures = []
    for kind in ("plugins", "kernels"):
        series = {
            label: {entry["name"]: entry["microseconds"] for entry in result["timing"][kind]}
            for label, result in results.items()
        }
        if any(series.values()):
            figures.append((kind, bar_figure(series, f"µs an event, by {kind[:-1]}")))
    table = [["file", "median latency, µs", "99th percentile", "largest", "back end", "hardware", "data"]]
    for label, result in results.items():
        latency = result["timing"]["latency"]
        table.append([label, *(f"{latency[key]:.0f}" for key in ("median", "p99", "max")), *provenance(result)])
    return Section("Stage times", "From --timing.", figures, table)
