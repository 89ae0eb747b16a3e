"""Quasi-Newton optimisers that take the same steps as Spark's, which are those of Breeze 2.1.

A fit often stops far from the optimum: at ``max_iter``, or because separable classes have none.
Its result is then wherever the path has led, so every constant and quirk here shapes a model.
"""

from skspark.numerics.optimisers.lbfgs import LBFGS, Descent, Objective
from skspark.numerics.optimisers.lbfgsb import LBFGSB
from skspark.numerics.optimisers.owlqn import OWLQN
