import json
import re
from pathlib import Path

import pytest

from pixtrack_tools import ToolError, report

pytest.importorskip("matplotlib")
from pixtrack_tools.report import histograms, speed, truth

HISTOGRAM = "track_n 5 0 3 1 2 4 0 1\n"


def scan(*points, **header):
    results = [{"threads": threads, "streams": streams, "throughput": value} for threads, streams, value in points]
    return {"program": "serial", "args": "", **header, "results": results}


def truth_file():
    def entry(pt, eta, efficiency):
        widths = dict.fromkeys(truth.PARAMETERS, efficiency)
        rates = {"particles": 100, "tracks": 0, "efficiency": efficiency, "fake_rate": None, "duplicate_rate": None}
        return {"pt": pt, "eta": eta, **rates, "resolution": widths, "pull_width": widths}

    everywhere = [None, None]
    bins = [entry([1, 10], everywhere, 0.5), entry([1, 2], everywhere, 0.9), entry([2, 4], everywhere, None)]
    bins += [entry([4, None], everywhere, 1), entry([1, 10], [-1, 0], 0.8)]
    return {"events": 2, "tracks": [{"min_hits": 3, "bins": bins}], "vertices": {"efficiency": None}}


def test_every_kind_of_input_makes_one_self_contained_page(write_output):
    stages = [{"name": "links", "microseconds": 5}]
    point = {"core": 900, "memory": 877, "milliseconds": 1, "watts": 100, "eventsPerJoule": 10}
    files = {
        "_$a^$.json": scan((1, 1, 10), args="<script>alert(1)</script>"),
        "many.json": {"results": [{"throughput": 3, "programs": [{}, {}]}]},
        "timing.json": {
            "results": [{"timing": {"plugins": stages, "kernels": [], "latency": {"median": 1, "p99": 2, "max": 3}}}]
        },
        "clocks.json": {
            "gpu": "V100",
            "note": "",
            "predictions": [{"name": "../x", "basis": "", "points": [point], "best": point}],
        },
    }
    for name, content in files.items():
        Path(name).write_text(json.dumps(content), "utf-16")
    Path("h.txt").write_text(HISTOGRAM, "utf-8-sig", newline="\r\n")
    report.main([*files, "--png", "png", "h.txt", str(write_output("event"))])

    page = Path("report.html").read_text()
    assert "<script>" not in page and "&lt;script&gt;" in page
    assert {link[:5] for link in re.findall(r'src="([^"]*)', page)} == {"data:"}
    names = "clocks-x event-event histogram-track_n plugins processes throughput"
    assert sorted(path.stem for path in Path("png").iterdir()) == names.split()


def test_curves_show_means_and_spreads():
    (axes,) = speed.curve_figure({"a": scan((1, 1, 9), (1, 1, 10), (1, 1, 11), (1, 2, 20))}, "throughput", "").axes
    line, _, (bars,) = axes.containers[0]
    assert line.get_xydata().tolist() == [[1, 10], [2, 20]]
    assert bars.get_segments()[0].tolist() == [[1, 9], [1, 11]]


def test_ratios_are_of_shares_and_skip_empty_bins():
    first, second = (histograms.parse(Path(), text)["track_n"] for text in (HISTOGRAM, "track_n 5 0 3 0 8 4 4 0"))
    _, lower = histograms.overlay("track_n", [("a", "C0", first), ("b", "C1", second)]).axes
    assert lower.lines[-1].get_xydata().tolist() == [[0.5, 2], [1.5, 0.5]]


def test_truth_bins_go_to_their_axes():
    section = truth.section({"truth.json": truth_file()})
    panels = dict(section.figures)["efficiency"].axes
    assert [panels[index].containers[0][0].get_xydata().tolist() for index in (0, 3)] == [[[1.5, 0.9]], [[-0.5, 0.8]]]
    assert section.table[1] == ["truth.json", 2, "50.0%", "-", "-", "-"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("track_n 5 0 3 1 2", "line 1 is not a histogram"),
        ('{"results": [', "not valid JSON"),
        ('{"a": 1}', "holds no results"),
        ('{"results": [{"threads": 1}]}', "input has a missing or malformed field: 'streams'"),
    ],
)
def test_bad_input_is_named_and_the_earlier_page_stays(text, message):
    Path("input").write_text(text)
    Path("report.html").write_text("earlier")
    with pytest.raises(ToolError, match=message):
        report.main(["input"])
    assert Path("report.html").read_text() == "earlier"
