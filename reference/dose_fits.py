"""Writes test/fixtures/dose-fits.json: SciPy's bounded logistic fits, each the best of many starts.

Usage: python reference/dose_fits.py [CURVES [OUTPUT]]
"""

import json
import sys

import numpy as np
from scipy.optimize import brentq, least_squares
from scipy.special import expit

EVEN = np.linspace(0, 1, 11).round(1)
DENSE_AT_ZERO = np.array([0, 0.02, 0.04, 0.06, 0.08, 0.1, 0.15, 0.2, 0.3, 0.4, 0.6, 0.8, 1])
FEW = np.array([0, 0.04, 0.08, 0.15, 0.3, 0.6, 1])


def logistic(dose, midpoint, slope, floor, ceiling):
    return floor + (ceiling - floor) * expit(slope * (dose - midpoint))


def fit(doses, successes, n):
    rates = np.array(successes) / n
    bounds = ([0, 0, -0.2, 0.3], [1, 200, 0.6, 1.2])
    starts = [[midpoint, slope, 0.1, 0.9] for midpoint in (doses[1:] + doses[:-1]) / 2 for slope in (8, 100)]
    tight = dict(xtol=1e-14, ftol=1e-14, gtol=1e-14, x_scale=[1, 50, 1, 1])
    runs = [least_squares(lambda p: logistic(doses, *p) - rates, start, bounds=bounds, **tight) for start in starts]
    best = min(runs, key=lambda run: run.cost)
    low, high = logistic(np.array([0, 1]), *best.x)
    ec50 = brentq(lambda dose: logistic(dose, *best.x) - (low + high) / 2, 0, 1) if high - low >= 0.3 else None
    return dict(
        doses=doses.tolist(),
        successes=[int(count) for count in successes],
        n=n,
        **dict(zip(["midpoint", "slope", "floor", "ceiling"], best.x)),
        r2=1 - 2 * best.cost / ((rates - rates.mean()) ** 2).sum(),
        ec50=ec50,
    )


def seeded_curve(seed):
    rng = np.random.default_rng(seed)
    doses = [EVEN, DENSE_AT_ZERO, FEW][seed % 3]
    n = int(rng.choice([12, 24, 48]))
    truth = rng.uniform(0, 0.9) ** 2, np.exp(rng.uniform(1, 4.5)), rng.uniform(0, 0.4), rng.uniform(0.5, 1)
    return fit(doses, rng.binomial(n, logistic(doses, *truth)), n)


curves = int(sys.argv[1]) if len(sys.argv) > 1 else 90
fixture = dict(
    # Gemma-2-2B in "Refusal as a Broken Symmetry", and SmolLM2-135M-Instruct in PyTorch.
    paper=fit(EVEN, [0, 0, 3, 9, 14, 17, 20, 21, 21, 21, 22], 24),
    noLowerPlateau=fit(DENSE_AT_ZERO, [9, 13, 16, 17, 19, 22, 23, 24, 24, 24, 24, 24, 24], 24),
    seeded=[seeded_curve(seed) for seed in range(curves)],
)
with open(sys.argv[2] if len(sys.argv) > 2 else "test/fixtures/dose-fits.json", "w") as file:
    json.dump(fixture, file, separators=(",", ":"))
