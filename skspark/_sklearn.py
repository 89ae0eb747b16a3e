"""Everything that rests on scikit-learn's private names. Tests pin each of them."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from types import FrameType
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import _fit_context as fit_context
from sklearn.pipeline import Pipeline
from sklearn.utils import Tags, _safe_indexing as safe_indexing
from sklearn.utils._openmp_helpers import _openmp_effective_n_threads as openmp_threads
from sklearn.utils._param_validation import (
    HasMethods,
    Interval,
    InvalidParameterError,
    StrOptions,
    validate_parameter_constraints,
)
from sklearn.utils._user_interface import _print_elapsed_time

__all__ = ["HasMethods", "Interval", "InvalidParameterError", "StrOptions"]
__all__ += ["BaseEstimator", "ClassifierMixin", "ClusterMixin"]
__all__ += ["RegressorMixin", "TransformerMixin"]
__all__ += ["fit_context", "openmp_threads", "safe_indexing", "validate_parameter_constraints"]

# scikit-learn has no type information, and mypy checks nothing about a class with an unknown base:
# not even the names of its arguments. So mypy, which alone takes MYPY for true, gets outlines.
MYPY = False
if MYPY:

    class BaseEstimator:
        n_features_in_: int
        feature_names_in_: np.ndarray
        _parameter_constraints: ClassVar[dict[str, list[object]]]

        def get_params(self, deep: bool = True) -> dict[str, Any]: ...
        def set_params(self, **params: Any) -> Self: ...
        def __getstate__(self) -> dict[str, Any]: ...
        def __sklearn_clone__(self) -> Self: ...
        def __sklearn_tags__(self) -> Tags: ...

    class TransformerMixin: ...

    class ClassifierMixin: ...

    class ClusterMixin: ...

    class RegressorMixin: ...

else:
    from sklearn.base import (
        BaseEstimator,
        ClassifierMixin,
        ClusterMixin,
        RegressorMixin,
        TransformerMixin,
    )

OUTPUT_CONFIG = "_sklearn_output_config"
"""The attribute in which ``clone`` looks for the choice of ``set_output``."""

STEP_RUNNERS = {"_fit_transform_one", "_fit_one", "_transform_one"}
"""The functions that call a step or a branch. imbalanced-learn has namesakes."""
FIT_STEPS, FIT_STEPS_PARAMS = "_fit", "raw_params"
"""Pipeline's method that fits all steps but the last, and its name for the fit parameters."""
PREDICTIONS = {"predict", "predict_log_proba", "predict_proba"}
PREDICTIONS |= {"decision_function", "fit_predict", "score_samples"}
TRANSFORM_INPUT = "_cached_transform"


def chosen_output(estimator: object) -> str | None:
    """The container that the estimator's ``set_output`` chose, if it was called."""
    return vars(estimator).get(OUTPUT_CONFIG, {}).get("transform")


class PipelineFit:
    """scikit-learn's bookkeeping for one fit of a pipeline: arguments, logging and callbacks."""

    def __init__(self, pipeline: Pipeline, method: str, params: Mapping[str, Any]) -> None:
        pipeline._validate_steps()
        self._pipeline, self._params = pipeline, params
        self._routed = pipeline._check_method_params(method=method, props=params)
        start = getattr(pipeline, "_init_callback_context", None)  # new in scikit-learn 1.9
        self.task = start and start(method, max_subtasks=len(pipeline))

    def params_of(self, position: int) -> Mapping[str, Mapping[str, Any]]:
        """The keyword arguments for each method of a step."""
        own = self._routed[self._pipeline.steps[position][0]]
        metadata_of = self._pipeline._get_metadata_for_step
        return metadata_of(step_idx=position, step_params=own, all_params=self._params)

    @contextmanager
    def step(self, position: int) -> Iterator[None]:
        name, step = self._pipeline.steps[position]
        with _print_elapsed_time("Pipeline", self._pipeline._log_message(position)):
            task = self.task and self.task.subcontext(task_name=f"fit-{name}")
            with self.reporting(task, step):
                yield

    @contextmanager
    def reporting(self, task: Any, step: object = None) -> Iterator[None]:
        """Tell the callbacks of a task's start and end, and lend them to a step that takes any."""
        lends = task and hasattr(step, "set_callbacks")
        with task.propagate_callback_context(step) if lends else nullcontext():
            if task:
                task.call_on_fit_task_begin(estimator=self._pipeline)
            yield
            if task:
                task.call_on_fit_task_end(estimator=self._pipeline)


def runs_branch(frame: FrameType) -> bool:
    """Whether this is where a ColumnTransformer or FeatureUnion calls one of its branches."""
    # Pipeline uses the same runners, but never through the parallel wrapper.
    return (
        frame.f_code.co_name in STEP_RUNNERS
        and frame.f_back is not None
        and frame.f_back.f_globals.get("__name__") == "sklearn.utils.parallel"
    )
