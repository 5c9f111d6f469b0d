"""The costly part of a matrix, done once: any measure and order then follow from it quickly."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from earmark.analysis.similarity.clusters import cluster_order, nearest_columns
from earmark.analysis.similarity.measures import measure
from earmark.analysis.similarity.pairs import Pairs
from earmark.model import Annotation, Job
from earmark.model.axis import Axis, Kind
from earmark.model.ordering import natural_keys
from earmark.model.similarity import MatrixSettings
from earmark.storage.labels.names import short_names
from earmark.workflows.similarity.matrix import Matrix
from earmark.workflows.similarity.members import Members, labelled

# Members a side of the samples that come ahead of a large matrix. The first is done before numba has loaded.
_SKETCHES = (48, 400)
_BLOCK = 256


@dataclass(frozen=True, eq=False)
class Comparison:
    """`rows` and `columns` are in the order of `pairs`."""

    kind: Kind
    rows: list[Annotation]
    columns: list[Annotation]
    pairs: Pairs
    _kept_references: list[Pairs] = field(default_factory=list)

    def matrix(self, settings: MatrixSettings, job: Job | None = None) -> Matrix:
        job = job or Job()
        row_order, rows, column_order, columns = self._arranged(settings.order, job)
        job.check()
        values, settings = measure(self.pairs, settings, lambda: self._references(job), job)
        job.check()
        _reorder(values, column_order)
        _reorder(values.T, row_order)
        return Matrix(values, rows, columns, settings)

    def with_labels(self, marks: Iterable[Annotation]) -> Self:
        """Steps take the labels of the marks that cover them; marks take the present state of themselves."""
        marks = list(marks)

        def renewed(side: Sequence[Annotation]) -> list[Annotation]:
            if self.kind == "steps":
                return labelled(side, marks)
            labels = {(mark.recording, mark.span): mark.label for mark in marks}
            present = {mark.id: mark for mark in marks if mark.id}
            return [
                present.get(mark.id)
                or replace(mark, label=labels.get((mark.recording, mark.span), mark.label))
                for mark in side
            ]

        rows = renewed(self.rows)
        return replace(self, rows=rows, columns=rows if self.pairs.own else renewed(self.columns))

    def _references(self, job: Job) -> Pairs:
        """The columns against themselves."""
        if self.pairs.own:
            return self.pairs
        if not self._kept_references:
            self._kept_references.append(Pairs.of(self.pairs.columns, None, job))
        return self._kept_references[0]

    def _arranged(self, order: str, job: Job) -> tuple[np.ndarray, Axis, np.ndarray, Axis]:
        if order == "cluster":
            column_order, clusters = cluster_order(self._references(job), job)
            nearest = np.arange(len(self.rows)) if self.pairs.own else nearest_columns(self.pairs)
            row_order = np.argsort(np.argsort(column_order)[nearest], kind="stable")
            column_groups = [f"Cluster {number + 1}" for number in clusters]
            row_groups = [column_groups[column] for column in nearest]
        else:
            row_order, row_groups = self._sorted(self.rows, order)
            column_order, column_groups = self._sorted(self.columns, order)
        columns = self._axis(self.columns, column_groups, column_order)
        rows = columns if self.pairs.own else self._axis(self.rows, row_groups, row_order)
        return row_order, rows, column_order, columns

    def _sorted(self, marks: Sequence[Annotation], order: str) -> tuple[np.ndarray, list[str]]:
        labels = [mark.label for mark in marks]
        if order == "label":
            keys = natural_keys(labels)
            places = sorted(range(len(marks)), key=lambda n: (not labels[n], keys[n], labels[n]))
            return np.array(places), [label or "(no label)" for label in labels]
        if self.kind == "clips":
            return np.arange(len(marks)), labels
        names = short_names({mark.recording for mark in marks})
        return np.arange(len(marks)), [names[mark.recording] for mark in marks]

    def _axis(self, marks: Sequence[Annotation], groups: Sequence[str], order: np.ndarray) -> Axis:
        return Axis(self.kind, [marks[place] for place in order], [groups[place] for place in order])


def compare(rows: Members, columns: Members | None, job: Job) -> Comparison:
    """Without `columns`, the rows against themselves. `job.on_partial` gets sketches of a large one."""
    largest = max(len(rows.marks), len(columns.marks) if columns else 0)
    for size in _SKETCHES:
        if job.wants_partials and largest > 3 * size:
            sample = rows.every(-(-len(rows.marks) // size))
            against = columns and columns.every(-(-len(columns.marks) // size))
            job.on_partial(_compared(sample, against, job.part(0, 0)))
    return _compared(rows, columns, job)


def _compared(rows: Members, columns: Members | None, job: Job) -> Comparison:
    row_moments = rows.moments(slice(None), job.part(0, 0.1))
    column_moments = columns.moments(slice(None), job.part(0.1, 0.2)) if columns else None
    pairs = Pairs.of(row_moments, column_moments, job.part(0.2, 1))
    return Comparison(rows.kind, rows.marks, (columns or rows).marks, pairs)


def _reorder(values: np.ndarray, order: np.ndarray) -> None:
    """The columns, in place: a copy of the largest matrix would take 400 MB."""
    if (np.diff(order) < 0).any():
        for first in range(0, len(values), _BLOCK):
            values[first : first + _BLOCK] = values[first : first + _BLOCK][:, order]
