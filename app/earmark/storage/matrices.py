"""A similarity matrix as a table or as a picture."""

import csv
import io
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import IO

import numpy as np

from earmark.model import Annotation, Job
from earmark.model.axis import Axis, TimeWriter
from earmark.model.similarity import SHADES
from earmark.model.wording import one_line
from earmark.storage.labels.formulas import guard
from earmark.storage.labels.names import short_names

_DOTS_PER_INCH = 150
_LABELS_A_SIDE = 40
_LONGEST_LABEL = 36
_MOST_DIVIDERS = 60


@dataclass(frozen=True)
class Legend:
    """The shades run from `low` to `high` of `quantity`."""

    title: str
    quantity: str
    low: float
    high: float
    write_time: TimeWriter


def write_csv(
    file: IO[bytes], values: np.ndarray, rows: Sequence[Annotation], columns: Sequence[Annotation], job: Job
) -> None:
    """Five columns describe a row's member, as in any of Earmark's CSV files. Its values follow."""
    names = short_names({mark.recording for mark in columns})
    headings = [guard(f"{names[mark.recording]} {mark.start:.3f}-{mark.end:.3f}") for mark in columns]
    file.write(_cells(["recording", "start", "end", "label", "score", *headings]) + b"\r\n")
    numbers = b",%.7g" * len(columns) + b"\r\n"
    for done, (mark, row) in enumerate(zip(rows, values, strict=True)):
        job.progress(done / len(rows), "Writing the matrix")
        times = f"{mark.start:.6f}", f"{mark.end:.6f}"
        file.write(_cells([guard(mark.recording), *times, guard(mark.label), f"{mark.score:.7g}"]))
        file.write(numbers % tuple(row.tolist()))


def write_png(file: IO[bytes], shades: np.ndarray, rows: Axis, columns: Axis, legend: Legend) -> None:
    """`shades` are bytes, and may have fewer cells than the axes have members."""
    from matplotlib.cm import ScalarMappable
    from matplotlib.colors import LinearSegmentedColormap, Normalize
    from matplotlib.figure import Figure

    colours = LinearSegmentedColormap.from_list("similarity", SHADES)
    figure = Figure(figsize=(10, 9), dpi=_DOTS_PER_INCH, layout="constrained")
    plot = figure.add_subplot()
    extent = (0, len(columns), len(rows), 0)
    plot.imshow(colours(shades, bytes=True), extent=extent, aspect="auto")
    plot.set_title(legend.title)
    for side, axis, divide, turn in (
        (plot.xaxis, columns, plot.axvline, 90),
        (plot.yaxis, rows, plot.axhline, 0),
    ):
        labels = axis.labels(0, len(axis), _LABELS_A_SIDE, legend.write_time)
        texts = [_short(text) for _, text in labels]
        side.set_ticks(
            [position for position, _ in labels], texts, rotation=turn, fontsize=8, parse_math=False
        )
        if rows is not columns and len(axis.bands) == 1:
            side.set_label_text(_short(axis.groups[0]), parse_math=False)
        if len(axis.bands) <= _MOST_DIVIDERS:
            for first, _, _ in axis.bands[1:]:
                divide(first, color="white", linewidth=0.5, alpha=0.7)
    scale = ScalarMappable(Normalize(legend.low, legend.high), colours)
    figure.colorbar(scale, ax=plot, label=legend.quantity, extend="both", fraction=0.04, aspect=35)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(file, format="png", pil_kwargs={"compress_level": 2})


def _cells(cells: Sequence[str]) -> bytes:
    line = io.StringIO()
    csv.writer(line).writerow(cells)
    return line.getvalue().removesuffix("\r\n").encode(errors="replace")


def _short(text: str) -> str:
    text = one_line(text).encode(errors="replace").decode()
    return text if len(text) <= _LONGEST_LABEL else text[: _LONGEST_LABEL - 1] + "…"
