"""Fits resources/sound-kinds.npz, the weights by which the default recogniser knows speech and music.

They only ever turn a class into "unknown". Half of the voices and pieces of music, the meetings, and ESC-10's
folds 3 to 5 are left out, so that benchmarks have material that these weights have not seen.
"""

import numpy as np
from sklearn.linear_model import Ridge

from earmark.analysis.recognition.clip import SILENCE_DB, Clip
from earmark.analysis.recognition.kernel import KernelClassifier
from earmark.audio.clips import load_clip
from tests.support import CORPUS, RATE, ROOT

SPEECH, MUSIC, NEITHER = (1, 0), (0, 1), (0, 0)


def excerpts(path, count, rng, *, pitches=(1,)):
    samples = {pitch: load_clip(path, round(RATE * pitch)) for pitch in pitches}
    for _ in range(count):
        sound = samples[pitches[rng.integers(len(pitches))]]
        length = min(len(sound), round(rng.uniform(1.5, 5) * RATE))
        first = rng.integers(len(sound) - length + 1)
        yield sound[first : first + length]


def in_a_room(samples, rng):
    from scipy.signal import oaconvolve

    response = rng.standard_normal(RATE // 2) * 10 ** -np.linspace(0, rng.uniform(2, 6), RATE // 2)
    response *= rng.uniform(0, 1.2) / np.linalg.norm(response)
    response[0] += 1
    return oaconvolve(samples, response)[: len(samples)]


def material(rng):
    for path in sorted(CORPUS.glob("speech/*.ogg"))[::2]:
        yield from ((samples, SPEECH) for samples in excerpts(path, 40, rng))
    for path in sorted(CORPUS.glob("music/*.ogg"))[::2]:
        yield from ((samples, MUSIC) for samples in excerpts(path, 50, rng, pitches=(0.7, 1, 1.3)))
    for path in sorted(CORPUS.glob("jingles/*.ogg"))[::2]:
        yield load_clip(path), MUSIC
    for path in sorted(CORPUS.glob("sounds/*/[12]-*.ogg")):
        yield from ((samples, NEITHER) for samples in excerpts(path, 4, rng))


def main():
    rng, textures, kinds = np.random.default_rng(0), [], []
    for samples, kind in material(rng):
        clip = Clip.from_samples(in_a_room(samples, rng) if rng.random() < 0.5 else samples)
        if clip.peak > SILENCE_DB:
            textures += [description.texture for description in KernelClassifier.study(clip)]
            kinds += [kind, kind]
    scale = np.std(textures, axis=0)
    ridge = Ridge(alpha=len(textures) / 2).fit(np.array(textures, float) / scale, kinds)
    np.savez(ROOT / "resources/sound-kinds.npz", weights=(ridge.coef_ / scale).T, offsets=ridge.intercept_)


if __name__ == "__main__":
    main()
