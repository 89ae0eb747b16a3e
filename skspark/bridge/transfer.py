"""Models to and from PySpark's own classes, by way of a saved folder."""

import os
import tempfile
import uuid
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote

from pyarrow import Schema

from skspark._extras import import_extra
from skspark.base import TableStage
from skspark.exceptions import InputError, InputTypeError
from skspark.persistence.export.convert import to_estimator, to_saved
from skspark.persistence.format import spark2
from skspark.persistence.format.classes import evaluator_class, refuse, spark_class
from skspark.persistence.format.folder import Folder, Location
from skspark.persistence.format.metadata import PACKAGE
from skspark.persistence.format.reader import UnsupportedStage, read
from skspark.persistence.format.saved import Saved, SavedEvaluator, SavedPipeline, SavedTuner
from skspark.persistence.format.tuners import tuner_class
from skspark.persistence.format.writer import write
from skspark.stages import HashingTF

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

type Session = SparkSession | None


def to_spark(estimator: object, spark: Session = None, *, staging: Location | None = None) -> Any:
    """Return the ``pyspark.ml`` object for a stage or a pipeline, fitted or not.

    It is what Spark loads from the folder that :func:`skspark.save` writes.

    Parameters
    ----------
    estimator : estimator
        Anything that :func:`skspark.save` accepts.
    spark : SparkSession, default=None
        By default, the active session.
    staging : str or path-like, default=None
        A folder or URI that this process and every executor can reach, in which the model is
        kept temporarily. Needed unless Spark runs on this machine alone.

    Returns
    -------
    pyspark.ml.Estimator or pyspark.ml.Transformer
        A transformer if every stage is fitted or learns nothing.
    """
    return load_in_spark(to_saved(estimator), spark, staging)


def load_in_spark(saved: Saved, spark: Session, staging: Location | None) -> Any:
    """`to_spark` for a model in Spark's form."""
    spark, leaves = given_or_active(spark), list(saved.leaves())
    spark2.upgrade_encoders(leaves)
    classes = [_pyspark_class(leaf.stage, spark) for leaf in leaves]
    if isinstance(saved, SavedPipeline):
        ml = import_extra("pyspark.ml", "spark")
        classes = [ml.PipelineModel if saved.fitted else ml.Pipeline]
    elif isinstance(saved, SavedTuner):
        classes = [_find_in_pyspark(tuner_class(saved))]
    elif isinstance(saved, SavedEvaluator):
        classes = [_find_in_pyspark(evaluator_class(saved.named))]
    uri, folder = _staging_folder(spark, staging)
    try:
        write(saved, folder, overwrite=False)
        return classes[0].read().session(spark).load(uri)
    finally:
        folder.delete()


def from_spark(
    stage: Any,
    spark: Session = None,
    *,
    staging: Location | None = None,
    schema: str | Schema | None = None,
) -> Any:
    """Return the scikit-learn object for a ``pyspark.ml`` stage or pipeline, fitted or not.

    It is what :func:`skspark.load` gives for the folder that Spark writes, and no longer needs
    Spark.

    Parameters
    ----------
    stage : pyspark.ml.Estimator or pyspark.ml.Transformer
        Of a ``CrossValidatorModel`` or a ``TrainValidationSplitModel``, the best model is taken.
    spark, staging
        As in `to_spark`.
    schema : str or pyarrow.Schema, default=None
        As in :func:`skspark.load`: ``frame.schema.simpleString()`` of the training data.

    Returns
    -------
    estimator
    """
    if not isinstance(stage, import_extra("pyspark.ml.util", "spark").MLWritable):
        raise InputTypeError(
            f"from_spark: {type(stage).__name__} is no pyspark.ml stage that can be saved. "
            "Pass a stage, a pipeline or a tuned model from pyspark.ml."
        )
    spark, stage = given_or_active(spark), getattr(stage, "bestModel", stage)
    uri, folder = _staging_folder(spark, staging)
    try:
        stage.write().session(spark).save(uri)
        saved = read(folder.path, filesystem=folder.filesystem)
    except UnsupportedStage as error:
        remedy = f" Pass a pipeline of the {error.n_before} before it." if error.n_before else ""
        raise InputError(f"from_spark: skspark has no stage for {error.name!r}.{remedy}") from None
    finally:
        folder.delete()
    for theirs, ours in zip(spark_leaves(stage), saved.leaves()):
        if isinstance(ours.stage, HashingTF):
            # Spark keeps the hash of a stage that Spark 2 saved, but does not save that it does.
            terms = map(str, range(32))
            ours.stage.spark2_hash = any(theirs.indexOf(t) != ours.stage.index_of(t) for t in terms)
    return to_estimator(saved.with_schema(schema))


def spark_leaves(stage: Any) -> list[Any]:
    """The stages of a PySpark pipeline, with those of nested ones in their place."""
    if not hasattr(stage, "stages"):
        return [stage]
    inner = stage.getStages() if hasattr(stage, "getStages") else stage.stages
    return [leaf for item in inner for leaf in spark_leaves(item)]


def given_or_active(spark: Session) -> "SparkSession":
    spark = spark or import_extra("pyspark.sql", "spark").SparkSession.getActiveSession()
    if spark is None:
        raise InputError("No SparkSession is active. Start one, or pass it as spark.")
    return spark


def _find_in_pyspark(java_class: str) -> Any:
    package, name = java_class.removeprefix(PACKAGE).split(".")
    return getattr(import_extra(f"pyspark.ml.{package}", "spark"), name, None)


def _pyspark_class(stage: TableStage, spark: "SparkSession") -> Any:
    cls = _find_in_pyspark(spark_class(stage))
    if cls is None or isinstance(stage, spark2.REMOVED_STAGES):
        refuse(stage, f"Spark {spark.version} lacks it. Replace it with another stage.")
    return cls


def _staging_folder(spark: "SparkSession", staging: Location | None) -> tuple[str, Folder]:
    """A folder that does not exist yet: as Spark names it, and as we do."""
    if staging is None:
        master = spark.conf.get("spark.master", "")
        if not master.startswith("local") or "connect" in type(spark).__module__:
            raise InputError(
                f"Spark's executors read and write the model, and under the master {master!r} "
                "they may not see this machine's disk. Pass staging, a folder or URI that all "
                "can reach, as in staging='s3a://bucket/tmp'."
            )
        staging = tempfile.gettempdir()
    location = f"{os.fspath(staging).rstrip('/')}/skspark-{uuid.uuid4().hex}"
    folder = Folder.at(location)
    if folder.filesystem.type_name == "local":  # or Hadoop would look on its default filesystem
        location = unquote(Path(folder.path).as_uri())
    return location, folder
