"""A stretch of sound as the recognisers see it."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from earmark.analysis.features import indexed, published
from earmark.analysis.features.levels import frame_levels
from earmark.analysis.threads import spread
from earmark.model import Span, ticks

# Just above the dither of a 16-bit file.
SILENCE_DB = -88.0
SHORTEST_SECONDS = 0.1
_WHOLE_UP_TO_SECONDS = 10
_PIECE_SECONDS = 5


@dataclass(frozen=True, eq=False)
class Clip:
    """Rows of the index's `mfcc` and `mel`, and for the HMM methods, `published_frames` of the same sound."""

    mfcc: np.ndarray
    mel: np.ndarray
    published: np.ndarray | None = None

    @classmethod
    def from_samples(cls, samples: np.ndarray) -> Self:
        """From mono sound at the index's rate."""
        mfcc, mel = spread(lambda features: features(samples), [indexed.mfcc, indexed.log_mel])
        return cls(mfcc, mel)

    @property
    def span(self) -> Span:
        return indexed.MEL_GRID.span(0, len(self.mel))

    @property
    def peak(self) -> float:
        """The level of the loudest frame, in dB."""
        return float(frame_levels(self.mel).max(initial=-np.inf))

    def cut(self, span: Span) -> Self:
        return type(self)(
            self.mfcc[indexed.MFCC_GRID.frames(span)],
            self.mel[indexed.MEL_GRID.frames(span)],
            None if self.published is None else self.published[published.GRID.frames(span)],
        )


def piece_spans(span: Span, *, most: int) -> list[Span]:
    """A short span whole, and a long one as pieces of about 5 s: at most `most`, evenly spread."""
    if span.length < ticks(_WHOLE_UP_TO_SECONDS):
        return [span]
    count = round(span.length_seconds / _PIECE_SECONDS)
    length = span.length // count
    chosen = np.linspace(0, count - 1, min(count, most)).round().astype(int).tolist()
    return [Span(0, length).shift(span.start + number * length) for number in chosen]
