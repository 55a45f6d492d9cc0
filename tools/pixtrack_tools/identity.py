"""What a result depends on besides the command line: the program's files, the data and the hardware."""

import hashlib
import re
import subprocess
from collections.abc import Iterable, Sequence
from pathlib import Path

from . import Record
from .jobs import Job

SYSTEM_LIBRARY = re.compile(r"(/usr)?/lib(64)?/(?!.*pixtrack)")


def files_of(program: str | Path) -> list[Path]:
    """A program and the libraries that it links, other than the system's."""
    path = Path(program).resolve()
    listing = subprocess.run(["ldd", path], capture_output=True, text=True, check=False).stdout  # empty for a script
    return [path, *(Path(name) for name in re.findall(r"=> (/.*) \(0x", listing) if not SYSTEM_LIBRARY.match(name))]


def checksum(files: Iterable[Path]) -> str:
    total = hashlib.sha256()
    for path in files:
        with path.open("rb") as file:
            total.update(hashlib.file_digest(file, "sha256").digest())
    return total.hexdigest()[:16]


def option_value(words: Sequence[str], option: str) -> str | None:
    """The value in `--option value` or `--option=value`."""
    for word, following in zip(words, [*words[1:], ""], strict=False):
        name, equals, value = word.partition("=")
        if name == option:
            return value if equals else following
    return None


def identify(job: Job, result: Record) -> Record:
    """`result` is from a run of the job. Files among the arguments, such as settings and plugins, count as binary."""
    words = [*job.program, *job.arguments]
    named = [path for word in words if (path := Path(word.rpartition("=")[2] if word[:2] == "--" else word)).is_file()]
    data = Path(option_value(words, "--data") or Path(job.program[0]).parent / "data")
    return {
        "binary": checksum(file for path in named for file in files_of(path)),
        "data": result["data"]["checksum"] if "data" in result else checksum(sorted(data.glob("*.bin"))),
        "hardware": result.get("hardware"),
    }
