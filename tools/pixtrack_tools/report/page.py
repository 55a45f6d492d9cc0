"""The HTML page, and what its parts are made of."""

import base64
import io
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from html import escape
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

from ..files import write_text

DPI = 130
STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #222; background: #fff }
body { max-width: 84em; margin: 2em auto; padding: 0 1em }
nav a { margin-right: 1.2em }
h2 { border-bottom: 1px solid #ccc; margin-top: 1.6em }
img { max-width: 100%; height: auto; vertical-align: top }
table { border-collapse: collapse; margin: 1em 0; display: block; overflow-x: auto }
th, td { text-align: left; padding: .2em 1.2em .2em 0; border-bottom: 1px solid #eee; vertical-align: top }
"""
matplotlib.rcParams.update(
    {"font.size": 9, "axes.grid": True, "grid.alpha": 0.25, "axes.axisbelow": True, "legend.frameon": False}
)


@dataclass
class Section:
    title: str
    text: str
    figures: Iterable[tuple[str, Figure]]
    table: Sequence[Sequence[object]] = field(default_factory=list)  # the first row is the header


def make_figure(width: float, height: float) -> Figure:
    return Figure(figsize=(width, height), layout="constrained")


def plain(text: str) -> str:
    """Keeps matplotlib from reading a user's text as a formula, or hiding it from a legend."""
    return re.sub("^_", " _", text).replace("$", r"\$")


def slug(text: str) -> str:
    return re.sub(r"[^a-z0-9_]+", "-", text.lower()).strip("-")[:100]


def table_html(rows: Sequence[Sequence[object]]) -> str:
    def line(row: Sequence[object], tag: str) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(str(cell))}</{tag}>" for cell in row) + "</tr>"

    return f"<table>{line(rows[0], 'th')}{''.join(line(row, 'td') for row in rows[1:])}</table>" if rows else ""


def write_page(path: Path, title: str, sections: Sequence[Section], png_folder: Path | None) -> int:
    """Returns the number of figures."""
    links = "".join(f'<a href="#{slug(section.title)}">{escape(section.title)}</a>' for section in sections)
    parts = [
        '<!DOCTYPE html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">',
        f"<title>{escape(title)}</title><style>{STYLE}</style><h1>{escape(title)}</h1><nav>{links}</nav>",
    ]
    pictures: dict[str, bytes] = {}
    for section in sections:
        parts.append(f'<h2 id="{slug(section.title)}">{escape(section.title)}</h2><p>{escape(section.text)}</p>')
        for name, figure in section.figures:
            buffer = io.BytesIO()
            figure.savefig(buffer, format="png", dpi=DPI)
            pictures[slug(name) + (f"-{len(pictures)}" if slug(name) in pictures else "")] = buffer.getvalue()
            source = f"data:image/png;base64,{base64.b64encode(buffer.getvalue()).decode()}"
            parts.append(f'<img alt="{escape(name)}" width="{figure.get_figwidth() * 96:.0f}" src="{source}">')
        parts.append(table_html(section.table))
    write_text(path, "\n".join([*parts, "</html>\n"]))
    if png_folder:
        png_folder.mkdir(parents=True, exist_ok=True)
        for name, picture in pictures.items():
            (png_folder / f"{name}.png").write_bytes(picture)
    return len(pictures)
