"""
Named one-hot columns
=====================

``OneHotExpander`` appends a readable 0/1 column for each value, and leaves alone a column that
has too many.
"""

import pandas as pd

from skspark import OneHotExpander

orders = pd.DataFrame({"size": ["M", "S", "M", "L"], "order": ["A1", "A2", "A3", "A4"]})
expander = OneHotExpander(input_cols=["size", "order"], max_categories=3)
print(expander.fit_transform(orders))
print("Left alone:", expander.skipped_columns_)
