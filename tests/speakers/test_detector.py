import os
import subprocess
import sys
import threading
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest

import earmark
from earmark.analysis.speakers.auditions import audition, not_speech
from earmark.model import Cancelled, Job, UsageError
from earmark.model.paths import resource
from earmark.workflows.segment import detector, hub
from tests.speakers.talk import SCRIPT, conversation, labels_of, needs_detector, said
from tests.support import CORPUS, RATE, needs_corpus, run_earmark, tune, write


def test_with_no_network_the_command_says_so_and_goes_on(tmp_path):
    write(path := tmp_path / "one.wav", said("Presenter")[: 4 * RATE])
    offline = {
        "HF_HOME": str(tmp_path),
        "HF_HUB_CACHE": str(tmp_path),
        "HF_HUB_OFFLINE": "1",
        "EARMARK_DETECTOR": "",
    }
    done = run_earmark("segment", path, env=os.environ | offline)
    assert (done.returncode, "Speaker 1" in done.stdout) == (0, True)
    assert "Going on without it" in done.stderr
    assert "offline" in done.stderr and "Downloading" not in done.stderr
    assert "without detector" in done.stderr


class Hub(BaseHTTPRequestHandler):
    """Serves each file's own name as its content."""

    def do_HEAD(self):
        self.name = self.path.rpartition("/")[2].encode()
        self.send_response(200 if "/resolve/" in self.path else 404)
        self.send_header("Content-Length", str(len(self.name)))
        self.send_header("ETag", f'"{sha256(self.name).hexdigest()}"')
        self.send_header("X-Repo-Commit", hub.VOICEPRINTS.revision)
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(self.name)


def test_both_models_are_fetched_through_the_hubs_client_and_found_again(tmp_path):
    script = """
from earmark.model import Job
from earmark.workflows.segment import hub
for model in (hub.DETECTOR, hub.VOICEPRINTS):
    assert not hub.fetched_earlier(model)
    assert hub.fetch(model, Job()) == hub.fetched_earlier(model)
    print(hub.fetched_earlier(model).read_text())
"""
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever).start()
        mock = {
            "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}",
            "HF_HOME": str(tmp_path),
            "HF_HUB_CACHE": str(tmp_path),
            "HF_HUB_OFFLINE": "0",
            "no_proxy": "127.0.0.1",
        }
        done = subprocess.run(
            [sys.executable, "-c", script], env=os.environ | mock, capture_output=True, text=True
        )
        server.shutdown()
    assert done.stdout.split() == ["model.onnx", hub.VOICEPRINTS.file], done.stderr


def test_a_download_that_hangs_can_be_cancelled(monkeypatch):
    release = threading.Event()
    monkeypatch.setattr(hub, "_download", lambda _: release.wait())
    job = Job(on_progress=lambda *_: job.cancel())
    with pytest.raises(Cancelled):
        hub.fetch(hub.DETECTOR, job)
    release.set()


def test_a_folder_without_the_model_is_refused(tmp_path):
    with pytest.raises(UsageError, match="There is no"):
        detector.load_detector(tmp_path)
    (tmp_path / "model.onnx").write_text("not a model")
    with pytest.raises(UsageError, match="cannot be read"):
        detector.load_detector(tmp_path)


@needs_detector
def test_from_a_chosen_folder_it_hears_two_people_at_once(tmp_path):
    (tmp_path / "model.onnx").write_bytes(detector.load_detector(detector.detector_at_hand()).model)
    samples = np.zeros(13 * RATE, np.float32)
    samples[: 8 * RATE] += said("Presenter")[: 8 * RATE]
    samples[5 * RATE :] += said("Reporter")[: 8 * RATE]
    turns = earmark.segment(write(tmp_path / "both.wav", samples), detector=tmp_path)
    assert turns[0].origin.endswith("with detector")
    assert (
        sum(a.span.overlap(b.span) for a in turns for b in turns if a.label < b.label) > earmark.model.SECOND
    )


@needs_detector
def test_auditions_tell_voices_from_each_other_and_from_music(tmp_path):
    truth = conversation(path := tmp_path / "talk.wav", [*SCRIPT[:2], SCRIPT[3], ("tune", tune(2, 5))], gap=0)
    labels = np.repeat(np.arange(4), [round(25 * turn.span.length_seconds) for turn in truth])
    listener = detector.load_detector(detector.detector_at_hand()).listener(earmark.open_recording(path))
    same, different = audition(listener, labels, np.array([(0, 2), (0, 1)]), Job())
    assert same > 0 > different
    assert not_speech(listener, labels, [0, 1, 3], Job()) == [3]


@needs_detector
@pytest.mark.parametrize("seconds", [0.2, 1])
def test_it_takes_a_recording_shorter_than_its_window(tmp_path, seconds):
    assert earmark.segment(write(tmp_path / "silence.wav", np.zeros(int(seconds * RATE)))) == []
    truth = conversation(tmp_path / "word.wav", [("Presenter", 1)], gap=0)
    assert labels_of(truth, earmark.segment(tmp_path / "word.wav")) == ["Speaker 1"]


@needs_detector
@pytest.mark.parametrize(
    ("windows", "how"), [(0, "without detector"), (1, "28% heard with detector"), (4, "with detector")]
)
def test_the_origin_says_how_much_the_detector_heard(tmp_path, monkeypatch, windows, how):
    truth = conversation(path := tmp_path / "talk.wav")
    monkeypatch.setattr("earmark.analysis.speakers.adapted._budget", lambda *_: windows)
    origin = earmark.segment(path, examples=truth[:3])[0].origin
    assert origin.replace("with voiceprints, ", "") == f"adapted, from examples, {how}"


@needs_detector
def test_the_demo_has_three_speakers_among_its_jingles_and_music():
    assert len({turn.label for turn in earmark.segment(resource("demo.ogg"))}) == 3


@needs_detector
@needs_corpus
def test_a_real_meeting_meets_its_target():
    path = CORPUS / "meetings" / "ES2004a_948s.flac"
    assert earmark.evaluate(path.with_suffix(".rttm"), earmark.segment(path)).der <= 0.22
