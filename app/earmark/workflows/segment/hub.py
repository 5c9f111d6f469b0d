"""The pretrained models on Hugging Face: finding one that is here already, and fetching one."""

import threading
from concurrent.futures import Future, wait
from dataclasses import dataclass
from pathlib import Path

from earmark.model import EarmarkError, Job

_CONNECT_SECONDS = 5


@dataclass(frozen=True)
class HubModel:
    name: str
    megabytes: int
    repository: str
    file: str
    revision: str = "main"


DETECTOR = HubModel(
    "speech and overlap detector", 6, "onnx-community/pyannote-segmentation-3.0", "onnx/model.onnx"
)
VOICEPRINTS = HubModel(
    "voiceprint model",
    28,
    "csukuangfj/speaker-embedding-models",
    "3dspeaker_speech_campplus_sv_zh_en_16k-common_advanced.onnx",
    "0743f301363dec56491a490f6d6cbc9d67f9a3bf",
)


def is_offline() -> bool:
    """Whether the user has told Hugging Face's library to download nothing."""
    from huggingface_hub import constants

    return constants.HF_HUB_OFFLINE


def fetched_earlier(model: HubModel) -> Path | None:
    """Needs no network."""
    # The library's own look-up takes half a second to import.
    from huggingface_hub.constants import HF_HUB_CACHE

    snapshots = Path(HF_HUB_CACHE) / f"models--{model.repository.replace('/', '--')}" / "snapshots"
    return next((path for path in snapshots.glob(f"*/{model.file}") if path.is_file()), None)


def fetch(model: HubModel, job: Job) -> Path:
    """A download cannot be interrupted, so cancelling only stops the wait."""
    fetched: Future[str] = Future()

    def download() -> None:
        try:
            fetched.set_result(_download(model))
        except Exception as error:  # Its HTTP client, and so its errors, change between releases.
            fetched.set_exception(error)

    threading.Thread(target=download, name="earmark-download", daemon=True).start()
    while not wait([fetched], timeout=0.1).done:
        job.progress(0, f"Downloading the {model.name}")
    if error := fetched.exception():
        reason = str(error).partition("\n")[0] or type(error).__name__
        raise EarmarkError(f"The {model.name} could not be downloaded ({reason}).") from error
    return Path(fetched.result())


def _download(model: HubModel) -> str:
    import huggingface_hub as hub
    from huggingface_hub.utils import disable_progress_bars

    if is_offline():
        raise ConnectionError("HF_HUB_OFFLINE says to stay offline")
    disable_progress_bars()
    # A download retries for minutes, where this one request fails at once.
    address = hub.hf_hub_url(model.repository, model.file, revision=model.revision)
    hub.get_hf_file_metadata(address, token=False, timeout=_CONNECT_SECONDS)
    return hub.hf_hub_download(model.repository, model.file, revision=model.revision, token=False)
