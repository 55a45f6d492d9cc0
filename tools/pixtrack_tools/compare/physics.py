"""Whether two programs give the same results and, if not, how far apart they are."""

import math
from collections import defaultdict
from collections.abc import Hashable, Set
from pathlib import Path

from ..cli import print_table, say
from ..jobs import output_of, run
from ..output import Row, hit_numbers, is_good, rows
from .sides import Side

VARIANCES = {"phi": "var_phi", "tip": "var_tip", "q_over_pt": "var_qpt", "cot_theta": "var_cot", "zip": "var_zip"}
SAME_FIT = 0.1  # standard deviations
SAME_VERTEX = 1e-3  # cm


class Objects:
    """An --output folder. A hit is known by its place to 10 um, and a track by its hits, whatever their numbers."""

    def __init__(self, folder: Path) -> None:
        places = {
            (hit["event"], hit["hit"]): (
                hit["event"],
                hit["module"],
                round(float(hit["x_local"]), 3),
                round(float(hit["y_local"]), 3),
            )
            for hit in rows(folder, "hits")
        }
        self.hits = set(places.values())
        self.tracks = {
            tuple(places[track["event"], hit] for hit in hit_numbers(track)): track for track in rows(folder, "tracks")
        }
        self.good_tracks = {hits for hits, track in self.tracks.items() if is_good(track)}
        self.vertices: dict[str, list[float]] = defaultdict(list)
        for vertex in rows(folder, "vertices"):
            self.vertices[vertex["event"]].append(float(vertex["z"]))

    def count_vertices(self) -> int:
        return sum(map(len, self.vertices.values()))

    def vertices_missing_from(self, other: "Objects") -> int:
        return sum(
            all(abs(z - candidate) > SAME_VERTEX for candidate in other.vertices.get(event, []))
            for event, positions in self.vertices.items()
            for z in positions
        )


def shift(a: Row, b: Row) -> float:
    """The largest move of a parameter, in A's standard deviations."""
    moves = {name: float(b[name]) - float(a[name]) for name in VARIANCES}
    moves["phi"] = math.remainder(moves["phi"], math.tau)
    return max(abs(move) / math.sqrt(max(float(a[VARIANCES[name]]), 1e-30)) for name, move in moves.items())


def differences(a: Objects, b: Objects) -> dict[str, tuple[int, int, float]]:
    """For each kind of object: A's count, B's count, and the share of both that has no equal on the other side."""

    def figure(first: int, second: int, unmatched: int) -> tuple[int, int, float]:
        return first, second, unmatched / max(1, first + second)

    def of_sets(first: Set[Hashable], second: Set[Hashable]) -> tuple[int, int, float]:
        return figure(len(first), len(second), len(first ^ second))

    common = [(a.tracks[hits], b.tracks[hits]) for hits in a.good_tracks & b.good_tracks]
    moved = sum(shift(*pair) > SAME_FIT for pair in common)
    lone_vertices = a.vertices_missing_from(b) + b.vertices_missing_from(a)
    return {
        "hits": of_sets(a.hits, b.hits),
        "tracks": of_sets(a.tracks.keys(), b.tracks.keys()),
        "good tracks": of_sets(a.good_tracks, b.good_tracks),
        f"their fits, to {SAME_FIT} sigma": figure(len(common), len(common), 2 * moved),
        "vertices, to 10 um": figure(a.count_vertices(), b.count_vertices(), lone_vertices),
    }


def compare(a: Side, b: Side, events: int, tolerance: float, folder: Path) -> list[str]:
    jobs = [side.job().with_arguments("--maxEvents", events) for side in (a, b)]
    first, second = (run(job.with_arguments("--digest", "--statistics")) for job in jobs)
    if "digest" not in first or "digest" not in second:
        return ["a program gave no digest"]
    equal = first["digest"] == second["digest"]
    say(
        f"\nResults of {events} events: "
        + ("equal digests" if equal else f"digests {first['digest']} and {second['digest']}")
    )
    before, after = first["statistics"], second["statistics"]
    if changed := [name for name in before | after if before.get(name) != after.get(name)]:
        print_table(["statistic", "A", "B"], ([name, before.get(name, "-"), after.get(name, "-")] for name in changed))
    if equal:
        return []

    for job, label in zip(jobs, "AB", strict=True):
        output_of(job.with_arguments("--output", folder / label))
    figures = differences(Objects(folder / "A"), Objects(folder / "B"))
    say()
    print_table(
        ["objects", "A", "B", "differ"], ([name, x, y, f"{share:.3%}"] for name, (x, y, share) in figures.items())
    )
    worst = max(share for _, _, share in figures.values())
    if tolerance == 0:
        return ["the digests differ (--tolerance allows a share of the objects to)"]
    return (
        [f"{worst:.3%} of a kind of object differ, past the tolerance of {tolerance:.3%}"] if worst > tolerance else []
    )
