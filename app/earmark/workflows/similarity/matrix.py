"""A finished similarity matrix, and its export."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from earmark.analysis.similarity.picture import Picture
from earmark.model import Annotation, Job, UsageError
from earmark.model.axis import Axis, TimeWriter, elapsed_time
from earmark.model.paths import PathLike, absolute
from earmark.model.similarity import MEASURES, MatrixSettings
from earmark.storage import matrices
from earmark.storage.atomic import replacing
from earmark.workflows.targets import check_target

SUFFIXES = (".png", ".npy", ".csv")
_PNG_CELLS = 1000


@dataclass(frozen=True, eq=False)
class Matrix:
    """`values[i, j]`, float32, is how alike `rows[i]` and `columns[j]` are: larger is more alike.

    `settings.weight` is the λ that was used. NumPy and plotting libraries take a Matrix as its `values`.
    """

    values: np.ndarray
    row_axis: Axis
    column_axis: Axis
    settings: MatrixSettings

    def __array__(self, dtype: np.dtype | None = None, copy: bool | None = None) -> np.ndarray:
        return np.array(self.values, dtype, copy=copy)

    def __repr__(self) -> str:
        return f"<Matrix: {self.description}>"

    @property
    def rows(self) -> list[Annotation]:
        return self.row_axis.marks

    @property
    def columns(self) -> list[Annotation]:
        return self.column_axis.marks

    @property
    def own(self) -> bool:
        """Whether a set is compared with itself."""
        return self.row_axis is self.column_axis

    @property
    def quantity(self) -> str:
        return MEASURES[self.settings.measure]

    @property
    def description(self) -> str:
        size = f"{len(self.rows):,} × {len(self.columns):,} {self.row_axis.kind}"
        if self.row_axis.kind == "steps":
            size += f" of {max(mark.span.length_seconds for mark in self.rows + self.columns):g} s"
        n_best = "" if self.settings.measure == "bic" else f", N = {self.settings.n_best}"
        factors = f", k = {self.settings.factors}" if self.settings.measure == "lsi" else ""
        return f"{size}, λ = {self.settings.weight:.3g}{n_best}{factors}"

    @cached_property
    def picture(self) -> Picture:
        middle = self.rows[len(self.rows) // 2]
        # The lane's windows overlap their neighbours.
        overlapping = sum(
            mark.recording == middle.recording and mark.span.overlap(middle.span) > 0 for mark in self.rows
        )
        diagonal = overlapping // 2 + 1 if self.own else 0
        return Picture.of(self.values, measure=self.settings.measure, diagonal=diagonal)

    def pictured(self) -> "Matrix":
        """Itself, with `picture` made now, so that the thread that draws need not."""
        _ = self.picture
        return self

    def nearest(self) -> list[Annotation]:
        """Each row, with its highest value as `score` and that column in `details`. Itself does not count."""
        marks = []
        for number, (mark, values) in enumerate(zip(self.rows, self.values, strict=True)):
            others = np.where(np.arange(len(values)) == number, -np.inf, values) if self.own else values
            best = self.columns[others.argmax()]
            details: dict[str, float | str] = {
                "nearest": Path(best.recording).name,
                "nearest_start": best.start,
                "nearest_label": best.label,
            }
            marks.append(replace(mark, score=float(others.max()), details=details))
        return marks

    def save(self, path: PathLike, *, write_time: TimeWriter = elapsed_time, job: Job | None = None) -> None:
        """As a labelled picture (.png), the bare values (.npy), or a table of members and values (.csv)."""
        path, job = absolute(path), job or Job()
        check_output(path, [Path(name) for name in {mark.recording for mark in self.rows + self.columns}])
        with replacing(path) as draft, draft.open("wb") as file:
            if path.suffix.lower() == ".npy":
                np.save(file, self.values)
            elif path.suffix.lower() == ".csv":
                matrices.write_csv(file, self.values, self.nearest(), self.columns, job)
            else:
                picture = self.picture
                level = picture.level_for(max(self.values.shape) / _PNG_CELLS)
                legend = matrices.Legend(
                    self.description, self.quantity, picture.low, picture.high, write_time
                )
                matrices.write_png(file, picture.levels[level], self.row_axis, self.column_axis, legend)
            job.check()


def check_output(path: Path, inputs: list[Path]) -> None:
    if path.suffix.lower() not in SUFFIXES:
        raise UsageError(f"Cannot write a matrix as {path.name}: end the name in .png, .npy or .csv.")
    check_target(path, b"\x89PNG", b"\x93NUMPY", inputs=inputs)
