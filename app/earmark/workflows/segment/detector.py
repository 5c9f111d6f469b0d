"""The speech and overlap detector, with the voiceprint model beside it: choosing them, and running them."""

import os
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from earmark.analysis.speakers.voiceprints import BANDS, Printer
from earmark.analysis.speakers.windows import Listener
from earmark.audio import cache
from earmark.audio.recording import Recording
from earmark.model import EarmarkError, Job, Span, UsageError
from earmark.model.paths import PathLike, absolute
from earmark.workflows.segment.hub import DETECTOR, VOICEPRINTS, HubModel, fetch, fetched_earlier, is_offline

_RATE = 16_000
_LARGEST_BYTES = 50_000_000
_RETRY_SECONDS = 24 * 3600


@dataclass(frozen=True)
class Detector:
    """Holds the models themselves, so that a cluster's workers need not fetch them."""

    model: bytes = field(repr=False)
    voiceprints: bytes = field(default=b"", repr=False)

    def listener(self, recording: Recording) -> Listener:
        return _Listener(_session(self.model), recording)

    def printer(self, recording: Recording) -> Printer | None:
        if not self.voiceprints:
            return None
        listener, session = self.listener(recording), _session(self.voiceprints)
        return Printer(
            lambda span: listener.read([span])[0], lambda frames: session.run(None, {"x": frames[None]})[0][0]
        )


@dataclass(frozen=True)
class _Listener:
    session: Any
    recording: Recording

    def read(self, spans: Sequence[Span]) -> list[np.ndarray]:
        """Spans that overlap are decoded once."""
        whole = Span(spans[0].start, spans[-1].end)
        with self.recording.reader() as reader:
            if whole.length > sum(span.length for span in spans):
                return [reader.read_mono(span, _RATE) for span in spans]
            samples = reader.read_mono(whole, _RATE)
        return [samples[slice(*span.shift(-whole.start).samples(_RATE))] for span in spans]

    def logits(self, samples: np.ndarray) -> np.ndarray:
        return np.asarray(self.session.run(None, {"input_values": samples[:, None]})[0])


@lru_cache(maxsize=2)
def _session(model: bytes) -> Any:
    # Otherwise ONNX Runtime reports its use to its makers.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    # Its arena would keep hundreds of megabytes for as long as the process lives.
    options.enable_cpu_mem_arena = False
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


def _read(path: Path, model: HubModel, takes: str, width: int) -> bytes:
    """The model's file, if it `takes` that one input, and that or its output is so wide."""
    try:
        with path.open("rb") as file:
            data = file.read(_LARGEST_BYTES)
        session = _session(data)
    except Exception as error:  # ONNX Runtime's errors share no other base.
        raise UsageError(f"{path} cannot be read as the {model.name}, {model.repository}.") from error
    inputs = session.get_inputs()
    widths = [end.shape[2:] for end in (*inputs, *session.get_outputs())]
    if [end.name for end in inputs] != [takes] or [width] not in widths:
        raise UsageError(f"{path} is another model than the {model.name}, {model.repository}.")
    return data


def load_detector(place: PathLike) -> Detector:
    """From its file or its folder, with the voiceprint model if that is there too or was fetched earlier."""
    place = absolute(place)
    choices = (place, place / DETECTOR.file, place / "model.onnx")
    if not (path := next((path for path in choices if path.is_file()), None)):
        raise UsageError(f"There is no {DETECTOR.file} or model.onnx in {place}.")
    beside = (place / VOICEPRINTS.file, path.with_name(VOICEPRINTS.file))
    prints = next((path for path in beside if path.is_file()), None) or fetched_earlier(VOICEPRINTS)
    return Detector(
        _read(path, DETECTOR, "input_values", 7), _read(prints, VOICEPRINTS, "x", BANDS) if prints else b""
    )


def detector_at_hand() -> Path | None:
    """The place that EARMARK_DETECTOR names, or the file fetched earlier. Needs no network."""
    return _named_place() or fetched_earlier(DETECTOR)


def _named_place() -> Path | None:
    return Path(chosen) if (chosen := os.environ.get("EARMARK_DETECTOR")) else None


def _download(model: HubModel, job: Job, announce: bool) -> Path | None:
    if announce and not is_offline():
        source = f"huggingface.co/{model.repository}"
        job.on_notice(f"Downloading the {model.name} ({model.megabytes} MB) from {source}.")
    try:
        return fetch(model, job)
    except EarmarkError as error:
        job.on_notice(f"{error} Going on without it.")
        return None


def _offer_voiceprints(job: Job, announce: bool) -> None:
    """A machine that has the detector and no network would otherwise wait at every run."""
    refusal = cache.root() / "earmark-no-voiceprints"
    with suppress(OSError):
        if time.time() - refusal.stat().st_mtime < _RETRY_SECONDS:
            return
    if not _download(VOICEPRINTS, job, announce) and not is_offline():
        with suppress(OSError), cache.writing(refusal):
            pass


def choose_detector(wish: bool | PathLike, job: Job, *, announce: bool = True) -> Detector | None:
    """For True: what is at hand, else a download, else none, with a notice of each."""
    if wish is False:
        return None
    if place := _named_place() if wish is True else wish:
        return load_detector(place)
    if not (place := detector_at_hand() or _download(DETECTOR, job, announce)):
        return None
    if not fetched_earlier(VOICEPRINTS):
        _offer_voiceprints(job, announce)
    return load_detector(place)
