"""Spark's saved-model folders, which are also skspark's only storage format."""

from typing import TYPE_CHECKING, Any

from skspark.persistence.export.convert import to_estimator, to_saved
from skspark.persistence.format.folder import Folder, Location
from skspark.persistence.format.reader import read
from skspark.persistence.format.writer import write

if TYPE_CHECKING:
    from pyarrow import Schema
    from pyarrow.fs import FileSystem

__all__ = ["load", "save"]


def load(
    path: Location,
    *,
    schema: "str | Schema | None" = None,
    n_stages: int | None = None,
    filesystem: "FileSystem | None" = None,
) -> Any:
    """Load a model that Spark 2.1 to 4.3, or `save`, wrote. It needs no JVM.

    Class names are looked up in skspark's own list: nothing in the folder is imported, unpickled
    or run.

    Parameters
    ----------
    path : str or path-like
        The model's folder: a local path, or a URI that ``pyarrow.fs`` opens.
    schema : str or pyarrow.Schema, default=None
        The types of the columns that Spark trained on, as in ``"age int, city string"``. Spark
        does not save them, and without them a result that depends on a type which pandas or a
        dict has guessed is refused. A stage that was fitted in skspark keeps its own.
    n_stages : int, default=None
        Load only so many stages from the start, counting those of nested pipelines one by one.
    filesystem : pyarrow.fs.FileSystem, default=None
        Where ``path`` is, if a URI cannot say it all.

    Returns
    -------
    estimator
        A stage or a `Pipeline`, fitted if the saved one was. Of a ``CrossValidatorModel`` or a
        ``TrainValidationSplitModel``, the best model: ``skspark.ml.tuning`` loads the whole. Of an
        evaluator, that of ``skspark.evaluation``. Of any other folder that `save` wrote, what it
        was given.

    Raises
    ------
    ValueError
        If a file is damaged or missing, or names a class or a parameter that skspark lacks.

    Examples
    --------
    >>> import tempfile, skspark
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     skspark.save(skspark.StringIndexer().fit([["a"], ["b"], ["b"]]), f"{folder}/model")
    ...     skspark.load(f"{folder}/model").labels_
    ['b', 'a']
    """
    return to_estimator(read(path, n_stages, filesystem).with_schema(schema))


def save(
    estimator: object,
    path: Location,
    *,
    overwrite: bool = False,
    filesystem: "FileSystem | None" = None,
) -> None:
    """Save a stage or a pipeline in Spark's format, for `load` and for Spark 3.5 and later.

    Stages that name no columns, and ColumnTransformers of them, are written as the equivalent
    stages on named columns. If it fails or is killed, `load` gives the old model or the new one.

    Parameters
    ----------
    estimator : estimator
        One of skspark's stages or predictors, or a ``Pipeline``, ``ColumnTransformer`` or
        ``FeatureUnion`` of them, fitted or not. Evaluators and objects from ``skspark.ml`` are
        accepted too.
    path : str or path-like
        The folder to make: a local path, or a URI that ``pyarrow.fs`` opens.
    overwrite : bool, default=False
        Whether to replace a saved model at ``path``. Files that are not the model's are kept.
    filesystem : pyarrow.fs.FileSystem, default=None
        Where ``path`` is, if a URI cannot say it all.

    Raises
    ------
    ValueError
        If Spark has no form for a step.
    FileExistsError
        If ``path`` exists and may not be replaced.

    Examples
    --------
    >>> import os, tempfile, skspark
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     skspark.save(skspark.Tokenizer(input_col="text", output_col="words"), f"{folder}/model")
    ...     os.listdir(f"{folder}/model")
    ['metadata']
    """
    write(to_saved(estimator), Folder.at(path, filesystem), overwrite)
