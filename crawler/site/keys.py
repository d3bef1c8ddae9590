"""Which address a link means, when several go by the same key. The crawl and the web server both ask here."""

from typing import NamedTuple, Self

import numpy as np

from crawler.base.arrays import Array, digests, find, ranges, starts_run
from crawler.urls import fallback_keys

UNKNOWN = -1


class KeyTable(NamedTuple):
    """The sorted digests of keys (see `crawler.urls`), each with the owner that has the surest claim."""

    keys: Array
    owners: Array

    @classmethod
    def of(cls, keys: Array, counts: Array, owners: Array, is_page: Array) -> Self:
        """Each owner in turn claims the next `counts` of the `keys`, its surest first."""
        # An earlier key is surer than a later one, and of two equally early ones a page's is.
        doubt = 2 * ranges(np.zeros_like(counts), counts) + ~is_page.repeat(counts)
        owners = owners.astype(np.int32).repeat(counts)
        order = np.lexsort((owners, doubt.astype(np.uint8), keys))
        order = order[starts_run(keys[order])]
        return cls(keys[order], owners[order])

    def look_up(self, targets: list[str]) -> Array:
        """The owner that each link's target leads to, or `UNKNOWN`."""
        found = self._first_known(targets)
        missed = [number for number in np.flatnonzero(found == UNKNOWN).tolist() if targets[number]]
        found[missed] = self._first_known(["\n".join(fallback_keys(targets[number])) for number in missed])
        return found

    def _first_known(self, targets: list[str]) -> Array:
        """For each target, the owner of the first of its keys that has one."""
        found = np.full(len(targets), UNKNOWN, np.int32)
        if targets:
            places = find(self.keys, digests("\n".join(targets).split("\n")))
            target = np.arange(len(targets)).repeat([keys.count("\n") + 1 for keys in targets])
            known = np.flatnonzero(places >= 0)
            known = known[starts_run(target[known])]
            found[target[known]] = self.owners[places[known]]
        return found
