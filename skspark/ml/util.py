"""``pyspark.ml.util``: saving and loading."""

from typing import Any, Self

from pyarrow import Schema

from skspark.base import TableStage
from skspark.evaluation.base import Evaluator
from skspark.exceptions import InputError
from skspark.persistence import save
from skspark.persistence.export.convert import to_saved
from skspark.persistence.format.classes import refuse
from skspark.persistence.format.folder import Location
from skspark.persistence.format.reader import read
from skspark.persistence.format.saved import HasSparkForm, Saved, SavedEvaluator, SavedStage

__all__ = ["MLReadable", "MLReader", "MLWritable", "MLWriter"]

CLASSES: dict[tuple[type | str, bool], type[MLReadable]] = {}
"""The class here for each class inside, for `SavedPipeline` and for a tuner's name, by whether it
can transform."""


def from_saved(saved: Saved) -> Any:
    """A saved model as Spark would load it, under PySpark's spelling."""
    return CLASSES[saved.kind, saved.fitted].from_saved(saved)


class MLWriter:
    """Saves a stage, pipeline, evaluator or tuner in Spark's format. See :func:`skspark.save`."""

    def __init__(self, instance: MLWritable) -> None:
        self.instance, self.shouldOverwrite = instance, False
        self.optionMap: dict[str, str] = {}

    def overwrite(self) -> Self:
        """Let `save` replace a saved model."""
        self.shouldOverwrite = True
        return self

    def option(self, key: str, value: object) -> Self:
        """Set an option. The only one is a tuned model's ``persistSubModels``."""
        self.optionMap[key.lower()] = str(value)
        return self

    def save(self, path: Location) -> None:
        """Write the folder at ``path``."""
        save(self.instance._with_options(self.optionMap), path, overwrite=self.shouldOverwrite)


class MLReader:
    """Loads a stage, pipeline, evaluator or tuner of one class. See :func:`skspark.load`."""

    def __init__(self, cls: type) -> None:
        self.cls = cls

    def load(self, path: Location, *, schema: str | Schema | None = None) -> Any:
        """Read the folder at ``path``."""
        is_tuner, wanted = hasattr(self.cls, "estimatorParamMaps"), self.cls.__name__
        saved = read(path, tuners="all" if is_tuner else "in pipelines").with_schema(schema)
        loaded = from_saved(saved)
        # Spark 2's OneHotEncoder has a class of its own here, but loads under Spark's name.
        same_name = isinstance(saved, SavedStage) and saved.stage.spark_name(saved.fitted) == wanted
        if not (isinstance(loaded, self.cls) or same_name):
            found = type(loaded).__name__
            raise InputError(f"{path} holds a {found}, not a {wanted}. Call {found}.load.")
        return loaded


class MLWritable(HasSparkForm):
    """Something that can be saved."""

    uid: str

    def write(self) -> MLWriter:
        """Return a writer, as for ``write().overwrite().save(path)``."""
        return MLWriter(self)

    def save(self, path: Location) -> None:
        """Save it in Spark's format at ``path``, which must not exist."""
        self.write().save(path)

    def _with_options(self, options: dict[str, str]) -> Self:
        """What a writer with these options saves."""
        return self

    def to_saved(self) -> Saved:
        inside = self.to_sklearn() if hasattr(self, "to_sklearn") else refuse(self)
        if isinstance(inside, Evaluator):
            return SavedEvaluator(inside, self.uid)
        is_stage = isinstance(inside, TableStage)
        return SavedStage(inside, inside, self.uid) if is_stage else to_saved(inside)


class MLReadable:
    """Something that can be loaded."""

    @classmethod
    def from_saved(cls, saved: Any) -> Self:
        raise NotImplementedError

    @classmethod
    def read(cls) -> MLReader:
        """Return a reader, as for ``read().load(path)``."""
        return MLReader(cls)

    @classmethod
    def load(cls, path: Location, *, schema: str | Schema | None = None) -> Self:
        """Load what Spark or skspark saved at ``path``. See :func:`skspark.load`."""
        return cls.read().load(path, schema=schema)
