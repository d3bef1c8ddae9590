"""A faster way to PageRank than walking: solve the linear system behind it, roughly, and refine.

SciPy's solvers take their dot products from BLAS, whose rounding depends on the number of cores.
"""

from collections.abc import Callable

import numpy as np

from crawler.base.arrays import Array

_PATIENCE = 20  # steps without a better residual


def bicgstab(apply: Callable[[Array], Array], wanted: Array, goal: float, limit: int) -> tuple[Array, int]:
    """An x for which `apply(x)` is within `goal` of `wanted` (in L1), and the number of calls to `apply`.

    The method can break down, or believe in a wrong answer, so the caller must check what it gets.
    """
    # All in place: at a million pages, fresh vectors would cost as much as `apply` does.
    residual, direction, scratch = wanted.copy(), wanted.copy(), np.empty_like(wanted)
    solution, best = np.zeros_like(wanted), np.zeros_like(wanted)

    def add(vector: Array, factor: np.float64, other: Array) -> None:
        vector += np.multiply(other, factor, out=scratch)

    least, rho = np.abs(wanted).sum(), _dot(wanted, wanted)
    calls = best_calls = 0
    with np.errstate(all="ignore"):  # a breakdown gives NaN, which is never the best
        while least > goal and calls < min(limit, best_calls + _PATIENCE):
            moved = apply(direction)
            alpha = rho / _dot(wanted, moved)
            add(solution, alpha, direction)
            add(residual, -alpha, moved)
            pushed = apply(residual)
            omega = _dot(pushed, residual) / (_dot(pushed, pushed) or 1)
            add(solution, omega, residual)
            add(residual, -omega, pushed)
            previous, rho = rho, _dot(wanted, residual)
            add(direction, -omega, moved)
            direction *= rho / previous * alpha / omega
            direction += residual
            calls += 2
            if (size := np.abs(residual, out=scratch).sum()) < least:
                best[:], least, best_calls = solution, size, calls
    return best, calls


def _dot(left: Array, right: Array) -> np.float64:
    return np.float64(np.einsum("i,i", left, right))
