"""Long recordings, made of a set's shorter ones."""

from itertools import cycle

import numpy as np
import soundfile
import soxr

from tests.support import RATE


def end_to_end(path, parts, hours, rate=RATE, channels=1):
    """One 16-bit file of the mono `parts` in turn, and over again if need be. It is built on first use."""
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        draft, left = path.with_suffix(".draft"), round(hours * 3600 * rate)
        with soundfile.SoundFile(draft, "w", rate, channels, "PCM_16", format="WAV") as file:
            for part in cycle(parts):
                samples, own_rate = soundfile.read(part, dtype="float32")
                samples = (samples if own_rate == rate else soxr.resample(samples, own_rate, rate))[:left]
                file.write(np.clip(samples[:, None] * np.float32([1, 0.8][:channels]), -1, 1))
                if not (left := left - len(samples)):
                    break
        draft.rename(path)
    return path
