"""Whole jobs, fit plus transform, through each way of calling and each container."""

import numpy as np
import polars as pl
from scipy import sparse
from sklearn import preprocessing
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline

import skspark as sk
from benchmarks import data
from benchmarks.measure import Job
from skspark import ml

COLUMNS = ["a", "b", "c"]
INDICES, VECTORS = ["i", "j", "k"], ["u", "v", "w"]


def named_columns(output_col=None):
    return sk.make_pipeline(
        sk.StringIndexer(input_cols=COLUMNS, output_cols=INDICES),
        sk.OneHotEncoder(input_cols=INDICES, output_cols=VECTORS, drop_last=False),
        sk.VectorAssembler(input_cols=VECTORS, output_col=output_col),
    )


def _all_columns(make=sk.make_pipeline):
    return make(sk.StringIndexer(), sk.OneHotEncoder(drop_last=False))


def _pyspark_spelling(frame):
    stages = [
        ml.feature.StringIndexer(inputCols=COLUMNS, outputCols=INDICES),
        ml.feature.OneHotEncoder(inputCols=INDICES, outputCols=VECTORS, dropLast=False),
        ml.feature.VectorAssembler(inputCols=VECTORS, outputCol="features"),
    ]
    return ml.Pipeline(stages=stages).fit(frame).transform(frame)


def _polars_by_hand(frame):
    """Labels by frequency and then by text, as Spark has them, to one CSR matrix."""
    orders = pl.collect_all(
        frame.lazy().group_by(name).len().sort(["len", name], descending=[True, False])
        for name in frame.columns
    )
    starts = np.cumsum([0, *map(len, orders)])
    indices = frame.select(
        pl.col(name).cast(pl.Enum(order[name])).to_physical().cast(pl.Int32) + int(start)
        for name, order, start in zip(frame.columns, orders, starts)
    ).to_numpy(order="c")
    pointers = np.arange(len(frame) + 1) * frame.width
    return sparse.csr_matrix((np.ones(indices.size), indices.ravel(), pointers))


def _encode(X):
    return lambda: preprocessing.OneHotEncoder().fit_transform(X)


def strings(wanted):
    ways = {
        "named columns": lambda X: named_columns().fit_transform(X),
        "all columns": lambda X: _all_columns().fit_transform(X),
        "ColumnTransformer": lambda X: make_column_transformer(
            (_all_columns(make_pipeline), COLUMNS)
        ).fit_transform(X),
        "skspark.ml": _pyspark_spelling,
    }
    containers = {
        "pandas str": lambda frame: frame,
        "pandas object": lambda frame: frame.astype("category").astype(object),
        "pandas object, none shared": lambda frame: frame.astype(object),
        "pandas category": lambda frame: frame.astype("category"),
        "polars": pl.from_pandas,
        "array": lambda frame: frame.astype("category").astype(object).to_numpy(),
    }
    variants = [(way, "pandas str") for way in ways] + [
        ("all columns", c) for c in list(containers)[1:]
    ]
    for shape, make, rows in [
        ("few labels", data.labels, 1_000),
        ("few labels", data.labels, 1_000_000),
        ("crime shape", lambda _: data.crime(), 878_049),
    ]:
        for way, container in variants:
            if wanted(name := f"Index and one-hot, {shape}, {way}, {container}", rows):
                X = containers[container](make(rows))
                ours = lambda X=X, way=way: ways[way](X)  # noqa: E731
                yield Job(
                    name,
                    rows,
                    ours,
                    "scikit-learn",
                    _encode(X),
                    10 if rows > 1_000 else 1,
                    given=COLUMNS,
                )
                if container == "polars":
                    yield Job(
                        name,
                        rows,
                        ours,
                        "polars",
                        lambda X=X: _polars_by_hand(X),
                        2 if rows > 1_000 else 1,
                    )


def flights(wanted):
    if not wanted("Flights", 252_484):
        return
    example = data.flights_example()
    train, _ = example["load_flights"]()
    ours = sk.make_pipeline(*example["make_features"]()).set_params(
        quantilediscretizer__num_buckets=10
    )
    peer = make_column_transformer(
        (preprocessing.OneHotEncoder(handle_unknown="ignore"), example["LABELS"]),
        (make_pipeline(SimpleImputer(), preprocessing.KBinsDiscretizer(10)), example["NUMBERS"]),
    )
    calls = [lambda model=model: model.fit_transform(train) for model in (ours, peer)]
    yield Job(
        "Flights: index, bucket, one-hot, assemble",
        len(train),
        calls[0],
        "scikit-learn",
        calls[1],
        5,
    )


def one_row(wanted):
    for count in (10, 389_257):
        if not wanted(name := f"One dict through five stages, {count:,} labels", 1):
            continue
        frame = data.labels(400_000, (count, 7)).assign(
            x=data.with_gaps(400_000, 1), z=data.numbers(400_000, 1)
        )
        ours = sk.make_pipeline(
            sk.StringIndexer(input_cols=["a", "b"], output_cols=["i", "j"], handle_invalid="keep"),
            sk.Imputer(input_col="x", output_col="filled"),
            sk.QuantileDiscretizer(input_col="z", output_col="k", num_buckets=5),
            sk.OneHotEncoder(input_cols=INDICES, output_cols=VECTORS),
            sk.VectorAssembler(input_cols=[*VECTORS, "filled"]),
        ).fit(frame)
        peer = make_column_transformer(
            (preprocessing.OneHotEncoder(handle_unknown="ignore"), ["a", "b"]),
            (SimpleImputer(), ["x"]),
            (preprocessing.KBinsDiscretizer(5), ["z"]),
        ).fit(frame)
        row = frame[:1].copy()
        record = row.to_dict("records")
        yield Job(
            name,
            1,
            lambda m=ours, r=record: m.transform(r),
            "scikit-learn",
            lambda m=peer, r=row: m.transform(r),
            20,
        )


def frames(wanted):
    """Standardising a frame of doubles, which polars does in one expression."""
    if wanted(name := "StandardScaler fit and transform, polars", 1_000_000):
        frame = pl.DataFrame(data.numbers(1_000_000))
        by_hand = (pl.all() - pl.all().mean()) / pl.all().std()
        ours = sk.StandardScaler(with_mean=True)
        yield Job(
            name,
            len(frame),
            lambda: ours.fit_transform(frame),
            "polars",
            lambda: frame.select(by_hand).to_numpy(),
            2,
        )
    if wanted(name := "StandardScaler fit and transform, pandas", 1_000_000):
        table = pl.DataFrame(data.numbers(1_000_000)).to_pandas()
        calls = [
            lambda m=m: m.fit_transform(table)
            for m in (sk.StandardScaler(with_mean=True), preprocessing.StandardScaler())
        ]
        yield Job(name, len(table), calls[0], "scikit-learn", calls[1], 2)
