"""AdaGrad with averaged weights. It suits sparse features, and Thinc has none."""

from typing import Any

import numpy as np
from thinc.api import Optimizer


class AdaGrad(Optimizer):
    """An optimizer that gives each weight a step size of its own, and keeps their averages."""

    def __init__(self, learn_rate: float, initial_sum: float) -> None:
        super().__init__(learn_rate, L2=0.0, grad_clip=0.0, eps=initial_sum, use_averages=True)

    def __call__(self, key: Any, weights: Any, gradient: Any, *, lr_scale: float = 1.0) -> Any:
        assert self.averages is not None
        if key not in self.mom2:
            self.mom2[key] = np.full_like(weights, self.eps)
            self.averages[key] = weights.copy()
        self.nr_update[key] += 1
        squares: Any = self.mom2[key]
        average: Any = self.averages[key]
        # Step t counts t times, so that the first rough weights fade. The average is of the weights
        # before each step: `spacy train` scores it after one step, and calls that step 0.
        scratch = weights - average
        scratch *= 2 / (self.nr_update[key] + 1)
        average += scratch
        np.square(gradient, out=scratch)
        squares += scratch
        gradient /= np.sqrt(squares, out=scratch)
        gradient *= lr_scale * self.learn_rate
        weights -= gradient
        gradient.fill(0)
        return weights, gradient
