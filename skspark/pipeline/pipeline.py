"""A scikit-learn Pipeline that keeps ``y`` in step when stages skip rows."""

from collections.abc import Mapping
from operator import itemgetter
from typing import Any, Self

import numpy as np
from sklearn import get_config, pipeline
from sklearn.pipeline import Pipeline as StockPipeline
from sklearn.utils.metadata_routing import process_routing
from sklearn.utils.metaestimators import available_if

from skspark._sklearn import safe_indexing
from skspark.base import Runner, TableStage
from skspark.base.feature_names import blank_table
from skspark.base.rollback import undone_on_failure
from skspark.base.steps import (
    NO_STEP,
    Arguments,
    Params,
    Step,
    flattened,
    is_plain_pipeline,
    is_stage,
    is_unaltered,
    unfrozen,
)
from skspark.exceptions import InputError
from skspark.pipeline.fitting import fit_pipeline


def _as_stock(method: str) -> Any:
    """Offer a method where scikit-learn's Pipeline would."""

    def check(self: Pipeline) -> bool:
        return bool(self.steps) and hasattr(super(Pipeline, self), method)

    return available_if(check)


def _prediction(method: str) -> Any:
    def predict(self: Pipeline, X: Any, **params: Any) -> Any:
        runner, final, params = self._to_final(X, None, method, params)
        return _in_input_order(getattr(final, method)(runner.input_for(final), **params), runner)

    predict.__name__ = predict.__qualname__ = method
    predict.__doc__ = f"Transform X and call the last step's ``{method}``. No row may be skipped."
    return available_if(lambda self: getattr(self.steps[-1][1], method))(predict)


class Pipeline(StockPipeline):
    """A scikit-learn Pipeline for stages that name their columns or skip rows.

    It converts the data once for each run of skspark's stages. When one skips rows, ``y`` and
    per-row parameters follow in `fit` and `score`, `transform` drops the rows as Spark does, and
    the predicting methods raise rather than return fewer rows than they were given. A fit that
    fails or is interrupted leaves every step as it was.

    Parameters
    ----------
    steps : list of (str, estimator)
        The named steps, in order.
    transform_input : list of str, default=None
        As in :class:`sklearn.pipeline.Pipeline`.
    memory : str or joblib.Memory, default=None
        As in :class:`sklearn.pipeline.Pipeline`.
    verbose : bool, default=False
        As in :class:`sklearn.pipeline.Pipeline`.

    Examples
    --------
    >>> from sklearn.tree import DecisionTreeClassifier
    >>> from skspark import Pipeline, StringIndexer
    >>> model = Pipeline(
    ...     [("index", StringIndexer(handle_invalid="skip")), ("tree", DecisionTreeClassifier())]
    ... ).fit([["a"], [None], ["b"]], [0, 0, 1])
    >>> model.kept_rows([["z"], ["b"]]), model.score([["z"], ["b"]], [0, 1])
    (array([1]), 1.0)
    """

    def fit(self, X: Any, y: Any = None, **params: Any) -> Self:
        """Fit each step on what the steps before it leave of X and y."""
        runner = Runner(X, y)
        with undone_on_failure(self):
            fit_pipeline(self, runner, "fit", params)
        return self

    @_as_stock("fit_transform")
    def fit_transform(self, X: Any, y: Any = None, **params: Any) -> Any:
        """Fit all the steps and return the last one's result."""
        # A subclass's fit or transform has to run, unless its own fit_transform sees to that.
        overrides = not is_unaltered(type(self), ("fit", "transform"))
        in_turn = overrides and is_unaltered(type(self), ("fit_transform",))
        with undone_on_failure(self):
            if in_turn and hasattr(self, "transform"):
                return self.fit(X, y, **params).transform(X)
            runner = Runner(X, y)
            fit_pipeline(self, runner, "fit_transform", params)
            return runner.to_container()

    @_as_stock("fit_predict")
    def fit_predict(self, X: Any, y: Any = None, **params: Any) -> Any:
        """Fit all the steps and return the last one's predictions. Raises if a row is skipped."""
        runner = Runner(X, y)
        with undone_on_failure(self):
            fit_pipeline(self, runner, "fit_predict", params)
            return _in_input_order(runner.to_container(for_step=True), runner)

    @available_if(
        lambda self: self.steps[-1][1] in NO_STEP or hasattr(self.steps[-1][1], "transform")
    )
    def transform(self, X: Any, **params: Any) -> Any:
        """Apply all the steps to X."""
        routed = params and _transform_params(self, process_routing(self, "transform", **params))
        return Runner(X).transform(map(itemgetter(1), self.steps), routed or ()).to_container()

    predict = _prediction("predict")
    predict_proba = _prediction("predict_proba")
    predict_log_proba = _prediction("predict_log_proba")
    decision_function = _prediction("decision_function")
    score_samples = _prediction("score_samples")

    @_as_stock("score")
    def score(self, X: Any, y: Any = None, sample_weight: Any = None, **params: Any) -> float:
        """Return the last step's score on the rows that are kept."""
        if sample_weight is not None:
            params["sample_weight"] = sample_weight
        runner, final, params = self._to_final(X, y, "score", params)
        return final.score(runner.input_for(final), runner.y, **runner.for_kept_rows(params))

    def __getitem__(self, ind: Any) -> Any:
        found = super().__getitem__(ind)
        if isinstance(ind, slice) and (rest := self.steps[ind.indices(len(self))[1] :]):
            following = unfrozen(rest[0][1])
            if isinstance(following, TableStage) and hasattr(following, "predict"):
                # So that the usual pipeline[:-1].get_feature_names_out() lines up with coef_.
                found._predictor_reads = following.input_names and following.input_names[0]
        return found

    def kept_rows(self, X: Any) -> np.ndarray:
        """Return the position in X of each row that no step skips."""
        steps = _flattened(self)
        if steps and hasattr(steps[-1], "predict"):
            steps[-1:] = transformers_before_predictor(steps[-1])
        ends = [end for end, step in enumerate(steps, 1) if not is_stage(step) or step.drops_rows]
        return Runner(X).transform(steps[: max(ends, default=0)]).kept_rows()

    def get_feature_names_out(self, input_features: Any = None, column: str | None = None) -> Any:
        """Return the names of the columns that `transform` gives, or of one vector's slots.

        Parameters
        ----------
        input_features : array-like of str, default=None
            The names of X's columns, where X had none.
        column : str, default=None
            A vector column, such as ``"features"``, whose slots are to be named instead. In
            ``pipeline[:-1]``, the ``features_col`` of the predictor that was cut off.

        Returns
        -------
        ndarray of str
        """
        column = column or getattr(self, "_predictor_reads", None)
        steps = _flattened(self)
        stages = [step for step in steps if isinstance(step, TableStage)]
        all_ours = stages == steps and all(is_unaltered(type(stage)) for stage in stages)
        if column is None and not (steps and all_ours):
            return super().get_feature_names_out(input_features)
        ends = [end for end, stage in enumerate(stages, 1) if column in (stage.output_names or ())]
        runner = Runner(blank_table(stages[0], input_features))
        table = runner.run(stages[: min(ends, default=len(stages))], "preview_table").data
        names = table.names if column is None else table[column].as_vector().feature_names()
        return np.asarray(names, object)

    def _to_final(self, X: Any, y: Any, method: str, params: Any) -> tuple[Runner, Any, Any]:
        """X after all steps but the innermost last one; that step; and its ``params``."""
        runner, outer = Runner(X, y), self
        while True:
            (*steps, final), own = map(itemgetter(1), outer.steps), []
            if params and get_config()["enable_metadata_routing"]:
                routed = process_routing(outer, method, **params)
                own, params = _transform_params(outer, routed), routed[outer.steps[-1][0]][method]
            runner.transform(steps, own)
            if not is_plain_pipeline(outer := unfrozen(final)):
                return runner, final, params


def _transform_params(outer: StockPipeline, routed: Mapping[str, Params]) -> list[Arguments]:
    return [routed.get(name, {}).get("transform", {}) for name, _ in outer.steps]


def _flattened(outer: StockPipeline) -> list[Step]:
    return [leaf for _, step in outer.steps for leaf in flattened(step)]


def transformers_before_predictor(model: Step) -> list[Step]:
    """The steps that X passes in a pipeline of any class. A sampler has no part in predicting."""
    return [step for step in flattened(model, subclasses=True)[:-1] if hasattr(step, "transform")]


def _in_input_order(predictions: Any, runner: Runner) -> Any:
    """One prediction for each input row, unless a row was skipped."""
    if (rows := runner.rows) is None:
        return predictions
    if len(rows) != runner.n_rows:
        raise InputError(
            f"Pipeline: a stage kept {len(rows)} of the {runner.n_rows} rows, so the predictions "
            "would not match the input. Pass only the rows that kept_rows(X) gives, score with "
            "skspark.scorer, or set handle_invalid='keep'."
        )
    if (
        isinstance(predictions, list) and np.ndim(predictions[0]) == 2
    ):  # one for each of y's columns
        return [_in_input_order(output, runner) for output in predictions]
    return safe_indexing(predictions, np.argsort(rows))


def make_pipeline(*steps: Any, **params: Any) -> Pipeline:
    """Make a `Pipeline` whose steps are named after their classes.

    Parameters
    ----------
    *steps : estimators
        The steps, in order.
    **params
        ``memory``, ``transform_input`` and ``verbose``, as in `Pipeline`.

    Returns
    -------
    Pipeline

    Examples
    --------
    >>> from skspark import OneHotEncoder, StringIndexer, make_pipeline
    >>> encode = make_pipeline(StringIndexer(), OneHotEncoder(drop_last=False))
    >>> encode.fit([{"city": "Oslo"}, {"city": "Rome"}]).get_feature_names_out()
    array(['city_Oslo', 'city_Rome'], dtype=object)
    """
    return Pipeline(pipeline.make_pipeline(*steps).steps, **params)
