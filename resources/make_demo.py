"""Makes demo.ogg, and lists its jingles in demo.csv and its speakers in demo.rttm.

The words, jingles and music are our own. The voices are Piper's, fetched from Hugging Face:

    pip install ".[bench]" && python resources/make_demo.py
"""

import os
from pathlib import Path

import av
import numpy as np
import soxr
from huggingface_hub import hf_hub_download
from scipy import signal

RATE = 48_000
HERE = Path(__file__).parent
VOICES = {
    "Presenter": "en/en_GB/cori/high/en_GB-cori-high",
    "Reporter": "en/en_US/john/medium/en_US-john-medium",
    "Forecaster": "en/en_US/ljspeech/medium/en_US-ljspeech-medium",
}
IDENT, STING = "Station ident", "Weather sting"
# A jingle with a level in dB, a voice with its words, or music with its bars. A jingle "under" plays on
# beneath the next voice.
RUNNING_ORDER = [
    ("Presenter", "Good morning, and welcome to the Earmark demo programme."),
    (IDENT, 0),
    (
        "Presenter",
        "That was our station ident. Drag over it, then press Find, and every airing of it will be marked. "
        "First, a report from the sound archive.",
    ),
    (
        "Reporter",
        "Down in the basement there are eleven thousand reels of tape, and most of the boxes have lost their "
        "labels. It would take one listener about four years to hear them all. But nearly every programme "
        "opens with a tune of its own, and a tune can be searched for.",
    ),
    ("Presenter", "So what has turned up so far?"),
    ("Reporter", "A whole winter of shipping forecasts, and a quiz that everybody thought had been wiped."),
    (STING, 0),
    (
        "Forecaster",
        "The weather. Fog along the coast will lift by the middle of the morning, leaving a bright and cold "
        "day. Tonight the wind turns to the north, and there may be snow on the hills.",
    ),
    (IDENT, -8),
    ("Presenter", "Thank you. Now for a little music."),
    ("music", 8),
    (IDENT, "under"),
    (
        "Presenter",
        "You are listening to the demo programme, and yes, I have just talked over the ident. "
        "It still counts. Back to the archive, where the tapes are being baked.",
    ),
    (
        "Reporter",
        "Old tape soaks up water and turns sticky. A night in a warm oven dries it out for long enough "
        "to play it once, and once is all that we need.",
    ),
    (STING, -6),
    ("Forecaster", "A warning for drivers. The bridge is closed to tall vehicles until the gale has passed."),
    ("Presenter", "And is there any better news for the weekend?"),
    (STING, "under"),
    (
        "Forecaster",
        "There is indeed. Saturday will be dry and mild, with long spells of sunshine everywhere.",
    ),
    (IDENT, -3),
    (
        "Presenter",
        "That is nearly all. To see who spoke when, press Speakers. To find the jingles without any help, "
        "press Discover. Goodbye.",
    ),
    (STING, -2),
    (IDENT, 1),
]


def at_level(sound, decibels=0.0):
    return sound * 0.07 * 10 ** (decibels / 20) / np.sqrt(np.mean(sound**2))


def note(key, seconds, *, ratio, brightness, decay):
    """Two-operator frequency modulation: whole ratios give keys and basses, others give bells."""
    time = np.arange(round(seconds * RATE)) / RATE
    phase = 2 * np.pi * 440 * 2 ** ((key - 69) / 12) * time
    envelope = np.exp(-decay * time) * np.clip(np.minimum(time * 250, (seconds - time) * 12), 0, 1)
    return envelope * np.sin(phase + brightness * np.exp(-1.5 * decay * time) * np.sin(ratio * phase))


def play(notes, seconds):
    """Stereo from (start, sound, gain), each note with its own place, in a small room."""
    rng = np.random.default_rng(len(notes))
    dry = np.zeros((round(seconds * RATE), 2))
    for start, sound, gain in notes:
        place, pan = dry[round(start * RATE) :][: len(sound)], rng.uniform(0.35, 0.65)
        place += gain * sound[: len(place), None] * [pan, 1 - pan]
    room = rng.standard_normal((RATE // 2, 2)) * np.geomspace(0.006, 1e-5, RATE // 2)[:, None]
    wet = dry + signal.oaconvolve(dry, room, axes=0)[: len(dry)]
    return at_level(wet * np.minimum(1, np.arange(len(wet), 0, -1) / (0.08 * RATE))[:, None])


def ident():
    tune = zip([0, 0.18, 0.36, 0.54, 0.9, 1.08, 1.35], [67, 72, 76, 79, 77, 81, 84], strict=True)
    notes = [(at, note(key, 0.9, ratio=1, brightness=3, decay=2.5), 1) for at, key in tune]
    for at, chord in (0, (48, 55, 64)), (0.9, (53, 60, 69)), (1.35, (48, 64, 67)):
        notes += [(at, note(key, 0.85, ratio=2, brightness=1.5, decay=1.5), 0.5) for key in chord]
    return play(notes, 2.2)


def sting():
    tune = zip([0, 0.14, 0.28, 0.42, 0.7, 0.84], [86, 81, 78, 74, 83, 88], strict=True)
    return play([(at, note(key, 0.9, ratio=3.5, brightness=1.4, decay=3), 1) for at, key in tune], 1.6)


def music(bars):
    rng, beat, notes = np.random.default_rng(4), 0.5, []
    for bar, root in enumerate([45, 41, 48, 43, 50, 46, 40, 45][:bars]):
        chord = root + np.array([12, 15 if root in (45, 50, 40) else 16, 19, 24, 26])
        for step in range(8):
            at = (bar * 4 + step / 2) * beat
            if step in (0, 3, 6):
                notes.append((at, note(root, 0.7, ratio=1, brightness=1.2, decay=3), 1))
            if rng.random() < 0.8:
                notes.append((at, note(rng.choice(chord) + 12, 0.8, ratio=1, brightness=1, decay=4), 0.5))
            brush = np.diff(rng.standard_normal(4001)) * np.geomspace(1, 1e-3, 4000)
            notes.append((at, brush, 0.08 if step % 2 else 0.03))
    return play(notes, bars * 4 * beat + 0.4)


def load_voice(name):
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    from piper import PiperVoice

    hf_hub_download("rhasspy/piper-voices", f"{name}.onnx.json")
    return PiperVoice.load(hf_hub_download("rhasspy/piper-voices", f"{name}.onnx"))


def speak(voice, words):
    pause = np.zeros(voice.config.sample_rate // 6, np.float32)
    parts = [part for sentence in voice.synthesize(words) for part in (sentence.audio_float_array, pause)]
    speech = soxr.resample(np.concatenate(parts[:-1]), voice.config.sample_rate, RATE)
    return at_level(np.stack([speech, speech], axis=1))


def save(path, sound):
    with av.open(str(path), "w", format="ogg") as container:
        stream = container.add_stream("libopus", rate=RATE, layout="stereo")
        stream.codec_context.bit_rate = 64_000
        frame = av.AudioFrame.from_ndarray(sound.astype(np.float32).reshape(1, -1), "flt", "stereo")
        frame.sample_rate, frame.pts = RATE, 0
        container.mux(stream.encode(frame) + stream.encode(None))


def main():
    voices = {role: load_voice(name) for role, name in VOICES.items()}
    jingles = {IDENT: ident(), STING: sting()}
    mix, now = np.random.default_rng(0).normal(0, 1e-4, (240 * RATE, 2)), 0.4
    airings, turns = ["recording,start,end,label"], []
    for what, how in RUNNING_ORDER:
        if what in jingles:
            sound = at_level(jingles[what], -1 if how == "under" else how)
            airings.append(f"demo.ogg,{now:.3f},{now + len(sound) / RATE:.3f},{what}")
        elif what in voices:
            sound = speak(voices[what], how)
            turns.append(f"SPEAKER demo 1 {now:.3f} {len(sound) / RATE:.3f} <NA> <NA> {what} <NA> <NA>")
        else:
            sound = at_level(music(how), -2)
        mix[round(now * RATE) :][: len(sound)] += sound
        now += 0.15 if how == "under" else len(sound) / RATE + 0.4
    mix = mix[: round(now * RATE)]
    save(HERE / "demo.ogg", mix * 0.9 / np.abs(mix).max())
    for name, lines in ("demo.csv", airings), ("demo.rttm", turns):
        (HERE / name).write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
