from collections.abc import Sequence
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import lru_cache, partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from skspark.base import EntryMap, cached, learned, one_of, param, real
from skspark.base.conversion import unknown_type
from skspark.base.entrywise import ColumnMap, EntrywiseStage, whole_matrix
from skspark.base.kinds import map_columns
from skspark.exceptions import InputError
from skspark.numerics.quantiles import approximate_quantiles, rounded_error
from skspark.numerics.statistics import map_slots, means_in_row_order
from skspark.table import Column, ScalarColumn, Slots, as_scalars
from skspark.table.spark_types import (
    BOOLEAN,
    DOUBLE,
    FLOAT,
    INT,
    MAX_PRECISION,
    NULL,
    Type,
    decimal,
    is_decimal,
    is_integral,
)


class Imputer(EntrywiseStage):
    """Fill each column's missing values with its mean, median or mode.

    A column keeps its type, so a mean of 2.67 fills integers with 2. An output may have its
    input's name, and then replaces it.

    Parameters
    ----------
    input_col, input_cols : str or list of str, default=None
        The column or columns of numbers. By default, every column of X.
    output_col, output_cols : str or list of str, default=None
        The columns to append or replace. By default the result is returned alone.
    strategy : {"mean", "median", "mode"}, default="mean"
        The median is approximate and one of the values. The mode is the least of those that tie.
    missing_value : float, default=nan
        What is filled besides null. `fit` ignores NaN whatever this is.
    relative_error : float, default=0.001
        How far from its true rank the median may be, as a share of the rows. 0 is exact.

    Attributes
    ----------
    surrogates_ : ndarray
        What fills each column.
    surrogate_df_ : DataFrame
        The same as one row, under the inputs' names.

    Examples
    --------
    >>> from skspark import Imputer
    >>> Imputer(strategy="median").fit_transform([[1.0], [float("nan")], [4.0]])
    array([[1.],
           [1.],
           [4.]])
    """

    strategy: str = param("mean", one_of("mean", "median", "mode"))
    missing_value: float = param(float("nan"), float)
    relative_error: float = param(0.001, real(0, 1))

    surrogates_: np.ndarray = learned(per_input=True)

    makes = "like inputs"
    _overwrites = True
    _learned_from: Sequence[str] = ()

    @property
    def surrogate_df_(self) -> pd.DataFrame:
        names = self.input_names or self.get_feature_names_out()
        return pd.DataFrame([self.surrogates_[self._order]], columns=names)

    @surrogate_df_.setter
    def surrogate_df_(self, frame: pd.DataFrame) -> None:
        self.surrogates_, self._learned_from = frame.to_numpy(np.float64)[0], tuple(frame)

    @cached
    def _order(self) -> list[int]:
        """Each input's position in `fit`. As in Spark, a column's fill goes with its name."""
        fitted = {name: i for i, name in enumerate(self._learned_from)}
        found = [fitted.get(name, i) for i, name in enumerate(self.input_names or ())]
        return found or list(range(len(self.surrogates_)))

    def _fit(self, inputs: list[Column], label: ScalarColumn | None) -> None:
        if (whole := whole_matrix(inputs)) is None:
            found = map_columns(lambda c, _: self._surrogate(c.numbers()), as_scalars(inputs))
        elif self.strategy == "mean" and not whole.is_sparse and whole.width >= 8:
            found = list(means_in_row_order(whole.matrix, self._present))  # quicker side by side
        else:
            found = map_slots(self._surrogate, whole.matrix)
        if (empty := np.isnan(found)).any():
            names = [c.name for c in inputs] if whole is None else whole.feature_names()
            raise InputError(
                f"column {names[empty.argmax()]!r} has no {self.strategy}: all its values are "
                "missing, or its infinities cancel. Fill it yourself, or leave it out."
            )
        self.surrogates_ = np.array(found, np.float64)
        self._learned_from = tuple(self.input_names or ())

    def _surrogate(self, values: np.ndarray) -> float:
        if self.strategy == "mean":
            return means_in_row_order(values[:, np.newaxis], self._present)[0]
        values = values[self._present(values)]
        if not len(values):
            return np.nan
        if self.strategy == "median":
            return approximate_quantiles(values, [0.5], rounded_error(self.relative_error))[0]
        distinct, counts = np.unique(values, return_counts=True)
        return distinct[counts.argmax()] + 0.0

    def _present(self, values: np.ndarray) -> np.ndarray:
        present = values == values
        return present if np.isnan(self.missing_value) else present & (values != self.missing_value)

    @property
    def _tells_nan_from_null(self) -> bool:
        return not np.isnan(self.missing_value)

    def _make_map(self, columns: range, count: int, kind: Type | None) -> ColumnMap:
        fitted = (self._fitted_type(position) for position in columns)
        kinds = [kind or (known.type if known else DOUBLE) for known in fitted]
        surrogates = self.surrogates_[self._order[columns.start : columns.stop]]
        fills = np.array(list(map(_in_type, surrogates.tolist(), kinds)))
        by_comparing = np.isnan(self.missing_value) and fills.all()  # which mixes up 0.0 and -0.0
        kernel = _fill_nan if by_comparing else partial(_fill, self.missing_value)
        return ColumnMap(EntryMap(kernel, fills), Slots(len(columns)))

    def _transform_input(self, inputs: list[Column], column: Column, position: int) -> Column:
        column = source = column.as_scalar()
        given, fitted = column.type, self._fitted_type(position)
        # Spark's integers have no NaN, so there it stands for null, which is always filled.
        were_integers = column.nan_may_be_null and fitted and is_integral(fitted.type)
        if (null := column.missing() if were_integers else column.null) is not None:
            source = column.replace(data=np.where(null, self.missing_value, column.numbers()))
        is_stated = not column.type_is_inferred and given != NULL
        if is_stated and (fitted is None or fitted.is_stated):
            kind = given
        elif fitted is None:
            kind = self._type_without_fit(source, position)
        else:
            kind = fitted.type
        output = self._map_column(source, position, len(inputs), kind)
        output.nan_may_be_null = column.nan_may_be_null
        output.type_is_inferred = column.type_is_inferred
        if (result_type := _result_type(given, kind)) != DOUBLE:
            output.data = _keeping_present(output.data, column, result_type)
        if not (isinstance(column.data, np.ndarray) or column.nan_may_be_null):
            output.data = output.arrow()  # as it came
        return output

    def _type_without_fit(self, column: ScalarColumn, position: int) -> Type:
        """Spark saves no type, and fills integers with less than a mean that has a fraction."""
        if is_decimal(column.type) or column.type == FLOAT:
            return column.type
        values, is_whole = column.numbers(), self.surrogates_[self._order[position]] % 1 == 0
        has_fraction = (values[np.isfinite(values)] % 1).any()
        if is_whole:
            return column.type
        if (
            self.strategy == "mean"
            and not has_fraction
            and _equal(values, self.missing_value).any()
        ):
            raise unknown_type(column, INT, DOUBLE)
        return DOUBLE


@lru_cache(maxsize=64)
def _result_type(given: Type, fill: Type) -> Type:
    """A column keeps its type, unless that cannot hold a fill of the other."""
    if given == NULL:
        given = fill
    if given == fill or (is_integral(given) and is_integral(fill)):
        return DOUBLE if given in (NULL, BOOLEAN) else given
    if is_decimal(given) and is_decimal(fill):
        return decimal(MAX_PRECISION, max(given.scale, fill.scale))
    return DOUBLE


def _in_type(fill: float, kind: Type) -> float:
    """The fill as Spark's cast to the column's type leaves it."""
    if is_decimal(kind) and np.isfinite(fill):
        return float(_round_half_up(fill, kind.scale))
    if is_integral(kind):
        return np.trunc(fill)
    return float(np.float32(fill)) if kind == FLOAT else fill


def _round_half_up(number: float, places: int) -> Decimal:
    context = Context(prec=MAX_PRECISION + 310, rounding=ROUND_HALF_UP)  # room for any double
    return context.quantize(Decimal(str(number)), Decimal(1).scaleb(-places))


def _equal(values: np.ndarray, missing_value: float) -> np.ndarray:
    return np.isnan(values) if np.isnan(missing_value) else values == missing_value


def _fill(missing_value: float, values: np.ndarray, fills: np.ndarray, out: np.ndarray) -> None:
    np.copyto(out, values)
    np.copyto(out, fills, where=_equal(values, missing_value))


def _fill_nan(values: np.ndarray, fills: np.ndarray, out: np.ndarray) -> None:
    np.fmax(values, np.fmin(values, fills, out=out), out=out)  # both ignore NaN


def _keeping_present(filled: np.ndarray, column: ScalarColumn, kind: Type) -> np.ndarray | pa.Array:
    """The filled doubles in another type. Present values, which may not fit a double, are kept."""
    if pa.types.is_floating(kind):
        return filled.astype(kind.to_pandas_dtype())
    data, changed = column.arrow().cast(kind), filled != column.numbers()
    if changed.any():
        fill = filled[changed.argmax()]
        try:
            value = pa.scalar(
                _round_half_up(fill, kind.scale) if is_decimal(kind) else int(fill), kind
            )
        except ArithmeticError, pa.ArrowInvalid:
            raise InputError(
                f"{column.title} is of type {kind}, which cannot hold the fill, {fill}. "
                "Convert it to floats first."
            ) from None
        data = pc.if_else(changed, value, data)
    return data if pa.types.is_decimal(kind) else data.to_numpy()
