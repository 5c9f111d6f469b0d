"""Moves turns to the speaker whom the user's corrections show them to be."""

import numpy as np

from earmark.analysis.speakers.counting import STRETCH
from earmark.analysis.speakers.paths import NOBODY, runs
from earmark.analysis.speakers.pieces import Evidence
from earmark.analysis.vectors import unit

_CLEARLY = 0.05


def corrected(evidence: Evidence, earlier: np.ndarray, known: np.ndarray) -> np.ndarray:
    """The `earlier` labels under the `known` ones, with turns moved to a corrected speaker they fit better.

    A turn is compared with its own speaker's other turns only, as a model that had learnt it would fit.
    """
    labels = np.where(known != NOBODY, known, earlier)
    firsts, stops = runs(2 * labels + (known != NOBODY))
    owners = labels[firsts]
    turns = np.flatnonzero(owners != NOBODY)
    fixed, homes, lengths = known[firsts[turns]] != NOBODY, owners[turns], (stops - firsts)[turns]
    if not fixed.any():
        return labels
    vectors = np.stack([evidence.vectors(slice(firsts[turn], stops[turn])).sum(axis=0) for turn in turns])
    taught = np.unique(homes[fixed])
    for _ in range(3):
        members = (homes == np.arange(homes.max() + 1)[:, None]).astype(np.float32)
        sums, rest = members @ vectors, (members @ lengths)[homes] - lengths
        own = (unit(vectors) * unit(sums[homes] - vectors)).sum(axis=1)
        fits = np.where(taught == homes[:, None], -1, unit(vectors) @ unit(sums[taught]).T)
        moves = ~fixed & (np.minimum(rest, 2 * lengths) >= STRETCH) & (fits.max(axis=1) > own + _CLEARLY)
        homes[moves] = taught[fits.argmax(axis=1)[moves]]
    owners[turns] = homes
    return np.repeat(owners, stops - firsts)
