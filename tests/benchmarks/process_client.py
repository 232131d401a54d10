"""One measurement of a Gaussian process, in a process of its own. Prints JSON.

Usage: process_client.py likelihood POINTS AXES TOLERANCE | warm MASTER POINTS | fit | sklearn | notebook
"""

import json
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pyspark.sql import SparkSession
from scipy.spatial.distance import cdist

from tessera import CompressedCholesky, GaussianProcess, Kernel, Tessera

Figures = dict[str, float]


def start(master: str = "local[*]") -> Tessera:
    return Tessera(SparkSession.builder.master(master).config("spark.tessera.device", "cpu").getOrCreate())


def peak_bytes(tessera: Tessera) -> float:
    gateway: Any = tessera.spark.sparkContext._gateway
    status = Path(f"/proc/{gateway.proc.pid}/status").read_text()
    return 1024 * float(status.split("VmHWM:")[1].split()[0])


def timed(tessera: Tessera, count: int, axes: int, tolerance: float | None) -> Figures:
    """From arrays to the log-likelihood."""
    random = np.random.default_rng(0)
    points = random.uniform(size=(count, axes))
    values = np.sin(9 * points[:, 0]) + random.normal(size=count) / 10
    kernel = Kernel.matern(1.5, 0.1 if axes == 2 else 1)
    began = time.perf_counter()
    with GaussianProcess(tessera, points, values, kernel, 0.01, tolerance=tolerance) as fitted:
        fitted.log_likelihood()
        seconds, factor = time.perf_counter() - began, fitted.factor
        return {"seconds": seconds, "bytes": factor.bytes() if isinstance(factor, CompressedCholesky) else 0}


def likelihood(count: str, axes: str, tolerance: str) -> Figures:
    """After a run of 16,384 points or fewer. An empty tolerance is none."""
    tessera, error = start(), float(tolerance) if tolerance else None
    timed(tessera, min(int(count) // 2, 16_384), int(axes), error)
    before = peak_bytes(tessera)
    return timed(tessera, int(count), int(axes), error) | {"peak": peak_bytes(tessera), "peakBefore": before}


def warm(master: str, count: str) -> Figures:
    """The mean of two runs, after two."""
    tessera = start(master)
    seconds = [timed(tessera, int(count), 2, 1e-7)["seconds"] for _ in range(4)]
    return {"seconds": sum(seconds[2:]) / 2}


def drawn() -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    random = np.random.default_rng(0)
    points = random.uniform(size=(5000, 2))
    x = cdist(points, points) * np.sqrt(3) / 0.1
    return points, np.linalg.cholesky((1 + x) * np.exp(-x) + np.eye(5000) / 100) @ random.normal(size=5000)


def fit() -> Figures:
    """A session's first."""
    tessera, data = start(), drawn()
    began = time.perf_counter()
    with GaussianProcess.optimize(tessera, *data, Kernel.matern(1.5, 1), 1) as fitted:
        return {"logLikelihood": fitted.log_likelihood(), "seconds": time.perf_counter() - began}


def sklearn() -> Figures:
    from sklearn.gaussian_process import GaussianProcessRegressor, kernels

    data = drawn()
    kernel = 1 * kernels.Matern(1, nu=1.5) + kernels.WhiteKernel(1)
    began = time.perf_counter()
    fitted = GaussianProcessRegressor(kernel, alpha=0).fit(*data)
    return {"logLikelihood": fitted.log_marginal_likelihood(), "seconds": time.perf_counter() - began}


def notebook() -> Figures:
    """The satellite example's cells, Spark's start included. The variable SATELLITE names its data."""
    cells = json.loads((Path(__file__).parents[2] / "examples/python/satellite.ipynb").read_text())["cells"]
    names: dict[str, Any] = {}
    began = time.perf_counter()
    exec("\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"), names)
    return {"seconds": time.perf_counter() - began, "rmse": names["rmse"], "covered": names["covered"]}


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]](*sys.argv[2:])))
