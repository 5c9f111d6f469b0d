"""The features that the index keeps, all from mono sound at `RATE`."""

import numpy as np

from earmark.analysis.features.contrast import coarse
from earmark.analysis.features.spectra import (
    band_power,
    centred_frames,
    cepstra,
    cosine_window,
    mel_bank,
    mel_edges,
)
from earmark.model import SECOND, FrameGrid

# Raise it whenever `index_rows` changes, so that older indexes are rebuilt.
VERSION = 2
RATE = 16_000

MFCC_COUNT = 20
MFCC_BANDS = 40
MFCC_HOP = 160
MFCC_GRID = FrameGrid(SECOND * MFCC_HOP // RATE)
MFCC_FLOOR = 1e-14
_MFCC_WINDOW = cosine_window(400, offset=0.54)
_MFCC_BANK = mel_bank(mel_edges(MFCC_BANDS, low=0, high=RATE / 2), rate=RATE, size=512)

MEL_BANDS = 92
MEL_HOP = 320
MEL_GRID = FrameGrid(SECOND * MEL_HOP // RATE)
MEL_EDGES = mel_edges(MEL_BANDS, low=0, high=RATE / 2)
# A byte spans 160 dB, so that a very faint transfer keeps its detail.
MEL_FLOOR_DB = -155.0
MEL_STEP_DB = 0.625
_MEL_WINDOW = cosine_window(1024, offset=0.5)
_MEL_BANK = mel_bank(MEL_EDGES, rate=RATE, size=1024)

# A block of a stream is a multiple of this many samples, and comes with `CONTEXT` more on each side.
BLOCK_UNIT = 64 * MEL_HOP
CONTEXT = 2 * MEL_HOP


def mfcc(samples: np.ndarray) -> np.ndarray:
    """(frames, MFCC_COUNT) on `MFCC_GRID`: c0 up, from 40 mel bands in dB under a 25 ms Hamming window."""
    frames = centred_frames(samples, length=len(_MFCC_WINDOW), hop=MFCC_HOP)
    power = band_power(frames, window=_MFCC_WINDOW, bank=_MFCC_BANK)
    return cepstra(power, MFCC_COUNT, floor=MFCC_FLOOR).astype(np.float16)


def log_mel(samples: np.ndarray) -> np.ndarray:
    """(frames, MEL_BANDS) bytes on `MEL_GRID`, under a 64 ms Hann window: steps above `MEL_FLOOR_DB`."""
    frames = centred_frames(samples, length=len(_MEL_WINDOW), hop=MEL_HOP)
    power = band_power(frames, window=_MEL_WINDOW, bank=_MEL_BANK)
    steps = np.log10(np.maximum(power, 1e-30, out=power), out=power)
    steps *= 10 / MEL_STEP_DB
    steps += 0.5 - MEL_FLOOR_DB / MEL_STEP_DB
    return np.clip(steps, 0, 255, out=steps).astype(np.uint8)


def index_rows(block: np.ndarray) -> dict[str, np.ndarray]:
    """The rows that one block, given with its context, adds to each of the index's arrays."""
    mel = log_mel(block)[CONTEXT // MEL_HOP : -CONTEXT // MEL_HOP]
    return {
        "mfcc": mfcc(block)[CONTEXT // MFCC_HOP : -CONTEXT // MFCC_HOP],
        "mel": mel,
        "coarse": coarse(mel),
    }
