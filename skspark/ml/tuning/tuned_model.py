"""What the models of the two tuners share."""

import copy
from typing import Any, Self

from skspark.base import Step, is_unaltered
from skspark.base.read_only import map_nested
from skspark.exceptions import InputError
from skspark.ml.base import Model, Transformer, require_unaltered
from skspark.ml.param import ParamMap
from skspark.ml.tuning.params import TunerParams
from skspark.ml.util import from_saved
from skspark.ml.wrapper import APPLYING
from skspark.persistence.format.saved import SavedTuner
from skspark.persistence.format.tuners import TUNERS


class TunedModel(TunerParams, Model):
    """The best model of a search, with the metrics of all that were tried."""

    def __init__(self, bestModel: Transformer, subModels: list[Any] | None) -> None:
        super().__init__()
        # As in PySpark, users know the class of each.
        self.bestModel: Any = bestModel
        self.subModels: Any = subModels

    def copy(self, extra: ParamMap | None = None) -> Self:
        """A copy with the same uid. Its best model takes its own of the ``extra`` values too."""
        twin = super().copy(extra)
        twin.bestModel = self.bestModel.copy(extra)
        twin.subModels = map_nested(lambda model: model.copy(), self.subModels)
        vars(twin).update(self._metrics())
        return twin

    def to_sklearn(self) -> Any:
        """Return the scikit-learn form of the best model."""
        require_unaltered(self)
        return self.bestModel.to_sklearn()

    def to_saved(self) -> SavedTuner:
        saved = super().to_saved()
        saved.best, saved.metrics = self.bestModel.to_saved(), self._metrics()
        saved.sub_models = map_nested(lambda model: model.to_saved(), self.subModels)
        return saved

    @classmethod
    def from_saved(cls, saved: SavedTuner) -> Self:
        assert saved.best is not None
        sub_models = map_nested(from_saved, saved.sub_models)
        return cls(from_saved(saved.best), subModels=sub_models, **saved.metrics)._restored(saved)

    def _with_options(self, options: dict[str, str]) -> Self:
        given = options.get("persistsubmodels", "").lower()
        if given not in ("", "true", "false"):
            raise InputError(f"persistSubModels is {given!r:.80}. Pass True or False.")
        if given == "true" and self.subModels is None:
            raise InputError(
                "persistSubModels is true, but there are none. Fit with collectSubModels=True."
            )
        twin = copy.copy(self)
        twin.subModels = None if given == "false" else self.subModels
        return twin

    def _metrics(self) -> dict[str, list[float]]:
        return {name: list(getattr(self, name)) for name in TUNERS[self._tuner_name].metrics}

    def _transform(self, dataset: Any) -> Any:
        return self.bestModel.transform(dataset)

    def _steps(self) -> list[Step]:
        return self.bestModel._steps() if is_unaltered(type(self), APPLYING) else [self]
