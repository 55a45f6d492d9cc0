"""Reading files as users save them, and writing files whole or not at all."""

import codecs
import json
import os
from pathlib import Path

from . import Record, ToolError


def read_text(path: Path) -> str:
    """Accepts byte-order marks, UTF-16 and any line ends."""
    data = path.read_bytes()
    try:
        text = data.decode("utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig")
    except UnicodeDecodeError as error:
        raise ToolError(f"{path} is not UTF-8 or UTF-16 text ({error.reason} at byte {error.start})") from None
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_json(path: Path) -> Record:
    try:
        record = json.loads(read_text(path))
    except json.JSONDecodeError as error:
        raise ToolError(f"{path} is not valid JSON: {error}") from None
    if not isinstance(record, dict):
        raise ToolError(f"{path} does not hold a JSON object")
    return record


def write_text(path: Path, text: str) -> None:
    partial = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        partial.write_text(text, encoding="utf-8", errors="replace")
        partial.replace(path)
    except OSError as error:
        raise ToolError(f"cannot write {path}: {error.strerror}") from None
    finally:
        partial.unlink(missing_ok=True)


def write_json(path: Path, record: Record) -> None:
    write_text(path, json.dumps(record, indent=1) + "\n")
