import sys

import numpy as np
import pytest

from skspark import models
from skspark.numerics import progress

X = np.random.RandomState(0).randn(40, 3)


@pytest.mark.parametrize("where", ["terminal", "notebook", "log file"])
@pytest.mark.parametrize(
    "name",
    ["DecisionTreeClassifier", "GBTRegressor", "KMeans", "LinearSVC", "RandomForestRegressor"],
)
def test_a_long_fit_shows_a_bar_to_whoever_watches(name, where, capsys, monkeypatch):
    monkeypatch.setattr(progress, "_DELAY_SECONDS", 0)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: where == "terminal")
    monkeypatch.delitem(sys.modules, "ipykernel", raising=False)
    if where == "notebook":
        monkeypatch.setitem(sys.modules, "ipykernel", sys)
    getattr(models, name)().fit(X, X[:, 0] > 0)
    assert (f"{name}:" in capsys.readouterr().err) == (where != "log file")


def test_a_short_fit_shows_none(capsys, monkeypatch):
    monkeypatch.setattr(progress.time, "monotonic", lambda: 0.0)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    models.DecisionTreeRegressor().fit(X, X[:, 0])
    assert capsys.readouterr().err == ""
