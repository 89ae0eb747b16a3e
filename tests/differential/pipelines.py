"""Seeded pipelines of one to six stages that are valid for Spark by their columns' types.

A column's kind says what may read it. "rounded" is a vector whose last digits may differ from
Spark's; it goes only into stages that neither compare values nor magnify their differences.
"""

import random as random_module

from tests.differential.tables import INF, NAN, WORDS, random_table

NUMBERS = ("double", "number", "code", "index", "bucket", "binary")
VECTORS = ("vector", "described", "smooth")
MODES = ["error", "skip", "keep", "keep"]
ORDERS = ["frequencyDesc", "frequencyAsc", "alphabetDesc", "alphabetAsc"]
BOTH = [True, False]
ERRORS = [0.001, 0.001, 0.0, 0.03, 0.3]
SPLITS = [[-INF, 0.0, 1.0, INF], [-INF, -0.0, 0.1, 2.5, INF], [-300.0, 1.0, 2.0, 4000.0]]
SELECTIONS = ["numTopFeatures", "percentile", "fpr", "fdr", "fwe"]

# For each stage: the kinds that it reads, the kind that it makes, and its parameters' choices.
STAGES = {
    "Binarizer": (("double", *VECTORS), None, {"threshold": [0.0, 0.5, 1.0, -0.5]}),
    "BucketedRandomProjectionLSH": (
        ("smooth",),
        "end",
        {"bucketLength": [0.7, 3.0], "numHashTables": [1, 3], "seed": [1, -5]},
    ),
    "Bucketizer": (NUMBERS, "bucket", {"splits": SPLITS, "handleInvalid": MODES}),
    "ChiSqSelector": (
        ("vector", "described"),
        "described",
        {"selectorType": ["fpr", "fdr", "fwe"], "fpr": [0.23, 0.61], "fdr": [0.71], "fwe": [0.83]},
    ),
    "CountVectorizer": (
        ("tokens",),
        "described",
        {"minDF": [1.0, 2.0, 0.3], "minTF": [1.0, 0.3], "vocabSize": [3, 99], "binary": BOTH},
    ),
    "DCT": (("smooth",), "rounded", {"inverse": BOTH}),
    "ElementwiseProduct": (
        ("smooth",),
        "vector",
        {
            "scalingVec": [
                [2.0, 0.0, -1.5],
                [NAN, INF, 1.0],
                {"size": 3, "indices": [1], "values": [2.0]},
            ]
        },
    ),
    "FeatureHasher": (("string", "boolean", *NUMBERS), "vector", {"numFeatures": [3, 16]}),
    "HashingTF": (("tokens",), "vector", {"numFeatures": [2, 7, 16], "binary": BOTH}),
    "IDF": (VECTORS, "rounded", {"minDocFreq": [0, 2]}),
    "Imputer": (
        NUMBERS,
        None,
        {
            "strategy": ["mean", "median", "mode"],
            "missingValue": [NAN, NAN, 0.0, 1.0],
            "relativeError": ERRORS,
        },
    ),
    "IndexToString": (("index", "bucket"), "string", {}),
    "Interaction": (("described", *NUMBERS), "described", {}),
    "MaxAbsScaler": (VECTORS, "vector", {}),
    "MinHashLSH": (VECTORS, "end", {"numHashTables": [1, 3], "seed": [0, 12345]}),
    "MinMaxScaler": (VECTORS, "vector", {"min": [0.0, 0.0, -1.0], "max": [1.0, 2.5]}),
    "NGram": (("tokens",), "tokens", {"n": [1, 2, 3]}),
    "Normalizer": ((*VECTORS, "rounded"), "rounded", {"p": [1.0, 2.0, 3.5, INF]}),
    "OneHotEncoder": (
        ("code", "index", "bucket", "binary"),
        "described",
        {"dropLast": BOTH, "handleInvalid": ["error", "keep"]},
    ),
    "PCA": (("smooth",), "rounded", {"k": [1, 2]}),
    "PolynomialExpansion": (VECTORS, "end", {"degree": [1, 2, 3]}),
    "QuantileDiscretizer": (
        NUMBERS,
        "bucket",
        {"numBuckets": [2, 3, 7], "relativeError": ERRORS, "handleInvalid": MODES},
    ),
    "RFormula": (
        ("string", *NUMBERS),
        "described",
        {"stringIndexerOrderType": ORDERS, "handleInvalid": MODES, "forceIndexLabel": BOTH},
    ),
    "RegexTokenizer": (
        ("text",),
        "tokens",
        {
            "pattern": [r"\s+", r"\W", r"\w+", ","],
            "gaps": BOTH,
            "minTokenLength": [0, 1, 2],
            "toLowercase": BOTH,
        },
    ),
    "RobustScaler": (
        VECTORS,
        "vector",
        {"withCentering": BOTH, "withScaling": BOTH, "lower": [0.25, 0.1], "relativeError": ERRORS},
    ),
    "StandardScaler": (VECTORS, "rounded", {"withMean": BOTH, "withStd": BOTH}),
    "StopWordsRemover": (
        ("tokens",),
        "tokens",
        {"caseSensitive": BOTH, "stopWords": [WORDS[:3], WORDS[4:]]},
    ),
    "StringIndexer": (
        ("string", *NUMBERS),
        "index",
        {"stringOrderType": ORDERS, "handleInvalid": MODES},
    ),
    "TargetEncoder": (
        ("code", "index"),
        "end",
        {
            "smoothing": [0.0, 2.5],
            "targetType": ["binary", "continuous"],
            "handleInvalid": ["error", "keep"],
        },
    ),
    "Tokenizer": (("text",), "tokens", {}),
    "UnivariateFeatureSelector": (("smooth",), "described", {"selectionMode": SELECTIONS}),
    "VarianceThresholdSelector": (VECTORS, "described", {"varianceThreshold": [0.0, 0.25, 0.5]}),
    "VectorAssembler": (
        ("boolean", "described", *NUMBERS, *VECTORS),
        "described",
        {"handleInvalid": MODES},
    ),
    "VectorIndexer": (VECTORS, "described", {"maxCategories": [2, 3, 20], "handleInvalid": MODES}),
    "VectorSizeHint": (("vector",), None, {"size": [1, 3, 3], "handleInvalid": ["error", "skip"]}),
    "VectorSlicer": (("smooth", "described"), "vector", {"indices": [[0], [1, 0]]}),
}
COMMON = ["StringIndexer", "OneHotEncoder", "VectorAssembler", "VectorAssembler", "Interaction"]
COMBINING = ("VectorAssembler", "Interaction", "FeatureHasher", "RFormula")
COLUMNWISE = ("Binarizer", "Imputer", "OneHotEncoder", "QuantileDiscretizer", "StringIndexer")


def _formula(random, names, depth=2):
    if not depth or random.random() < 0.25:
        return random.choice(names)
    left, right = (_formula(random, names, depth - 1) for _ in range(2))
    return random.choice(
        [f"{left} + {right}"] * 3
        + [f"({left}){op}({right})" for op in ":*"]
        + [f"({left})^2", f"{left} + {right} - {names[0]}"]
    )


def _add_stage(random, name, stages, kinds):
    reads, makes, choices = STAGES[name]
    readable = [column for column, kind in kinds.items() if kind in reads]
    if not readable:
        return
    # Mostly the newest column, so that stages feed one another.
    first = readable[-1] if random.random() < 0.6 else random.choice(readable)
    inputs = list(dict.fromkeys([first, *random.choices(readable, k=random.randint(0, 2))]))
    params = {key: random.choice(values) for key, values in choices.items()}
    stage, output = {"stage": name, "params": params}, f"o{len(stages)}"
    outputs = [output]
    if name == "RFormula":
        formula = f"y ~ {_formula(random, inputs)}{random.choice(['', '', ' - 1', ' + 0'])}"
        params |= {"formula": formula, "featuresCol": output, "labelCol": f"{output}label"}
    elif name in COMBINING:
        if name == "VectorAssembler" and params["handleInvalid"] == "keep":  # needs declared sizes
            inputs = [c for c in inputs if kinds[c] not in ("vector", "smooth")] or ["c0"]
        params |= {"inputCols": inputs, "outputCol": output}
        if name == "FeatureHasher":
            params["categoricalCols"] = inputs[: random.randint(0, 1)]
    elif name in COLUMNWISE and len(inputs) > 1:
        outputs = [f"{output}x{position}" for position in range(len(inputs))]
        params |= {"inputCols": inputs, "outputCols": outputs}
    elif name == "VectorSizeHint":
        params["inputCol"], outputs = first, []
    else:
        params |= {"featuresCol" if "Selector" in name else "inputCol": first, "outputCol": output}
    if name in ("ChiSqSelector", "UnivariateFeatureSelector", "TargetEncoder"):
        params["labelCol"] = "y"
    if name == "UnivariateFeatureSelector":
        stage["set"] = {
            "featureType": "continuous",
            "labelType": random.choice(["categorical", "continuous"]),
            "selectionThreshold": 2.0 if params["selectionMode"] == "numTopFeatures" else 0.7,
        }
    stages.append(stage)
    if name == "TargetEncoder":  # its metadata is in the JVM's hash order, and Imputer clears it
        stages.append({"stage": "Imputer", "params": {"inputCol": output, "outputCol": output}})
    for column, source in zip(outputs, inputs):
        if name == "Binarizer":
            makes = "binary" if kinds[source] == "double" else "vector"
        kinds[column] = makes or ("double" if kinds[source] == "double" else "number")


def random_case(seed):
    random = random_module.Random(seed)
    table, n_train, kinds = random_table(random)
    stages, length = [], random.randint(1, 6)
    while len(stages) < length:
        name = random.choice(COMMON if random.random() < 0.3 else list(STAGES))
        if name != "TargetEncoder" or len(stages) < 5:
            _add_stage(random, name, stages, kinds)
    train = {name: c | {"values": c["values"][:n_train]} for name, c in table.items()}
    return {"name": f"random/{seed}", "stages": stages, "train": train, "test": table}
