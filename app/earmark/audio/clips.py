"""Short sounds, such as queries and training clips, decoded whole and without an index."""

from pathlib import Path

import numpy as np

from earmark.audio.resampling import resample
from earmark.audio.timeline import open_timeline
from earmark.model import Job, LimitError, Source, Span, UsageError

LONGEST_CLIP_SECONDS = 3600
# Encoders pad a sound, so one that was cut to the limit may be a little over it.
_SLACK_SECONDS = 1


def load_clip(
    source: Source | Path,
    rate: int = 16_000,
    span: Span | None = None,
    *,
    longest: float = LONGEST_CLIP_SECONDS,
    job: Job | None = None,
) -> np.ndarray:
    """Mono float32 at `rate`, mixed as the index would be. Refuses more than `longest` seconds."""
    source = source if isinstance(source, Source) else Source(source)
    parts, held = [], 0
    with open_timeline(source, job) as timeline:
        first, stop = span.samples(timeline.rate) if span else (0, np.iinfo(np.int64).max)
        for block in timeline.blocks:
            start = timeline.length - len(block.mono)
            if timeline.length > first:
                parts.append(block.mono[max(0, first - start) : stop - start])
                held += len(parts[-1])
            if held > (longest + _SLACK_SECONDS) * timeline.rate:
                raise LimitError(f"{source.path} is too long to use whole: the limit is {longest:g} s.")
            if timeline.length >= stop:
                break
    if not held:
        length = timeline.length / timeline.rate
        raise UsageError(f"The span holds none of {source.path}, which lasts {length:.3f} s or more.")
    return resample(np.concatenate(parts), timeline.rate, rate)
