"""What tests of every kind share: synthetic sound, files, the command, and where the public data is."""

import csv
import os
import subprocess
import sys
from pathlib import Path
from time import sleep

import av
import numpy as np
import pytest
import soundfile
from scipy import signal

RATE = 16_000
ROOT = Path(__file__).resolve().parents[1]
DATA = Path(os.environ.get("EARMARK_DATA") or ROOT.parent / "shared")
CORPUS = DATA / "corpus"
LABEL_FILES = DATA / "label-files"

needs_corpus = pytest.mark.skipif(not CORPUS.is_dir(), reason="needs the corpus; see docs/benchmarks.md")
needs_label_files = pytest.mark.skipif(
    not LABEL_FILES.is_dir(), reason="needs other tools' label files in EARMARK_DATA/label-files"
)


def at_level(samples, level=0.05):
    return (samples * level / np.sqrt(np.mean(np.square(samples)) + 1e-20)).astype(np.float32)


def hiss(seconds, level=0.05, seed=0):
    return at_level(np.random.default_rng(seed).standard_normal(round(seconds * RATE)), level)


def tune(seed, seconds=1.5, rate=RATE):
    """A melody of plucked notes. Each seed gives another tune on the same instrument."""
    rng = np.random.default_rng(seed)
    out, start = np.zeros(round(seconds * rate)), 0.0
    while start < seconds - 0.1:
        time = np.arange(len(out) - round(start * rate)) / rate
        time = time[:rate]
        pitch = 262 * 2 ** (rng.integers(24) / 12)
        partials = sum(np.sin(2 * np.pi * pitch * k * time) / k for k in range(1, 6) if pitch * k < rate / 2)
        out[round(start * rate) :][: len(time)] += partials * np.exp(-6 * time) * np.minimum(1, time * 300)
        start += rng.choice([0.11, 0.17, 0.23])
    return at_level(out)


def voice(speaker, seconds, rate=RATE, take=0):
    """Speech-like babble. `speaker` sets the pitch and the vocal tract, and `take` what is said."""
    traits, rng = np.random.default_rng(speaker), np.random.default_rng([speaker, take, 1])
    pitch, tract, tilt = traits.uniform(90, 240), traits.uniform(0.8, 1.25), traits.uniform(0.6, 0.97)
    syllables, length = [], 0
    while length < seconds * rate:
        count = round(rng.uniform(0.12, 0.3) * rate)
        phase = np.cumsum(np.linspace(*(pitch * rng.uniform(0.85, 1.2, 2)), count)) / rate
        sound = np.diff(np.floor(phase), prepend=0) + 0.01 * rng.standard_normal(count)
        sound = signal.lfilter([1], [1, -tilt], sound - sound.mean())
        for formant in tract * rng.uniform([300, 1000, 2400], [800, 2100, 2800]):
            radius = np.exp(-np.pi * 120 / rate)
            sound = signal.lfilter(
                [1], [1, -2 * radius * np.cos(2 * np.pi * formant / rate), radius**2], sound
            )
        pause = np.zeros(round(rng.uniform(0, 0.06) * rate))
        syllables += [at_level(sound * signal.windows.tukey(count, 0.5)), pause]
        length += count + len(pause)
    return at_level(np.concatenate(syllables)[: round(seconds * rate)])


def programme(seconds, airings=(), rate=RATE, seed=0):
    """Babble over a little hiss, giving way to each of `airings`, which are (start in seconds, samples)."""
    out = voice(seed, seconds, rate)
    for start, samples in airings:
        place = out[round(start * rate) :][: len(samples)]
        place[:] = samples[: len(place)]
    return out + 1e-4 * np.random.default_rng(seed).standard_normal(len(out)).astype(np.float32)


def write(path, samples, rate=RATE, **options):
    """Save (samples,) or (samples, channels) with soundfile, and return the path."""
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, samples, rate, **options)
    return path


def encode(path, samples, rate, codec, *, bit_rate=None):
    """Save (samples,) or (samples, channels) with any of FFmpeg's encoders, and return the path."""
    samples = np.asarray(samples, np.float32).reshape(len(samples), -1)
    layout = {1: "mono", 2: "stereo", 4: "quad", 6: "5.1"}[samples.shape[1]]
    with av.open(str(path), "w") as container:
        stream = container.add_stream(codec, rate=rate, layout=layout)
        if bit_rate:
            stream.codec_context.bit_rate = bit_rate
        for start in range(0, len(samples), 4096):
            frame = av.AudioFrame.from_ndarray(samples[start : start + 4096].reshape(1, -1), "flt", layout)
            frame.sample_rate, frame.pts = rate, start
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    return path


def csv_rows(path):
    with path.open(newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def let_files_age():
    """A file's times vouch for its content, and its key is remembered, only a moment after it was written."""
    sleep(0.06)


def run_earmark(*arguments, **options):
    """Run the command in a process of its own."""
    command = [sys.executable, "-m", "earmark", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=False, **options)


def invoke(*arguments):
    """Run the command in this process, which is quicker."""
    from typer.testing import CliRunner

    from earmark.cli.app import app

    return CliRunner().invoke(app, list(map(str, arguments)))
