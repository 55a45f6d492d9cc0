"""The timing model gives back its description, and traces and suites hold what they should."""

import csv
import gzip
import json
import struct
from pathlib import Path

import pytest

GPUS = ["V100", "T4", "A100", "H100"]
STEPS, STREAM_BYTES = 256, 2**23
LOAD, STORE, EXIT, BARRIER = 73, 78, 139, 151


def extra_cycles(gpusim, gpu, scenario):
    """The description, and for each pair of kernels how much longer the second takes."""
    counters = gpusim.counters("--gpu", gpu, scenario=scenario)
    cycles = [kernel["cycles"] for kernel in counters["kernels"]]
    return counters["gpu"], [second - first for first, second in zip(cycles[::2], cycles[1::2], strict=True)]


def near(values, scale=1):
    return pytest.approx([value * scale for value in values], rel=0.1)


@pytest.mark.parametrize("name", GPUS)
def test_dependent_arithmetic(gpusim, name):
    gpu, cycles = extra_cycles(gpusim, name, "arithmetic")
    steps = [max(gpu[pipe]["latency"], 32 * gpu["schedulers"] / gpu[pipe]["lanes"]) for pipe in ("fp32", "fp64")]
    assert cycles == near(steps, STEPS)


@pytest.mark.parametrize("name", GPUS)
def test_pointer_chasing(gpusim, name):
    gpu, cycles = extra_cycles(gpusim, name, "pointerChasing")
    dram = gpu["l2Latency"] + gpu["dramNanoseconds"] * gpu["coreMHz"] / 1000
    assert cycles == near([gpu["l1Latency"], gpu["l2Latency"], dram], STEPS)


@pytest.mark.parametrize("name", GPUS)
def test_bank_conflicts(gpusim, name):
    gpu, cycles = extra_cycles(gpusim, name, "bankConflicts")
    assert cycles == near([gpu["sharedLatency"] + ways - 1 for ways in (1, 8, 32)], STEPS)


@pytest.mark.parametrize("name", GPUS)
def test_streaming(gpusim, name):
    gpu, cycles = extra_cycles(gpusim, name, "streaming")
    dram = gpu["dramBytesPerMemoryCycle"] * gpu["memoryMHz"] / gpu["coreMHz"]
    assert [STREAM_BYTES / count for count in cycles[::2]] == near([dram, gpu["l2BytesPerCycle"]])


def test_dram_keeps_its_own_clock(gpusim):
    Path("slow.json").write_text('\ufeff{"base": "V100", "coreMHz": 1000} // underclocked\r\n', encoding="utf-8")
    slow, usual = (gpusim.counters("--gpu", gpu, "--kernels", 2, scenario="streaming") for gpu in ("slow.json", "V100"))
    assert slow["kernels"][1]["time_us"] == pytest.approx(usual["kernels"][1]["time_us"], rel=0.1)
    assert slow["kernels"][1]["dram_read_transactions"] == 2 * STREAM_BYTES / 32
    assert "cycles" not in slow["kernels"][0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"base": "T4", "smz": 3}', "no field 'smz'"),
        ('{"base": "T4", "fp32": {"lanes": 0}}', "'fp32/lanes' must be a whole number"),
        ('{"sms": 3}', "'computeCapability' not found"),
        ('{"base": ', "parse error"),
    ],
)
def test_a_bad_description(gpusim, text, message):
    Path("gpu.json").write_text(text)
    assert message in gpusim.refusal("--gpu", "gpu.json", scenario="print")


def test_a_sample_says_so(gpusim):
    options = ("--gpu", "T4", "--kernels", 2)
    whole, sample = (
        gpusim.counters(*options, *more, scenario="streaming")["kernels"][1] for more in ([], ["--sampleBlocks", 1])
    )
    assert (whole["sampled"], sample["sampled"]) == (False, True)
    assert sample["cycles"] == pytest.approx(whole["cycles"], rel=0.1)
    assert "scaled up from a sample" in gpusim(*options, "--sampleBlocks", 1, scenario="streaming").stdout


@pytest.mark.parametrize("scenario", ["blockSort", "calls", "spinning", "report"])
def test_every_way_of_timing_agrees(gpusim, scenario):
    def cycles(*options, **program):
        return [kernel["cycles"] for kernel in gpusim.counters("--gpu", "A100", *options, **program)["kernels"]]

    live = cycles("--trace", "trace", scenario=scenario)
    assert live == cycles(scenario=scenario) == cycles("--threads", 2, scenario=scenario)
    assert live == cycles("--replay", "trace") == cycles("--replay", "trace", "--threads", 4)


def records(path):
    """The opcode, load flag, PC and address of each."""
    return list(struct.iter_unpack("<BxB29xQ8xQ8x", gzip.decompress(Path(path).read_bytes())))


def test_the_files_of_a_trace(gpusim):
    gpusim("--trace", "trace/", scenario="vectorAddition")
    assert Path("trace/kernel_config.txt").read_text().split() == ["nvbit", "14", "-1", "./Kernel0/trace.txt"]
    assert "core_type nvbit\n" in Path("trace/params.in").read_text()
    words = Path("trace/Kernel0/trace.txt").read_text().split()
    assert words[3] == "16"
    assert words[4::2] == [str(65536 * block + warp) for block in range(4) for warp in range(4)]
    first, second = records("trace/Kernel0/trace_0.raw"), records("trace/Kernel0/trace_1.raw")
    assert [(opcode, load) for opcode, load, _, address in first if address] == [(LOAD, 1), (LOAD, 1), (STORE, 0)]
    assert [b[3] - a[3] for a, b in zip(first, second, strict=True) if a[3]] == [128] * 3
    assert first[-1][0] == EXIT
    dump = gpusim("--dump", "trace").stdout
    assert dump.startswith("launch 1: addVectors, 4 blocks of 128 threads\n")
    assert dump.count("LDG") == 32


def test_warps_that_leave_early_are_padded_with_barriers(gpusim):
    gpusim("--trace", "trace", scenario="calls")
    warps = [records(f"trace/Kernel0/trace_{warp}.raw") for warp in range(3)]
    for warp in warps:
        first, second = (index for index, record in enumerate(warp) if record[0] == BARRIER)
        assert second - first >= 4, "Macsim crashes on two barriers in one fetch"
    kinds = {record[:3] for warp in warps for record in warp}
    assert len(kinds) == len({pc for _, _, pc in kinds})


def test_choosing_launches_and_instructions(gpusim):
    gpusim("--trace", "trace", "--kernels", "1,double", "--instructions", "3-7", scenario="arithmetic")
    assert Path("trace/kernel_names.txt").read_text().splitlines() == [
        "Kernel0 chain<float, 1>",
        "Kernel1 chain<double, 1>",
        "Kernel2 chain<double, 2>",
    ]
    assert len(records("trace/Kernel2/trace_0.raw")) == 6


def test_an_earlier_trace_is_safe(gpusim):
    gpusim("--trace", "trace", scenario="arithmetic")
    Path("trace/notes").write_text("mine")
    assert "--overwrite" in gpusim.refusal("--trace", "trace", scenario="print")
    again = ("--trace", "trace", "--overwrite")
    assert "16 warps, over the limit of 8" in gpusim.refusal(*again, "--maxWarps", 8, scenario="vectorAddition")
    assert "limit of 1024 bytes" in gpusim.refusal(*again, "--maxTraceSize", "1K", scenario="vectorAddition")
    assert "no launch" in gpusim.refusal(*again, "--kernels", "nothing", scenario="vectorAddition")
    assert [path.name for path in Path().iterdir()] == ["trace"]
    assert Path("trace/Kernel3").exists()
    gpusim(*again, scenario="vectorAddition")
    assert not Path("trace/Kernel1").exists()
    assert Path("trace/notes").read_text() == "mine"
    assert "other than a trace" in gpusim.refusal("--trace", ".", "--overwrite", scenario="print")


def test_a_damaged_trace(gpusim):
    gpusim("--trace", "trace", scenario="vectorAddition")
    warp = Path("trace/Kernel0/trace_65537.raw")
    warp.write_bytes(warp.read_bytes()[:-20])
    assert "trace_65537.raw' is damaged" in gpusim.refusal("--replay", "trace", "--gpu", "T4", "--threads", 2)


def test_a_suite(gpusim):
    lines = ["# comment", f"'{gpusim.scenarios}' arithmetic", "", f"--seed 2 -- '{gpusim.scenarios}' overrun"]
    Path("suite").write_text("\r\n".join(lines), encoding="utf-8-sig")
    assert "out-of-bounds" in gpusim.refusal("--suite", "suite", "--gpu", "T4", "--threads", 2, "--csv", "all.csv")
    rows = list(csv.DictReader(Path("all.csv").read_text().splitlines()))
    assert [(row["line"], row["status"]) for row in rows] == [("2", "0")] * 4 + [("4", "70")]
    assert rows[4]["command"].startswith("'--seed")
    alone = gpusim.counters("--gpu", "T4", scenario="arithmetic")["kernels"]
    assert [(row["name"], json.loads(row["cycles"])) for row in rows[:4]] == [(k["name"], k["cycles"]) for k in alone]
