"""A tree in the words of Spark's ``toDebugString``."""

from collections.abc import Iterator

import numpy as np

from skspark.jvm.spelling import spell_float
from skspark.models.trees.tree import Tree


def tree_text(tree: Tree, indent: int) -> str:
    """Nested If and Else lines, the outermost of them ``indent`` spaces in."""
    splits = np.split(tree.split_values, tree.split_sizes.cumsum())

    def lines(node: int, margin: str) -> Iterator[str]:
        if tree.is_leaf[node]:
            yield f"{margin}Predict: {spell_float(tree.prediction[node])}\n"
            return
        values = ",".join(map(spell_float, np.sort(splits[node])))
        if tree.num_categories[node] == -1:
            left, right = f"<= {values}", f"> {values}"
        else:
            left, right = f"in {{{values}}}", f"not in {{{values}}}"
        yield f"{margin}If (feature {tree.feature[node]} {left})\n"
        yield from lines(tree.left[node], margin + " ")
        yield f"{margin}Else (feature {tree.feature[node]} {right})\n"
        yield from lines(tree.right[node], margin + " ")

    return "".join(lines(0, " " * indent))
