"""Ask real Spark for the answer to each case that has none.

python -m tests.parity.record FILE...
"""

import json
import sys
from pathlib import Path

from tests.live_spark import start_spark
from tests.parity.answers import spark_answer
from tests.parity.cases import read_cases


def record(spark, path):
    cases = read_cases(path)
    for case in cases:
        if "expect" not in case:
            case.update(spark=spark.version, expect=spark_answer(spark, case))
            print(case["name"], case["expect"].get("error", "ok"))
    lines = (json.dumps(case, ensure_ascii=False) + "\n" for case in cases)
    Path(path).write_text("".join(lines), "utf-8")


if __name__ == "__main__":
    session = start_spark()
    for argument in sys.argv[1:]:
        record(session, argument)
