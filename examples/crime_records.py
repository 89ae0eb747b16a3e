"""
From raw records to a label and sparse features
===============================================

Made-up records in the shape of San Francisco's crime reports. SQL takes the hour from each
timestamp, and the result has the ``label`` and ``features`` that Spark's predictors read.
"""

import pandas as pd

import skspark

records = pd.DataFrame(
    [
        ("2015-05-13 23:53:00", "WARRANTS", "Wednesday", "NORTHERN"),
        ("2015-05-13 23:33:00", "OTHER OFFENSES", "Wednesday", "NORTHERN"),
        ("2015-05-14 08:30:00", "LARCENY/THEFT", "Thursday", "PARK"),
        ("2015-05-15 08:05:00", "LARCENY/THEFT", "Friday", "INGLESIDE"),
    ],
    columns=["Dates", "Category", "DayOfWeek", "PdDistrict"],
)
prepare = skspark.make_pipeline(
    skspark.SQLTransformer(statement="SELECT *, hour(to_timestamp(Dates)) AS Hour FROM __THIS__"),
    skspark.StringIndexer(
        input_cols=["Category", "Hour", "DayOfWeek", "PdDistrict"],
        output_cols=["label", "hour_index", "day_index", "district_index"],
    ),
    skspark.OneHotEncoder(
        input_cols=["hour_index", "day_index", "district_index"],
        output_cols=["at", "on", "in"],
        drop_last=False,
    ),
    skspark.VectorAssembler(input_cols=["at", "on", "in"], output_col="features"),
)
prepared = prepare.fit_transform(records)
print(prepared[["label", "features"]])
print(prepare.get_feature_names_out(column="features"))
print(repr(skspark.to_matrix(prepared, "features")))
