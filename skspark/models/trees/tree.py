"""One decision tree, from Spark's table of its nodes."""

from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from skspark.base.read_only import read_only
from skspark.exceptions import InputError, LimitError
from skspark.numerics import row_pointers

MAX_DEPTH = 256
"""Spark grows no tree deeper than 30."""

MAX_CATEGORIES = 10_000_000

_SPLIT_FIELDS = {
    "featureIndex": pa.int32(),
    "leftCategoriesOrThreshold": pa.list_(pa.float64()),
    "numCategories": pa.int32(),
}
_NODE_FIELDS = {
    "id": pa.int32(),
    "prediction": pa.float64(),
    "impurity": pa.float64(),
    "impurityStats": pa.list_(pa.float64()),
    "rawCount": pa.int64(),
    "gain": pa.float64(),
    "leftChild": pa.int32(),
    "rightChild": pa.int32(),
    "split": pa.struct(_SPLIT_FIELDS),
}
NODE_SCHEMA = pa.schema(_NODE_FIELDS)
_LISTS = ("impurityStats", "split.leftCategoriesOrThreshold")


class Tree:
    """A decision tree whose structure has been checked.

    Parameters
    ----------
    nodes : pyarrow.Table
        A row for each node, in any order, with the columns that Spark saves. ``rawCount``, which
        Spark 2 lacks, may be absent.

    Attributes
    ----------
    nodes : pyarrow.Table
        The same in order of ``id`` and with Spark's types, ready to be saved.
    left, right : ndarray of int
        The children of each node, or -1 for a leaf.
    is_leaf : ndarray of bool
        Which nodes have no children.
    feature, num_categories : ndarray of int
        The feature that each inner node tests, and its number of categories, or -1 if continuous.
    split_values, split_sizes : ndarray
        The threshold or the left categories of one node after another, and how many each has.
    prediction, gain : ndarray
        What each node predicts, and how much its split lowers the impurity.
    stats : ndarray of shape (num_nodes, n_stats)
        The weight of each class at each node, or the sums of weights, labels and their squares.
    levels : list of ndarray
        The nodes at each depth.

    Examples
    --------
    >>> import pyarrow as pa
    >>> from skspark.models import Tree
    >>> split = {"featureIndex": 0, "leftCategoriesOrThreshold": [2.5], "numCategories": -1}
    >>> nodes = {"id": [0, 1, 2], "leftChild": [1, -1, -1], "rightChild": [2, -1, -1]}
    >>> nodes |= {"split": [split] * 3, "impurityStats": [[3, 1], [3, 0], [0, 1]]}
    >>> nodes |= {"prediction": [0, 0, 1], "impurity": [0.375, 0, 0], "gain": [0.375, -1, -1]}
    >>> Tree(pa.table(nodes))
    Tree(depth=1, num_nodes=3)
    """

    def __init__(self, nodes: pa.Table) -> None:
        self._set_fields(_plain_fields(_with_node_schema(nodes)))

    def _set_fields(self, fields: dict[str, Any]) -> None:
        self._fields = fields
        self.left, self.right = fields["leftChild"], fields["rightChild"]
        self.prediction, self.gain = fields["prediction"], fields["gain"]
        self.feature = fields["split.featureIndex"]
        self.num_categories = fields["split.numCategories"]
        self.split_values, self.split_sizes = fields["split.leftCategoriesOrThreshold"]
        self.is_leaf = self.left == -1
        stats, sizes = fields["impurityStats"]
        _refuse((sizes != sizes[0]) | (sizes == 0), "has the wrong number of impurityStats")
        self.stats = stats.reshape(self.num_nodes, -1)
        self._check_links(fields["id"])
        self._check_splits()
        self.levels = self._levels()
        vars(self).update(read_only(vars(self), is_shared=False))

    @cached_property
    def nodes(self) -> pa.Table:
        """Made when it is needed, since that takes longer than growing a small tree."""
        columns = dict(self._fields)
        for name in _LISTS:
            values, sizes = columns[name]
            columns[name] = pa.LargeListArray.from_arrays(row_pointers(sizes), values)
        split = [columns.pop(f"split.{name}") for name in _SPLIT_FIELDS]
        columns["split"] = pa.StructArray.from_arrays(split, _SPLIT_FIELDS)
        return _with_node_schema(pa.table(columns))

    @property
    def num_nodes(self) -> int:
        return len(self.left)

    @property
    def depth(self) -> int:
        return len(self.levels) - 1

    def leaf_indices(self) -> np.ndarray:
        """For each node, how many leaves stand to its left."""
        below, before = np.ones(self.num_nodes, np.intp), np.zeros(self.num_nodes, np.intp)
        inner = [level[~self.is_leaf[level]] for level in self.levels]
        for level in reversed(inner):
            below[level] = below[self.left[level]] + below[self.right[level]]
        for level in inner:
            before[self.left[level]] = before[level]
            before[self.right[level]] = before[level] + below[self.left[level]]
        return before

    def require_fit(self, num_features: int, num_stats: int) -> None:
        """Refuse a tree that belongs to a model of another width or other classes."""
        outside = ~self.is_leaf & (self.feature >= num_features)
        _refuse(outside, f"tests a feature index past the model's {num_features} features")
        if self.stats.shape[1] != num_stats:
            raise _damaged(f"nodes have {self.stats.shape[1]} impurityStats, not {num_stats}")

    def __repr__(self) -> str:
        return f"Tree(depth={self.depth}, num_nodes={self.num_nodes})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Tree) and self.nodes.equals(other.nodes)

    def to_plain(self) -> dict[str, Any]:
        """The nodes as arrays. A list is its values, and how many of them each node has."""
        return _plain_fields(self.nodes)

    @classmethod
    def from_plain(cls, fields: dict[str, Any]) -> Tree:
        """The tree that `to_plain` gave."""
        tree = cls.__new__(cls)
        tree._set_fields(fields)
        return tree

    def _check_links(self, ids: np.ndarray) -> None:
        count, inner = self.num_nodes, ~self.is_leaf
        if not np.array_equal(ids, np.arange(count)):
            raise _damaged(f"node ids are not 0 to {count - 1}, each once")
        _refuse(self.is_leaf & (self.right != -1), "has only one child")
        for children in (self.left, self.right):
            _refuse(inner & ((children < 0) | (children >= count)), "has a child that is no node")
            # Spark numbers a parent before its children, which rules cycles out.
            _refuse(inner & (children <= ids), "has an earlier node for a child, as in a cycle")
        parents = np.bincount(np.append(self.left[inner], self.right[inner]), minlength=count)
        _refuse(parents != (ids > 0), "is not the child of exactly one node")

    def _check_splits(self) -> None:
        inner, counts = ~self.is_leaf, self.num_categories
        _refuse(inner & (self.feature < 0), "has a negative feature index")
        _refuse(inner & (counts == -1) & (self.split_sizes != 1), "has no single threshold")
        out_of_range = (counts != -1) & ((counts < 1) | (counts > MAX_CATEGORIES))
        _refuse(inner & out_of_range, f"has a number of categories outside 1 to {MAX_CATEGORIES:,}")
        owners, values = np.repeat(np.arange(self.num_nodes), self.split_sizes), self.split_values
        valid = (values >= 0) & (values < counts[owners]) & (values == np.floor(values))
        has_unknown = np.bincount(owners[~valid], minlength=self.num_nodes) > 0
        _refuse(inner & (counts != -1) & has_unknown, "lists a category that its feature lacks")

    def _levels(self) -> list[np.ndarray]:
        levels = [np.zeros(1, np.int32)]
        while len(inner := levels[-1][~self.is_leaf[levels[-1]]]):
            if len(levels) > MAX_DEPTH:
                raise LimitError(f"a tree's depth is past the limit of {MAX_DEPTH}. It is damaged.")
            levels.append(np.append(self.left[inner], self.right[inner]))
        return levels


def _plain_fields(nodes: pa.Table) -> dict[str, Any]:
    flat = nodes.flatten()
    return {
        name: (_lists if name in _LISTS else _numbers)(flat, name) for name in flat.column_names
    }


def _with_node_schema(nodes: pa.Table) -> pa.Table:
    if not nodes.num_rows:
        raise _damaged("table has no nodes")
    if "rawCount" not in nodes.column_names:
        nodes = nodes.append_column("rawCount", pa.array(np.full(nodes.num_rows, -1)))
    if missing := [name for name in NODE_SCHEMA.names if name not in nodes.column_names]:
        raise _damaged(f"table lacks the columns {missing}")
    try:
        return nodes.select(NODE_SCHEMA.names).cast(NODE_SCHEMA).sort_by("id").combine_chunks()
    except (pa.ArrowException, KeyError) as error:
        raise _damaged(f"table does not have Spark's types ({error})") from error


def _present(values: pa.ChunkedArray, name: str) -> pa.ChunkedArray:
    if values.null_count:
        raise _damaged(f"{name} holds a null")
    return values


def _numbers(nodes: pa.Table, name: str) -> np.ndarray:
    return _present(nodes[name], name).to_numpy()


def _lists(nodes: pa.Table, name: str) -> tuple[np.ndarray, np.ndarray]:
    lists = _present(nodes[name], name)
    return _present(pc.list_flatten(lists), name).to_numpy(), pc.list_value_length(lists).to_numpy()


def _refuse(nodes: np.ndarray, problem: str) -> None:
    if nodes.any():
        raise _damaged(f"node {nodes.argmax()} {problem}")


def _damaged(problem: str) -> InputError:
    return InputError(f"a tree's {problem}. The model is damaged: save it again from Spark.")
