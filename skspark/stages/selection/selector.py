"""What the feature selectors share."""

import warnings

import numpy as np

from skspark.base import cached, learned, param, public_method
from skspark.base.kinds import VectorRule
from skspark.exceptions import InputError
from skspark.stages.selection.significance import Significance
from skspark.stages.vector.vector_slicer import select_slots
from skspark.table import BLANK, Slots, VectorColumn

MODES = ("numTopFeatures", "percentile", "fpr", "fdr", "fwe")
_LISTED = 10  # features that a warning names


class Selector(VectorRule):
    """Keeps the slots in ``selected_features_``, in the order in which they stand."""

    features_col: str | None = param(None, str, spark_default="features", names="input")
    output_col: str | None = param(None, str, names="output")

    selected_features_: list[int] = learned()

    _refuses_nan = True
    _default_attribute = BLANK  # what Spark says of a slot about which the input says nothing

    @cached
    def _positions(self) -> np.ndarray:
        return np.sort(np.array(self.selected_features_, np.intp))

    def _transform_vector(self, vector: VectorColumn) -> VectorColumn:
        selected = select_slots(vector, self._positions)
        if selected.slots.described:
            return selected
        slots = Slots.all_alike(self._default_attribute, selected.width, selected.slots.name)
        return selected.replace(slots=slots)

    @public_method
    def get_support(self, indices: bool = False) -> np.ndarray:
        """Return a mask over the features that tells which are kept, or their ``indices``."""
        self.require_ready()
        if indices:
            return self._positions.copy()
        if self.fitted_inputs is None:
            raise InputError("Spark does not save the number of features. Pass indices=True.")
        return np.isin(np.arange(self.fitted_inputs[0].as_vector().width), self._positions)


class UnivariateSelector(Selector):
    """Tests each feature against the label, and keeps those with the lowest p-values."""

    scores_: np.ndarray = learned(required=False, in_spark=False)
    pvalues_: np.ndarray = learned(required=False, in_spark=False)

    def _select(
        self, vector: VectorColumn, tested: Significance, mode: str, threshold: float
    ) -> list[int]:
        scores, p_values = tested
        self._require_finite(vector, scores)
        selected = _select_by_p_value(p_values, mode, threshold)
        if selected:
            self._warn_of_tie(vector, p_values, selected)
        self.scores_, self.pvalues_ = scores, p_values
        return selected

    def _warn_of_tie(self, vector: VectorColumn, p_values: np.ndarray, selected: list[int]) -> None:
        """Warn if a feature is dropped that has the same p-value as one that is kept."""
        cut = p_values[selected].max()
        (tied,) = np.nonzero(np.isnan(p_values) if np.isnan(cut) else p_values == cut)
        kept = np.isin(tied, selected).sum()
        if kept < len(tied):
            names = vector.feature_names()
            listed = ", ".join(names[position] for position in tied[:_LISTED])
            warnings.warn(
                f"{type(self).__name__}: the cut falls inside a tie. {len(tied):,} features "
                f"({listed}{', ...' * (len(tied) > _LISTED)}) have the p-value {cut:.3g}, and as "
                f"in Spark the first {kept:,} by position are kept, whatever their strength. Keep "
                f"{len(selected) - kept + len(tied):,} features to have them all, or rank them by "
                "scores_ and pick with VectorSlicer.",
                stacklevel=2,
            )


def _select_by_p_value(p_values: np.ndarray, mode: str, threshold: float) -> list[int]:
    """The features to keep: by ascending p-value, then by position, with NaN last."""
    ranking = np.argsort(p_values, kind="stable")
    ranked, width = p_values[ranking], len(p_values)
    if mode == "numTopFeatures":
        count = int(threshold)
    elif mode == "percentile":
        count = int(width * threshold)
    elif mode == "fdr":  # Benjamini-Hochberg
        passing = np.flatnonzero(ranked <= threshold * np.arange(1, width + 1) / width)
        count = int(passing.max(initial=-1)) + 1
    else:
        tests = max(width, 1) if mode == "fwe" else 1
        return np.flatnonzero(p_values < threshold / tests).tolist()
    return ranking[:count].tolist()
