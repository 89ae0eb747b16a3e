"""A stage as the runner and the other packages see it: declarations, and methods on tables."""

import copy
import functools
import pickle
from collections.abc import Callable, Sequence, Sized
from itertools import repeat
from typing import Any, ClassVar, Literal, NamedTuple, Self

import numpy as np

from skspark import _sklearn
from skspark.base import fitted_columns, outputs, targets
from skspark.base.caching import CACHE, cached
from skspark.base.conversion import Use
from skspark.base.fitted_columns import blank_column, fill_blanks
from skspark.base.fitted_types import FittedType, InputReader, Reading, observe, observe_matrix
from skspark.base.params import OWN_COPIES
from skspark.base.spark_names import InSpark
from skspark.base.state import Stateful
from skspark.containers import read_table
from skspark.exceptions import InputError, NotFittedError, SkSparkError
from skspark.table import NO_ROWS, Column, Places, ScalarColumn, Table
from skspark.table.spark_types import NULL

Reads = Literal["numbers", "doubles", "labels", "text", "vector", "columns", "table"]
"""What a stage's inputs hold in Spark. "columns" is any mix, and "table" is whatever X has."""
Makes = Literal["numbers", "vector", "like inputs", "other"]
"""What its outputs hold in Spark. "other" is anything that cannot go into a vector."""

_USES: dict[Reads, Use] = {"labels": "label", "text": "value", "table": "value"}
_MAX_PLANS = 64


def public_method[Method: Callable[..., Any]](method: Method) -> Method:
    """Name the stage in the method's refusals, and let NaN arise in silence, as on the JVM."""
    silent = np.errstate(all="ignore")(method)

    @functools.wraps(method)
    def run(stage: object, *args: Any, **kwargs: Any) -> Any:
        try:
            return silent(stage, *args, **kwargs)
        except SkSparkError as error:
            error.name_stage(stage)
            raise

    return run  # type: ignore[return-value]


class Plan(NamedTuple):
    """What is settled once for all tables that have the same columns."""

    matches_fit: bool
    set_output: str | None
    inputs: list[int] | None
    """The position of each named input. None if none is named, or one is absent."""
    outputs: Places | None
    """Where the named outputs go, if they can be appended as the rule makes them."""
    reader: InputReader


class TableStage(Stateful):
    """The protocol of a stage. Other packages use its public members, and nothing else.

    The members with an underscore are the hooks in which a subclass states Spark's rule.
    """

    reads: ClassVar[Reads]
    makes: ClassVar[Makes] = "vector"
    takes_sequence: ClassVar[bool] = False
    """Whether X may be a 1-D sequence."""
    in_spark: ClassVar[InSpark] = InSpark()
    spark_package: ClassVar[str] = "feature"

    _overwrites: ClassVar[bool] = False
    """Whether an output may replace a column of the same name."""
    _prefixes_slots: ClassVar[bool] = False
    """Whether a vector that is returned alone has its features named after its input."""

    # The rule

    def _fit(self, inputs: list[Column], label: ScalarColumn | None) -> None:
        """Learn from the input columns."""

    def _transform(self, inputs: list[Column]) -> list[Column]:
        """Make the output columns. It also runs on zero rows, to name them."""
        raise NotImplementedError

    def _fit_transform(self, inputs: list[Column], label: ScalarColumn | None) -> list[Column]:
        """Both at once. Override it only if the two share work."""
        raise NotImplementedError

    def _default_inputs(self, table: Table) -> list[Column]:
        """The inputs when none is named."""
        return table.columns()

    @property
    def _columns_beside_inputs(self) -> list[str | None]:
        """Those that ``fit`` reads and that must not be inputs too, such as the label."""
        return [self.label_name]

    def _check_params(self) -> None:
        """Refuse parameters that are allowed one by one, but not together."""

    @property
    def _use(self) -> Use:
        """What the rule takes from its inputs. It decides what becomes of values of other types."""
        return _USES.get(self.reads, "number")

    def _use_of(self, fitted: FittedType) -> Use:
        """The same for one input, where the rule takes less from some."""
        return self._use

    @property
    def _tells_nan_from_null(self) -> bool:
        """Whether the rule treats the two differently. In a vector made of X both are NaN."""
        return self.reads != "vector" or self.input_names is not None

    # The protocol

    @cached
    def input_names(self) -> list[str] | None:
        """The columns that it reads. None stands for all of X."""
        return self._named("input")

    @cached
    def output_names(self) -> list[str] | None:
        """The columns that it appends. None stands for a result that is returned alone."""
        return self._named("output")

    @property
    def label_name(self) -> str | None:
        """The label column, if one is named."""
        return next(iter(self._named("label") or ()), None)

    @property
    def needs_label(self) -> bool:
        return any(parameter.names == "label" for parameter in self.param_specs.values())

    @property
    def drops_rows(self) -> bool:
        return getattr(self, "handle_invalid", None) == "skip"

    @property
    def can_transform(self) -> bool:
        """Whether it is fitted, or has nothing to learn."""
        return all(hasattr(self, name) for name, kind in self.learns.items() if kind.required)

    @property
    def optional_outputs(self) -> dict[str, str]:
        """Each output that it leaves out if an input is absent, with that input."""
        return {}

    @property
    def inner_stages(self) -> Sequence[TableStage]:
        """The fitted stages that do its work, if it has any."""
        return ()

    @classmethod
    def spark_name(cls, fitted: bool) -> str:
        """The name of Spark's class for it, before or after it has learned."""
        model = cls.in_spark.model or f"{cls.__name__}Model"
        return model if fitted and cls.learns else cls.__name__

    def with_spark_defaults(self) -> Self:
        """A copy in which each parameter that is None has Spark's default."""
        self._current_cache()  # the caller goes on to read this stage's names
        stage, specs = copy.copy(self), self.param_specs.items()
        vars(stage).update({n: p.spark_default for n, p in specs if getattr(self, n) is None})
        vars(stage).pop(_sklearn.OUTPUT_CONFIG, None)
        return stage

    def as_spark_model(self) -> TableStage:
        """The fitted stage in the class that Spark's ``fit`` returns."""
        return self

    def restore_from(self, model: TableStage) -> None:
        """Become fitted again from what `as_spark_model` gave, where that is of another class."""

    def check_fitted(self) -> None:
        """Refuse fitted attributes that do not go together."""

    def require_ready(self) -> None:
        """Refuse a stage that cannot transform."""
        self._plans()

    def read_input(self, X: Any) -> Table:
        return read_table(X, self.takes_sequence)

    def true_labels(self, table: Table, y: Any) -> Any:
        """What to score against."""
        return targets.to_score(table, self.label_name, y)

    def fit_table(self, table: Table, y: Any = None) -> None:
        self._learn(table, y, self._fit)

    def fit_transform_table(self, table: Table, y: Any = None, **params: Any) -> Table:
        if type(self)._fit_transform is TableStage._fit_transform:
            self.fit_table(table, y, **params)
            return self.transform_table(table)
        made = self._learn(table, y, self._fit_transform)
        return self._attach(table, made).replace(set_output=self._plan_for(table).set_output)

    def transform_table(self, table: Table) -> Table:
        plan = self._plan_for(table)
        if not plan.matches_fit:
            plan = self._plan_for(table := self._matched_to_fit(table))
        result = self._apply(table, plan)
        result.set_output = plan.set_output
        return result

    def preview_table(self, table: Table) -> Table:
        """The result for a table without rows. Blank or absent inputs are as in ``fit``."""
        self.require_ready()
        if self.input_names is not None:
            table = fill_blanks(table, self.fitted_inputs or map(blank_column, self.input_names))
        return self._apply(table, self._plan_for(table))

    # Around the rule

    def _apply(self, table: Table, plan: Plan) -> Table:
        """The whole result. A stage that does more than add columns overrides this."""
        if plan.inputs is None:
            columns = self._transform(self._inputs(table))
        else:
            columns = self._transform(plan.reader.columns(table.columns(plan.inputs)))
        if plan.outputs is None or len(columns) != len(plan.outputs.positions):
            return self._attach(table, columns)
        return table.put(columns, plan.outputs)

    def _named(self, role: str) -> list[str] | None:
        for name, parameter in self.param_specs.items():
            if parameter.names == role and (value := getattr(self, name)) is not None:
                return [value] if isinstance(value, str) else list(value)
        return None

    def _inputs(self, table: Table) -> list[Column]:
        """What the rule is given: the input columns, in their fitted types."""
        names = self.input_names
        if names is None:
            return self._default_inputs(self._reader.table(table))
        return self._reader.columns([table[name] for name in names])

    def _matched_to_fit(self, table: Table) -> Table:
        if self._plan_for(table).matches_fit:
            return table
        return fitted_columns.matched_to_fit(self, table, self.output_names is not None)

    def _goes_by_name(self, table: Table) -> bool:
        """Whether the table needs only the named inputs, and not all the columns of ``fit``."""
        return self.input_names is not None and (table.has_labels or table.return_as_matrix)

    def _attach(self, table: Table, columns: Sequence[Column]) -> Table:
        if not getattr(self, "sparse_output", True):
            columns = [outputs.densified(column.as_vector()) for column in columns]
        if (names := self.output_names) is None:
            return outputs.alone(table, columns, self._prefixes_slots)
        return outputs.appended(table, columns, names, self._overwrites)

    def _why_not_fitted(self) -> str:
        return f"{type(self).__name__} is not fitted yet. Call fit first."

    def _require_valid_params(self) -> None:
        if "valid" in (cache := vars(self).setdefault(CACHE, {})):
            return
        self.validate_params()
        for name, parameter in self.param_specs.items():
            if parameter.required and getattr(self, name) is None:
                raise InputError(f"{name} is not set. Give it a value.")
        self._check_params()
        cache["valid"] = True

    def _plans(self) -> dict[object, Plan]:
        """The plans so far. There are none until the stage has been found ready."""
        if "plans" not in (cache := self._current_cache()):
            if not self.can_transform:
                raise NotFittedError(self._why_not_fitted())
            self._require_valid_params()
            self.check_fitted()
        return cache.setdefault("plans", {})

    def _plan_for(self, table: Table) -> Plan:
        cache, source = vars(self).get(CACHE, {}), table.source
        # This is what `_plans` begins with. One row would notice the time of the two calls.
        is_current = "plans" in cache and pickle.dumps(cache["editable"], 5) == cache["snapshot"]
        plans = cache["plans"] if is_current else self._plans()
        # A matrix may be very wide, so its slots are named only for a stage that goes by name.
        is_whole = table.matrix is not None and (self.input_names or self.output_names) is None
        named = table.named if table.return_as_matrix else source.named
        columns = table.width if is_whole and not named else tuple(table.names)
        key = columns, named, source.has_labels, table.return_as_matrix
        if (plan := plans.get(key)) is None:
            if len(plans) >= _MAX_PLANS:
                plans.clear()
            plan = plans[key] = self._make_plan(table)
        return plan

    def _make_plan(self, table: Table) -> Plan:
        matches_fit = self._goes_by_name(table) or not hasattr(self, "n_features_in_")
        matches_fit = matches_fit or fitted_columns.has_fitted_columns(self, table)
        names, new = self.input_names, self.output_names
        found = [position for position in map(table.find, names or ()) if position is not None]
        for name in (name for name, kind in self.learns.items() if kind.per_input and matches_fit):
            require_count(getattr(self, name), table.width if names is None else len(names), name)
        positions = found if names and len(found) == len(names) else None
        keeps_sparse = getattr(self, "sparse_output", True)
        # An output name that is taken is refused only by `_attach`: not every caller appends.
        is_free = new is not None and (self._overwrites or not set(new) & set(table.names))
        places = table.place(new, self._overwrites) if new and is_free and keeps_sparse else None
        return Plan(matches_fit, _sklearn.chosen_output(self), positions, places, self._reader)

    def _learn(self, table: Table, y: Any, fit: Callable[..., Any]) -> Any:
        vars(self)[CACHE] = {}
        self._require_valid_params()
        if not (table.named or table.return_as_matrix) and not (table.n_rows and table.width):
            what = "feature" if table.n_rows else "sample"
            raise InputError(
                f"X has 0 {what}(s) (shape={(table.n_rows, table.width)}) while a minimum of 1 "
                "is required."
            )
        self._refuse_leak(table)
        setattr(self, OWN_COPIES, self._copy_params())
        self.fitted_types, self.fitted_inputs = self._observe_types(table), None
        inputs = self._inputs(table)
        label = targets.to_learn(table, self.label_name, y) if self.needs_label else None
        self.fitted_inputs = [column.take(NO_ROWS) for column in inputs]
        result = fit(inputs, label)
        fitted_columns.remember_columns(self, table)
        vars(self)[CACHE] |= self._snapshot()
        return result

    def _refuse_leak(self, table: Table) -> None:
        if self.input_names is None and table.has_labels:
            for name in filter(None, self._columns_beside_inputs):
                if table.find(name) is not None:
                    raise InputError(
                        f"no input is named, so column {name!r} would be a feature too. Name the "
                        "inputs, or drop it from X and pass its values to fit, as y or weights."
                    )

    # Fitted types

    def _columns_as_given(self, table: Table) -> list[Column]:
        """The columns whose types `fit` records."""
        names = self.input_names
        return table.columns() if names is None else [table[n].replace(name=n) for n in names]

    def _observe_types(self, table: Table) -> list[FittedType] | None:
        if not table.n_rows:
            return None  # an empty frame's types are anybody's guess
        use, tells = self._use, self._tells_nan_from_null
        types = (
            observe_matrix(table, tells) if self.input_names is None and use == "number" else None
        )
        return types or [observe(column, use, tells) for column in self._columns_as_given(table)]

    @cached
    def _input_types(self) -> list[FittedType | None]:
        """The type of each input, or a matrix's one for all. It is None, or absent, if unknown."""
        fitted, names = self.fitted_types or [], self.input_names
        types: list[FittedType | None] = [t if t.type != NULL else None for t in fitted]
        if names is None:
            return types
        by_name = {t.name: known for t, known in zip(fitted, types)}
        # What was learned goes by position, and so also holds for an input that was renamed since.
        by_position = types if self.learns and len(types) == len(names) else repeat(None)
        return list(map(by_name.get, names, by_position))

    def _fitted_type(self, position: int) -> FittedType | None:
        """That of one of the inputs, if it is known."""
        types = self._input_types
        return types[position if len(types) > 1 else 0] if types else None

    @cached
    def _reader(self) -> InputReader:
        return InputReader(self._readings)

    @cached
    def _readings(self) -> list[Reading | None]:
        # Attributes decide a vector's slots, which have to be those of `fit`.
        inputs = self.fitted_inputs if self.makes == "vector" else None
        attributes = {c.name: c.attribute for c in inputs or () if isinstance(c, ScalarColumn)}
        types, tells = self._input_types, self._tells_nan_from_null
        return [t and Reading(t, self._use_of(t), tells, attributes.get(t.name)) for t in types]


def require_count(items: Sized, count: int, what: str) -> None:
    """Refuse a per-column setting or fitted value that does not match the inputs."""
    if len(items) != count:
        raise InputError(
            f"{what} has {len(items)} entries for {count} input columns. Give one for each."
        )
