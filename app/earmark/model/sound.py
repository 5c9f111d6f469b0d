"""Where sound comes from: a file's track, or samples that are kept."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import numpy as np

RATES = range(1_000, 768_001)
MEDIA_EXTENSIONS = frozenset(
    ".3gp .aac .ac3 .aif .aifc .aiff .amr .ape .au .avi .bwf .caf .dts .eac3 .flac .flv .m2ts .m4a .m4b "  # noqa: SIM905
    ".m4v .mka .mkv .mov .mp1 .mp2 .mp3 .mp4 .mpa .mpeg .mpg .mts .mxf .oga .ogg .ogv .opus .rf64 .sph .ts "
    ".vob .w64 .wav .wave .webm .wma .wmv .wv".split()
)


def without_extension(name: str) -> str:
    """Only a recording's extension goes, so that a name such as `ES2004a.Mix-Headset` stays whole."""
    stem, dot, extension = name.rpartition(".")
    return stem if stem and dot + extension.lower() in MEDIA_EXTENSIONS else name


def is_media(name: str) -> bool:
    return without_extension(name) != name


@dataclass(frozen=True, slots=True)
class Source:
    """One track of a file, and one of its channels or, for None, their mix. Both count from 1."""

    path: Path
    track: int = 1
    channel: int | None = None


@dataclass(frozen=True, slots=True, eq=False)
class Jingle:
    """A named query: mono float32 `samples` at `rate`. The API also takes integers, and several channels."""

    name: str
    samples: "np.ndarray"
    rate: int

    @property
    def length_seconds(self) -> float:
        return len(self.samples) / self.rate
