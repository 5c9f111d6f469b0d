"""The likelihoods behind a recording's last few runs, kept beside its index for the window to show.

No project refers to them. A run is known by its turns, so that it is found from any project that has them.
"""

import zipfile
import zlib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
import xxhash

from earmark.analysis.speakers.turns import Segmentation, Turn
from earmark.audio.cache import writing
from earmark.audio.recording import Recording
from earmark.model import FrameGrid, Span
from earmark.workflows.recordings import cache_path

_MOST_RUNS = 6
_SUFFIX = "likelihoods"
_LARGEST = float(np.finfo(np.float16).max)


def keep_explanation(recording: Recording, why: Segmentation) -> None:
    if not why.likelihoods:
        return
    numbers = {name: number for number, name in enumerate(why.likelihoods)}

    def rows(turns: Sequence[Turn]) -> np.ndarray:
        return np.array([(t.span.start, t.span.end, numbers[t.name]) for t in turns], np.int64).reshape(-1, 3)

    digest = xxhash.xxh3_64_hexdigest(why.signatures.data)
    with suppress(OSError):
        with writing(cache_path(recording.source, recording.key, f"{digest}.{_SUFFIX}")) as file:
            np.savez_compressed(
                file,
                names=list(numbers),
                curves=np.clip(list(why.likelihoods.values()), -_LARGEST, _LARGEST).astype(np.float16),
                hop=why.grid.hop,
                turns=rows(why.turns),
                confidences=[turn.confidence for turn in why.turns],
                unsmoothed=rows(why.unsmoothed),
            )
        for path in _kept(recording)[_MOST_RUNS:]:
            path.unlink()


def recall_explanation(recording: Recording, signatures: np.ndarray) -> Segmentation | None:
    """Of the run that made most of the turns with these `signatures`, unless it is lost or damaged."""
    best, most = None, 0.0
    with suppress(OSError):
        for path in _kept(recording):
            with suppress(zipfile.BadZipFile, zlib.error, EOFError, ValueError):
                if (share := (why := _read(path)).share_of(signatures)) > most:
                    best, most = why, share
    return best


def _kept(recording: Recording) -> list[Path]:
    """The newest first."""
    pattern = cache_path(recording.source, recording.key, f"*.{_SUFFIX}")
    return sorted(pattern.parent.glob(pattern.name), key=lambda path: -path.stat().st_mtime_ns)


def _read(path: Path) -> Segmentation:
    with path.open("rb") as file, np.load(file) as stored:
        names, confidences = stored["names"].tolist(), stored["confidences"].tolist()
        turns = zip(stored["turns"].tolist(), confidences, strict=True)
        return Segmentation(
            [Turn(Span(start, end), names[who], confidence) for (start, end, who), confidence in turns],
            dict(zip(names, stored["curves"], strict=True)),
            FrameGrid(int(stored["hop"])),
            [Turn(Span(start, end), names[who]) for start, end, who in stored["unsmoothed"].tolist()],
        )
