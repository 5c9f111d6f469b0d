"""A clip as the scan sees it: its spectral contrast at any pitch and tempo, set against unrelated sound."""

import math
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
import scipy.fft

from earmark.analysis.features import indexed
from earmark.analysis.features.contrast import BANDS, POOL, WIDTH, contrast, pooled
from earmark.analysis.features.levels import mel_power
from earmark.analysis.features.spectra import centred_frames, cosine_window, mel_bank, power_spectra
from earmark.analysis.memory import kept_until_lull
from earmark.analysis.search.clip import Clip
from earmark.analysis.search.learned import learned

FRAME = 1 / indexed.MEL_GRID.per_second
# (pitch, tempo): as it is, played faster or slower, and stretched with its pitch kept.
VARIANTS = np.array(
    [(1, 1)]
    + [(speed, speed) for speed in (0.95, 0.96, 0.97, 0.98, 0.99, 1.01, 1.02, 1.03, 1.04, 1.05)]
    + [(1, tempo) for tempo in (0.955, 0.97, 0.985, 1.015, 1.03, 1.045)]
)
COARSE_SPEEDS = (0.96, 0.98, 1.0, 1.02, 1.04)
# Short enough for a tempo that is 1% off to do no harm. A longer query is matched piece by piece.
PIECE_SECONDS = 2.4
_MOST_ANCHORS = 10
_SPECTRUM_SIZE = 1024
_BINS = 340
_STEPS_PER_DECADE = 10 / indexed.MEL_STEP_DB
# What lies this far below the query's peak seldom survives a broadcast.
_AUDIBLE_STEPS = 50 / indexed.MEL_STEP_DB
# Frames of views that a query keeps for reuse.
_KEPT_FRAMES = 20_000


@dataclass(frozen=True)
class View:
    """The whole query at one pitch and tempo, as (frames, bands) arrays.

    `levels` is in the index's steps, below the query's peak. `peaks` weighs each frame's strong partials.
    `energy`, `own` and `loudest` are each frame's pattern on itself, template on the pattern, and top level.
    """

    pattern: np.ndarray
    template: np.ndarray
    levels: np.ndarray
    peaks: np.ndarray
    energy: np.ndarray
    own: np.ndarray
    loudest: np.ndarray


@dataclass(frozen=True)
class Anchor:
    """A piece that the scan looks for. Its templates are centred on `centre`, and match themselves with 1.

    `coarse` is (speeds, frames, bands), and `fine` (variants, frames, bands). `shares` is each frame's part
    in that match. `distinctness` is how many standard deviations of unrelated sound's scores 1 stands for.
    """

    centre: float
    coarse: np.ndarray
    fine: np.ndarray
    shares: np.ndarray
    distinctness: float


class Query:
    def __init__(self, clip: Clip) -> None:
        self.clip = clip
        self.length = clip.length
        self.edges = np.linspace(0, clip.length, math.ceil(clip.length / PIECE_SECONDS) + 1)
        self._views: dict[tuple[float, float], View] = {}
        if clip.samples is None:
            self._hop, self._power = FRAME, mel_power(clip.mel)
        else:
            frames = centred_frames(clip.samples, length=_SPECTRUM_SIZE, hop=indexed.MFCC_HOP)
            window = cosine_window(_SPECTRUM_SIZE, offset=0.5)
            batches = power_spectra(frames, window=window, size=_SPECTRUM_SIZE)
            self._hop = 1 / indexed.MFCC_GRID.per_second
            self._power = np.concatenate([batch[:, :_BINS] for batch in batches])
        self._power /= (self._power @ self._bank(1.0)[:, BANDS]).max() + np.float32(1e-30)

    def __getstate__(self) -> dict[str, object]:
        """Without the views, which another thread may be adding to."""
        return self.__dict__ | {"_views": {}}

    @cached_property
    def anchors(self) -> list[Anchor]:
        """Every piece with sound in it or, of a long query, the richest piece of each tenth."""
        energy = np.square(self.view(1.0, 1.0).template).sum(axis=1)
        richness = np.add.reduceat(energy, np.rint(self.edges[:-1] / FRAME).astype(int))
        sections = np.array_split(np.arange(len(richness)), min(len(richness), _MOST_ANCHORS))
        pieces = [section[richness[section].argmax()] for section in sections]
        return [self._anchor(piece) for piece in pieces if richness[piece] >= richness.max() / 20]

    def view(self, pitch: float, tempo: float) -> View:
        count = round(self.length / tempo / FRAME)
        if view := self._views.get((pitch, count)):
            return view
        # From the count, so that the view is the same whichever tempo first asked for it.
        natural = round(self.length / FRAME)
        levels = self._levels(pitch, np.arange(count) * FRAME * natural / count)
        pattern = contrast(levels)
        peaks = np.maximum(pattern, 0) * 10 ** (levels[:, BANDS] / _STEPS_PER_DECADE / 4)
        template, levels = _against_background(pattern, FRAME), levels[:, BANDS].copy()
        energy, own = np.vecdot(pattern, pattern), np.vecdot(template, pattern)
        view = View(pattern, template, levels, peaks, energy, own, levels.max(axis=1))
        if len(self._views) * count > _KEPT_FRAMES:
            self._views.clear()
        self._views[pitch, count] = view
        return view

    def _anchor(self, piece: int) -> Anchor:
        first, last = self.edges[piece : piece + 2]
        count = round((last - first) / FRAME)
        offsets = (np.arange(count) - count / 2) * FRAME
        centre = first - offsets[0]
        fine = np.stack(
            [contrast(self._levels(pitch, centre + offsets * tempo)) for pitch, tempo in VARIANTS]
        )
        coarse = np.stack([pooled(fine[VARIANTS.tolist().index([speed, speed])]) for speed in COARSE_SPEEDS])
        fine_templates, own = _unit_templates(fine, FRAME)
        shares = np.einsum("tb,tb->t", fine_templates[0], fine[0])
        return Anchor(centre, _unit_templates(coarse, POOL * FRAME)[0], fine_templates, shares, own[0] ** 0.5)

    def _levels(self, pitch: float, moments: np.ndarray) -> np.ndarray:
        rows = np.rint(moments / self._hop).astype(int)
        power = self._power.take(rows, axis=0, mode="clip") @ self._bank(pitch)
        power[(rows < -1) | (rows > len(self._power))] = 0
        return _STEPS_PER_DECADE * np.log10(np.maximum(power, 10 ** (-_AUDIBLE_STEPS / _STEPS_PER_DECADE)))

    def _bank(self, pitch: float) -> np.ndarray:
        return _shifted_bands(pitch) if self.clip.samples is None else _shifted_bank(pitch)


@cache
def _shifted_bank(pitch: float) -> np.ndarray:
    return mel_bank(indexed.MEL_EDGES[: WIDTH + 2] / pitch, rate=indexed.RATE, size=_SPECTRUM_SIZE)[:_BINS]


@cache
def _shifted_bands(pitch: float) -> np.ndarray:
    """Interpolates between mel bands, for a query that has no finer spectrum."""
    centres = indexed.MEL_EDGES[1:-1]
    rows = [np.interp(centres[:WIDTH] / pitch, centres, band) for band in np.eye(len(centres))]
    return np.array(rows, np.float32)


def _unit_templates(patterns: np.ndarray, hop: float) -> tuple[np.ndarray, np.ndarray]:
    templates = _against_background(patterns, hop)
    own = np.maximum(np.einsum("vtb,vtb->v", templates, patterns), 1e-3)
    return templates / own[:, None, None], own


def _against_background(pattern: np.ndarray, hop: float) -> np.ndarray:
    """The matched filter for (..., frames, bands) in ordinary programme sound: Σ⁻¹ times the pattern.

    It discounts what any speech or music would match, such as held notes and low harmonics. Σ is a covariance
    between bands, measured on programme sound, times one between frames.
    """
    count = pattern.shape[-2]
    if count <= PIECE_SECONDS / FRAME + 10:
        filtered = _frame_precision(count, hop) @ pattern
    else:
        size = scipy.fft.next_fast_len(count + 200, real=True)
        lags = np.minimum(np.arange(size), np.arange(size, 0, -1))
        response = scipy.fft.rfft(_frame_covariance(lags * hop).astype(np.float32)).real[:, None]
        filtered = scipy.fft.irfft(scipy.fft.rfft(pattern, size, axis=0) / response, size, axis=0)[:count]
    return filtered @ learned()["band_precision"]


def _frame_covariance(lags: np.ndarray) -> np.ndarray:
    """Of contrast frames so many seconds apart: their own noise, syllables and notes, and held sounds."""
    return 0.6 * (lags == 0) + 0.25 * np.exp(-lags / 0.15) + 0.15 * np.exp(-lags / 2.5)


@kept_until_lull(32)
def _frame_precision(count: int, hop: float) -> np.ndarray:
    moments = np.arange(count) * hop
    return np.linalg.inv(_frame_covariance(abs(moments[:, None] - moments))).astype(np.float32)
