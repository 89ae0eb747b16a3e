"""Between scikit-learn's estimators and the equivalent stages of Spark."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.frozen import FrozenEstimator

from skspark._sklearn import BaseEstimator, safe_indexing
from skspark.base import TableStage, new_uid
from skspark.evaluation.base import Evaluator
from skspark.models.base import Predictor
from skspark.persistence.export.assign_columns import ColumnAssigner, Columns
from skspark.persistence.format.classes import refuse
from skspark.persistence.format.saved import (
    HasSparkForm,
    Saved,
    SavedEvaluator,
    SavedPipeline,
    SavedStage,
)
from skspark.persistence.format.sklearn_containers import branches, container_name, remainder
from skspark.pipeline import Pipeline, make_pipeline


def to_estimator(saved: Saved) -> Any:
    """The scikit-learn object of a saved model."""
    return _as_steps(saved) if saved.original is None else saved.original


def _as_steps(saved: Saved) -> BaseEstimator:
    if isinstance(saved, SavedStage | SavedEvaluator):
        return saved.named
    assert isinstance(saved, SavedPipeline)  # a tuned model was read as its best one
    steps = []
    for stage in saved.stages:
        step = _as_steps(stage)
        learned = stage.fitted and any(leaf.stage.learns for leaf in stage.leaves())
        # Spark's Pipeline leaves a model among its stages as it is.
        steps.append(FrozenEstimator(step) if learned and not saved.fitted else step)
    return make_pipeline(*steps) if steps else Pipeline([("passthrough", "passthrough")])


def to_saved(estimator: Any) -> Saved:
    """Spark's equivalent of a scikit-learn object, or of one from `skspark.ml`."""
    if isinstance(estimator, HasSparkForm):
        return estimator.to_saved()
    if isinstance(estimator, Evaluator):
        return SavedEvaluator(estimator, new_uid(type(estimator).__name__))
    assigner = ColumnAssigner()
    if isinstance(estimator, TableStage):
        result = assigner.add(estimator, Columns(), standalone=True)
        if result.names and len(result.names) == 1 and result.names[0] in assigner.vectors:
            assigner.as_features(estimator, result.names)
        if len(assigner.stages) == 1:
            return assigner.stages[0]
    elif container_name(estimator) is None:
        refuse(estimator)
    else:
        result = _add(assigner, estimator, Columns())
        predicts = any(isinstance(saved.stage, Predictor) for saved in assigner.stages)
        names = result.names if result.is_unnamed else None
        if names and not predicts and assigner.not_numbers.isdisjoint(names):
            assigner.as_features(estimator, names)
    fitted = all(stage.fitted for stage in assigner.stages)
    uid = new_uid("PipelineModel" if fitted else "Pipeline")
    return SavedPipeline(list(assigner.stages), fitted, uid, estimator)


def _add(assigner: ColumnAssigner, step: Any, given: Columns) -> Columns:
    if step is None or (isinstance(step, str) and step == "passthrough"):
        return given
    if isinstance(step, TableStage):
        return assigner.add(step, given)
    container = container_name(step) or refuse(step)
    if container == "FrozenEstimator":
        return _add(assigner, step.estimator, given)
    if container.endswith("Pipeline"):
        for _, inner in step.steps:
            given = _add(assigner, inner, given)
        return given
    if step.transformer_weights:
        refuse(step, "it has transformer_weights. End those branches with ElementwiseProduct.")
    if container == "ColumnTransformer":
        parts = _column_branches(assigner, step, given)
    else:
        has_names = hasattr(step, "feature_names_in_")
        names = assigner.columns_of(step, given) if has_names else given.names
        parts = [(inner, names) for _, inner in step.transformer_list]
    outputs = []
    for inner, names in parts:
        if inner != "drop" and names != []:
            result = _add(assigner, inner, Columns(names, given.is_unnamed, in_branch=True))
            outputs += result.names or refuse(step, "its columns are unknown. Fit it on a frame.")
    return given._replace(names=outputs, is_unnamed=True)


def _column_branches(
    assigner: ColumnAssigner, transformer: ColumnTransformer, given: Columns
) -> list[tuple[Any, list[str] | None]]:
    """Each branch, the remainder included, with the columns in Spark that it reads."""
    names, rest = assigner.columns_of(transformer, given), remainder(transformer)
    selections = [(step, columns) for _, step, columns in branches(transformer)]
    if names is None or any(callable(columns) for _, columns in selections):
        parts = [(step, _listed_names(transformer, columns)) for step, columns in selections]
        assigner.reserve(name for _, listed in parts for name in listed)
        if rest != "drop":
            refuse(transformer, "its remainder is unknown. List those columns, or fit it first.")
        return [*parts]
    if given.is_unnamed and assigner.vectors.intersection(names):
        refuse(transformer, "Spark cannot select the slots of a vector. Put it before that step.")
    assigner.reserve(names)
    labels = getattr(transformer, "feature_names_in_", None if given.is_unnamed else names)
    if labels is None and any(np.asarray(columns).dtype.kind == "U" for _, columns in selections):
        refuse(transformer, "it names columns of a result alone. Fit it first.")
    row = pd.DataFrame([range(len(names))], columns=labels)
    chosen = [np.ravel(safe_indexing(row, columns, axis=1)) for _, columns in selections]
    chosen.append(np.setdiff1d(range(len(names)), np.concatenate([[], *chosen])))
    steps = [*(step for step, _ in selections), rest]
    return [(step, [names[i] for i in positions]) for step, positions in zip(steps, chosen)]


def _listed_names(transformer: ColumnTransformer, columns: Any) -> list[str]:
    names = np.ravel(columns).tolist()
    if not all(isinstance(name, str) for name in names):
        refuse(transformer, f"{columns!r:.80} names no columns. List their names, or fit it first.")
    return names
