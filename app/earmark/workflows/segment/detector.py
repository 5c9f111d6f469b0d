"""The pretrained speech and overlap detector: where it is, fetching it, and running it over a recording."""

import os
import threading
from collections.abc import Sequence
from concurrent.futures import Future, wait
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from earmark.analysis.speakers.windows import Listener
from earmark.audio.recording import Recording
from earmark.model import EarmarkError, Job, Span, UsageError
from earmark.model.paths import PathLike, absolute

REPOSITORY = "onnx-community/pyannote-segmentation-3.0"
_FILE = "onnx/model.onnx"
_RATE = 16_000
_LARGEST_BYTES = 50_000_000
_CONNECT_SECONDS = 5


@dataclass(frozen=True)
class Detector:
    """Holds the model itself, so that a cluster's workers need not fetch it."""

    model: bytes = field(repr=False)

    def listener(self, recording: Recording) -> Listener:
        return _Listener(_session(self.model), recording)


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


@lru_cache(maxsize=1)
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


def load_detector(place: PathLike) -> Detector:
    """From the model's file, or a folder that holds it."""
    place = absolute(place)
    path = next((path for path in (place, place / _FILE, place / "model.onnx") if path.is_file()), None)
    if not path:
        raise UsageError(f"There is no {_FILE} or model.onnx in {place}.")
    try:
        with path.open("rb") as file:
            model = file.read(_LARGEST_BYTES)
        session = _session(model)
        fits = [i.name for i in session.get_inputs()] == ["input_values"] and session.get_outputs()[0].shape[
            2:
        ] == [7]
    except Exception as error:  # ONNX Runtime's errors share no other base.
        raise UsageError(f"{path} cannot be read as the detector, {REPOSITORY}.") from error
    if not fits:
        raise UsageError(f"{path} is another model than the detector, {REPOSITORY}.")
    return Detector(model)


def detector_at_hand() -> Path | None:
    """The place that EARMARK_DETECTOR names, or the file fetched earlier. Needs no network."""
    if chosen := os.environ.get("EARMARK_DETECTOR"):
        return Path(chosen)
    # The library's own look-up takes half a second to import.
    from huggingface_hub.constants import HF_HUB_CACHE

    snapshots = Path(HF_HUB_CACHE) / f"models--{REPOSITORY.replace('/', '--')}" / "snapshots"
    return next((path for path in snapshots.glob(f"*/{_FILE}") if path.is_file()), None)


def fetch_detector(job: Job) -> Path:
    """Download it from Hugging Face. A download cannot be interrupted, so cancelling only stops the wait."""
    fetched: Future[str] = Future()

    def download() -> None:
        try:
            fetched.set_result(_download())
        except Exception as error:  # Its HTTP client, and so its errors, change between releases.
            fetched.set_exception(error)

    threading.Thread(target=download, name="earmark-download", daemon=True).start()
    while not wait([fetched], timeout=0.1).done:
        job.progress(0, "Downloading the detector")
    if error := fetched.exception():
        reason = str(error).partition("\n")[0] or type(error).__name__
        raise EarmarkError(f"The detector could not be downloaded ({reason}).") from error
    return Path(fetched.result())


def _download() -> str:
    import huggingface_hub as hub

    hub.utils.disable_progress_bars()
    # A download retries for minutes, where this one request fails at once.
    hub.get_hf_file_metadata(hub.hf_hub_url(REPOSITORY, _FILE), token=False, timeout=_CONNECT_SECONDS)
    return hub.hf_hub_download(REPOSITORY, _FILE, token=False)


def choose_detector(wish: bool | PathLike, job: Job, *, announce: bool = True) -> Detector | None:
    """For True: the one at hand, else a download, else none, with a notice of each."""
    if not isinstance(wish, bool):
        return load_detector(wish)
    if not wish:
        return None
    if not (place := detector_at_hand()):
        if announce:
            job.on_notice(
                f"Downloading the speech and overlap detector (6 MB) from huggingface.co/{REPOSITORY}."
            )
        try:
            place = fetch_detector(job)
        except EarmarkError as error:
            job.on_notice(f"{error} Going on without it.")
            return None
    return load_detector(place)
