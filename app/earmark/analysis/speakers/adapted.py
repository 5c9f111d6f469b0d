"""The default method: find speech, group its pieces by voice, and refine the groups with one adapted HMM."""

from itertools import pairwise

import numpy as np

from earmark.analysis.speakers import pieces
from earmark.analysis.speakers.auditions import not_speech
from earmark.analysis.speakers.background import Background
from earmark.analysis.speakers.boundaries import SHORTEST_TURN, Frames, Labelling, make_turns
from earmark.analysis.speakers.clips import LONGEST_CLIP, LONGEST_PRINTED_CLIP, group_clip
from earmark.analysis.speakers.corrections import corrected
from earmark.analysis.speakers.counting import anchored, with_count, without_strays
from earmark.analysis.speakers.groups import Given
from earmark.analysis.speakers.naming import Lessons, Named, painted
from earmark.analysis.speakers.neighbours import Neighbours
from earmark.analysis.speakers.network import GRID, hear
from earmark.analysis.speakers.overlaps import run_on
from earmark.analysis.speakers.paths import NOBODY, bridged, steps_by_label
from earmark.analysis.speakers.pieces import Evidence
from earmark.analysis.speakers.programmes import group_by_prints, group_programme
from earmark.analysis.speakers.refine import refine
from earmark.analysis.speakers.sounds import find_sounds, sound_model
from earmark.analysis.speakers.turns import Segmentation
from earmark.analysis.speakers.voiceprints import Printer
from earmark.analysis.speakers.windows import Listener, count_votes, listen, place_windows
from earmark.model import FrameGrid, Job

_PASSES, _PASSES_AFTER_CORRECTIONS = 2, 3
# A pause of up to so many steps is part of the turn around it. The detector has bridged most of them itself.
_PAUSE, _PAUSE_WITHOUT_DETECTOR = 19, 36
_AUDITIONS, _PRINTS_AN_HOUR = 40, 220
_HOUR = 3600 * GRID.per_second
_LEAST_SPEECH = 0.2
_CURVE_POINTS = 60_000


def segment_adapted(
    mel: np.ndarray,
    mfcc: np.ndarray,
    lessons: Lessons,
    *,
    listener: Listener | None = None,
    printer: Printer | None = None,
    job: Job,
) -> Segmentation:
    """From the index's arrays. With no `listener` or `printer`, or no time for one, it works without."""
    if (count := len(mel) // 2) < SHORTEST_TURN:
        return Segmentation()
    windows = _budget(count, lessons)
    listener = listener if windows else None
    evidence = gather_evidence(mel, listener, windows, job.part(0, 0.6))
    background = Background.fit(mfcc)
    named = Named.sort(lessons, evidence, mfcc, background, printer, job.part(0.6, 0.6))
    given = Given(named.known, len(named.voices), (lessons.speakers or 1) + named.second_voices)

    sound_models = [sound_model(frames) for frames in named.sounds.values()]
    sound, ratios = find_sounds(mfcc, evidence.speech, background, sound_models)
    marked = painted(lessons.examples, list(named.sounds), count)
    sound = np.where(given.known != NOBODY, NOBODY, np.where(marked != NOBODY, marked, sound))
    masked, evidence = evidence.speech & (sound != NOBODY), evidence.without(sound != NOBODY)

    # Examples leave little for voiceprints to decide, so they get them only in a clip.
    grouper = None if lessons.earlier or (lessons.examples and count > LONGEST_PRINTED_CLIP) else printer
    is_clip = count <= (LONGEST_PRINTED_CLIP if grouper else LONGEST_CLIP)
    neighbours = Neighbours.find(mel, mfcc, evidence.alone) if is_clip else None
    if lessons.earlier:
        labels = corrected(evidence, painted(lessons.earlier, named.voices, count), given.known)
    else:
        grouping = job.part(0.6, 0.85)
        if neighbours:
            labels = group_clip(evidence, neighbours, given, grouper, grouping)
        elif grouper:
            budget = round(_PRINTS_AN_HOUR * max(1, count / _HOUR))
            labels = group_by_prints(evidence, given, grouper, budget, grouping)
        else:
            auditions = 3 + windows // 4 if lessons.examples else _AUDITIONS
            labels = group_programme(evidence, mfcc, background, given, listener, auditions, grouping)
        other = np.isin(labels, _other_sounds(evidence, labels, given.named, listener, job))
        evidence, labels[other] = evidence.without(other), NOBODY
    known = given.known
    if lessons.speakers:
        fixed = sum(name in lessons.examples for name in named.voices)
        labels = with_count(evidence, labels, wanted=given.wanted, examples=fixed)
        known = anchored(known, labels)

    pool = max(5, count // _CURVE_POINTS)
    passes = _PASSES_AFTER_CORRECTIONS if lessons.earlier else _PASSES
    for number, share in enumerate(pairwise(np.linspace(0.85, 1, 1 + passes)), 1):
        decoding = refine(
            evidence, mfcc, background, labels, known, neighbours=neighbours, pool=pool, job=job.part(*share)
        )
        if number < passes:
            labels = without_strays(labels, decoding.first, known, given.named)
    labels = decoding.first

    names = named.speakers(lessons, evidence, labels, job.part(1, 1))
    curves: dict[str, np.ndarray] = {}
    for number in sorted(decoding.curves.keys() & names.keys()):
        curve = decoding.curves[number]
        curves[names[number]] = np.fmax(curves.get(names[number], curve), curve)
    first, margins, models = labels.copy(), decoding.margins, dict(decoding.mixtures)
    for number, name in enumerate(named.sounds):
        label, steps = 1 + max([*names, *models], default=0), sound == number
        names[label], models[label] = name, sound_models[number]
        first[steps], margins[steps] = label, ratios[steps, number]
        curves[name] = ratios[::pool, number].clip(min=-3)
    first = bridged(first, gap=np.where(evidence.votes.covered, _PAUSE, _PAUSE_WITHOUT_DETECTOR))
    second = np.where(masked, run_on(labels, masked), decoding.second)
    turns = make_turns(Labelling(first, second, margins), names, Frames(mfcc, background, models))
    return Segmentation(
        turns,
        curves,
        FrameGrid(pool * GRID.hop),
        detected=float(evidence.votes.covered.mean()),
        printed=bool(grouper or (printer and named.kept)),
    )


def _budget(steps: int, lessons: Lessons) -> int:
    """In windows. The detector takes far longer than all the rest, and examples leave it less to decide."""
    hours = steps / _HOUR
    if lessons.examples:
        return round(np.interp(hours, [0.1, 0.5], [40, 0]))
    return round(np.interp(hours, [0, 0.25, 1], [45, 100, 160]) * max(1, hours))


def gather_evidence(mel: np.ndarray, listener: Listener | None, budget: int, job: Job) -> Evidence:
    """From our own networks, and at most `budget` of the detector's windows."""
    hearing = hear(mel, job.part(0, 0.3 if listener else 1))
    change, windows = pieces.voice_changes(hearing), []
    if listener:
        firsts = place_windows(pieces.doubt(hearing, change), budget)
        windows = listen(listener, firsts, len(change), job.part(0.3, 1))
    return pieces.gather(hearing, count_votes(windows, len(change)), change)


def _other_sounds(
    evidence: Evidence, labels: np.ndarray, examples: int, listener: Listener | None, job: Job
) -> list[int]:
    """The groups without an example in which our own network or the detector hears next to no speech."""
    strangers = {number: steps for number, steps in steps_by_label(labels).items() if number >= examples}
    other = [
        number
        for number, steps in strangers.items()
        if (evidence.hearing.speech[steps] > 0).mean() < _LEAST_SPEECH
    ]
    if listener and not evidence.votes.covered.all():
        other += not_speech(listener, labels, list(strangers), job)
    return other
