"""Prints the GFLOP/s of NumPy's product or SciPy's Cholesky, on all cores, after one warm-up.

Usage: numpy_peer.py (gemm | cholesky) N (fp64 | fp32)
"""

import sys
import time

import numpy as np
from scipy.linalg import get_lapack_funcs


def gemm_gflops(order: int, dtype: str) -> float:
    a, b = np.random.default_rng(1).random((2, order, order)).astype(dtype)
    start = time.perf_counter()
    np.matmul(a, b)
    return 2 * order**3 / (time.perf_counter() - start) / 1e9


def cholesky_gflops(order: int, dtype: str) -> float:
    """In place, in LAPACK's own order and with no checks, which is SciPy at its fastest."""
    a = np.random.default_rng(1).random((order, order)).astype(dtype).T
    np.fill_diagonal(a, order)
    potrf = get_lapack_funcs("potrf", (a,))
    start = time.perf_counter()
    _, info = potrf(a, lower=True, overwrite_a=True, clean=False)
    seconds = time.perf_counter() - start
    if info != 0:
        sys.exit(f"potrf failed at pivot {info}")
    return order**3 / 3 / seconds / 1e9


def main() -> None:
    operation, order, precision = sys.argv[1:]
    measure = {"gemm": gemm_gflops, "cholesky": cholesky_gflops}[operation]
    dtype = {"fp64": "float64", "fp32": "float32"}[precision]
    measure(int(order), dtype)
    print(measure(int(order), dtype))


if __name__ == "__main__":
    main()
