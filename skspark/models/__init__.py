"""The predictors that Spark pipelines end in."""

__all__: list[str] = []
