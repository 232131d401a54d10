import os
import sys
from pathlib import Path

import pytest
from pyspark.sql import SparkSession

from tessera import Tessera

ROOT = Path(__file__).resolve().parents[2]
DOUBLE = ROOT / "target/cuda-double"

os.environ |= {"SPARK_LOCAL_IP": "127.0.0.1", "PYSPARK_PYTHON": sys.executable}
REMOTE = "SPARK_REMOTE" in os.environ


def pytest_collection_modifyitems(items):
    """A test that is marked for one route is left out of the other."""
    left_out = ["classic" if REMOTE else "connect"] + ["long"] * ("TESSERA_LONG" not in os.environ)
    items[:] = [item for item in items if not any(map(item.get_closest_marker, left_out))]


@pytest.fixture(scope="session")
def spark():
    """Two executors, in a session that has not been told of the jar, or tests/with-connect's."""
    builder = SparkSession.builder.config("spark.tessera.device", "cpu")
    if not REMOTE:
        options = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
        builder = (
            builder.master("local-cluster[2,1,1024]")
            .config("spark.ui.enabled", "false")
            .config("spark.ui.showConsoleProgress", "false")
            .config("spark.sql.shuffle.partitions", "2")
            .config("spark.driver.extraJavaOptions", options)
            .config("spark.executor.extraJavaOptions", options)
            .config("spark.executor.extraLibraryPath", str(DOUBLE))
            .config("spark.executorEnv.XDG_CACHE_HOME", str(DOUBLE / "cache"))
        )
    session = builder.getOrCreate()
    yield session
    session.stop()


@pytest.fixture(scope="session")
def tessera(spark):
    return Tessera(spark, device="cpu")


@pytest.fixture(scope="session")
def on_the_double(spark):
    if not DOUBLE.is_dir():
        (pytest.fail if "CI" in os.environ else pytest.skip)("Maven builds the CUDA double")
    return Tessera(spark, device="gpu", gpus=1)


@pytest.fixture(scope="session")
def shared_data():
    """The public inputs, which are kept outside the project. CI needs them if it has the shared folder."""
    folder = ROOT.parent / "shared/data"
    if not folder.is_dir():
        give_up = pytest.fail if "CI" in os.environ and folder.parent.exists() else pytest.skip
        give_up(f"{folder} is absent")
    return folder
