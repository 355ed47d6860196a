"""Positions in the plane for points of which only the distances are known."""

import numpy as np
from numpy.typing import NDArray


def embedded(distances: NDArray[np.float64]) -> NDArray[np.float64]:
    """Classical scaling from some landmarks, then rounds of stress majorisation (de Leeuw, 1977)."""
    count = len(distances)
    wanted = np.abs(distances + distances.T)
    wanted /= wanted.max() or 1
    # No two points may hide each other.
    wanted = np.maximum(wanted, 0.3 / np.sqrt(count))
    np.fill_diagonal(wanted, 0)
    squares = wanted[:, :: count // 200 + 1] ** 2
    centred = squares - squares.mean(axis=0) - squares.mean(axis=1, keepdims=True) + squares.mean()
    points = np.random.default_rng(0).normal(0, 1e-3, (count, 2))
    points[:, :count] += np.linalg.svd(centred, full_matrices=False)[0][:, :2]
    for _ in range(min(200, 10**8 // count**2)):
        pulls = wanted / np.maximum(np.hypot(*(axis[:, None] - axis for axis in points.T)), 1e-9)
        points = (pulls.sum(axis=1, keepdims=True) * points - pulls @ points) / count
    return points
