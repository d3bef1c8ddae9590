"""Fits a discrete power law to the tail of a degree distribution, by maximum likelihood.

From the cut-off on, P(k) = k^-exponent / zeta(exponent, cut-off). The cut-off is the degree that brings
the fitted tail closest to the observed one, by the Kolmogorov-Smirnov distance.
"""

from dataclasses import dataclass

import numpy as np

from crawler.base.arrays import Array

_MIN_TAIL = 10  # pages
_MIN_DEGREES = 3  # distinct ones in a tail: some curve passes through any two
_EXPONENTS = (1.001, 20.0)
_NARROWINGS = 50  # each leaves two thirds of the interval


@dataclass(frozen=True)
class PowerLaw:
    exponent: float
    error: float  # the exponent's standard error
    cutoff: int  # the least degree that the law describes
    tail: int  # the pages with that degree or more
    distance: float  # Kolmogorov-Smirnov: 0 is a perfect fit

    def pages_from(self, degrees: Array) -> Array:
        """How many pages should have each of these degrees or more."""
        return self.tail * _share_from(degrees, self.exponent, self.cutoff)


def fit_power_law(degrees: Array) -> PowerLaw | None:
    """None if there are too few pages with links, or too few different degrees, to fit anything."""
    values, counts = np.unique(degrees[degrees > 0].astype(np.float64), return_counts=True)
    tails = counts[::-1].cumsum()[::-1]
    candidates = min(int(np.count_nonzero(tails >= _MIN_TAIL)), len(values) - _MIN_DEGREES + 1)
    if candidates <= 0:
        return None
    mean_logs = (counts * np.log(values))[::-1].cumsum()[::-1] / tails
    exponents = _likeliest(values[:candidates], mean_logs[:candidates])

    def fit(place: int) -> PowerLaw:
        exponent, cutoff, tail = float(exponents[place]), int(values[place]), int(tails[place])
        # The gap between two staircases is widest just before or just after a step.
        edges = np.concatenate([values[place:], values[place:] + 1])
        observed = np.concatenate([tails[place:], tails[place:] - counts[place:]]) / tail
        distance = float(np.abs(observed - _share_from(edges, exponent, cutoff)).max())
        return PowerLaw(exponent, (exponent - 1) / tail**0.5, cutoff, tail, distance)

    return min(map(fit, range(candidates)), key=lambda law: law.distance)


def _likeliest(cutoffs: Array, mean_logs: Array) -> Array:
    """The exponent for every cut-off at once, by ternary search: the log-likelihood is concave."""
    low, high = (np.full(len(cutoffs), bound) for bound in _EXPONENTS)
    for _ in range(_NARROWINGS):
        thirds = np.array([2 * low + high, low + 2 * high]) / 3
        left, right = -thirds * mean_logs - np.log(_zeta(thirds, cutoffs))
        low, high = np.where(left < right, thirds[0], low), np.where(left < right, high, thirds[1])
    return low


def _share_from(degrees: Array, exponent: float, cutoff: int) -> Array:
    share: Array = _zeta(exponent, degrees) / _zeta(exponent, cutoff)
    return share


def _zeta(exponent: Array | float, start: Array | int) -> Array:
    from scipy.special import zeta  # slower to load than `rank` and `hits` take

    return np.asarray(zeta(exponent, start))
