"""A folder on any filesystem that pyarrow opens, and reading Spark's files in it."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import pyarrow as pa

from skspark.exceptions import InputError, SavedModelError
from skspark.numerics import require_within
from skspark.persistence.format import parquet
from skspark.persistence.format.file_names import is_hidden, is_read_by_spark, save_id_of

if TYPE_CHECKING:
    from pyarrow.fs import FileInfo, FileSystem

Location = str | os.PathLike[str]

MAX_METADATA_BYTES = 256 * 2**20

# A single letter before the colon is a Windows drive.
_URI = re.compile(r"[A-Za-z][\w+.-]+:/")

# What reading raises when a file is not what it should be.
_DAMAGE = (ValueError, TypeError, LookupError, ArithmeticError, AttributeError, RecursionError)


@contextmanager
def attribute_errors_to(path: str) -> Iterator[None]:
    """Raise any error from inside as a SavedModelError that names the file at `path`."""
    try:
        yield
    except SavedModelError:
        raise
    except (*_DAMAGE, OSError, pa.ArrowException) as error:
        cause = f"{error} is missing." if isinstance(error, KeyError) else str(error)
        raise SavedModelError(f"{path}: {cause}") from error


@dataclass(frozen=True)
class Folder:
    """A path on a `pyarrow.fs.FileSystem`, which need not exist."""

    filesystem: "FileSystem"
    path: str

    @classmethod
    def at(cls, location: Location, filesystem: "FileSystem | None" = None) -> Self:
        """The folder at a local path or a URI, or at a path on `filesystem`."""
        from pyarrow import fs

        path = os.fspath(location)
        if not path:
            raise InputError("The path is empty. Name the model's folder.")
        is_uri = _URI.match(path)
        if is_uri and filesystem is None:
            filesystem, path = _open_uri(path)
        elif is_uri and filesystem is not None and filesystem.type_name == "local":
            raise InputError(f"{path!r} is a URI. Leave out filesystem=, or pass a local path.")
        filesystem = filesystem or fs.LocalFileSystem()
        if filesystem.type_name == "local":
            return cls(filesystem, os.path.realpath(os.path.expanduser(path)))
        return cls(filesystem, path.rstrip("/"))

    def __truediv__(self, name: str) -> Self:
        return type(self)(self.filesystem, f"{self.path}/{name}")

    def exists(self) -> bool:
        return self.filesystem.get_file_info(self.path).type.name != "NotFound"

    def is_folder(self) -> bool:
        return self.filesystem.get_file_info(self.path).type.name == "Directory"

    def entries(self) -> list["FileInfo"]:
        """The `FileInfo` of all that it holds, by path."""
        from pyarrow.fs import FileSelector

        try:
            found = self.filesystem.get_file_info(FileSelector(self.path))
        except FileNotFoundError, NotADirectoryError:
            return []
        return sorted(found, key=lambda entry: entry.path)

    def parts(self) -> list["FileInfo"]:
        """The files that hold the folder's table or text: at least one."""
        files = [e for e in self.entries() if e.is_file and not is_hidden(e.base_name)]
        if last_save := max((save_id_of(file.base_name) for file in files), default=""):
            # Neither a user's notes count, nor what an overtaken save has yet to delete.
            parts = (file for file in files if file.base_name.startswith("part-"))
            files = [part for part in parts if save_id_of(part.base_name) in (last_save, "")]
        if not files:
            raise SavedModelError(
                f"{self.path}: its files are missing. Copy the whole folder again."
            )
        # If all are empty, reading one reports that it is truncated.
        return list(filter(is_read_by_spark, files)) or files

    def read_line(self) -> tuple[str, bytes]:
        """The path and the bytes of the file that holds a one-line text."""
        part = self.parts()[0]
        with attribute_errors_to(part.path):
            require_within(part.size, MAX_METADATA_BYTES, "bytes of metadata", "It is damaged.")
            return part.path, self._read(part)

    def read_table(self) -> tuple[str, pa.Table]:
        """The path to name in errors, and the table, which may be split over several files."""
        parts, tables = self.parts(), []
        for part in parts:
            with attribute_errors_to(part.path):
                tables.append(parquet.from_bytes(self._read(part)))
        path = parts[0].path if len(parts) == 1 else self.path
        with attribute_errors_to(path):
            return path, pa.concat_tables(tables)

    def delete(self) -> None:
        if self.exists():
            self.filesystem.delete_dir(self.path)

    def _read(self, part: "FileInfo") -> bytes:
        with self.filesystem.open_input_file(part.path) as file:
            return file.read()


def _open_uri(uri: str) -> tuple["FileSystem", str]:
    from pyarrow.fs import FileSystem

    remedy = (
        "Use a URI that pyarrow.fs opens, such as s3://bucket/model, or the local path where the "
        "store is mounted, such as /dbfs/model, or pass filesystem=. For a local folder of this "
        "name, start with './'."
    )
    try:
        return FileSystem.from_uri(re.sub("^s3[an]:", "s3:", uri))
    except (pa.ArrowException, OSError, ValueError, ImportError) as error:
        raise InputError(f"{uri!r} is a URI that cannot be opened ({error}). {remedy}") from error
