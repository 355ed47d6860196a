"""Whether chains have converged: rank-normalised split R-hat, and the bulk effective sample size.

Both follow Vehtari, Gelman, Simpson, Carpenter and Bürkner (2021), as Stan and ArviZ do. Each chain is cut in two, so
that a drift shows as disagreement, and draws are replaced by the normal scores of their ranks.
"""

import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Draws = NDArray[np.float64]

MAX_R_HAT = 1.01
MIN_ESS_PER_CHAIN = 100
_LEAST_DRAWS = 4
# `doubt` runs unasked, so of a large array it looks at about this many entries and draws, evenly spread.
_ENTRIES, _DRAWS = 8, 20_000


class ConvergenceWarning(UserWarning):
    """A run's draws may not yet follow its law."""


def effective_sample_size(draws: ArrayLike) -> Any:
    """How many independent draws these are worth. The axes are (chain, draw, ...); further ones are kept."""
    return _for_each_entry(_effective_size, draws)


def r_hat(draws: ArrayLike) -> Any:
    """How much wider all the chains are together than each alone. NaN if all draws are equal."""
    return _for_each_entry(_r_hat, draws)


def doubt(draws: Mapping[str, NDArray[Any]]) -> str | None:
    """The first sign that these draws have not converged, or None."""
    for name, values in draws.items():
        chains, count = values.shape[:2]
        if count < MIN_ESS_PER_CHAIN:
            return f"{count} draws a chain are too few to judge"
        entries = values.reshape(chains, count, -1)[:, :: count // _DRAWS | 1]
        for place in np.linspace(0, entries.shape[2] - 1, min(entries.shape[2], _ENTRIES), dtype=int):
            label = name + (str(list(map(int, np.unravel_index(place, values.shape[2:])))) if values.ndim > 2 else "")
            if (spread := r_hat(entries[:, :, place])) > MAX_R_HAT:
                return f"R-hat for {label} is {spread:.3f}, above {MAX_R_HAT}"
            if (size := effective_sample_size(entries[:, :, place])) < MIN_ESS_PER_CHAIN * chains:
                return f"the effective sample size for {label} is {size:.0f}, under {MIN_ESS_PER_CHAIN} a chain"
    return None


def _for_each_entry(statistic: Callable[[Draws], float], draws: ArrayLike) -> Any:
    values = np.atleast_2d(draws)
    if values.dtype.kind not in "biuf":
        raise ValueError("draws must be real numbers, with the axes (chain, draw, ...)")
    results, half = np.full(values.shape[2:], np.nan), values.shape[1] // 2
    for entry in np.ndindex(results.shape) if values.shape[1] >= _LEAST_DRAWS else ():
        chains = values[:, :, *entry].astype(np.float64)
        if not np.isnan(chains).any():
            results[entry] = statistic(np.vstack([chains[:, :half], chains[:, -half:]]))
    return results if results.ndim else float(results)


def _normal_scores(halves: Draws) -> Draws:
    from scipy.special import ndtri

    _, places, ties = np.unique(halves, return_inverse=True, return_counts=True)
    ranks = np.cumsum(ties) - (ties - 1) / 2
    return np.reshape(ndtri((ranks - 3 / 8) / (halves.size + 1 / 4))[places], halves.shape)


def _r_hat(halves: Draws) -> float:
    """The worse of R-hat for the draws and for their distances from the median, which notices unequal spreads."""
    return float(np.fmax(_plain_r_hat(halves), _plain_r_hat(np.abs(halves - np.median(halves)))))


def _plain_r_hat(halves: Draws) -> float:
    if not np.ptp(halves, axis=1).any():
        return math.inf if np.ptp(halves) else math.nan
    scores = _normal_scores(halves)
    within, between = scores.var(axis=1, ddof=1).mean(), scores.mean(axis=1).var(ddof=1)
    return math.sqrt(between / within + 1 - 1 / scores.shape[1])


def _effective_size(halves: Draws) -> float:
    if not np.ptp(halves):
        return float(halves.size)
    scores, count = _normal_scores(halves), halves.shape[1]
    means, padded = scores.mean(axis=1, keepdims=True), 1 << (2 * count - 1).bit_length()
    power = (np.abs(np.fft.rfft(scores - means, padded)) ** 2).mean(axis=0)
    covariances = np.fft.irfft(power, padded)[:count] / count
    within = covariances[0] * count / (count - 1)
    correlations = 1 - (within - covariances) / (covariances[0] + means.var(ddof=1))
    correlations[0] = 1
    # Geyer (1992): the sums of successive pairs are positive and falling until noise takes over.
    pairs = correlations[: 2 * max((count - 1) // 2, 1)].reshape(-1, 2).sum(axis=1)
    last = int(np.argmax(np.append(pairs[:-1], 0) <= 0))
    tail = correlations[2 * last] if pairs[last] >= 0 else max(correlations[2 * last], 0)
    time = 2 * np.minimum.accumulate(pairs[:last]).sum() - 1 + tail
    return float(halves.size / max(time, 1 / math.log10(halves.size)))
