"""Groups the pieces of a long recording, where most voices have minutes to be known by."""

from dataclasses import replace
from functools import lru_cache
from itertools import pairwise

import numpy as np

from earmark.analysis.speakers.auditions import audition
from earmark.analysis.speakers.background import Background
from earmark.analysis.speakers.groups import (
    Given,
    Groups,
    agglomerate,
    all_margins,
    by_step,
    clarity,
    cosines,
    from_pieces,
    piece_sums,
    renumbered,
    speaker_numbers,
)
from earmark.analysis.speakers.paths import NOBODY, steps_by_label
from earmark.analysis.speakers.pieces import Evidence, blocks, cut
from earmark.analysis.speakers.voiceprints import Printer, print_labels, print_likeness
from earmark.analysis.speakers.windows import Listener
from earmark.analysis.threads import spread
from earmark.analysis.vectors import thinned
from earmark.model import Job

# Cosines at which groups merge, at first and in the end. What follows is added to cosines.
_SURE, _THRESHOLD = 0.92, 0.78
# For one piece running on into the next.
_FLOW = 0.15
# For each unit of an audition's log odds above even. Pairs up to `_DOUBT` under the threshold get one.
_AUDITION, _EVEN_ODDS, _DOUBT = 0.025, 2.0, 0.2
# For the log of the larger and of the smaller group's seconds beyond `_AT_LENGTH`.
_LARGER, _SMALLER, _AT_LENGTH = 0.03, 0.055, 10
# For how well the mixture of a group with `_MODELLED` seconds fits another, above `_EVEN_FIT`.
_MIXTURE, _EVEN_FIT, _MODELLED, _MIXTURE_PATIENCE = 0.7, 0.25, 30, 250
# One voice's two manners take turns within its sentences. Two who talk for minutes and seldom run on into
# each other lose up to `_SEPARATE`: by the lesser's seconds, and by the times a second that they do.
_SEPARATE, _MINUTES, _SELDOM = 0.12, (120, 240), (0.2, 0.35)
# For a voice that has an example, and so is known to be there.
_EXPECTED = 0.03

# Kinds of link, after `FLOW`: weighted fits of mixtures and their weights, and the same of auditions.
_FIT, _FITTED, _ODDS, _AUDITIONED, _KINDS = range(1, 6)
_LEAST_SECONDS = 1.5
# In long talk a speaker needs these seconds, or half as many if `_STRAY` under the threshold with all others.
_SCRAP_SECONDS, _STRAY = 9, 0.25
# These bound the square arrays and the mixtures' work, however long the recording.
_MOST_GROUPS, _MOST_FITS = 2000, 150
_AT_ONCE = 6
# With voiceprints. By the seconds printed of the lesser, the likeness at which two groups merge.
_ONE_PRINT = (6, 30), (0.76, 0.81)
# By its likeness to a greater group, the seconds that make one a speaker.
_LEAST_PRINTED = (0.55, 0.7), (3, 15)


def group_programme(
    evidence: Evidence,
    mfcc: np.ndarray,
    background: Background,
    given: Given,
    listener: Listener | None,
    auditions: int,
    job: Job,
) -> np.ndarray:
    """A speaker or `NOBODY` for each step.

    Only what is surely one voice is merged at first. Mixtures and the detector then try the doubtful pairs.
    """
    labels, groups = _sure_groups(evidence, given.known, job.part(0, 0.3))
    groups.links = np.pad(groups.links, ((0, _KINDS - 1), (0, 0), (0, 0)))
    _link_by_mixtures(groups, labels, mfcc, background, job)
    if listener:
        _link_by_auditions(groups, labels, listener, auditions, job.part(0.3, 1))
    homes, groups = agglomerate(groups, _tried_margins)
    return renumbered(labels, speaker_numbers(groups, _worth_keeping(groups), given.named)[homes])


def group_by_prints(evidence: Evidence, given: Given, printer: Printer, budget: int, job: Job) -> np.ndarray:
    """As `group_programme`, but `budget` voiceprints decide which of the sure groups are one voice."""
    labels, sure = _sure_groups(evidence, given.known, job.part(0, 0.2))
    if not len(sure):
        return labels
    printed, prints, heard = print_labels(printer, labels, budget, job.part(0.2, 1))
    groups = replace(sure.only(printed), vectors=prints, seconds=heard)
    homes, groups = agglomerate(groups, _print_margins, fewest=given.wanted)
    seconds = np.bincount(homes, sure.seconds[printed])
    rivals = np.where(seconds > seconds[:, None], all_margins(groups, print_likeness), 0).max(axis=1)
    worth_keeping = seconds >= np.interp(rivals, *_LEAST_PRINTED).clip(max=seconds.max())
    numbers = np.full(len(sure), NOBODY)
    numbers[printed] = speaker_numbers(groups, worth_keeping, given.named)[homes]
    return renumbered(labels, numbers)


def _print_margins(groups: Groups, rows: np.ndarray) -> np.ndarray:
    """Two who both talk at length must be very alike."""
    return print_likeness(groups, rows) - np.interp(groups.shorter(rows), *_ONE_PRINT)


def _likeness(groups: Groups, rows: np.ndarray) -> np.ndarray:
    seconds, named = groups.seconds, groups.names != NOBODY
    likeness = cosines(groups.vectors, rows) / np.outer(clarity(seconds[rows]), clarity(seconds))
    likeness += _FLOW * groups.flow(rows)
    return likeness + _EXPECTED * (named[rows, None] | named)


def _margins(groups: Groups, rows: np.ndarray) -> np.ndarray:
    """Two who both talk at length must be very alike. A scrap most likely belongs to someone who does."""
    size = np.log(groups.seconds / _AT_LENGTH).clip(0, 3)
    leaning = _LARGER * np.maximum.outer(size[rows], size) - _SMALLER * np.minimum.outer(size[rows], size)
    return _likeness(groups, rows) + leaning - _THRESHOLD


def _tried_margins(groups: Groups, rows: np.ndarray) -> np.ndarray:
    """An audition hears a few seconds, so it gives way to a mixture that has learnt from many."""
    links = groups.links[:, rows]
    heard = _AUDITION * links[_ODDS] / (links[_AUDITIONED] + 0.1)
    tried = (_MIXTURE * links[_FIT] + _MIXTURE_PATIENCE * heard) / (links[_FITTED] + _MIXTURE_PATIENCE)
    at_length = np.interp(groups.shorter(rows), _MINUTES, (0, 1))
    seldom = np.interp(groups.flow(rows), _SELDOM, (1, 0))
    return _margins(groups, rows) + tried - _SEPARATE * at_length * seldom


def _sure_groups(evidence: Evidence, known: np.ndarray, job: Job) -> tuple[np.ndarray, Groups]:
    """Each step's group. Pieces are merged within each block, and then the blocks' groups."""

    def within(block: slice) -> tuple[np.ndarray, Groups]:
        job.progress(block.start / len(known), "Grouping the voices")
        pieces = cut(evidence, block, known)
        groups = from_pieces(pieces, piece_sums(pieces, evidence.vectors(block)), known[block], kinds=1)
        homes, groups = agglomerate(groups, _likeness, above=_SURE)
        return by_step(pieces, homes, block.stop - block.start), groups

    parts = spread(within, blocks(len(known)))
    # A few at a time, so that a voice that is heard all day takes the room of one group.
    while len(parts) > 1:
        job.check()
        batches = [parts[first : first + _AT_ONCE] for first in range(0, len(parts), _AT_ONCE)]
        parts = [_joined(batch) for batch in batches]
    return parts[0]


def _joined(parts: list[tuple[np.ndarray, Groups]]) -> tuple[np.ndarray, Groups]:
    """Of consecutive stretches."""
    if sum(len(groups) for _, groups in parts) > _MOST_GROUPS:
        parts = [_reduced(labels, groups, _MOST_GROUPS // len(parts)) for labels, groups in parts]
    offsets = np.cumsum([0, *(len(groups) for _, groups in parts)])
    joined = Groups(
        np.concatenate([groups.vectors for _, groups in parts]),
        np.concatenate([groups.seconds for _, groups in parts]),
        np.concatenate([groups.names for _, groups in parts]),
        np.zeros((1, offsets[-1], offsets[-1]), np.float32),
    )
    for (_, groups), (first, stop) in zip(parts, pairwise(offsets), strict=True):
        joined.links[:, first:stop, first:stop] = groups.links
    homes, joined = agglomerate(joined, _likeness, above=_SURE)
    moved = (
        renumbered(labels, homes[first:stop])
        for (labels, _), (first, stop) in zip(parts, pairwise(offsets), strict=True)
    )
    return np.concatenate(list(moved)), joined


def _reduced(labels: np.ndarray, groups: Groups, room: int) -> tuple[np.ndarray, Groups]:
    """To so many groups: by merging what is likely one voice, and then by leaving out the shortest."""
    homes, groups = agglomerate(groups, _margins, fewest=room)
    kept = np.sort(np.lexsort((-groups.seconds, groups.names == NOBODY))[:room])
    numbers = np.full(len(groups), NOBODY)
    numbers[kept] = np.arange(len(kept))
    return renumbered(labels, numbers[homes]), groups.only(kept)


def _link_by_mixtures(
    groups: Groups, labels: np.ndarray, mfcc: np.ndarray, background: Background, job: Job
) -> None:
    """Given half a minute to learn from, an adapted mixture tells like voices apart better than vectors."""
    steps, seconds = steps_by_label(labels), groups.seconds

    @lru_cache(maxsize=600)
    def sample(group: int) -> tuple[np.ndarray, float]:
        frames = background.frames(mfcc, thinned(steps[group], 700))
        return frames, background.mixture.log_likelihoods(frames).mean()

    def link(large: int) -> None:
        job.check()
        mixture = background.adapted(background.frames(mfcc, thinned(steps[large], 3000)))

        def gain(group: int) -> float:
            return mixture.log_likelihoods(sample(group)[0]).mean() - sample(group)[1]

        own = max(0, gain(large))
        likeness = np.where(seconds < seconds[large], cosines(groups.vectors, np.array([large]))[0], 0)
        nearest = np.argsort(-likeness)[:_MOST_FITS]
        for small in nearest[likeness[nearest] > 0.4].tolist():
            # Where one voice is the whole recording, both gains are near zero, and this is near even.
            fit, weight = (gain(small) + 0.1) / (own + 0.2), seconds[small] * seconds[large]
            for kind, value in ((_FIT, weight * (fit - _EVEN_FIT)), (_FITTED, weight)):
                groups.links[kind, small, large] = groups.links[kind, large, small] = value

    spread(link, np.flatnonzero(seconds >= _MODELLED).tolist())


def _link_by_auditions(groups: Groups, labels: np.ndarray, listener: Listener, most: int, job: Job) -> None:
    """Of the pairs whose merging the detector could decide, it hears those that matter most."""
    margins = all_margins(groups, _tried_margins)
    pairs = np.argwhere(np.triu((margins > -_DOUBT) & (groups.links[_FITTED] < 4 * _MIXTURE_PATIENCE), 1))
    pairs = pairs[groups.seconds[pairs].min(axis=1) >= 1]
    worth = margins[*pairs.T].clip(max=0.05) + 0.1 * np.log(groups.seconds[pairs].min(axis=1))
    pairs = pairs[np.argsort(-worth, kind="stable")[:most]]
    weights = (groups.seconds[pairs] / 4).clip(max=1).prod(axis=1)
    odds = audition(listener, labels, pairs, job) - _EVEN_ODDS
    for kind, values in ((_ODDS, weights * odds), (_AUDITIONED, weights)):
        groups.links[kind][*pairs.T] = groups.links[kind].T[*pairs.T] = values


def _worth_keeping(groups: Groups) -> np.ndarray:
    """In long talk every voice strays at times, so a few seconds make a speaker only if like no other."""
    seconds = groups.seconds
    scrap = np.interp(seconds.sum(), [120, 600], [0, _SCRAP_SECONDS])
    margins = all_margins(groups, _tried_margins)
    rivals = np.where(seconds > 5 * seconds[:, None], margins, -1).max(axis=1, initial=-1)
    return (seconds >= min(_LEAST_SECONDS, seconds.max(initial=0))) & (
        seconds * (1 - rivals / _STRAY) >= scrap
    )
