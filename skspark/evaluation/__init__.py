"""Spark's metrics, splits and folds."""
