"""Stages against what no library can beat: a copy of their input, and linear growth."""

import compileall
import subprocess
import sys

import numpy as np
import pandas as pd

import skspark as sk
from benchmarks import data
from benchmarks.measure import Job
from benchmarks.pipelines import named_columns
from benchmarks.stages import SCALERS


def copying(wanted):
    rows = 1_000_000
    others = [sk.ElementwiseProduct(scaling_vec=np.arange(20)), sk.Imputer()]
    for stage in [ours for ours, _ in SCALERS] + others:
        if wanted(name := f"{type(stage).__name__} transform", rows):
            X = data.with_gaps(rows) if isinstance(stage, sk.Imputer) else data.numbers(rows)
            stage.fit(X)
            yield Job(name, rows, lambda s=stage, X=X: s.transform(X), "a copy", X.copy, 0.5)


def _rows(count):
    frame = data.labels(count * 50_000)
    return lambda: named_columns().fit_transform(frame)


def _columns(count):
    frame = pd.DataFrame(data.codes(2_000, count * 10)).add_prefix("c")
    model = sk.make_pipeline(sk.StringIndexer(), sk.OneHotEncoder(), sk.StandardScaler())
    return lambda: model.fit_transform(frame)


def _stages(count):
    frame = pd.DataFrame(data.numbers(10_000, count)).add_prefix("c")
    steps = (sk.QuantileDiscretizer(input_col=name, output_col=f"{name}_out") for name in frame)
    model = sk.make_pipeline(*steps)
    return lambda: model.fit_transform(frame)


def growth(wanted):
    for name, rows, make in [
        ("10M rows, indexed and one-hot", 10_000_000, _rows),
        ("2,000 columns, indexed, one-hot and scaled", 2_000, _columns),
        ("200 stages in one pipeline", 10_000, _stages),
    ]:
        if wanted(name, rows):
            yield Job(name, rows, make(200), "a tenth of it", make(20), 1 / 12)


def importing(wanted):
    def run(modules):
        return lambda: subprocess.run([sys.executable, "-c", f"import {modules}"], check=True)

    if wanted("import skspark", 0):
        compileall.compile_dir(sk.__path__[0], quiet=1)  # as pip does on installing
        yield Job(
            "import skspark",
            0,
            run("skspark"),
            "sklearn.pipeline, pandas",
            run("sklearn.pipeline, pandas"),
            np.nan,
        )
