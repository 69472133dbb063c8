"""Learning what each kind of work costs, from how much of each was done in each stretch of time."""

import numpy as np
from scipy.optimize import nnls

from lab.run.timing.work import Batch, Work

_FIRST_WINDOW_SECONDS = 0.25
_LONGEST_WINDOW_SECONDS = 100
_MOST_WINDOWS = 32
"""So about the last hour counts, and a machine that has slowed down is believed."""
_LEAST_SILENCE_SECONDS = 120
_SILENCE_IN_STRETCHES = 20
_NOISE = 0.15
"""Of one window's time, against a prior in which each cost may be off by its own size."""


def assumed_costs(batch: Batch | None) -> Work:
    """In written tokens. Only their proportions matter, and only until the windows tell the kinds of work apart."""
    return np.array([0.4, 1, batch.slots / 6 if batch else 0, 1e-4])


class CostFit:
    """Non-negative ridge regression of time on work, scaled to account for all the time that has passed."""

    def __init__(self, prior: Work) -> None:
        self._prior = prior
        self._stretches, self._usual_stretch = 0, 0.0
        self._window = _FIRST_WINDOW_SECONDS
        self._windows = [np.zeros(1 + len(prior))]

    @property
    def seconds(self) -> float:
        return float(sum(window[0] for window in self._windows))

    def add(self, seconds: float, work: Work) -> None:
        """A long silence is a server that was down, or a process that was suspended, and no cost of the work."""
        if self._stretches >= _SILENCE_IN_STRETCHES:
            seconds = min(seconds, max(_LEAST_SILENCE_SECONDS, _SILENCE_IN_STRETCHES * self._usual_stretch))
        self._stretches += 1
        self._usual_stretch += (seconds - self._usual_stretch) / self._stretches
        if self._windows[-1][0] >= self._window:
            self._windows.append(np.zeros_like(self._windows[0]))
        self._windows[-1] += (seconds, *work)
        if len(self._windows) <= _MOST_WINDOWS:
            return
        if self._window < _LONGEST_WINDOW_SECONDS:
            self._window *= 2
            self._windows = [np.sum(self._windows[n : n + 2], axis=0) for n in range(0, len(self._windows), 2)]
        else:
            del self._windows[0]

    def fitted(self) -> Work | None:
        """Seconds for a unit of each kind. None until some work has taken some time."""
        windows = np.array(self._windows)
        seconds, work = windows[:, 0], windows[:, 1:]
        if not (seconds.sum() > 0 and (work @ self._prior).sum() > 0):
            return None
        prior = self._prior * seconds.sum() / (work @ self._prior).sum()
        noise, ridge = _NOISE * seconds.mean(), np.eye(len(prior))
        known = np.concatenate([seconds / noise, ridge.diagonal()])
        factors, _ = nnls(np.vstack([work * prior / noise, ridge]), known, maxiter=1_000)
        costs: Work = prior * factors * seconds.sum() / (work @ (prior * factors)).sum()
        return costs
