"""
Unseen and null categories
==========================

PySpark code with only its imports changed. ``handleInvalid="keep"`` gives null and unseen values
a category of their own, so the model can score rows that training never showed it.
"""

import pandas as pd

from skspark.ml import Pipeline
from skspark.ml.classification import LogisticRegression
from skspark.ml.feature import OneHotEncoder, StringIndexer, VectorAssembler

train = pd.DataFrame(
    {
        "plan": ["basic", "pro", "basic", None, "plus", "pro"],
        "visits": [1.0, 9.0, 2.0, 4.0, 5.0, 7.0],
        "label": [0, 1, 0, 0, 1, 1],
    }
)
model = Pipeline(
    stages=[
        StringIndexer(inputCol="plan", outputCol="plan_index", handleInvalid="keep"),
        OneHotEncoder(inputCol="plan_index", outputCol="plan_vec"),
        VectorAssembler(inputCols=["plan_vec", "visits"], outputCol="features"),
        LogisticRegression(regParam=0.1),
    ]
).fit(train)

new = pd.DataFrame({"plan": ["pro", "trial", None], "visits": [8.0, 8.0, 1.0]})
print(model.transform(new)[["plan", "plan_index", "features", "prediction"]])
