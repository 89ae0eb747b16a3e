"""The folds of Spark's tuners, as scikit-learn splitters."""

from collections.abc import Iterator
from numbers import Integral, Real
from typing import Any, ClassVar, NamedTuple

import numpy as np
from sklearn.model_selection import BaseCrossValidator

from skspark.containers import read_table
from skspark.containers.rows import count_rows
from skspark.evaluation.splitting import uniform_draws
from skspark.exceptions import InputError, ParameterError, require_type
from skspark.jvm.strings import hash_code
from skspark.numerics import require_within

MAX_FOLDS = 10_000


class Folds(NamedTuple):
    """Where each row stands."""

    numbers: np.ndarray
    """The fold that validates on each row. A row with any other number is always trained on."""
    draws: np.ndarray | None
    """The random numbers that decided it, if any did."""

    def rows(self, fold: int) -> tuple[np.ndarray, np.ndarray]:
        """The positions of a fold's training rows and of its validation rows."""
        validates = self.numbers == fold
        return np.flatnonzero(~validates), np.flatnonzero(validates)


class SparkSplitter(BaseCrossValidator):
    """A splitter that draws a number for each row, in the order in which the rows come."""

    default_seed: ClassVar[int]
    """That of the tuner in Scala. PySpark's changes with the process."""
    seed: int | None

    def folds(self, X: Any) -> Folds:
        """Assign the rows of X to folds."""
        raise NotImplementedError

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[tuple[Any, Any]]:
        """Yield the positions of each fold's training and validation rows. Only X is used."""
        return map(self.folds(X).rows, range(self.get_n_splits()))

    def _draws(self, X: Any) -> np.ndarray:
        n_rows = count_rows(X) or read_table(X, one_dimensional=True).n_rows
        return uniform_draws(n_rows, self.default_seed if self.seed is None else self.seed)


class SparkKFold(SparkSplitter):
    """The folds of Spark's ``CrossValidator``, for ``cv=`` in scikit-learn.

    Each row falls into a fold at random and on its own, so the folds differ a little in size.

    Parameters
    ----------
    num_folds : int, default=3
        The number of folds, at least 2.
    seed : int, default=None
        Spark's seed. Without one, the folds are still the same each time.
    fold_col : str, default=None
        A column of X that holds each row's fold, from 0, in place of drawing it.

    Examples
    --------
    >>> from skspark import SparkKFold
    >>> for train, validation in SparkKFold(2, seed=1).split([[0.0]] * 5):
    ...     print(train, validation)
    [0 1 4] [2 3]
    [2 3] [0 1 4]
    """

    default_seed = hash_code("org.apache.spark.ml.tuning.CrossValidator")

    def __init__(
        self, num_folds: int = 3, *, seed: int | None = None, fold_col: str | None = None
    ) -> None:
        self.num_folds, self.seed, self.fold_col = num_folds, seed, fold_col

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        """Return the number of folds."""
        if not isinstance(self.num_folds, Integral) or self.num_folds < 2:
            raise ParameterError(
                f"the number of folds is {self.num_folds!r:.80}. Pass an integer of at least 2."
            )
        require_within(self.num_folds, MAX_FOLDS, "folds", "Ask for fewer.")
        return int(self.num_folds)

    def folds(self, X: Any) -> Folds:
        """Assign the rows of X to folds."""
        count = self.get_n_splits()
        require_type("the fold column", self.fold_col, str | None, "a column's name")
        if self.fold_col:
            return Folds(_given_folds(X, self.fold_col, count), None)
        draws, upper_bounds = self._draws(X), np.arange(1, count + 1) * (1 / count)
        return Folds(upper_bounds.searchsorted(draws, "right"), draws)


class SparkTrainValidationSplit(SparkSplitter):
    """The one split of Spark's ``TrainValidationSplit``, for ``cv=`` in scikit-learn.

    Parameters
    ----------
    train_ratio : float, default=0.75
        Each row's chance of being trained on, between 0 and 1. The other rows validate.
    seed : int, default=None
        Spark's seed. Without one, the split is still the same each time.

    Examples
    --------
    >>> from skspark import SparkTrainValidationSplit
    >>> list(SparkTrainValidationSplit(0.6, seed=1).split([[0.0]] * 5))
    [(array([1, 2, 3]), array([0, 4]))]
    """

    default_seed = hash_code("org.apache.spark.ml.tuning.TrainValidationSplit")

    def __init__(self, train_ratio: float = 0.75, *, seed: int | None = None) -> None:
        self.train_ratio, self.seed = train_ratio, seed

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        """Return 1."""
        if not (isinstance(self.train_ratio, Real) and 0 <= self.train_ratio <= 1):
            raise ParameterError(
                f"the training ratio is {self.train_ratio!r:.80}. Pass a number between 0 and 1."
            )
        return 1

    def folds(self, X: Any) -> Folds:
        """Put the validation rows of X in fold 0, and the others in none."""
        self.get_n_splits()
        draws = self._draws(X)
        return Folds(np.where(draws >= self.train_ratio, 0, -1), draws)


def _given_folds(X: Any, name: str, count: int) -> np.ndarray:
    column = read_table(X)[name].as_scalar()
    numbers, remedy = column.numbers(), f"Number the folds from 0 to {count - 1}."
    column.refuse(~((numbers >= 0) & (numbers < count)), "which is no fold", remedy)
    if len(empty := np.setdiff1d(np.arange(count), numbers)):
        raise InputError(
            f"{column.title} puts no row in fold {empty[0]}, so its validation data is empty. "
            f"{remedy} Or ask for fewer folds."
        )
    return numbers
