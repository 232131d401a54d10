"""Gaussian processes. They need PySpark."""

import json
import sys
from functools import partial

from racing import TWO_EXECUTORS, race, show
from runners import CLIENT, HERE, output_of, tessera

TRIAL = 65_536


def measured(*arguments: object) -> dict[str, float]:
    command = (sys.executable, str(HERE / "process_client.py"), *map(str, arguments))
    return dict(json.loads(output_of(*command, extra=CLIENT | {"MPLBACKEND": "Agg"}).stdout.splitlines()[-1]))


def per_hour(*arguments: object) -> float:
    return 3600 / measured(*arguments)["seconds"]


def dense_seconds(order: int) -> float:
    """At the rate of our own Cholesky of 12288."""
    return order**3 / 3e9 / float(tessera("cholesky", "--size", "12288", "--warmup", "1")["gflops"])


def compressed(rounds: int) -> None:
    """A likelihood on compressed tiles, against a dense factorization."""
    runs = []

    def ours() -> float:
        runs.append(measured("likelihood", TRIAL, 2, 1e-7))
        return 3600 / runs[-1]["seconds"]

    race(f"{TRIAL} points at 1e-7 / dense", "an hour", ours, lambda: 3600 / dense_seconds(TRIAL), rounds)
    sizes = (runs[-1][name] / 1e9 for name in ("bytes", "peak", "peakBefore"))
    show("its factor; the JVM's peak, and before", "{:.2f}; {:.2f} and {:.2f} GB".format(*sizes))
    wide, dense = (partial(per_hour, "likelihood", 12_288, 20, error) for error in (1e-7, ""))
    race("12288 points of 20 axes at 1e-7 / dense", "an hour", wide, dense, rounds)


def compressed_ranks(rounds: int) -> None:
    """The same on two executors, against local[2]."""
    two, one = (partial(per_hour, "warm", master, TRIAL) for master in (TWO_EXECUTORS, "local[2]"))
    race("on two executors / local[2]", "an hour", two, one, rounds)


def compressed_large(rounds: int) -> None:
    """Four times the points."""
    for _ in range(rounds):
        small, large = (measured("likelihood", count, 2, 1e-7) for count in (TRIAL, 4 * TRIAL))
        ratio, sizes = large["seconds"] / small["seconds"], (large["bytes"] / 1e9, large["peak"] / 1e9)
        show(f"{4 * TRIAL} points / {TRIAL}", f"{ratio:.1f}x the time: {large['seconds']:.0f} s")
        show("its factor; the JVM's peak", "{:.1f}; {:.1f} GB".format(*sizes))


def fitting(rounds: int) -> None:
    """A Matern's range, variance and noise for 5,000 points, against scikit-learn."""
    optima = {}

    def rate(side: str) -> float:
        run = measured(side)
        optima[side] = run["logLikelihood"]
        return 3600 / run["seconds"]

    race("fit 5000 points / scikit-learn", "an hour", partial(rate, "fit"), partial(rate, "sklearn"), rounds)
    show("their log-likelihoods", "{fit:.8f} and {sklearn:.8f}".format(**optima))


def satellite(rounds: int) -> None:
    """The example notebook, against one dense factorization. The variable SATELLITE names its data."""
    for _ in range(rounds):
        run, dense = measured("notebook"), dense_seconds(105_569)
        show("the notebook / a dense factorization", f"{run['seconds']:.0f} against {dense:.0f} s")
        show("RMSE, and coverage", f"{run['rmse']:.3f}, {run['covered']:.1%}")


SUITES = (compressed, compressed_ranks, compressed_large, fitting, satellite)
