"""The small least-squares models by which the audit judges steps."""

import numpy as np

MOST_FEATURES = 32
RIDGE = 1e-7


def varying_columns(rows: np.ndarray) -> np.ndarray:
    """The first few that change."""
    return np.flatnonzero(rows.std(axis=0) > 1e-6 * np.abs(rows).max(axis=0))[:MOST_FEATURES]


def standardized(rows: np.ndarray) -> np.ndarray:
    return (rows - rows.mean(axis=0)) / (rows.std(axis=0) + 1e-30)


def with_bias(*inputs: np.ndarray) -> np.ndarray:
    return np.hstack([*inputs, np.ones((len(inputs[0]), 1), inputs[0].dtype)])


def fit(inputs: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """The weights, for inputs of about unit size."""
    gram = inputs.T @ inputs + RIDGE * len(inputs) * np.eye(inputs.shape[1])
    return np.linalg.solve(gram, inputs.T @ targets)


def residuals(inputs: np.ndarray, targets: np.ndarray) -> np.ndarray:
    return targets - inputs @ fit(inputs, targets)
