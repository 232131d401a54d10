"""Gravity and Brownian dynamics. The C and REBOUND peers lie beside the checkout, in ../shared/peers."""

import csv
import json
import math
import os
import random
import re
import statistics
import sys
import tempfile
from functools import partial
from pathlib import Path

from racing import TWO_EXECUTORS, Measure, race, show
from runners import ENVIRONMENT, HERE, output_of, peak_bytes, tessera

ROOT = HERE.parent.parent
PEERS = ROOT.parent / "shared/peers"
BODIES = int(os.environ.get("TESSERA_BENCHMARK_BODIES", "32768"))
BEADS = BODIES // 32
UNIT = "G interactions/s"
CLUSTER = ("nbody", "--plummer", str(BODIES), "--dt", "1e-3", "--softening", "0.01", "--warmup", "1")
TREE = ("nbody", "--solver", "tree", "--dt", "1e-3", "--softening", "1e-3", "--tolerance", "1e-2")


def rate(master: str, *flags: str, steps: int = 8) -> Measure:
    arguments = (*CLUSTER, "--steps", str(steps), "--repeat", "2", "--master", master, *flags)
    return lambda: float(tessera(*arguments)["interactionsPerSecond"]) / 1e9


def rate_without_vector_api() -> float:
    """As the launcher would run it, less its flag."""
    jars = f"{ROOT}/cli/target/tessera.jar:{ROOT}/cli/target/spark/jars/*"
    java = ("java", f"@{ROOT}/config/spark-jvm.options", "-cp", jars, "dev.tessera.cli.Main")
    flags = ("--steps", "4", "--master", "local[1]", "--device", "cpu", "--json")
    done = output_of(*java, *CLUSTER, *flags, extra={"SPARK_LOCAL_IP": "127.0.0.1"})
    return float(json.loads(done.stdout)["interactionsPerSecond"]) / 1e9


def peer(name: str) -> str:
    if not (PEERS / name).is_file():
        sys.exit(f"{PEERS / name} is missing")
    return str(PEERS / name)


def peer_rate(*command: str) -> float:
    return float(re.findall(rf"([\d.]+) {UNIT}", output_of(*command).stdout)[0])


def gravity(rounds: int) -> None:
    """One core through Spark, against plain C and REBOUND."""
    with tempfile.TemporaryDirectory() as folder:
        for precision, real in (("fp64", "double"), ("fp32", "float")):
            program = str(Path(folder) / real)
            flags = ("-O3", "-march=native", "-mprefer-vector-width=512", "-ffast-math", f"-DT={real}")
            output_of("gcc", *flags, peer("nbody_limit.c"), "-lm", "-o", program)
            ours = rate("local[1]", "--precision", precision)
            race(f"gravity {BODIES} {precision} / C", UNIT, ours, partial(peer_rate, program), rounds)
    rebound = partial(peer_rate, sys.executable, peer("nbody_peer.py"), str(BODIES))
    race(f"gravity {BODIES} / REBOUND", UNIT, rate("local[1]"), rebound, rounds)
    race(f"gravity {BODIES}, no Vector API / REBOUND", UNIT, rate_without_vector_api, rebound, rounds)


def gravity_ranks(rounds: int) -> None:
    """Two executors of one core against one of two."""
    for steps in (8, 32):
        ours = rate(TWO_EXECUTORS, "--exchange", "gang", steps=steps)
        race(
            f"gravity {BODIES}, {steps} steps, gang / local[2]",
            UNIT,
            ours,
            rate("local[2]", steps=steps),
            rounds,
        )


def orbit(_: int) -> None:
    """A step of the figure eight, with the Spark job around 100,000 of them."""
    bodies = str(ROOT.parent / "shared/data/bodies/figure_eight.csv")
    run = tessera("nbody", bodies, "--dt", "1e-3", "--steps", "100000")
    show("figure eight, a step", f"{run['seconds'] * 10:.2f} microseconds")


def tree_step(bodies: int, master: str, steps: int, *flags: str) -> Measure:
    arguments = (*TREE, "--plummer", str(bodies), "--steps", str(steps), "--master", master, *flags)
    return lambda: steps / float(tessera(*arguments)["seconds"])


def tree(rounds: int) -> None:
    """A tree step on one core, against REBOUND's at an angle of 0.5, and against all pairs."""
    bodies = 4 * BODIES

    def rebound() -> float:
        printed = output_of(sys.executable, peer("tree_peer.py"), str(bodies)).stdout
        return 1 / float(re.findall(r"([\d.]+) s", printed)[0])

    race(
        f"tree {bodies} / REBOUND",
        "steps/s",
        tree_step(bodies, "local[1]", 10, "--warmup", "1"),
        rebound,
        rounds,
    )
    direct = ("--plummer", "50000", "--steps", "4", "--master", "local[1]")
    pairs = 4 / float(tessera("nbody", "--dt", "1e-3", "--warmup", "1", *direct)["seconds"])
    for tolerance in ("1e-2", "1e-3", "1e-4", "1e-6"):
        run = tessera(*TREE[:-2], "--tolerance", tolerance, "--warmup", "1", "--check", *direct)
        figure = f"{4 / run['seconds'] / pairs:.1f}x, with an error of {run['forceError']:.1e}"
        show(f"tree 50000 at {tolerance} / all pairs", figure)


def tree_large(rounds: int) -> None:
    """Ten million bodies: against one million, on two executors with a driver of 1 GB, and their memory."""
    ENVIRONMENT["TESSERA_JAVA_OPTS"] = "-Xmx1g"
    for _ in range(rounds):
        small = tree_step(1_000_000, "local[2]", 10)()
        large = tree_step(10_000_000, "local[2]", 3)()
        ranks = tree_step(10_000_000, TWO_EXECUTORS, 3)()
        show(
            "tree, a step of 10 million / 1 million",
            f"{small / large:.1f}x: {1 / large:.1f} against {1 / small:.2f} s",
        )
        show("tree of 10 million, two executors / local[2]", f"{ranks / large:.2f}x")
    few, many = (
        peak_bytes(*TREE, "--plummer", str(count), "--steps", "2") for count in (1_000_000, 10_000_000)
    )
    show(
        "tree, the process's peak for each further body",
        f"{(many - few) / 9e6:.0f} bytes, {many / 1e9:.1f} GB in all",
    )
    del ENVIRONMENT["TESSERA_JAVA_OPTS"]


def ensemble(rounds: int) -> None:
    """200 stars with two planets, for 1,000 inner orbits on one core, against REBOUND's IAS15."""
    draws, span, errors = random.Random(1), str(2000 * math.pi), {}
    with tempfile.TemporaryDirectory() as folder:
        rows = [
            f"{system},{mass},{a},{draws.uniform(0, 0.1)},{draws.uniform(0, 0.05)},{draws.uniform(0, 6)}\n"
            for system in range(200)
            for mass, a in ((1, 0), (1e-3, 1), (1e-3, 2.5))
        ]
        table, out = Path(folder) / "systems.csv", Path(folder) / "out.csv"
        table.write_text("system,mass,a,e,inc,f\n" + "".join(rows))

        def ours() -> float:
            flags = (
                "--system-column",
                "system",
                "--integrator",
                "adaptive",
                "--centre",
                "--master",
                "local[1]",
            )
            run = tessera("nbody", str(table), *flags, "--dt", span, "--steps", "1", "--out", str(out))
            with out.open() as lines:
                errors["ours"] = math.sqrt(
                    statistics.fmean(float(row["energyError"]) ** 2 for row in csv.DictReader(lines))
                )
            return 200 / float(run["seconds"])

        def theirs() -> float:
            printed = output_of(
                sys.executable, str(HERE / "ensemble_peer.py"), str(table), span
            ).stdout.split()
            errors["theirs"] = float(printed[1])
            return 200 / float(printed[0])

        race("ensemble of 200 / REBOUND", "systems/s", ours, theirs, rounds)
    show("its rms energy error", f"{errors['ours']:.1e} against {errors['theirs']:.1e}")


def brownian(rounds: int) -> None:
    """A step in open space with Cholesky noise, against NumPy and SciPy."""
    steps = 20
    arguments = ("--particles", str(BEADS), "--dt", "0.01", "--steps", str(steps), "--warmup", "1")

    def ours() -> float:
        return steps / float(tessera("brownian", *arguments)["seconds"])

    def theirs() -> float:
        return 1 / float(output_of(sys.executable, str(HERE / "brownian_peer.py"), str(BEADS)).stdout)

    race(f"brownian {BEADS} / NumPy and SciPy", "steps/s", ours, theirs, rounds)


SUITES = (gravity, gravity_ranks, orbit, tree, tree_large, ensemble, brownian)
