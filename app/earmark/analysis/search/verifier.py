"""Judges where a query may lie: from the index first, and then by ΔBIC and by the waveform."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from earmark.analysis.search import judge
from earmark.analysis.search.choosing import Verdict, one_per_airing
from earmark.analysis.search.clip import Clip
from earmark.analysis.search.evidence import ENERGY, LIKENESS, Evidence, spectral_evidence
from earmark.analysis.search.published import BicQuery
from earmark.analysis.search.query import FRAME, Query
from earmark.analysis.search.values import Hit, Placement, ReadSound, Searched
from earmark.analysis.search.waveform import Waveform
from earmark.model.search import NEAR_MISS

# The original is decoded only around candidates to which the index gives this confidence.
WORTH_DECODING = 0.02


class _Candidate(NamedTuple):
    """What the index alone says of a placement."""

    evidence: Evidence
    stretch: tuple[int, int]
    spectral: list[float]
    confidence: float


class Verifier:
    """Judges the placements of one query."""

    def __init__(self, clip: Clip) -> None:
        self.query = Query(clip)
        self._bic = BicQuery(clip)
        self._waveform = None if clip.samples is None else Waveform(clip.samples)

    def verdicts(
        self,
        placements: Sequence[Placement],
        searched: Searched,
        read: ReadSound | None,
        check: Callable[[], None],
    ) -> list[Verdict]:
        """One for each airing or near miss, in order of time.

        A tune that repeats a bar has several placements at each airing. Each is given the benefit of the
        doubt, and is verified only if that would make it the one chosen.
        """
        hopes: dict[Verdict, _Candidate] = {}
        for placement in placements:
            check()
            if candidate := self._glance(placement, searched):
                hopes[self._at_best(candidate, searched)] = candidate
        settled: list[Verdict] = []
        while True:
            chosen = one_per_airing([*settled, *hopes])
            if not (doubtful := [hopes.pop(verdict) for verdict in chosen if verdict in hopes]):
                return chosen
            for candidate in doubtful:
                check()
                if verdict := self._judge(candidate, searched, read):
                    settled.append(verdict)

    def _glance(self, placement: Placement, searched: Searched) -> _Candidate | None:
        if not (evidence := spectral_evidence(self.query, placement, searched.mel)):
            return None
        stretch = judge.extent(evidence)
        spectral = judge.spectral_inputs(evidence, *stretch)
        confidence = judge.confidence("spectral", spectral)
        return _Candidate(evidence, stretch, spectral, confidence) if confidence >= WORTH_DECODING else None

    def _at_best(self, candidate: _Candidate, searched: Searched) -> Verdict:
        evidence, stretch = candidate.evidence, candidate.stretch
        _, start, end = self._span(evidence, stretch, searched.length)
        return Verdict(Hit(start, end, 1.0, 0.0), _likeness(evidence, stretch))

    def _judge(self, candidate: _Candidate, searched: Searched, read: ReadSound | None) -> Verdict | None:
        """None unless it is at least a near miss."""
        evidence, stretch, spectral, confidence = candidate
        if read and self._waveform:
            evidence = self.listen(evidence, stretch, read)
            if (heard := judge.extent(evidence)) != stretch:
                stretch, spectral = heard, judge.spectral_inputs(evidence, *heard)
        hit, inputs = self.weigh(evidence, stretch, searched)
        if hit.verified:
            confidence = judge.confidence("verified", spectral + inputs)
        confidence *= judge.enough(evidence, *stretch)
        if confidence < NEAR_MISS or hit.end <= hit.start:
            return None
        amount, energy = _likeness(evidence, stretch), evidence.frames[slice(*stretch), ENERGY].sum()
        closeness = amount / (energy + 1e-3) + judge.phase_agreement(evidence, *stretch)
        return Verdict(
            replace(hit, confidence=confidence), amount, closeness, judge.share(evidence, *stretch)
        )

    def weigh(
        self, evidence: Evidence, stretch: tuple[int, int], searched: Searched
    ) -> tuple[Hit, list[float]]:
        """The hit without its confidence and, if waveforms were compared, what they and ΔBIC say of it."""
        placement, start, end = self._span(evidence, stretch, searched.length)
        delta_bic, likeness = self._bic.compare(searched.mfcc, start, end)
        moment = self.query.clip.offset + max(0, (start - placement.start) * placement.tempo)
        hit = Hit(start, end, 0.0, delta_bic, placement.tempo, moment, bool(evidence.agreements))
        if not hit.verified:
            return hit, []
        return hit, [*judge.waveform_inputs(evidence, *stretch), likeness]

    def listen(self, evidence: Evidence, stretch: tuple[int, int], read: ReadSound) -> Evidence:
        """Compare waveforms in the pieces at the start, middle and end of a stretch."""
        assert self._waveform
        edges = self.query.edges
        moments = evidence.moment(np.linspace(stretch[0] + 2, stretch[1] - 2, 3))
        pieces = np.unique(np.searchsorted(edges[1:-1], moments))
        return evidence.with_agreements(
            [
                self._waveform.compare(edges[piece], edges[piece + 1], evidence.placement, read)
                for piece in pieces
            ]
        )

    def _span(
        self, evidence: Evidence, stretch: tuple[int, int], length: float
    ) -> tuple[Placement, float, float]:
        """Each end is timed by the piece that it lies in, if that piece's phases are locked."""
        opening = closing = line = evidence.placement
        if evidence.agreements:
            exact = [agreement.placement for agreement in evidence.agreements]
            # Several pieces in line know the tempo better than one whose phases lock by chance.
            opening, closing = (
                end if len(exact) == 1 or abs(end.tempo - line.tempo) < 0.02 else line
                for end in (exact[0], exact[-1])
            )
        heard = self.query.clip.heard
        start, end = opening.start + heard[0] / opening.tempo, closing.start + heard[1] / closing.tempo
        if stretch[0] > 0:
            start = max(start, (evidence.first + stretch[0] - 0.5) * FRAME)
        if stretch[1] < len(evidence.frames):
            end = min(end, (evidence.first + stretch[1] - 0.5) * FRAME)
        return opening, max(start, 0.0), min(end, length)


def _likeness(evidence: Evidence, stretch: tuple[int, int]) -> float:
    return float(evidence.frames[slice(*stretch), LIKENESS].sum())
