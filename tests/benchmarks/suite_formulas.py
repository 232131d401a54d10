"""Formulas, and Spark Connect."""

import sys
from functools import partial

from racing import race
from runners import CLIENT, HERE, ROOT, java_figures, output_of


def formulas(rounds: int) -> None:
    """Against pandas UDFs, Spark SQL and a Java codelet. Needs PySpark, pandas and PyArrow."""
    runs = [java_figures("FormulaCost") for _ in range(rounds)]
    ours, theirs = (
        iter([1 / run[f"{side}Seconds"] for run in runs]).__next__ for side in ("formula", "codelet")
    )
    race("a loop as a formula / as a Java codelet", "runs a second", ours, theirs, rounds)
    print(output_of(sys.executable, str(HERE / "formula_races.py"), str(rounds), extra=CLIENT).stdout, end="")


def connect(rounds: int) -> None:
    """A likelihood over Spark Connect, against a classic session. Needs PySpark 4 with its Connect client."""

    def rate(*server: str) -> float:
        done = output_of(*server, sys.executable, str(HERE / "likelihood_client.py"), extra=CLIENT)
        return 60 / float(done.stdout.splitlines()[-1])

    remote = partial(rate, str(ROOT / "tests/with-connect"), "--master=local[*]", "--")
    race("likelihood over Connect / classic", "a minute", remote, rate, rounds)


SUITES = (formulas, connect)
