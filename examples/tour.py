"""
A tour of the stages
====================

One pipeline on named columns. Each stage appends its result to the frame, as in Spark.
"""

import pandas as pd

import skspark as sk

frame = pd.DataFrame(
    {
        "age": [23.0, None, 61.0, 45.0],
        "spend": [10.0, 250.0, 40.0, 0.0],
        "city": ["Oslo", "Rome", "Oslo", "Lima"],
        "review": ["Fast and cheap", "Not so fast", "cheap", "The best"],
    }
)
tour = sk.make_pipeline(
    # Numbers
    sk.Imputer(input_col="age", output_col="age", strategy="median"),
    sk.Bucketizer(input_col="age", output_col="age_band", splits=[0, 30, 60, 120]),
    sk.Binarizer(input_col="spend", output_col="has_spent"),
    # Labels
    sk.StringIndexer(input_col="city", output_col="city_index"),
    sk.OneHotEncoder(input_col="city_index", output_col="city_vec"),
    sk.Interaction(input_cols=["city_index", "spend"], output_col="spend_by_city"),
    # Text
    sk.Tokenizer(input_col="review", output_col="words"),
    sk.StopWordsRemover(input_col="words", output_col="terms"),
    sk.CountVectorizer(input_col="terms", output_col="counts"),
    sk.IDF(input_col="counts", output_col="tf_idf"),
    # Vectors
    sk.VectorAssembler(input_cols=["age", "spend"], output_col="numbers"),
    sk.MinMaxScaler(input_col="numbers", output_col="scaled"),
    sk.PolynomialExpansion(input_col="scaled", output_col="squares"),
    sk.PCA(input_col="scaled", output_col="main_axis", k=1),
    # Or say it in a formula
    sk.RFormula(formula="has_spent ~ age + city", features_col="features", label_col="label"),
)
for name, value in tour.fit_transform(frame).iloc[1].items():
    print(f"{name:>14}  {value}")
