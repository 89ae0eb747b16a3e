"""A model to a cluster of two executor processes on loopback, and back."""

import os
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import skspark as sk
from tests.live_spark import start_spark
from tests.persistence import examples
from tests.persistence.examples import FRAME, Y


def start_cluster(folder):
    import pyspark

    # Workers write under SPARK_HOME, which should not be the installed package.
    home = Path(folder) / "home"
    home.mkdir()
    for name in ("bin", "jars", "python"):
        (home / name).symlink_to(Path(pyspark.__file__).parent / name)
    (library,) = home.glob("jars/scala-library-*")
    scala = library.name.removeprefix("scala-library-").rpartition(".")[0]
    os.environ.update(SPARK_HOME=str(home), SPARK_SCALA_VERSION=scala)
    settings = {"spark.executor.memory": "512m", "spark.master.rest.enabled": "false"}
    return start_spark("local-cluster[2,1,512]", **settings)


def executors(spark):
    """The processes that run two tasks which wait for each other."""

    def parent(_):
        from pyspark import BarrierTaskContext

        BarrierTaskContext.get().barrier()
        yield os.getppid()

    return set(spark.sparkContext.parallelize([0, 1], 2).barrier().mapPartitions(parent).collect())


def main(folder):
    spark = start_cluster(folder)
    processes = executors(spark)
    frame = pd.concat([FRAME.assign(label=Y)] * 4, ignore_index=True)[["city", "spend", "label"]]
    rows = spark.createDataFrame(list(frame.itertuples(False, None)), list(frame)).repartition(2)

    def assert_agree(theirs, ours):
        scored = theirs.transform(rows).collect()
        X = pd.DataFrame([row[:3] for row in scored], columns=list(frame))
        want = [row["probability"].toArray() for row in scored]
        np.testing.assert_allclose(ours.predict_proba(X), want, rtol=1e-12)

    tuned = examples.classifier().fit(frame, frame["label"])
    assert_agree(sk.to_spark(tuned), tuned)
    staging = (Path(folder) / "staging").as_uri()
    refitted = sk.to_spark(examples.classifier(), staging=staging).fit(rows)
    assert_agree(refitted, sk.from_spark(refitted, staging=staging))
    assert sk.compare(tuned, frame).same
    spark.stop()
    print(len(processes), "executors agree")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(scratch)
