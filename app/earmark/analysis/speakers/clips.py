"""Groups the pieces of a short recording, where most voices have only seconds to be known by.

The odds that two groups are one voice are a logistic regression, which `tests/training/merging.py` fits.
"""

from functools import partial

import numpy as np

from earmark.analysis.speakers.groups import (
    Given,
    Groups,
    agglomerate,
    by_step,
    from_pieces,
    piece_sums,
    speaker_numbers,
)
from earmark.analysis.speakers.neighbours import Neighbours
from earmark.analysis.speakers.network import GRID
from earmark.analysis.speakers.paths import NOBODY
from earmark.analysis.speakers.pieces import Evidence, cut
from earmark.analysis.speakers.scales import Scales
from earmark.analysis.speakers.voiceprints import Printer, Prints, print_pieces
from earmark.analysis.speakers.windows import Votes
from earmark.model import Job

# In steps: five minutes. Past that, `programmes` groups better.
LONGEST_CLIP = 7500
# Eight minutes. Past that, a voiceprint of every piece takes too long.
LONGEST_PRINTED_CLIP = 12_000

# Log odds for having an example, and so being known to be there.
_EXPECTED = 0.5
# Kinds of link, after `FLOW`.
_TOGETHER, _APART, _MET, _BY_CHANCE, _KINDS = range(1, 6)
_LEAST_SECONDS = 1.8


def clues(measure: Scales | Prints, groups: Groups, rows: np.ndarray) -> dict[str, np.ndarray | float]:
    """One for each of the measure's `WEIGHTS`: (rows, groups), or one number for all."""
    seconds, links = groups.seconds, groups.links[:, rows]
    met = np.log((links[_MET] + 1) / (links[_BY_CHANCE] + 1))
    # With little to go by, a group is taken to meet itself twice as often as by chance.
    own = np.log((groups.links[_MET].diagonal() + 3) / (groups.links[_BY_CHANCE].diagonal() + 1.5))
    return measure.clues(groups, rows) | {
        "shorter": groups.log_shorter(rows),
        "longer": np.log(np.maximum.outer(seconds[rows], seconds).clip(max=30)),
        "flow": groups.flow(rows),
        "heard apart": links[_APART] / (links[_TOGETHER] + links[_APART] + 2),
        "neighbours": met,
        "neighbours, beside their own": met - (own[rows, None] + own) / 2,
        "constant": 1.0,
    }


def odds(measure: Scales | Prints, groups: Groups, rows: np.ndarray) -> np.ndarray:
    named = groups.names != NOBODY
    weighed = sum(measure.WEIGHTS[name] * clue for name, clue in clues(measure, groups, rows).items())
    return weighed + _EXPECTED * (named[rows, None] | named)


def describe(
    pieces: np.ndarray,
    evidence: Evidence,
    neighbours: Neighbours,
    known: np.ndarray,
    printer: Printer | None,
    job: Job,
) -> tuple[Groups, Scales | Prints]:
    """Each piece as a group, and the measure of their vectors."""
    measure: Scales | Prints
    if printer:
        vectors, measure = print_pieces(printer, pieces, job), Prints()
    else:
        voice = evidence.vectors(slice(None))
        vectors, measure = piece_sums(pieces, voice), Scales.measure(pieces, voice)
    groups = from_pieces(pieces, vectors, known, kinds=_KINDS)
    labels = by_step(pieces, np.arange(len(pieces)), len(known))
    _link_by_windows(groups, labels, evidence.votes)
    groups.links[[_MET, _BY_CHANCE]] = neighbours.links(labels, len(pieces))
    return groups, measure


def _link_by_windows(groups: Groups, labels: np.ndarray, votes: Votes) -> None:
    """In seconds squared, how much the detector's windows hear two groups as one voice, and as two."""
    for window, share in zip(votes.windows, votes.shares, strict=True):
        present = np.setdiff1d(own := labels[window.steps], [NOBODY])
        voices = (present[:, None] == own) * np.sqrt(share) @ window.alone / GRID.per_second
        together, pairs = voices @ voices.T, np.ix_(present, present)
        groups.links[_TOGETHER][pairs] += together
        groups.links[_APART][pairs] += np.outer(voices.sum(axis=1), voices.sum(axis=1)) - together


def group_clip(
    evidence: Evidence, neighbours: Neighbours, given: Given, printer: Printer | None, job: Job
) -> np.ndarray:
    """A speaker or `NOBODY` for each step."""
    job.progress(0, "Grouping the voices")
    if not len(pieces := cut(evidence, slice(0, len(given.known)), given.known)):
        return given.known.copy()
    groups, measure = describe(pieces, evidence, neighbours, given.known, printer, job)
    homes, groups = agglomerate(groups, partial(odds, measure), fewest=given.wanted)
    least = min(_LEAST_SECONDS, *np.sort(groups.seconds)[-given.wanted :])
    numbers = speaker_numbers(groups, groups.seconds >= least, given.named)
    return by_step(pieces, numbers[homes], len(given.known))
