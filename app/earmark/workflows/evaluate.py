"""Scores turns or hits against a reference."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from earmark.analysis.metrics.detection import HitScores, score_hits
from earmark.analysis.metrics.diarization import Comparison, TurnScores, compare_turns
from earmark.model import Annotation, EarmarkError, Job, Span, UsageError, ticks
from earmark.model.annotation import by_recording
from earmark.model.errors import check_choice
from earmark.model.tiers import JINGLES_TIER, SPEAKERS_TIER
from earmark.model.time import given_span
from earmark.model.wording import counted, quoted
from earmark.storage.labels.matching import match_names
from earmark.storage.labels.names import folded
from earmark.workflows.exchange.choosing import Marks, on_tier
from earmark.workflows.exchange.matching import named_after, reassigned

COLLAR = 0.25
TOLERANCES = {"turns": 1.0, "hits": 0.5}
_USUAL_TIERS = {"turns": SPEAKERS_TIER, "hits": JINGLES_TIER}


def evaluate(
    reference: Marks,
    result: Marks,
    *,
    kind: str | None = None,
    collar: float = COLLAR,
    tolerance: float | None = None,
    span: tuple[float, float] | None = None,
    reference_tier: str | None = None,
    result_tier: str | None = None,
    job: Job | None = None,
) -> TurnScores | HitScores:
    """Score `result` against `reference`. Each is a label file, a project or marks, less those rejected.

    `kind` is "turns" or "hits", and by default whichever the marks look like. `collar` seconds on each side
    of a reference turn's edges go unscored. A change of speaker, or a hit's start, is correct within
    `tolerance` seconds. `span` limits the scoring to these seconds of each recording.
    """
    job = job or Job()
    if kind is not None:
        check_choice("kind", kind, TOLERANCES)
    if not all(0 <= value < 1e6 for value in (collar, tolerance or 0)):
        raise UsageError("The collar and the tolerance are seconds, from 0 up.")
    within = given_span(span)
    truth, found = on_tier(reference, reference_tier, job), on_tier(result, result_tier, job)
    if not truth:
        raise EarmarkError("The reference has no marks, so there is nothing to score against.")
    kind = kind or _kind_of(truth, found)
    truth, found = _usual_tier(truth, kind, "reference"), _usual_tier(found, kind, "result")
    if own := _own_recording(reference, truth, found):
        truth, found = reassigned(truth, {"": own}), [mark for mark in found if mark.recording == own]
    elif own := _own_recording(result, found, truth):
        truth, found = [mark for mark in truth if mark.recording == own], reassigned(found, {"": own})
    found = _spelt_like(truth, _named_like(truth, found, kind, job))
    wanted, given = by_recording(truth), by_recording(found)
    extra = given.keys() - wanted.keys()
    if kind == "hits":
        if extra:
            job.on_notice(
                f"The reference lacks {counted(len(extra), 'recording')}, whose hits count as false."
            )
        truth, found = (
            [m for m in marks if not within or m.span.overlap(within)] for marks in (truth, found)
        )
        return score_hits(truth, found, tolerance=ticks(TOLERANCES[kind] if tolerance is None else tolerance))
    if extra:
        job.on_notice(f"Not scored: {counted(len(extra), 'recording')} that the reference does not have.")
    if absent := wanted.keys() - given.keys():
        job.on_notice(f"The result has no turns for {counted(len(absent), 'recording')}, scored as missed.")
    total = TurnScores()
    for done, (recording, turns) in enumerate(wanted.items()):
        job.progress(done / len(wanted), "Scoring")
        total += compare(
            turns, given.get(recording, []), collar=collar, tolerance=tolerance, within=within
        ).scores
    if not total.speech:
        raise EarmarkError(
            "None of the reference's speech is left to score, outside the collar and in the span."
        )
    return total


def compare(
    reference: Sequence[Annotation],
    result: Sequence[Annotation],
    *,
    collar: float = COLLAR,
    tolerance: float | None = None,
    within: Span | None = None,
) -> Comparison:
    """The scores of one recording's turns, and where the errors lie."""
    tolerance = TOLERANCES["turns"] if tolerance is None else tolerance
    return compare_turns(reference, result, collar=ticks(collar), tolerance=ticks(tolerance), within=within)


def _kind_of(truth: Sequence[Annotation], found: Sequence[Annotation]) -> str:
    """What either side's tiers say, if they agree. Else turns fill most of the time, and hits do not."""
    says = [
        {k for k, usual in _USUAL_TIERS.items() if any(m.tier.startswith(usual) for m in marks)}
        for marks in (truth, found)
    ]
    for kinds in says:
        if len(kinds) == 1:
            return kinds.pop()
    if says[0] and says[1]:
        raise UsageError("Both sides have turns and hits. Choose which kind to score.")
    extent = sum(max(mark.span.end for mark in marks) for marks in by_recording(truth).values())
    return "turns" if 2 * sum(mark.span.length for mark in truth) > extent else "hits"


def _usual_tier(marks: list[Annotation], kind: str, side: str) -> list[Annotation]:
    """Of several tiers: the one for this kind, with those that a file's format split off it."""
    usual = _USUAL_TIERS[kind]
    tiers = {mark.tier for mark in marks if mark.tier.startswith(usual)}
    named = {tier for tier in tiers if not tier.removeprefix(usual).strip(" ()").isdigit()}
    if len(named) > 1 and side == "reference":
        raise UsageError(f"Choose the reference's tier: {', '.join(map(quoted, sorted(named)))}.")
    chosen = tiers - named | {usual} if usual in tiers else tiers
    return [mark for mark in marks if mark.tier in chosen] if chosen else marks


def _own_recording(given: Marks, marks: Sequence[Annotation], others: Sequence[Annotation]) -> str | None:
    """Of the other side's recordings, the one that a label file which names none is itself named after."""
    if isinstance(given, str | os.PathLike) and not any(mark.recording for mark in marks):
        return named_after(Path(given), {mark.recording for mark in others})
    return None


def _named_like(
    truth: Sequence[Annotation], found: list[Annotation], kind: str, job: Job
) -> list[Annotation]:
    """The result, with its recordings named as in the reference."""
    wanted, given = {mark.recording for mark in truth}, {mark.recording for mark in found}
    names = match_names(given, wanted) | {own: name for name, own in match_names(wanted, given).items()}
    if not names and len(wanted) == len(given) == 1 and (kind == "turns" or "" in wanted | given):
        names = {min(given): min(wanted)}
        if "" not in wanted | given:
            own, other = _shown(min(wanted)), _shown(min(given))
            job.on_notice(
                f"The reference is for {own} and the result for {other}. Taking them to be one recording."
            )
    if given and not names and (kind == "turns" or "" in wanted | given):
        raise EarmarkError(
            f"The two sides share no recording: the reference has {_shown(min(wanted))} "
            f"and the result {_shown(min(given))}."
        )
    return reassigned(found, names)


def _shown(recording: str) -> str:
    return quoted(Path(recording).name) if recording else "no name for it"


def _spelt_like(truth: Sequence[Annotation], found: list[Annotation]) -> list[Annotation]:
    """People vary the letter case, and RTTM writes underscores for spaces. Distinct labels stay distinct."""
    labels, own = {mark.label for mark in truth}, {mark.label for mark in found}
    free = {folded(label): label for label in sorted(labels - own)}
    spellings = {label: free.pop(folded(label), label) for label in sorted(own - labels)}
    return [replace(mark, label=spellings[mark.label]) if mark.label in spellings else mark for mark in found]
