"""The parameters that the two tuners and their models all have."""

from typing import Any, ClassVar, Self

from skspark.evaluation.folds import SparkSplitter
from skspark.evaluation.splitting import require_seed
from skspark.exceptions import InputError, require_type
from skspark.ml.base import Estimator
from skspark.ml.evaluator import Evaluator
from skspark.ml.param import Param, ParamMap, Params, whole_to_int
from skspark.ml.util import MLWritable, from_saved
from skspark.persistence.format.classes import refuse
from skspark.persistence.format.saved import SavedTuner, Setting

_SEARCHED = ("estimator", "estimatorParamMaps", "evaluator")


class TunerParams(Params):
    """The parameters that a tuner passes on to its model."""

    estimator = Param("undefined", "estimator", "The stage or pipeline to tune.")
    estimatorParamMaps = Param("undefined", "estimatorParamMaps", "The settings to try.")
    evaluator = Param("undefined", "evaluator", "What judges each model.")
    seed = Param(
        "undefined", "seed", "The seed that decides which rows are held out.", whole_to_int
    )

    _tuner_name: ClassVar[str]
    """That of Spark's tuner, also for its model."""

    def getEstimator(self) -> Any:
        """Get ``estimator``."""
        return self.getOrDefault("estimator")

    def getEstimatorParamMaps(self) -> list[ParamMap]:
        """Get ``estimatorParamMaps``."""
        return self.getOrDefault("estimatorParamMaps")

    def getEvaluator(self) -> Any:
        """Get ``evaluator``."""
        return self.getOrDefault("evaluator")

    def getSeed(self) -> int:
        """Get ``seed``."""
        return self.getOrDefault("seed")

    def _splitter(self) -> SparkSplitter:
        raise NotImplementedError

    def _check_settings(self) -> None:
        name = type(self).__name__
        for param in _SEARCHED:
            if not self.isSet(param):
                raise InputError(f"{name}: {param} is not set. Give it a value.")
        wanted = "an estimator from skspark.ml, or a SklearnEstimator around one of scikit-learn's"
        require_type(f"{name}: estimator", self.getEstimator(), Estimator, wanted)
        wanted = "an Evaluator from skspark.ml.evaluation"
        require_type(f"{name}: evaluator", self.getEvaluator(), Evaluator, wanted)
        maps, wanted = self._values["estimatorParamMaps"], "the result of ParamGridBuilder.build()"
        require_type(f"{name}: estimatorParamMaps", maps, list | tuple, wanted)
        for params in maps:
            require_type(f"{name}: an item of estimatorParamMaps", params, dict, wanted)
            for key in params:
                require_type(f"{name}: a key in estimatorParamMaps", key, Param, wanted)
        if not maps:
            raise InputError(f"{name}: estimatorParamMaps is empty. Pass [{{}}] to vary nothing.")
        require_seed(self.getSeed())
        self._splitter().get_n_splits()

    def to_saved(self) -> SavedTuner:
        self._check_settings()
        if not isinstance(evaluator := self.getEvaluator(), MLWritable):
            refuse(evaluator, "save the bestModel alone, or use one of skspark's evaluators.")
        maps = [
            [Setting(key.parent, key.name, key._convert(value)) for key, value in params.items()]
            for params in self.getEstimatorParamMaps()
        ]
        params = {n: v for n, v in (self._defaults() | self._values).items() if n not in _SEARCHED}
        inside = self.getEstimator().to_saved(), evaluator.to_saved()
        return SavedTuner(self._tuner_name, self.uid, params, *inside, maps)

    def _restored(self, saved: SavedTuner) -> Self:
        self.uid = saved.uid
        maps = [{Param(s.parent, s.name): s.value for s in params} for params in saved.param_maps]
        estimator, evaluator = from_saved(saved.estimator), from_saved(saved.evaluator)
        self._set(estimator=estimator, estimatorParamMaps=maps, evaluator=evaluator)
        return self._set(**saved.params)
