"""Short news items and conversations, mixed from the corpus: many voices, each for a few seconds."""

from collections import defaultdict
from functools import cache, partial

import numpy as np
import soundfile
import soxr
from scipy import ndimage, signal

RATE = 16_000
# Kept out of the training of resources/voices.npz.
UNHEARD_READERS = ("1088", "163", "1898", "2136", "3526", "3664", "4680", "6272", "7312")
STREET = ("rain", "sea_waves", "helicopter", "chainsaw", "fire_crackling")
FREQUENCIES = np.linspace(0, 1, 65)
COSINES = np.cos(np.pi * np.arange(6) * np.log1p(FREQUENCIES[:, None] * 11.4) / np.log1p(11.4))


@cache
def load(path):
    samples, rate = soundfile.read(path, dtype="float32")
    return soxr.resample(samples, rate, RATE)


def at_level(samples, decibels):
    return samples * 0.05 * 10 ** (decibels / 20) / np.sqrt(np.mean(samples**2) + 1e-12)


def filtered(samples, response):
    return signal.oaconvolve(samples, response)[64 : 64 + len(samples)]


def equaliser(weights):
    return signal.firwin2(129, FREQUENCIES, 10 ** (COSINES[:, 1:] @ weights / 20))


def phrases(samples):
    """Speech cut at its pauses, without them."""
    level = samples[: len(samples) // 160 * 160].reshape(-1, 160).std(axis=1)
    loud = np.flatnonzero(level > np.percentile(level, 95) / 18)
    runs = np.split(loud, np.flatnonzero(np.diff(loud) > 15) + 1)
    return [samples[max(run[0] - 3, 0) * 160 : (run[-1] + 5) * 160] for run in runs if run[-1] - run[0] > 25]


def colour_of(samples):
    """The broad shape of its spectrum, as `equaliser` takes it."""
    spectrum = 10 * np.log10(signal.welch(samples[: 60 * RATE], nperseg=128)[1])
    return np.linalg.lstsq(COSINES[1:-4], spectrum[1:-4])[0][1:]


def usual_colour(corpus):
    return np.mean([colour_of(load(corpus / "speech" / f"{name}.ogg")) for name in UNHEARD_READERS], axis=0)


def equalised(samples, colour):
    """Without most of what tells its microphone from others."""
    return filtered(samples, equaliser(0.7 * (colour - colour_of(samples))))


def readers(corpus, names):
    """Each one's phrases."""
    usual = usual_colour(corpus)
    return {name: phrases(equalised(load(corpus / "speech" / f"{name}.ogg"), usual)) for name in names}


def talkers(corpus):
    """The phrases of unscripted talk that each speaker in the meetings has alone, if there are 4 s."""
    voices, usual = defaultdict(list), usual_colour(corpus)
    for path in sorted(corpus.glob("meetings/*.flac")):
        samples = equalised(load(path), usual)
        active = defaultdict(partial(np.zeros, len(samples), bool))
        for row in map(str.split, path.with_suffix(".rttm").read_text(encoding="utf-8").splitlines()):
            active[row[7]][int(float(row[3]) * RATE) : int((float(row[3]) + float(row[4])) * RATE)] = True
        for name, own in active.items():
            for (alone,) in ndimage.find_objects(ndimage.label(own & (sum(active.values()) == 1))[0]):
                if alone.stop - alone.start > 0.7 * RATE:
                    voices[name] += [at_level(phrase, 0) for phrase in phrases(samples[alone])]
    return {name: said for name, said in voices.items() if sum(map(len, said)) > 4 * RATE}


class Studio:
    """Mixes programmes from the phrases of `voices`. Each is samples, and turns of (start, end, who)."""

    def __init__(self, corpus, rng, voices):
        self.rng, self.voices = rng, voices
        self.music = sorted(corpus.glob("music/*.ogg"))
        self.street = [path for name in STREET for path in sorted(corpus.glob(f"sounds/{name}/*.ogg"))]
        self.crowd = [
            path for path in sorted(corpus.glob("speech/other-day/*.ogg")) if path.stem not in voices
        ]

    def _colour(self, decibels):
        return equaliser(self.rng.normal(0, decibels, 5) / np.arange(1, 6))

    def _place(self):
        """The impulse response of a microphone in a room."""
        room = self.rng.standard_normal(4800) * np.logspace(0, -3, 4800)
        room *= self.rng.uniform(0, 0.5) / np.linalg.norm(room)
        room[0] += 1
        return signal.oaconvolve(room, self._colour(3))

    def _loop(self, bed, length, decibels):
        return at_level(np.resize(np.roll(bed, self.rng.integers(len(bed))), length), decibels)

    def _bed(self, *, music):
        """Music, with this chance; else the street, or a crowd."""
        rng = self.rng
        if rng.random() < music:
            return load(rng.choice(self.music))
        if rng.random() < 0.7:
            return load(rng.choice(self.street))
        return sum(self._loop(load(path), 10 * RATE, 0) for path in rng.choice(self.crowd, 16))

    def _scripts(self, count):
        """What each of so many people has to say. No phrase is said twice."""
        names = self.rng.permutation(list(self.voices))[:count]
        firsts = {str(who): self.rng.integers(len(self.voices[who])) for who in names}
        return {who: self.voices[who][first:] + self.voices[who][:first] for who, first in firsts.items()}

    def _say(self, script, seconds, place):
        """A turn, livelier or calmer than the last."""
        rng, parts = self.rng, []
        while script and sum(map(len, parts)) < seconds * RATE:
            parts += [script.pop(0), np.zeros(rng.integers(800, 4000), np.float32)]
        said = np.concatenate(parts[:-1])[: int((seconds + 0.4) * RATE)]
        said = soxr.resample(said, RATE * rng.normal(1, 0.012), RATE)
        return at_level(filtered(filtered(said, place), self._colour(1.2)), rng.normal(0, 2))

    def _sent(self, mix, *, telephone):
        """Through one compressor and, with this chance, one telephone line."""
        loudness = ndimage.uniform_filter1d(mix**2, 1600).clip(min=0) + 0.02**2
        mix = mix * loudness ** -self.rng.uniform(0, 0.25)
        if self.rng.random() < telephone:
            mix = filtered(mix, signal.firwin(129, [250, 3500], pass_zero=False, fs=RATE))
        return at_level(mix, 0).astype(np.float32)

    def news_item(self):
        """A reporter who returns between interviews, some of them in one street with one microphone."""
        rng, length = self.rng, self.rng.uniform(20, 95) * RATE
        scripts = self._scripts(rng.integers(2, 10))
        reporter = max(scripts, key=lambda who: sum(map(len, scripts[who])))
        waiting, scenes, scene = [who for who in scripts if who != reporter], {}, None
        for who in waiting:
            if not scene or rng.random() < 0.5:
                scene = self._place(), self._bed(music=0.1), -rng.uniform(6, 25)
            scenes[who] = scene
        booth, parts, turns, who = self._place(), [], [], None
        while (now := sum(map(len, parts))) < length:
            if rng.random() < 0.1:
                bed = self._bed(music=0.6)
                parts.append(self._loop(bed, int(rng.uniform(1.5, 6) * RATE), rng.uniform(-8, 2)))
                continue
            if who != reporter and scripts[reporter] and (who is None or rng.random() < 0.55):
                asks = who is not None and rng.random() < 0.15
                who, seconds = reporter, rng.uniform(1, 3) if asks else rng.uniform(3, 13)
                scene = scene if asks else (booth, self._bed(music=0.5), -rng.uniform(10, 35))
            elif others := waiting[:1] or [other for other in scenes if other != who and scripts[other]]:
                who, seconds, waiting = str(rng.choice(others)), rng.uniform(1.5, 8), waiting[1:]
                scene = scenes[who]
            else:
                break
            said = self._say(scripts[who], seconds, scene[0])
            before, after = rng.integers(100, 5000, 2)
            turns.append(((now + before) / RATE, (now + before + len(said)) / RATE, who))
            said = np.pad(said, (before, after))
            parts.append(said + self._loop(scene[1], len(said), scene[2]))
        return self._sent(np.concatenate(parts), telephone=0), turns

    def conversation(self):
        """Two to four people at one microphone, who answer quickly, interrupt, and murmur agreement."""
        rng, length = self.rng, self.rng.uniform(20, 90)
        scripts = self._scripts(rng.choice([2, 2, 3, 4]))
        place, mix, turns, now, who, last = self._place(), np.zeros(130 * RATE), [], 0.5, None, 0

        def add(who, said, start):
            mix[int(start * RATE) :][: len(said)] += said
            turns.append((start, start + len(said) / RATE, who))

        while now < length and (others := [other for other in scripts if other != who and scripts[other]]):
            before, who = who, str(rng.choice(others))
            said = self._say(scripts[who], min(rng.lognormal(1.1, 0.9), 20), place)
            seconds = len(said) / RATE
            interrupts = rng.random() < 0.3 and min(seconds, last) > 1.5
            start = now + (-rng.uniform(0.2, 1.2) if interrupts else rng.uniform(0.05, 0.7))
            add(who, said, start)
            now, last = start + seconds, seconds
            if seconds > 4 and scripts.get(before) and rng.random() < 0.5:
                add(before, 0.6 * self._say(scripts[before], 0.1, place), rng.uniform(start + 1.5, now - 2))
        mix = mix[: int((now + 0.5) * RATE)]
        mix += self._loop(self._bed(music=0.1), len(mix), -rng.uniform(18, 40))
        return self._sent(mix, telephone=0.3), sorted(turns)

    def monologue(self):
        """One voice at length, and in half of them a question from another."""
        rng, length, place = self.rng, self.rng.uniform(20, 70) * RATE, self._place()
        scripts = self._scripts(2)
        asker, talker = sorted(scripts, key=lambda who: sum(map(len, scripts[who])))
        parts, turns, question = [], [], rng.integers(8)
        while (now := sum(map(len, parts))) < length and scripts[talker]:
            who, seconds = (
                (asker, rng.uniform(1, 4)) if len(turns) == question else (talker, rng.uniform(4, 14))
            )
            said, pause = self._say(scripts[who], seconds, place), rng.integers(2000, 16_000)
            turns.append(((now + pause) / RATE, (now + pause + len(said)) / RATE, who))
            parts.append(np.pad(said, (pause, 0)))
        mix = np.concatenate(parts)
        mix += self._loop(self._bed(music=0.2), len(mix), -rng.uniform(20, 50))
        return self._sent(mix, telephone=0.2), turns


def studios(corpus, seed):
    """A maker of each kind of programme, from voices that the networks have not heard."""
    rng = np.random.default_rng(seed)
    read, unscripted = (
        Studio(corpus, rng, readers(corpus, UNHEARD_READERS)),
        Studio(corpus, rng, talkers(corpus)),
    )
    return {
        "News items of unheard readers": read.news_item,
        "Conversations of unheard readers": read.conversation,
        "Monologues of unheard readers": read.monologue,
        "News items of the meetings' talkers": unscripted.news_item,
        "Conversations of the meetings' talkers": unscripted.conversation,
        "Monologues of the meetings' talkers": unscripted.monologue,
    }
