"""The saved folders, and ways to inspect and damage copies of them."""

import json
import shutil
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import skspark
from tests.parity.answers import describe, difference
from tests.parity.cases import pandas_frame

SAVED = Path(__file__).parent / "saved"


def each_folder(pattern="[234].*"):
    folders = sorted(SAVED.glob(f"{pattern}/*"))
    ids = [f"{folder.parent.name}/{folder.name}" for folder in folders]
    return pytest.mark.parametrize("folder", folders, ids=ids)


def read_case(folder):
    case = json.loads((folder / "case.json").read_text("utf-8"))
    return pandas_frame(case["test"]), case["expect"]


def assert_answers(model, folder):
    frame, expect = read_case(folder)
    got = describe(model.transform(frame), expect["columns"])
    if folder.parent.name == "2.1.3":  # boosted trees have since gained two columns
        got["order"] = [name for name in got["order"] if name in expect["order"]]
    for name in ("estimate", "cluster"):  # predictors' own attributes are no matter of loading
        if name in expect.get("metadata", {}):
            del got["metadata"][name], expect["metadata"][name]
    assert difference({key: got[key] for key in expect}, expect, 1e-10) is None


def copy_of(name, tmp_path):
    return Path(shutil.copytree(SAVED / name / "model", tmp_path / "model"))


def round_trip(estimator, tmp_path):
    skspark.save(estimator, tmp_path / "again", overwrite=True)
    return skspark.load(tmp_path / "again")


def part(model, stage, table="metadata"):
    """The file of the stage whose folder's name holds `stage`, or of the model itself."""
    folder = next(iter(sorted(model.glob(f"stages/*{stage}*")))) if stage else model
    return next((folder / table).glob("part-*"))


def read_metadata(model, stage=None):
    return json.loads(part(model, stage).read_text("utf-8"))


def edit_metadata(model, stage, change):
    metadata = read_metadata(model, stage)
    change(metadata)
    part(model, stage).write_text(json.dumps(metadata))
    return part(model, stage)


def edit_rows(model, stage, change, table="data"):
    file = part(model, stage, table)
    original = pq.read_table(file)
    rows = original.to_pylist()
    change(rows)
    pq.write_table(pa.Table.from_pylist(rows, original.schema), file)
    return file


def write_folder(folder, name, version="3.5.0", **params):
    """A folder of metadata alone."""
    (folder / "metadata").mkdir(parents=True)
    metadata = {"class": name, "sparkVersion": version, "uid": "uid", "paramMap": params}
    (folder / "metadata" / "part-00000").write_text(json.dumps(metadata))
    return folder
