"""The predictors that Spark pipelines end in."""

from skspark.models.kmeans import KMeans
from skspark.models.linear.linear_regression import LinearRegression
from skspark.models.linear.linear_svc import LinearSVC
from skspark.models.linear.logistic_regression import LogisticRegression
from skspark.models.naive_bayes import NaiveBayes
from skspark.models.trees.decision_tree import DecisionTreeClassifier, DecisionTreeRegressor
from skspark.models.trees.gbt import GBTClassifier, GBTRegressor
from skspark.models.trees.random_forest import RandomForestClassifier, RandomForestRegressor
from skspark.models.trees.tree import Tree as Tree

__all__ = [
    "DecisionTreeClassifier", "DecisionTreeRegressor", "GBTClassifier", "GBTRegressor", "KMeans",
    "LinearRegression", "LinearSVC", "LogisticRegression", "NaiveBayes", "RandomForestClassifier",
    "RandomForestRegressor",
]  # fmt: skip
