"""The dialog that accepts all the listed marks from some score up."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QDoubleSpinBox, QWidget

from earmark.gui.store.marks import MarkStore
from earmark.gui.widgets import column, described, label, row
from earmark.model import Status
from earmark.model.wording import counted
from earmark.storage.project.mark_rows import PROPOSED


class AcceptAbove(QDialog):
    """Asks for a score, and accepts the listed marks that await review and reach it."""

    def __init__(self, store: MarkStore, order: np.ndarray, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Accept Above a Score")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        columns, self._store = store.contents.columns, store
        waiting = order[(columns.status[order] == PROPOSED) & np.isfinite(columns.score[order])]
        self._ids, self._scores = columns.id[waiting], columns.score[waiting]
        self.score = described(
            QDoubleSpinBox(), "Lowest score", "Marks that score this or more are accepted."
        )
        self.score.setRange(-1e9, 1e9)
        self.score.setSingleStep(0.01)
        self._outcome = label(muted=True)
        self._buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self._accept = self._buttons.addButton("Accept", QDialogButtonBox.ButtonRole.AcceptRole)
        self._buttons.accepted.connect(self.accept)
        self._buttons.rejected.connect(self.reject)
        prompt = label("Accept the marks that score at least", wrap=False)
        self.setLayout(layout := column(row(prompt, self.score), self._outcome, self._buttons))
        layout.setContentsMargins(12, 12, 12, 12)
        current = store.current
        self.score.setValue(0.9 if current is None or current.score is None else current.score)
        self.score.valueChanged.connect(self._count)
        self.score.selectAll()
        self._count()
        store.about_to_close.connect(self.reject)

    def accept(self) -> None:
        store, columns = self._store, self._store.contents.columns
        slots = columns.slots(self._chosen())
        ids = columns.id[slots[columns.status[slots] == PROPOSED]]
        if store.set_status(ids, Status.ACCEPTED):
            store.when_saved(lambda: store.noticed.emit(f"Accepted {counted(len(ids), 'mark')}."))
        super().accept()

    def _chosen(self) -> np.ndarray:
        # As the table shows them: a mark listed as 0.90 reaches 0.90.
        return self._ids[self._scores.round(2) >= self.score.value()]

    def _count(self) -> None:
        count = len(self._chosen())
        self._outcome.setText(
            f"That is {count:,} of the {counted(len(self._ids), 'scored mark')} left to review."
        )
        self._accept.setEnabled(count > 0)
