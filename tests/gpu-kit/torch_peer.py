"""Times cuBLAS and cuSOLVER through PyTorch, and sets Tessera's figures beside them.

Usage: torch_peer.py N < Tessera's GFLOP/s as JSON
"""

import json
import statistics
import sys
import time
from collections.abc import Callable

import torch


def median_seconds(work: Callable[[], object]) -> float:
    """Of three runs, after one that does not count."""
    times = []
    for _ in range(4):
        torch.cuda.synchronize()
        start = time.perf_counter()
        work()
        torch.cuda.synchronize()
        times.append(time.perf_counter() - start)
    return statistics.median(times[1:])


def gflops(order: int, precision: str) -> dict[str, float]:
    dtype = torch.float64 if precision == "fp64" else torch.float32
    a = torch.rand(order, order, dtype=dtype, device="cuda")
    gemm = median_seconds(lambda: a @ a)
    # Only the lower triangle is read, and this makes it positive definite.
    a.diagonal().fill_(order)
    cholesky = median_seconds(lambda: torch.linalg.cholesky(a))
    return {
        f"{precision} gemm": 2 * order**3 / gemm / 1e9,
        f"{precision} cholesky": order**3 / 3 / cholesky / 1e9,
    }


def main() -> None:
    ours = json.load(sys.stdin)
    torch.backends.cuda.matmul.allow_tf32 = False
    for precision in ("fp64", "fp32"):
        for name, theirs in gflops(int(sys.argv[1]), precision).items():
            print(f"{name:<14} {ours[name] / theirs:.2f}x: {ours[name]:.0f} against {theirs:.0f} GFLOP/s")


if __name__ == "__main__":
    main()
