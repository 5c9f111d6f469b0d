"""Where sound comes from: a file's track, or samples that are kept."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import numpy as np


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
