"""The package, unpacked away from the checkout, and the examples built against it."""

import re
from pathlib import Path

import pytest


@pytest.fixture(scope="module")
def prefix(tmp_path_factory, run, build):
    folder = tmp_path_factory.mktemp("installed here")
    run("cpack", "--config", build / "CPackConfig.cmake", "-B", folder / "staging", cwd=folder)
    (archive,) = folder.glob("staging/*.tar.gz")
    run("tar", "xf", archive, "--strip-components=1", cwd=folder)
    run(folder / "bin/generate", "--events", 2, "--pileup", 1)
    return folder


@pytest.fixture(scope="module")
def examples(prefix, run):
    folder = prefix / "examples"
    run("cmake", "-S", prefix / "share/pixtrack/examples", "-B", folder, f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", folder)
    return folder


def barrel_hits(run):
    return re.findall(r"Event \d has ([1-9]\d*) barrel hits", run.out)


def test_the_programs_generate_a_sample_and_validate_it(prefix, run, build):
    assert "CountValidator: all 2 events passed validation" in run(prefix / "bin/serial", "--validation").lines
    assert str(build) not in run("ldd", prefix / "bin/serial").out
    assert re.fullmatch(r"serial \(Pixtrack\) \d+\.\d+\.\d+\n", run(prefix / "bin/serial", "--version").out)
    run(prefix / "bin/run-scan.py", "--numThreads", 1, "--eventsPerStream", 5, prefix / "bin/serial")
    assert Path("result.json").exists()


@pytest.mark.parametrize("name", ["cuda", "cudadev"])
def test_the_gpu_programs_load_nvidias_runtime(prefix, run, name):
    program = prefix / "bin" / name
    if not program.exists():
        pytest.skip("built without CUDA")
    assert "CountValidator: all 2 events passed validation" in run(program, "--validation").lines
    assert not list(prefix.glob("lib/libcudart*"))


def test_the_example_program_finds_what_serial_does(prefix, examples, run):
    run(prefix / "bin/serial", "--output", ".")
    rows = [line.split(",") for line in Path("counts.csv").read_text().splitlines()[1:]]
    expected = [f"{row[3]} hits, {row[4]} tracks, {row[6]} vertices" for row in rows]
    assert run(examples / "reconstruct", prefix / "bin/data/sample").lines == expected


def test_the_example_plugins_count_the_same_hits(prefix, examples, run):
    on_cpu = barrel_hits(run(prefix / "bin/serial", "--load", "libcpu_plugin.so", cwd=examples))
    assert len(on_cpu) == 2
    if not (prefix / "bin/gpusim").exists():
        pytest.skip("built without CUDA")
    for plugin in "libcuda_plugin.so", "libcpu_plugin.so":
        command = (prefix / "bin/gpusim", "--", prefix / "bin/cudadev", "--load", examples / plugin)
        assert barrel_hits(run(*command, "--stopAfter", "printBarrelHits")) == on_cpu
