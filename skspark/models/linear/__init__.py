"""Predictors that are linear in the features."""
