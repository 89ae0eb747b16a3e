"""Spark ML's feature stages as scikit-learn transformers."""
