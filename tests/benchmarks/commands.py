"""Every command as a whole process: on a 10 s clip, on 1 h, 10 h and 24 h, and on the first run of all."""

import os
import subprocess
import tempfile
from pathlib import Path

import av
import numpy as np
import soundfile

from tests.benchmarks.harness import (
    EARMARK,
    REPORTING_SEEDS,
    SETS,
    empty_cache,
    evaluation_set,
    forget_results,
    report,
    run_measured,
    seconds_for,
)
from tests.benchmarks.joining import end_to_end
from tests.support import encode, write


def long_recording(hours):
    """One file, of the `news` sets' recordings end to end."""
    sets = (evaluation_set("news", seed) for seed in REPORTING_SEEDS)
    parts = (part for folder in sets for part in sorted(folder.glob("recordings/*.wav")))
    return end_to_end(SETS / f"news-{hours}h.wav", parts, hours)


def query_file():
    return min(evaluation_set("news", REPORTING_SEEDS[0]).glob("queries/*.wav"))


def training_folder():
    return evaluation_set("sounds", REPORTING_SEEDS[0]) / "fold-1" / "train"


def short_clip(folder):
    """Ten seconds of talk, with the query at 4 s."""
    talk = soundfile.read(evaluation_set("panels", REPORTING_SEEDS[0]) / "calm-a.wav", 160_000)[0]
    jingle = soundfile.read(query_file())[0]
    talk[64_000 : 64_000 + len(jingle)] = jingle
    return write(folder / "clip.wav", talk)


def studio_hour(suffix):
    """One hour of 48 kHz stereo."""
    wav = end_to_end(SETS / "studio-hour.wav", [long_recording(1)], 1, 48_000, 2)
    if not (path := wav.with_suffix(f".{suffix}")).exists():
        sound, rate = soundfile.read(wav, dtype="float32")
        encode(path.with_stem("draft"), sound, rate, "libmp3lame", bit_rate=128_000).rename(path)
    return path


def earmark(*arguments):
    forget_results()
    return run_measured([*EARMARK, *arguments])


def decode_only(path):
    with av.open(path) as container:
        resampler = av.AudioResampler("flt", "mono", 16_000)
        for frame in container.decode(audio=0):
            resampler.resample(frame)


def indexing():
    for suffix in "wav", "mp3":
        path = studio_hour(suffix)
        report(
            f"Peer: PyAV decodes an hour of 48 kHz stereo {suffix}, no more",
            seconds_for(lambda p=path: decode_only(p)),
            "s",
        )
        times = []
        for _ in range(3):
            with empty_cache() as cache:
                times.append(earmark("index", path)[0])
                size = sum(file.stat().st_size for file in cache.rglob("*.index")) / 1e6
        report(f"index, an hour of 48 kHz stereo {suffix}", np.median(times), "s")
    report("Index of an hour", size, "MB", at_most=50)


def commands(recording, query, model, out):
    return {
        "index": ["index", recording],
        "find": ["find", recording, "-q", query, "-o", out / "hits.csv"],
        "convert": ["convert", out / "hits.csv", "-o", out / "hits.json"],
        "discover": ["discover", recording, "-o", out / "repeats.csv"],
        "segment": ["segment", recording, "-o", out / "turns.rttm"],
        "evaluate": ["evaluate", out / "turns.rttm", out / "turns.rttm"],
        "similarity": ["similarity", recording, "-o", out / "matrix.npy"],
        "classify": ["classify", recording, "--model", model, "--detect", "-o", out / "sounds.csv"],
    }


def main():
    query = query_file()
    helped = seconds_for(lambda: subprocess.run([*EARMARK, "--help"], capture_output=True, check=True), 5)
    report("earmark --help", helped, "s", at_most=0.3)
    indexing()
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch)
        clip, model = short_clip(out), out / "sounds.model"
        training = ["train", training_folder(), "-o", model]

        # With no compiled kernels, as after installing.
        os.environ["NUMBA_CACHE_DIR"] = str(out / "compiled")
        with empty_cache():
            for name, arguments in ({"train": training} | commands(clip, query, model, out)).items():
                report(f"{name}, first run after installing", earmark(*arguments)[0], "s")
        report("train, an ESC-10 fold", earmark(*training)[0], "s")
        for name, arguments in commands(clip, query, model, out).items():
            with empty_cache():
                took = earmark(*arguments)[0]
            report(f"{name}, a new 10 s clip", took, "s", at_most=1.5 if name == "find" else None)
        for hours in 1, 10, 24:
            with empty_cache():
                for name, arguments in commands(long_recording(hours), query, model, out).items():
                    bounded = name in ("index", "find", "segment")
                    if hours < 24 or bounded:
                        took, memory = earmark(*arguments)
                        report(f"{name}, one {hours} h recording", took, "s")
                        report(
                            f"{name}, one {hours} h recording",
                            memory,
                            "MB",
                            at_most=1000 if bounded else None,
                        )


if __name__ == "__main__":
    main()
