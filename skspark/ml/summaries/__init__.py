"""PySpark's summaries: how a model does on its training rows, or on others."""
