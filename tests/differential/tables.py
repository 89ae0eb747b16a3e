"""Seeded tables of awkward values, in the form of the recorded cases."""

INF, NAN = float("inf"), float("nan")

TEXTS = ["a", "b", "c", "A", "é", "e\u0301", "😀", "ｚ", "10", "9", " a", "NaN", "null", "İ", "ß"]
WORDS = ["the", "The", "cat", "sat", "on", "Ünï", "😀", "don't", "a-b", "x1", "ΟΔΟΣ", "", "I"]
DOUBLES = [0.0, 1.0, 1.0, 2.0, -1.0, 0.5, 0.1, 2.5, -3.25, 7.0, 100.0, 1e-4]
ODD_DOUBLES = [NAN, NAN, INF, -INF, -0.0]
POOLS = {
    "double": DOUBLES,
    "float": [0.0, 0.5, 0.1, 1.0, -2.5, 3.0],
    "tinyint": [0, 1, 2, -3, 100],
    "smallint": [0, 1, 2, 9, -300],
    "int": [0, 1, 2, 3, 9, 10, -1],
    "bigint": [0, 1, 2, 10, -7, 4000],
    "decimal(6,2)": ["0.00", "1.50", "-2.25", "1.00", "10.10"],
    "boolean": [True, False],
    "string": TEXTS,
    "date": ["2020-02-29", "1999-12-31"],
    "timestamp": ["2020-02-29 12:00:01"],
}
NUMBERS = ["double"] * 4 + ["float", "tinyint", "smallint", "int", "bigint", "decimal(6,2)"]


def _values(random, pool, odd, n_train, n_extra):
    """Training values from a part of the pool, so that they tie; extra ones from all of it."""
    seen = random.sample(pool, min(len(pool), random.choice([1, 2, 3, 3, 5, 8])))
    share = random.choice([0, 0, 0, 0.15, 0.15, 0.4, 1 if random.random() < 0.2 else 0])
    later = pool if random.random() < 0.3 else seen
    pools = [seen] * n_train + [later] * n_extra
    return [random.choice(odd if odd and random.random() < share else p) for p in pools]


def _vectors(random, n_train, n_extra):
    odd = ODD_DOUBLES[:-1] if random.random() < 0.25 else []
    pool = [0.0] * random.choice([0, 6, 30]) + DOUBLES
    slots = [_values(random, pool, odd, n_train, n_extra) for _ in range(random.randint(1, 6))]
    sparse_share = random.choice([0, 0.5, 1])
    rows = []
    for row in zip(*slots):
        stored = [i for i, value in enumerate(row) if value != 0 or random.random() < 0.1]
        sparse = {"size": len(row), "indices": stored, "values": [row[i] for i in stored]}
        rows.append(sparse if random.random() < sparse_share else list(row))
    return rows


def random_table(random):
    """A table, the number of its leading rows to train on, and each column's kind."""
    n_train, n_extra = random.choice([1, 2, 3, 5, 8, 8, 12, 12, 25]), random.randint(0, 3)
    n_rows = n_train + n_extra
    table, kinds = {}, {}

    def add(name, kind, spark_type, values):
        table[name], kinds[name] = {"type": spark_type, "values": values}, kind

    others = ["string", "string", random.choice(["boolean", "date", "timestamp"])]
    for position, spark_type in enumerate(["double", *random.sample(NUMBERS, 2), *others]):
        odd = [None, *ODD_DOUBLES] if spark_type in ("double", "float") else [None]
        kind = "number" if spark_type in NUMBERS and spark_type != "double" else spark_type
        values = _values(random, POOLS[spark_type], odd, n_train, n_extra)
        add(f"c{position}", kind, spark_type, values)
    add("code", "code", "int", _values(random, [0, 1, 2, 3, 5], [None], n_train, n_extra))
    add("v", "vector", "vector", _vectors(random, n_train, n_extra))
    add("w", "vector", "vector", _vectors(random, n_train, n_extra))
    # Statistics that rank features or find directions need values that never tie.
    smooth = [[round(random.gauss(i, 1 + i), 6) for i in range(3)] for _ in range(n_rows)]
    add("smooth", "smooth" if n_train > 4 else "vector", "vector", smooth)
    gaps = [" ", " ", " ", "  ", "\t", ", ", "\u00a0"]
    sentences = [
        "".join(random.choice(WORDS) + random.choice(gaps) for _ in range(random.randint(0, 5)))
        for _ in range(n_rows)
    ]
    add("text", "text", "string", sentences)
    add(
        "y",
        "label",
        "double",
        [float((row + (random.random() < 0.3 < row - 1)) % 2) for row in range(n_rows)],
    )
    return table, n_train, kinds
