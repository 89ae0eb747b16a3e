"""Which files in a folder are a saved model's, and so may be deleted, and which are the user's."""

import json
import os
import posixpath
import re
from collections.abc import Collection, Iterator
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from skspark.persistence.format import file_names
from skspark.persistence.format.commits import Commit
from skspark.persistence.format.folder import Folder
from skspark.persistence.format.metadata import stage_folders
from skspark.persistence.format.params import Json
from skspark.persistence.format.tuners import TUNER_CLASSES, inner_folders

if TYPE_CHECKING:
    from pyarrow.fs import FileInfo

Listing = dict[str, "FileInfo"]

# The folders that Spark's writers make, also for classes that skspark cannot load.
_INNER_MODEL = (
    r"(stages/\d+_[^/]*|pipelineModel|bestModel|estimator|evaluator|classifier|model_\d+"
    r"|subModels/(fold\d+/)?\d+)"
)
_TABLE = "(metadata|data|treesMetadata|skspark|userFactors|itemFactors)"
_TABLE_FOLDER = re.compile(f"({_INNER_MODEL}/)*{_TABLE}")
_OUR_INNER_MODEL = (
    r"(stages/[^/]*|pipelineModel|bestModel|estimator|evaluator|subModels/(fold\d+/)?\d+)"
)
_OUR_TABLE_FOLDER = re.compile(f"({_OUR_INNER_MODEL}/)*{_TABLE}")
_TUNERS_FOLDERS = ("estimator", "evaluator", "bestModel", "subModels")
_FOLDER = re.compile(rf"({_INNER_MODEL}/)*({_TABLE}|{_INNER_MODEL}|stages|subModels(/fold\d+)?)")


def walk(target: Folder, inside: str = "") -> Iterator[tuple[str, "FileInfo"]]:
    """What `target` and the model's folders in it hold, by relative path, each folder first."""
    for entry in (target / inside if inside else target).entries():
        name = posixpath.join(inside, entry.base_name)
        yield name, entry
        if is_model_folder(name, entry):
            if target.filesystem.type_name == "local" and os.path.islink(entry.path):
                raise _in_the_way(entry, "is a link, and what it leads to is not replaced")
            yield from walk(target, name)


def is_model_folder(name: str, entry: "FileInfo") -> bool:
    return not entry.is_file and bool(_FOLDER.fullmatch(name))


def is_model_file(name: str, entry: "FileInfo") -> bool:
    """Whether the file has the place and the name of a model's."""
    in_table = entry.is_file and bool(_TABLE_FOLDER.fullmatch(posixpath.dirname(name)))
    return in_table and file_names.is_named_as_model_file(entry.base_name)


def list_replaceable(
    target: Folder, new_tables: Collection[str], overwrite: bool, commit: Commit
) -> Listing:
    """All that `walk` finds. Refuse unless `new_tables` may replace what passes `is_model_file`."""
    if not target.exists():
        return {}
    found = dict(walk(target))
    # A first save that was stopped leaves no more than a staging folder and an empty "metadata".
    # A file such as .gitkeep does not count either.
    leftovers = (
        name.startswith(".") if entry.is_file else name == "metadata" or file_names.save_id_of(name)
        for name, entry in found.items()
    )
    if target.is_folder() and all(leftovers):
        return found
    if not overwrite:
        raise FileExistsError(
            f"{target.path} already exists. Choose another path, or replace a saved model with "
            "overwrite=True or write().overwrite().save(path)."
        )
    if not (commit.staged or _metadata(target).keys() >= {"class", "sparkVersion", "uid"}):
        raise FileExistsError(
            f"{target.path} exists and is not a saved model, so it is not replaced. "
            "Choose another path, or remove it yourself."
        )
    _refuse_files_in_the_way(found, new_tables)
    if not commit.staged:  # or else that save has checked, and has begun to delete the old model
        _refuse_lookalikes(found, target, commit.save_id)
    return found


def _refuse_files_in_the_way(found: Listing, new_tables: Collection[str]) -> None:
    folders = {*new_tables, *(str(up) for name in new_tables for up in PurePosixPath(name).parents)}
    for name, entry in found.items():
        if entry.is_file and name in folders:
            raise _in_the_way(entry, "is a file, where the new model needs a folder")
        is_read = posixpath.dirname(name) in new_tables and file_names.is_read_by_spark(entry)
        if is_read and not is_model_file(name, entry):
            raise _in_the_way(entry, "is not the model's, but Spark would read it with the new one")


def _refuse_lookalikes(found: Listing, target: Folder, save_id: str) -> None:
    """Refuse what only looks like the model's, such as a copy of a stage, or a user's table."""
    used = tuple(f"{folder.path}/" for folder in _used_folders(target))
    for name, entry in found.items():
        written_by = file_names.save_id_of(entry.base_name)
        if not is_model_file(name, entry):
            continue
        if written_by in ("", save_id):
            was_added = written_by != save_id and file_names.is_read_by_spark(entry)
        else:  # by a save that was overtaken, unless that would never have written there
            was_added = not _OUR_TABLE_FOLDER.fullmatch(posixpath.dirname(name))
        if was_added or not (target / name).path.startswith(used):
            raise _in_the_way(entry, "is named like a file of the model, but is none")


def _used_folders(folder: Folder) -> Iterator[Folder]:
    metadata = _metadata(folder)
    if not metadata:  # it is damaged, so there is no telling
        yield folder
    elif (inner := _inner_models(metadata)) is None:
        names = (entry.base_name for entry in folder.entries())
        yield from (folder / name for name in names if name not in _TUNERS_FOLDERS)
    else:
        yield folder / "metadata"
        for name in inner:
            yield from _used_folders(folder / name)


def _inner_models(metadata: Json) -> list[str] | None:
    """The folders of the models inside a pipeline or a tuner. None for anything else."""
    try:
        if metadata["class"] in TUNER_CLASSES:
            return inner_folders(metadata)
        return stage_folders(metadata["paramMap"]["stageUids"])
    except KeyError, TypeError, ValueError:
        return None


def _metadata(folder: Folder) -> Json:
    """The folder's metadata, which is empty if it is missing or damaged."""
    try:
        metadata = json.loads((folder / "metadata").read_line()[1])
    except ValueError as error:
        if isinstance(error.__cause__, OSError):  # a failed read says nothing about the file
            raise error.__cause__ from None
        return {}
    return metadata if isinstance(metadata, dict) else {}


def _in_the_way(entry: "FileInfo", problem: str) -> FileExistsError:
    return FileExistsError(f"{entry.path} {problem}. Move it away, or choose another path.")
