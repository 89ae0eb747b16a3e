"""Growing trees as Spark grows them, split for split.

The features are cut into `bins` at `thresholds`, and held as `cells`. The `grower` takes waiting
nodes in Spark's order, draws their `subsets` of features, and hands them to a `batch` of trees.
That finds the best `splits` by a `criterion`, where it pays after a quicker `screen`. At the end
the `nodes` are pruned and numbered. `boosting` grows one tree after another.
"""
