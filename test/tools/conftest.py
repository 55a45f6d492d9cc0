import ctypes
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from pixtrack_tools import ROOT, energy, nvml

HERE = Path(__file__).parent


class Fakes:
    """A folder of fake programs."""

    def __init__(self, folder):
        self.folder = folder
        folder.mkdir()

    def script(self, name, text):
        path = self.folder / name
        path.write_text(text)
        path.chmod(0o755)
        return str(path)

    def make(self, name, **setup):
        (self.folder / f"{name}.json").write_text(json.dumps(setup))
        return self.script(name, f"#!{sys.executable} -IS\n" + (HERE / "fake_program.py").read_text())

    def calls(self, name=None):
        log = self.folder / "calls.log"
        calls = [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []
        return [{**call, "line": " ".join(call["words"])} for call in calls if name in (None, call["name"])]


@pytest.fixture(autouse=True)
def bare_machine(tmp_path, monkeypatch):
    """Every test runs in its own folder, and sees neither this machine's GPUs nor its energy counters."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    monkeypatch.setattr(nvml, "library", lambda: None)
    monkeypatch.setattr(energy, "POWERCAP", tmp_path / "powercap")


@pytest.fixture
def fakes(tmp_path, monkeypatch):
    folder = tmp_path / "my programs"
    monkeypatch.setenv("PATH", f"{folder}:{os.environ['PATH']}")
    return Fakes(folder)


@pytest.fixture(scope="session")
def nvml_library(tmp_path_factory):
    path = tmp_path_factory.mktemp("nvml") / "libfake.so"
    subprocess.run(["cc", "-shared", "-fPIC", "-o", path, HERE / "fake_nvml.c"], check=True)
    return ctypes.CDLL(str(path))


@pytest.fixture
def two_gpus(bare_machine, nvml_library, monkeypatch):
    monkeypatch.setattr(nvml, "library", lambda: nvml_library)


@pytest.fixture
def built():
    """Gives the path of one of the project's programs, and skips the test if it was not built."""
    return lambda name: str(ROOT / name) if (ROOT / name).exists() else pytest.skip(f"{name} is not built")


@pytest.fixture
def write_output(tmp_path):
    """Writes an --output folder of one event, whose tracks each have three hits of their own."""

    def write(name, tracks=10, first_hit=0, zip_shift=0.0, vertices=(1.0, 2.0)):
        folder = tmp_path / name
        folder.mkdir()
        hits = [f"1,{first_hit + n},{n},0.1,0.2,{3 + n % 3 * 4},{n / 9},{n}" for n in range(30)]
        fits = [
            f"1,loose,{','.join(str(first_hit + 3 * n + k) for k in range(3))},-1,-1,0,0,1,0,{zip_shift},1,1,1,1,1,0.01"
            for n in range(tracks)
        ]
        fit_columns = "phi,tip,q_over_pt,cot_theta,zip,pt,var_phi,var_tip,var_qpt,var_cot,var_zip"
        for table, lines in {
            "counts": ["event", "1"],
            "hits": ["event,hit,module,x_local,y_local,x,y,z", *hits],
            "tracks": [f"event,quality,hit0,hit1,hit2,hit3,hit4,{fit_columns}", *fits],
            "vertices": ["event,z", *(f"1,{z}" for z in vertices)],
        }.items():
            (folder / f"{table}.csv").write_text("\n".join(lines) + "\n")
        return folder

    return write
