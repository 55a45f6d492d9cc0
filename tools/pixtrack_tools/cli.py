"""What the command lines share: exit statuses, option types and tables."""

import argparse
import math
import os
import signal
import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NoReturn

from . import ToolError


def run_tool(main: Callable[[Sequence[str]], int]) -> NoReturn:
    """Exits with `main`'s status, with 2 after an error and with 130 after an interrupt."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that child processes are ended too
    name = Path(sys.argv[0]).name
    try:
        sys.exit(main(sys.argv[1:]))
    except BrokenPipeError:
        os._exit(128 + signal.SIGPIPE)  # Python's own exit would fail again, on flushing
    except (ToolError, OSError) as error:
        print(f"{name}: {error}", file=sys.stderr)
        sys.exit(2)
    except KeyboardInterrupt:
        print(f"\n{name}: interrupted", file=sys.stderr)
        sys.exit(130)


def make_parser(description: str | None) -> argparse.ArgumentParser:
    return argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)


def split_at_dashes(arguments: Sequence[str]) -> tuple[Sequence[str], Sequence[str]]:
    """The arguments before the first `--`, and those after it."""
    end = arguments.index("--") if "--" in arguments else len(arguments)
    return arguments[:end], arguments[end + 1 :]


def at_least(minimum: int) -> Callable[[str], int]:
    """The type of a whole number, which may be written 1e3."""

    def whole_number(text: str) -> int:
        value = float(text)
        if not value.is_integer() or value < minimum:
            raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of at least {minimum}")
        return int(value)

    return whole_number


def list_of(minimum: int) -> Callable[[str], list[int]]:
    """The type of a list such as 1,2,4-8. It keeps the order and drops repeats."""

    def number_list(text: str) -> list[int]:
        values: list[int] = []
        for item in text.replace(",", " ").split():
            first, dash, last = item.partition("-")
            low, high = (at_least(minimum)(end) for end in (first, last if dash else first))
            if not 0 <= high - low < 100_000:
                raise argparse.ArgumentTypeError(f"the range {item} runs backwards or has over 100000 numbers")
            values += range(low, high + 1)
        return list(dict.fromkeys(values))

    return number_list


def positive_number(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise argparse.ArgumentTypeError(f"{text!r} is not a positive number")
    return float(text)


def say(text: str = "") -> None:
    """Prints at once, so that progress shows through a pipe."""
    print(text, flush=True)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Aligns the first column to the left and the others to the right."""
    lines = [header, *([str(cell) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for first, *rest in lines:
        say("  ".join(["", first.ljust(widths[0]), *map(str.rjust, rest, widths[1:])]).rstrip())
