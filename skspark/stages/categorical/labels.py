"""Columns as text labels: counting, ordering and finding them."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from itertools import repeat
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from skspark.base.conversion import to_type
from skspark.exceptions import InputError, InputTypeError
from skspark.jvm.spelling import spell
from skspark.jvm.text_order import text_order
from skspark.table import Column, ScalarColumn, spark_types as types, text_array, with_nulls
from skspark.table.spark_types import MAX_PRECISION, STRING, Type, is_floating

# Arrow rebuilds its hash table on each call, so batches this much smaller than the list of
# labels are looked up in a dict that is kept.
_FEW_ROWS = 32
_LABELS_PER_ROW = 8

_SPELLED_TYPES = (types.BIGINT, types.DOUBLE, types.BOOLEAN, types.DATE, types.TIMESTAMP)

ORDERS = ("frequencyDesc", "frequencyAsc", "alphabetDesc", "alphabetAsc")


def as_categories(column: Column) -> ScalarColumn:
    """The column, unless its values have no spelling."""
    scalar = column.as_scalar()
    if isinstance(scalar.data, np.ndarray | pa.LargeStringArray | pa.DictionaryArray):
        return scalar
    if scalar.is_numeric or pa.types.is_date(scalar.type) or pa.types.is_timestamp(scalar.type):
        return scalar
    raise scalar.wrong_type("text, numbers or dates", "Convert it to text first.")


def encode(column: ScalarColumn) -> tuple[np.ndarray, pa.Array]:
    """Each row's position among the distinct values, and those. Null comes after the last."""
    data = column.data
    if isinstance(data, pa.NullArray):
        return np.zeros(len(data), np.int32), text_array([])
    if not isinstance(data, pa.DictionaryArray):
        values = column.arrow()
        if pa.types.is_temporal(values.type):  # what Spark's types cannot tell apart is one label
            values = values.cast(types.spark_type(values.type), safe=False)
        data = pc.dictionary_encode(values)
    codes = data.indices.cast(pa.int32())
    if codes.null_count:
        codes = codes.fill_null(len(data.dictionary))
    return codes.to_numpy(), data.dictionary


def ordered_labels(codes: np.ndarray, values: pa.Array, order: str) -> tuple[pa.Array, np.ndarray]:
    """The labels that occur in an encoded column, in order, and the codes that they had."""
    counts = np.bincount(codes, minlength=len(values))[: len(values)]
    present = counts > 0
    if pa.types.is_floating(values.type):
        present &= ~np.isnan(values.to_numpy())
    (codes,) = present.nonzero()
    labels = spell(values if len(codes) == len(values) else values.take(codes))
    counts = counts[codes] * order.startswith("frequency")
    ranks = counts.max(initial=0) - counts if order == "frequencyDesc" else counts
    ranking = text_order(labels, ranks)
    ranking = ranking[::-1] if order == "alphabetDesc" else ranking
    return labels.take(ranking), codes[ranking]


class Labels:
    """Labels in the order of their indices."""

    def __init__(self, texts: pa.Array) -> None:
        self.texts = texts

    @staticmethod
    def from_words(words: Sequence[str], what: str) -> Labels:
        """Words to look up, unless one is repeated or is not text."""
        if isinstance(words, str) or not all(map(isinstance, words, repeat(str))):
            raise InputTypeError(f"{what} is {words!r:.80}. Pass a list of strings.")
        texts = text_array(words)
        if len(texts.unique()) < len(texts):
            counts = texts.value_counts()
            repeated = counts.field("values")[counts.field("counts").to_numpy().argmax()].as_py()
            raise InputError(f"{what} holds {repeated!r:.80} more than once. List each word once.")
        return Labels(texts)

    def __len__(self) -> int:
        return len(self.texts)

    def to_plain(self) -> dict[str, Any]:
        return {"texts": self.texts.to_pylist()}

    @classmethod
    def from_plain(cls, fields: dict[str, Any]) -> Labels:
        return cls(text_array(fields["texts"]))

    @cached_property
    def _indices(self) -> dict[str, int]:
        return {text: index for index, text in enumerate(self.texts.to_pylist())}

    def find_texts(self, texts: pa.Array) -> np.ndarray:
        """The index of each text; for null and unseen ones, the number of labels."""
        unseen = len(self.texts)
        if len(texts) <= max(_FEW_ROWS, unseen // _LABELS_PER_ROW):
            return np.fromiter(map(self._indices.get, texts.to_pylist(), repeat(unseen)), np.int32)
        found = pc.index_in(texts, self.texts)
        return (found.fill_null(unseen) if found.null_count else found).to_numpy()

    def find(self, column: ScalarColumn) -> np.ndarray:
        """The index of each row's value, as a double; if it has none, the number of labels."""
        if isinstance(column.data, pa.LargeStringArray):
            return self.find_texts(column.data).astype(np.float64)
        codes, values = encode(as_categories(column))
        found = self.find_texts(spell(values))
        if column.nan_may_be_null and is_floating(values.type):
            found = np.where(np.isnan(values.to_numpy()), len(self), found)
        return np.append(found.astype(np.float64), float(len(self))).take(codes)

    def in_own_type(self, column: ScalarColumn) -> ScalarColumn:
        """A column in the type that the labels spell, where nothing else tells their type."""
        if not (self._type == types.DOUBLE and is_floating(column.type)):
            return to_type(column, self._type, "label")
        # Labels do not show whether they were float32, which dicts and CSV files widen.
        codes, values = encode(column.replace(data=with_nulls(column.numbers(), column.missing())))
        singles = values.cast(types.FLOAT, safe=False)
        is_label = pc.and_(pc.equal(singles, values), pc.is_in(spell(singles), self.texts))
        texts = pc.if_else(is_label, spell(singles), spell(values))
        return column.replace(data=texts.take(pa.array(codes, mask=codes == len(values))))

    @cached_property
    def _type(self) -> Type:
        """The type of which all the labels are Spark's spelling, or else string."""
        places = len(self.texts[0].as_py().partition(".")[2]) if len(self) else 0
        for kind in (*_SPELLED_TYPES, pa.decimal128(MAX_PRECISION, min(places, MAX_PRECISION))):
            with suppress(pa.ArrowInvalid):
                if spell(self.texts.cast(kind)).equals(self.texts):
                    return kind
        return STRING
