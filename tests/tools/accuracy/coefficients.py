#!/usr/bin/python3
"""Derives the polynomials of emu/emit/support/elementary.h, and prints them lowest power first.

Each minimises the largest relative error of the function that it is a part of, by Lawson's
reweighted least squares. Coefficients are rounded one at a time, and the rest fitted again.
"""

import math

import numpy as np

POINTS, ROUNDS = 2000, 200
erf, erfc = np.vectorize(math.erf), np.vectorize(math.erfc)


def minimax(basis, target):
    weights = np.ones(len(target))
    for _ in range(ROUNDS):
        root = np.sqrt(weights)
        found = np.linalg.lstsq(basis * root[:, None], target * root, rcond=None)[0]
        weights *= np.abs(basis @ found - target) + 1e-30
        weights /= weights.sum()
    return found


def fit(name, count, low, high, parts, rounded=np.float32):
    """`parts(x)` gives (whole, known, factor, z), such that whole = known + factor * P(z)."""
    x = low + (high - low) * (1 + np.cos(np.pi * (np.arange(POINTS) + 0.5) / POINTS)) / 2
    whole, known, factor, z = parts(x)
    basis = np.vander(z, count, increasing=True) * (factor / whole)[:, None]
    rest = 1 - known / whole
    texts = []
    for i in range(count):
        coefficient = rounded(minimax(basis[:, i:], rest)[0])
        rest = rest - float(coefficient) * basis[:, i]
        texts.append(str(coefficient) + ("f" if rounded is np.float32 else ""))
    print(f"{name}, within 2^{math.log2(np.abs(rest).max()):.1f}: {', '.join(texts)}")


def odd(function):
    return lambda x: (function(x), x, x**3, x * x)


def scaled_erfc(a):
    u = a / (a + 2)
    return (a + 2) * erfc(a) * np.exp(a * a), 2, u, u


def log2_by_ratio(s):
    return 2 * np.arctanh(s) / math.log(2), 0, s, s * s


LOG2_E = float(np.float32(1 / math.log(2)))
PI = float(np.float32(math.pi))

fit("exp", 5, -0.3467, 0.3467, lambda r: (np.exp(r), 1 + r, r * r, r))
fit("exp2", 6, -0.5, 0.5, lambda r: (2**r, 1, r, r))
fit("log", 9, -0.2929, 0.4143, lambda f: (np.log1p(f), f, f * f, f))
fit("log2", 10, -0.2929, 0.4143, lambda f: (np.log1p(f) / math.log(2), LOG2_E * f, f, f))
fit("sin", 3, 0, 0.79, odd(np.sin))
fit("cos", 4, 0, 0.79, lambda x: (np.cos(x), 1, x * x, x * x))
fit("tan", 6, 0, 0.79, odd(np.tan))
fit("asin", 5, 0, 0.5, odd(np.arcsin))
fit("atan", 8, 0, 1, odd(np.arctan))
fit("tanh", 5, 0, 0.625, odd(np.tanh))
fit("sinh", 3, 0, 1, odd(np.sinh))
fit("sinpi", 4, 0, 0.25, lambda x: (np.sin(np.pi * x), PI * x, x, x * x))
fit("cospi", 4, 0, 0.25, lambda x: (np.cos(np.pi * x), 1, x * x, x * x))
fit("erf", 7, 0, 1, lambda x: (erf(x), x, x, x * x))
fit("erfc", 9, 0, 10.1, scaled_erfc)
fit("pow: log2", 5, 0, 0.1716, log2_by_ratio, float)
fit("pow: exp2", 6, -0.5, 0.5, lambda r: (2**r, 1, r, r), float)
