"""The JSON file of run-scan.py and run-many.py."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from . import Record, ToolError
from .files import read_json, write_json

DIFFERENCES = {
    "args": "other arguments",
    "binary": "another binary, plugin or settings file",
    "data": "other data",
    "hardware": "other hardware",
    "placement": "other pinning or background load",
}


class ResultFile:
    """An earlier file stays as it is until there is a new result to save."""

    def __init__(self, path: Path, header: Record, overwrite: bool) -> None:
        self.path = path
        self.content: Record = {**header, "results": []}
        if path.exists() and not overwrite:
            earlier = read_json(path)
            self.check_resumable(earlier)
            self.content = earlier

    def check_resumable(self, earlier: Record) -> None:
        remedy = "choose another --output, or pass --overwrite"
        if not isinstance(earlier.get("identity"), dict) or not isinstance(earlier.get("results"), list):
            raise ToolError(f"{self.path} does not say which binary and data made it; {remedy}")
        then, now = ({"args": content.get("args"), **content["identity"]} for content in (earlier, self.content))
        for key, difference in DIFFERENCES.items():
            if then.get(key) != now.get(key):
                raise ToolError(
                    f"{self.path} was made with {difference} ({then.get(key)!r}, now {now.get(key)!r}); {remedy}"
                )

    @property
    def results(self) -> Sequence[Record]:
        return tuple(self.content["results"])

    def add(self, result: Record) -> None:
        self.content["results"].append(result)
        write_json(self.path, self.content)


def by_point(results: Iterable[Record]) -> dict[tuple[int, int], list[Record]]:
    """Groups a scan's results by threads and streams, in rising order."""
    points = defaultdict(list)
    for result in results:
        points[result["threads"], result["streams"]].append(result)
    return dict(sorted(points.items()))
