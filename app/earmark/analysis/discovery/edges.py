"""Checks a group's airings against its best one, and moves their edges to those of the shared sound."""

import numpy as np

from earmark.analysis.discovery.collection import PER_SECOND, Collection
from earmark.analysis.discovery.prints import levels, peaks
from earmark.analysis.features.indexed import MEL_STEP_DB
from earmark.analysis.search.clip import UnusableQuery, check_character
from earmark.analysis.vectors import unit

_SHIFTS = np.array([0, -1, 1, -2, 2, -3, 3, -4, 4])
_SAMPLE = 2 * PER_SECOND
_SAMPLES = 8
_CANDIDATES = 48
_WITNESSES = 5
_OUTSIDE = 20
_INSIDE = 100
_ONSET_DEPTH = 25 / MEL_STEP_DB
_TAIL_DEPTH = 38 / MEL_STEP_DB


def aligned(collection: Collection, spans: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The spans brought into step with the first, and (spans, parts) of how like it each part of them is."""
    lengths = spans[:, 1] - spans[:, 0]
    size = min(_SAMPLE, lengths[0] // 3)
    # A short airing is compared whole, and a long one in samples, each of which may have drifted.
    shares = np.linspace(0, 1, min(_SAMPLES, lengths[0] // size))
    starts = spans[:, :1] + np.rint(shares * (lengths[:, None] - size)).astype(np.int64)
    frames = starts[:, :, None, None] + np.arange(size)
    batches = np.array_split(frames, -(-len(frames) // 256))
    likeness = np.concatenate([collection.likeness(frames[0], batch + _SHIFTS[:, None]) for batch in batches])
    if size < _SAMPLE:
        best = np.broadcast_to(likeness.sum(axis=1, keepdims=True).argmax(axis=2), likeness.shape[:2])
    else:
        best = np.where(likeness.max(axis=2) > 0.25, likeness.argmax(axis=2), 0)
    return spans + _SHIFTS[best[:, [0, -1]]], np.take_along_axis(likeness, best[..., None], axis=2)[..., 0]


def clearest_first(collection: Collection, spans: np.ndarray) -> np.ndarray:
    """Aligned spans, led by the one most like all the others, which has suffered least."""
    step = -(-len(spans) // _CANDIDATES)
    some = spans[::step]
    # Looking a little beyond the spans tells a whole airing from one that was cut short.
    frames = (
        np.linspace(some[:, 0] - _OUTSIDE, some[:, 1] + _OUTSIDE, _SAMPLE, axis=1).round().astype(np.int64)
    )
    best = int(collection.likeness(frames[:, None], frames).sum(axis=1).argmax()) * step
    return np.roll(spans, -best, axis=0)


def tightened(collection: Collection, spans: np.ndarray) -> np.ndarray:
    """Aligned spans, best first, without the silence or the unshared sound at their edges."""
    inside = min(_INSIDE, int(spans[0, 1] - spans[0, 0]) * 2 // 3)
    loudest = levels(collection.mel(spans[0], *spans[0]))
    peak = np.percentile(loudest[len(loudest) // 8 : -len(loudest) // 8], 98)
    starts = [
        collection.mel(span, span[0] - _OUTSIDE, span[0] + inside)[::-1]
        for span in _witnesses(collection, spans, spans[:, :1], -1, inside)
    ]
    ends = [
        collection.mel(span, span[1] - inside, span[1] + _OUTSIDE)
        for span in _witnesses(collection, spans, spans[:, 1:], 1, inside)
    ]
    earlier = _shared_frames(starts, peak - _ONSET_DEPTH) - inside
    later = _shared_frames(ends, peak - _TAIL_DEPTH) - inside
    return spans + np.array([-earlier, later])


def _witnesses(
    collection: Collection, spans: np.ndarray, edges: np.ndarray, outwards: int, inside: int
) -> np.ndarray:
    """The first span, and a few that are like it right up to its edge but not far beyond."""
    within, beyond = (
        edges + outwards * np.arange(*steps) for steps in ((-inside, 0), (_OUTSIDE, 3 * _OUTSIDE))
    )
    likeness = collection.likeness(within[0], within[1:]) - (collection.likeness(beyond[0], beyond[1:]) > 0.4)
    best = np.argsort(-likeness, kind="stable")[:_WITNESSES]
    return spans[np.r_[0, 1 + best[likeness[best] >= likeness.max() - max(0.12, 0.25 * likeness.max())]]]


def _shared_frames(mels: list[np.ndarray], quietest: float) -> int:
    """How many audible frames, going outwards, the first spectrogram shares with most of the others."""
    stack = np.stack([peaks(mel, levels(mel)) for mel in mels])
    stack = unit(stack - stack.mean(axis=2, keepdims=True))
    agreement = np.sort(np.einsum("tb,wtb->wt", stack[0], stack[1:]), axis=0)[(len(mels) - 2) // 2]
    heard = levels(mels[0]) > quietest
    # Where the airings are near copies, a passing resemblance of the sounds beside them counts for nothing.
    least = max(0.35, 0.72 * np.percentile(agreement[: len(agreement) - _OUTSIDE], 65))
    return int(np.argmax(np.cumsum(np.r_[0, np.where(heard, agreement - least, -0.03)])))


def fine_likeness(collection: Collection, one: np.ndarray, other: np.ndarray) -> float:
    """Correlation of two spans' quickest changes, which the same notes or words done anew do not share."""
    length = int(min(one[1] - one[0], other[1] - other[0], 5 * PER_SECOND))

    def changes(span: np.ndarray, first: int) -> np.ndarray:
        mel = collection.mel(span, first, first + length)
        level = levels(mel)
        # Loud frames count for more, since the faint ones may hold little but noise.
        rows = peaks(mel, level) * 2.0 ** ((level[:, None] - level.max()) * MEL_STEP_DB / 15)
        return unit((rows[3:] + rows[2:-1] - rows[1:-2] - rows[:-3]).ravel())

    # Either end may be talked over.
    opening = changes(one, one[0]) @ changes(other, other[0])
    return float(max(opening, changes(one, one[1] - length) @ changes(other, other[1] - length)))


def is_steady(collection: Collection, span: np.ndarray) -> bool:
    """Whether a span holds only hum or hiss, which a recorder or a playout system may loop."""
    first, stop = span.tolist()
    # A short beep is told from a stretch of hum by its start and its end.
    parts = [(first - 6, stop + 6)]
    if stop - first > 2 * PER_SECOND:
        starts = np.linspace(first + 10, stop - PER_SECOND - 10, _SAMPLES).astype(np.int64)
        parts = [(start, start + PER_SECOND) for start in starts]
    try:
        check_character("", np.concatenate([collection.mel(span, *part) for part in parts]))
    except UnusableQuery:
        return True
    return False
