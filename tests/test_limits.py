"""A small input that asks for huge work is refused, in a process with capped memory and time."""

import subprocess
import sys

import pytest

PRELUDE = """
import pathlib, resource, shutil, sys
import numpy as np
from scipy import sparse
import skspark as sk
from skspark.exceptions import SkSparkError

resource.setrlimit(resource.RLIMIT_DATA, (4 << 30, 4 << 30))
resource.setrlimit(resource.RLIMIT_CPU, (120, 120))
huge = sparse.eye(200_000, format="csr")
wide = [{name: np.ones(1000) for name in "abc"}]


def endless_pipeline():
    folder = pathlib.Path(sys.argv[1]) / "model"
    sk.save(sk.make_pipeline(sk.Binarizer(input_col="a", output_col="b")), folder)
    (stage,) = (folder / "stages").iterdir()
    shutil.rmtree(stage)
    stage.symlink_to(folder)
    return folder
"""
PAST_A_LIMIT = [
    "sk.OneHotEncoder().fit([[2e9]])",
    "sk.PolynomialExpansion(degree=50).transform(np.ones((1, 50)))",
    "sk.PolynomialExpansion(degree=4).transform(np.ones((10_000, 100)))",
    "sk.PolynomialExpansion(degree=4).transform(sparse.csr_matrix(np.ones((10_000, 100))))",
    "sk.Interaction(input_cols=list('abc')).transform(wide)",
    "sk.Interaction(input_cols=list('ab')).transform(wide * 5000)",
    "sk.StandardScaler(with_mean=True).fit_transform(huge)",
    "sk.RobustScaler().fit(huge)",
    "sk.Imputer().fit(huge)",
    "sk.MinMaxScaler(min=-1).fit_transform(huge)",
    "sk.Binarizer(threshold=-1).transform(huge)",
    "sk.DCT().transform(huge)",
    "sk.PCA(k=1).fit(huge)",
    "sk.StringIndexer().fit(huge)",
    "sk.models.DecisionTreeRegressor(max_depth=31).fit([[0], [1]], [0, 1])",
    "sk.models.DecisionTreeRegressor(max_bins=10**9).fit([[0], [1]], [0, 1])",
    "sk.models.GBTRegressor(max_iter=10**9).fit([[0], [1]], [0, 1])",
    "sk.models.RandomForestRegressor(num_trees=10**9).fit([[0], [1]], [0, 1])",
    "sk.models.RandomForestRegressor(num_trees=50_000).fit(huge, np.ones(200_000))",
    "sk.MaxAbsScaler().set_output(transform='pandas').fit_transform(huge)",
    "sk.StandardScaler().fit(sk.HashingTF(num_features=2**31 - 1).transform([['a']]))",
    "sk.VectorIndexer().fit(sk.HashingTF(num_features=2**31 - 1).transform([['a']]))",
    "sk.OneHotEncoder(sparse_output=False).fit_transform(np.arange(200_000)[:, None])",
    "sk.HashingTF(num_features=2**31 - 1).get_feature_names_out(['words'])",
    "sk.RegexTokenizer(pattern=r'(a|aa)+\\1$').transform(['a' * 80 + '!'])",
]
OUT_OF_RANGE = [
    "sk.PolynomialExpansion(degree=10**9).transform([[1.0]])",
    "sk.QuantileDiscretizer(num_buckets=2 * 10**9).fit([[1.0]])",
    "sk.QuantileDiscretizer(num_buckets_array=[2 * 10**9]).fit([[1.0]])",
    "sk.MinHashLSH(num_hash_tables=10**9).fit([[1.0]])",
    # Infinite in single precision, on which gensim ends the process.
    "sk.Word2Vec(step_size=1e39, min_count=1, vector_size=2).fit([['a', 'b'], ['b'], ['c']])",
]
JOBS = {
    "sk.load(endless_pipeline())": "SavedModelError",
    **dict.fromkeys(PAST_A_LIMIT, "LimitError"),
    **dict.fromkeys(OUT_OF_RANGE, "ParameterError"),
}


@pytest.mark.skipif(sys.platform == "win32", reason="the caps need the resource module")
def test_refusals(tmp_path):
    script = f"""{PRELUDE}
for job in {list(JOBS)!r}:
    try:
        eval(job)
        print("accepted")
    except Exception as error:
        print(type(error).__name__ if isinstance(error, SkSparkError) else repr(error))
"""
    done = subprocess.run([sys.executable, "-uc", script, tmp_path], capture_output=True, text=True)
    assert dict(zip(JOBS, done.stdout.splitlines())) == JOBS, done.stderr
