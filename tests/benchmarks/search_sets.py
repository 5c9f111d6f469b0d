"""Sets for the search beyond `news` itself: other jingles, other formats and other lengths."""

import shutil
from argparse import Namespace
from contextlib import contextmanager

import numpy as np
import soundfile

from earmark.analysis.threads import spread
from tests.benchmarks import make_sets
from tests.benchmarks.harness import SETS
from tests.benchmarks.joining import end_to_end
from tests.support import CORPUS, encode
from tests.training.lookalikes import HELD_OUT

HOURS = 4


@contextmanager
def _building(folder):
    draft = folder.with_name(f"{folder.name}.draft")
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir(parents=True)
    yield draft
    draft.rename(folder)


def news_of(name, clips, seed):
    """A `news` set whose jingles and decoys are what `clips()` names."""
    folder = SETS / "search" / f"{name}-{seed}"
    if not folder.is_dir():
        with _building(folder) as draft:
            for label, samples in clips().items():
                make_sets.save(draft / "clips" / f"{label}.wav", make_sets.at_level(samples, 0.05))
            settings = Namespace(speech=CORPUS / "speech", jingles=draft / "clips", hours=HOURS)
            make_sets.make_news(draft, settings, np.random.default_rng(seed))
    return folder


def _loaded(paths):
    return {path.stem: make_sets.load(path) for path in sorted(paths)}


def held_out_jingles():
    """Jingles that the search's networks never saw."""
    return _loaded(path for path in CORPUS.glob("jingles/*") if path.name.startswith(HELD_OUT))


def meeting_phrases():
    """Real speech in a real room, by a few people whom the networks never heard."""
    talk = make_sets.load(CORPUS / "meetings" / "ES2004a_948s.flac")
    long_enough = [phrase for phrase in make_sets.phrases(talk) if len(phrase) > make_sets.RATE]
    return {f"phrase-{number}": phrase for number, phrase in enumerate(long_enough[:60])}


def spoken_idents(folder):
    """Three synthetic announcers, each with similar words and two takes of all of them."""
    from tests.benchmarks.idents import speak_idents

    if not folder.is_dir():
        with _building(folder) as draft:
            speak_idents(draft, ["Harbour Radio", "Radio Seven", "Metro One"])
    return _loaded(folder.iterdir())


def every_other_jingle(first):
    """Half of the jingles. The other half are the same instruments' other tunes."""
    return _loaded(sorted(CORPUS.glob("jingles/*"))[first::2])


def as_mp3(news):
    folder = news / "recordings-mp3"
    if not folder.is_dir():
        with _building(folder) as draft:

            def convert(path):
                samples, rate = soundfile.read(path, dtype="float32")
                encode(draft / f"{path.stem}.mp3", samples, rate, "mp3", bit_rate=48_000)

            spread(convert, (news / "recordings").iterdir())
    return folder


def one_hour(news):
    """The set's first hour as one recording."""
    return end_to_end(news / "hour" / "hour.wav", sorted(news.glob("recordings/*")), 1)
