"""The published method's ΔBIC all along a recording."""

from dataclasses import dataclass

import numpy as np

from earmark.analysis.search import published
from earmark.audio.recording import Recording
from earmark.model import FrameGrid, Jingle, Job, Span
from earmark.workflows.search.queries import jingle_clip, selection_clip


@dataclass(frozen=True)
class Curve:
    """Value `i` is the ΔBIC of the window that starts at frame `i` of `grid`. Above zero is alike."""

    values: np.ndarray
    grid: FrameGrid


def bic_curve(
    recording: Recording, query: Jingle | Span, *, method: str = "bic", job: Job | None = None
) -> Curve:
    """For a jingle, or for a selection in the recording. The default method shows the fixed window's."""
    clip = jingle_clip(query) if isinstance(query, Jingle) else selection_clip(recording, query, "selection")
    windows = published.WINDOWS.get(method, published.FIXED)
    values, _ = published.PublishedSearch([clip], windows).curve(0, recording.mfcc, job or Job())
    return Curve(values.astype(np.float32), published.STEP_GRID)
