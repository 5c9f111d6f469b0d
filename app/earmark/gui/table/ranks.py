"""Numbers that put texts in their natural order, so that they can be sorted as arrays."""

from bisect import bisect
from collections.abc import Sequence
from itertools import count, filterfalse

import numpy as np

from earmark.model.ordering import natural_keys, natural_order

# Up to this many new texts are slipped in among the others; for more, all are sorted anew.
_FEW = 40


class Ranks:
    """For a list of distinct `texts` that only ever grows. The empty text gets NaN.

    A few new texts take numbers between their neighbours', so that the others stay valid. `renumbered` counts
    the times that they did not.
    """

    def __init__(self, texts: list[str]) -> None:
        self.texts = texts
        self.renumbered = 0
        self._places: dict[str, int] = {}
        self._order: list[int] = []
        self._numbers = np.empty(0)
        self._blank: list[int] = []

    def at(self, places: np.ndarray) -> np.ndarray:
        """Of the texts at these places in the list."""
        new = range(len(self._numbers), len(self.texts))
        self._blank += [self.texts.index("", new.start)] if "" in self.texts[new.start :] else []
        if len(new) > _FEW or not all(map(self._insert, new)):
            self._order = natural_order(self.texts)
            self._numbers = np.empty(len(self.texts))
            self._numbers[self._order] = np.arange(len(self.texts))
            self.renumbered += 1
        return np.where(np.isin(places, self._blank), np.nan, self._numbers[places])

    def of(self, texts: Sequence[str]) -> np.ndarray:
        """For a list that nobody else adds to."""
        new = list(filterfalse(self._places.__contains__, dict.fromkeys(texts)))
        self._places.update(zip(new, count(len(self.texts))))
        self.texts += new
        return self.at(np.fromiter(map(self._places.__getitem__, texts), np.intp, len(texts)))

    def _insert(self, new: int) -> bool:
        order, numbers = self._order, self._numbers
        place = bisect(order, self._key(new), key=self._key)
        below = numbers[order[place - 1]] if place else numbers[order[0]] - 2 if order else 0
        above = numbers[order[place]] if place < len(order) else below + 2
        order.insert(place, new)
        self._numbers = np.append(numbers, (below + above) / 2)
        return above - below > 1e-3

    def _key(self, place: int) -> list[str]:
        return natural_keys([self.texts[place]])
