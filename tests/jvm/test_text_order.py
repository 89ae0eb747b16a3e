import random

import numpy as np
import pytest

from skspark.jvm.text_order import text_order
from skspark.table import text_array


@pytest.mark.parametrize("prefix", ["", "2015-05-", "https://example.org/" * 9])
@pytest.mark.parametrize("letters", ["ab", "az\x00", "09é😀ｚ"])
@pytest.mark.parametrize("n_groups", [1, 3, 2**40])
def test_it_is_the_order_of_code_points(prefix, letters, n_groups):
    draw = random.Random(0)
    texts = [prefix + "".join(draw.choices(letters, k=draw.randrange(25))) for _ in range(12_000)]
    texts = list(dict.fromkeys(texts))
    groups = [draw.randrange(n_groups) for _ in texts]
    order = text_order(text_array(["sliced off", *texts])[1:], np.array(groups))
    assert order.tolist() == sorted(range(len(texts)), key=lambda i: (groups[i], texts[i]))
