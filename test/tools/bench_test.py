import json
from pathlib import Path

from pixtrack_tools import bench


def test_alternates_with_the_peer_on_the_same_cores_and_whole_passes(fakes, capsys):
    fakes.make("generate")
    fakes.make("serial", microseconds={"all": 100})
    peer = fakes.make("peer", upstream=True)
    bench.main(
        ["--programs", str(fakes.folder), "--peer", peer, "--pileups", "25", "--repeat", "3", "--arguments=--simd avx2"]
    )
    assert "10.00 (10.00 to 10.00)" in capsys.readouterr().out
    calls = fakes.calls()[2:]  # after generate and the probe
    assert [call["name"] for call in calls[-4:]] == ["peer", "serial", "serial", "peer"]
    assert len({tuple(call["cores"]) for call in calls}) == len(calls[0]["cores"]) == 1
    assert all(int(call["words"][call["words"].index("--maxEvents") + 1]) % 10 == 0 for call in calls)
    assert all(("--simd avx2" in call["line"]) == (call["name"] == "serial") for call in calls)


def test_a_peer_that_fails_on_one_sample_leaves_the_rest(fakes):
    fakes.make("generate")
    fakes.make("serial")
    peer = fakes.make("peer", upstream=True, failOn="pileup200")
    bench.main(["--programs", str(fakes.folder), "--peer", peer, "--quick", "--json", "out.json"])
    samples = json.loads(Path("out.json").read_text())["samples"].values()
    assert [(len(sample["ours"]), "peer" in sample) for sample in samples] == [(1, True)] * 4 + [(1, False)]
