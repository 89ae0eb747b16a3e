"""Which save a folder holds at the moment, and reading it while another may take its place.

A save writes the whole model to a staging folder, ``<path>/_<id>``, and *commits* it by creating
the empty marker ``<path>/metadata/_<id>``. That is atomic on every filesystem. While the marker
exists, the model is read from the staging folder, and the save is free to replace the files in
``<path>`` itself. Then it deletes the marker. Spark passes over names that start with ``_``.

Ids sort in the order in which saves began, and the committed save with the last id is the model.
"""

from collections.abc import Callable
from typing import NamedTuple

from skspark.exceptions import SavedModelError
from skspark.persistence.format.file_names import save_id_of
from skspark.persistence.format.folder import Folder

MAX_READS = 100


class Commit(NamedTuple):
    """A committed save."""

    save_id: str
    """Empty for a model that Spark or the first release wrote, and where there is no model."""
    staged: bool
    """Whether its marker exists, so that only its staging folder is sure to be whole."""


def staging_folder(folder: Folder, save_id: str) -> Folder:
    return folder / f"_{save_id}"


def marker(folder: Folder, save_id: str) -> Folder:
    return folder / f"metadata/_{save_id}"


def last_commit(folder: Folder) -> Commit:
    names = [entry.base_name for entry in (folder / "metadata").entries()]
    save_id = max(map(save_id_of, names), default="")
    return Commit(save_id, staged=bool(save_id) and f"_{save_id}" in names)


def read_committed[T](folder: Folder, read: Callable[[Commit], T]) -> T:
    """Call `read` until the folder's last commit is the same before and after it."""
    for _ in range(MAX_READS):
        commit = last_commit(folder)
        try:
            result = read(commit)
        except SavedModelError, OSError:
            if last_commit(folder) == commit:
                raise
        else:
            if last_commit(folder) == commit:
                return result
    raise SavedModelError(
        f"{folder.path}: it was replaced during each of {MAX_READS} reads. Save to it less often."
    )
