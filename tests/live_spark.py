"""A real Spark on loopback."""

import os
import sys
import tempfile
import time


def start_spark(master="local[1]", **settings):
    """One partition by default, so that row order and the quantile sketch are reproducible."""
    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable, TZ="UTC")
    time.tzset()
    import pyspark
    from pyspark.sql import SparkSession

    if pyspark.__version__.startswith("3."):
        _replace_cloudpickle()
        settings["spark.python.daemon.module"] = __name__  # so that the workers do it too
    settings = {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.memory": "2g",
        "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.sql.shuffle.partitions": "1",
        "spark.sql.session.timeZone": "UTC",
        "spark.sql.warehouse.dir": tempfile.gettempdir(),
    } | settings
    spark = SparkSession.builder.master(master).config(map=settings).getOrCreate()
    spark.sparkContext.setLogLevel("OFF")
    return spark


def _replace_cloudpickle():
    """PySpark 3's own copy does not work on Python 3.14."""
    import cloudpickle
    import pyspark.serializers

    pyspark.serializers.cloudpickle = cloudpickle


if __name__ == "__main__":
    from pyspark import daemon

    _replace_cloudpickle()
    daemon.manager()
