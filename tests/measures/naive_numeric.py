"""The series, vector and point-set measures' definitions, written the slow and obvious way."""

import math
import statistics
from fractions import Fraction

import numpy as np


def _points(measure, series):
    points = np.reshape(series, (len(series), -1)).astype(float)
    if measure.z_normalize:
        spread = np.where(np.ptp(points, axis=0) > 0, points.std(axis=0), np.inf)
        points = (points - points.mean(axis=0)) / spread
    if type(measure).__name__ == "DerivativeDTW" or getattr(measure, "derivative", False):
        before, now, after = points[:-2], points[1:-1], points[2:]
        points = (now - before + (after - before) / 2) / 2
    return points


def _last_cell(measure, x, y, cost, pick):
    x, y = sorted((_points(measure, x), _points(measure, y)), key=len)
    n, m = len(x), len(y)
    radius = m if measure.radius is None else measure.radius
    if measure.window is not None:
        radius = math.ceil(Fraction(str(measure.window)) * m)
    table = {(-1, -1): 0.0}
    for i in range(n):
        for j in range(max(0, i - radius), min(m, i + radius + m - n + 1)):
            steps = [table[s] for s in ((i - 1, j), (i, j - 1), (i - 1, j - 1)) if s in table]
            table[i, j] = cost(math.dist(x[i], y[j]), abs(i - j) - m / 2) + pick(steps)
    return table[n - 1, m - 1]


def dtw(measure, x, y):
    power = 2 if measure.cost == "squared" else 1

    def cost(apart, phase):
        return apart**power / (1 + math.exp(-measure.g * phase) if hasattr(measure, "g") else 1)

    return _last_cell(measure, x, y, cost, min) ** (1 / power)


def _divergence(measure, x, y, cost):
    def soft_minimum(values):
        return min(values) - math.log(sum(math.exp(min(values) - value) for value in values))

    both, first, second = (
        _last_cell(measure, *p, cost, soft_minimum) for p in [(x, y), (x, x), (y, y)]
    )
    return both - (first + second) / 2


def soft_dtw(measure, x, y):
    return measure.gamma * _divergence(measure, x, y, lambda apart, _: apart**2 / measure.gamma)


def global_alignment(measure, x, y):
    def cost(apart, _):
        half_square = apart**2 / (2 * measure.sigma**2)
        return half_square + math.log(2 - math.exp(-half_square))

    return math.exp(-_divergence(measure, x, y, cost))


def norm(p, x, y):
    apart = [abs(a - b) for a, b in zip(x, y, strict=True)]
    return max(apart) if p == math.inf else sum(d**p for d in apart) ** (1 / p)


def dot(x, y):
    return math.fsum(a * b for a, b in zip(x, y, strict=True))


def cosine_distance(x, y):
    return 1 - dot(x, y) / math.sqrt(dot(x, x) * dot(y, y))


def mahalanobis(covariance, x, y):
    apart = np.subtract(x, y)
    return math.sqrt(max(0, apart @ np.linalg.pinv(covariance, rcond=1e-12) @ apart))


def link(name, distance, x, y):
    table = [[distance(a, b) for b in y] for a in x]
    every = [value for row in table for value in row]
    if name == "Hausdorff":
        return max(map(min, [*table, *zip(*table, strict=True)]))
    if name == "CentroidLink":
        return distance(np.mean(x, axis=0), np.mean(y, axis=0))
    return {"SingleLink": min, "CompleteLink": max, "AverageLink": statistics.fmean}[name](every)
