"""Every setting reaches the reconstruction, which survives both ends of its range."""

import configparser
import functools
import re

# A limit goes no further than its partner.
PARTNERS = {"minZ": (1, "maxZ"), "maxZ": (0, "minZ"), "maxCharge": (0, "minCharge")}
# Tracks seldom or never go on beyond these pairs.
OUTERMOST = ("B2_B4", "B3_B4", "B3_F1p", "B3_F1m", "F1p_F3p", "F1m_F3m", "F2p_F3p", "F2m_F3m")
# These merge neighbouring vertices, so that there are some to split.
MERGE = ("--set", "vertices.maxDz=0.3", "--set", "vertices.maxNearChi2=500", "--set", "vertices.maxChi2FirstFit=500")
# Settings that act only beside another.
NEEDS = {"riemannScatteringEnergy": ("--set", "fit.method=riemann")}


def extremes(section, name):
    """The values furthest from the default, from a line of --printConfig."""
    default, meaning = re.split(" +# ", section[name])
    if default in ("true", "false"):
        return {"true", "false"} - {default}
    limits = re.search(r"; (\S+) to (\S+)$", meaning)
    values = list(limits.groups()) if limits else meaning.split(" or ")
    if name in PARTNERS:
        end, partner = PARTNERS[name]
        values[end] = section[partner].split()[0]
    return set(values) - {default}


def test_each_setting_changes_the_results(run, build, serial):
    run(build / "bin/generate", "--events", 1, "--pileup", 50, "--output", "dense")
    config = configparser.ConfigParser()
    config.optionxform = str
    config.read_string(serial("--printConfig").out)

    @functools.cache
    def results(*arguments):
        text = serial("--data", "dense", "--digest", "--statistics", *MERGE, *arguments).out
        return text[text.index("Statistics") : text.index("Processed")]

    def is_idle(title, name):
        needed = NEEDS.get(name, ())
        changed = {results(*needed, "--set", f"{title}.{name}={value}") for value in extremes(config[title], name)}
        return changed == {results(*needed)}

    idle = [f"{title}.{name}" for title, section in config.items() for name in section if is_idle(title, name)]
    assert set(idle) <= {f"pair_{pair}.startsTracks" for pair in OUTERMOST}
