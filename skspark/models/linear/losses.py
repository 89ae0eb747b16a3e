"""What a row costs, given its margins. Each function is a `RowLoss`."""

import numpy as np

_LARGEST_EXPONENT = 700.0


def binomial_loss(
    margins: np.ndarray, signs: np.ndarray, weights: np.ndarray
) -> tuple[float, np.ndarray]:
    """The log-loss of two classes, whose labels are -1 and 1."""
    log_odds_against = -signs * margins
    odds = np.exp(np.minimum(log_odds_against, _LARGEST_EXPONENT))
    losses = np.maximum(np.log1p(odds), log_odds_against)  # the latter where the odds were capped
    odds /= -1 - odds
    odds *= signs * weights
    return _weighted_sum(losses, weights), odds


def multinomial_loss(
    margins: np.ndarray, classes: np.ndarray, weights: np.ndarray
) -> tuple[float, np.ndarray]:
    """The log-loss of a softmax. As in Spark, it is infinite where a probability underflows."""
    margins -= margins.max(axis=0)
    shares = np.exp(margins, out=margins)
    shares *= 1 / shares.sum(axis=0)
    cells, true_cells = shares.reshape(-1), classes * len(classes) + np.arange(len(classes))
    loss = -_weighted_sum(np.log(cells[true_cells]), weights)
    shares *= weights
    cells[true_cells] -= weights
    return loss, shares


def hinge_loss(
    margins: np.ndarray, signs: np.ndarray, weights: np.ndarray
) -> tuple[float, np.ndarray]:
    """How far the margin falls short of 1, on the side of a label that is -1 or 1."""
    shortfalls = 1 - signs * margins
    active_weights = weights * (shortfalls > 0)
    return _weighted_sum(shortfalls, active_weights), -signs * active_weights


def squared_loss(
    margins: np.ndarray, labels: np.ndarray, weights: np.ndarray
) -> tuple[float, np.ndarray]:
    """Half the squared error."""
    margins -= labels
    slopes = margins * weights
    return _weighted_sum(margins, slopes) / 2, slopes


def huber_loss(
    margins: np.ndarray, labels: np.ndarray, weights: np.ndarray, *, scale: float, epsilon: float
) -> tuple[np.ndarray, np.ndarray]:
    """Huber's loss with a fitted scale (Owen, 2007). Its slope in the scale comes with its sum."""
    errors = margins - labels
    capped = np.clip(errors / scale, -epsilon, epsilon)
    slopes = capped * weights
    by_scale = (weights.sum() - _weighted_sum(capped, slopes)) / 2
    return np.array([scale * by_scale + _weighted_sum(errors, slopes), by_scale]), slopes


def _weighted_sum(values: np.ndarray, weights: np.ndarray) -> float:
    return np.einsum("i,i", values.ravel(), weights.ravel())  # BLAS would start its own threads
