"""Gravity and Brownian dynamics."""

from __future__ import annotations

import html
import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from pyspark.sql import DataFrame

from tessera._arguments import real, spark_frame, text_options, whole
from tessera.errors import BadInputError
from tessera.session import Tessera

_PACKAGE = "dev.tessera.nbody."
_VALUES = ("mass", "x", "y", "z", "vx", "vy", "vz")


class _Default(int):
    """A default that gives way to the bodies' own value, as the same number from the caller does not."""


_ONE, _ZERO = _Default(1), _Default(0)


class Bodies:
    """The start of a simulation: ids and positions and, for gravity, masses and velocities."""

    def __init__(self, tessera: Tessera, factory: str, *arguments: object) -> None:
        self._tessera = tessera
        self._java = tessera._jvm.call(_PACKAGE + "Bodies", factory, *arguments)

    @classmethod
    def of(cls, tessera: Tessera, frame: DataFrame, *, system_column: str | None = None) -> Bodies:
        """From a Spark or pandas frame with x, y, z and, where present, id, mass, vx, vy and vz.

        The orbital elements a, e, inc, node, peri and f may stand for a position and a velocity. Of several
        snapshots the last is taken. Columns G, softening, box and radius give a run's defaults. With
        `system_column`, the bodies that share a value of it are a system of their own.
        """
        system = [] if system_column is None else [str(system_column)]
        return cls(tessera, "of", spark_frame(tessera.spark, "frame", frame), *system)

    @classmethod
    def from_numpy(
        cls, tessera: Tessera, mass: ArrayLike, position: ArrayLike, velocity: ArrayLike
    ) -> Bodies:
        """From positions of shape (bodies, 3) or, for an ensemble, (systems, bodies, 3).

        Masses and velocities are broadcast to them. Ids, and the column `system`, count from 0.
        """
        try:
            places = np.asarray(position, dtype=float)
            if places.ndim not in (2, 3) or places.shape[-1] != 3:
                raise ValueError(f"position has the shape {places.shape}")
            masses = np.broadcast_to(np.asarray(mass, dtype=float), places.shape[:-1])
            speeds = np.broadcast_to(np.asarray(velocity, dtype=float), places.shape)
        except (TypeError, ValueError) as failure:
            raise BadInputError(
                f"Give a mass, a position of 3 and a velocity of 3 for each body: {failure}."
            ) from None
        keys = ["system", "id"][-masses.ndim :]
        columns = [
            *np.indices(masses.shape),
            masses,
            *np.moveaxis(places, -1, 0),
            *np.moveaxis(speeds, -1, 0),
        ]
        fields = [(name, each.dtype) for name, each in zip([*keys, *_VALUES], columns, strict=True)]
        table = np.rec.fromarrays([each.ravel() for each in columns], dtype=fields)
        frame = spark_frame(tessera.spark, "position", table)
        return cls.of(tessera, frame, system_column="system" if masses.ndim == 2 else None)

    @classmethod
    def read(
        cls,
        tessera: Tessera,
        path: str | os.PathLike[str],
        *,
        header: bool | None = None,
        labels: int | None = None,
        separator: str | None = None,
        encoding: str | None = None,
        system_column: str | None = None,
    ) -> Bodies:
        """From a text table or Parquet. The options are `Tessera.read`'s; `labels=1` has the ids first."""
        options = text_options(header, labels, separator, encoding)
        if system_column is not None:
            options["system"] = str(system_column)
        return cls(tessera, "read", tessera._java, os.fspath(path), options)

    @classmethod
    def plummer(cls, tessera: Tessera, count: int, seed: int = 1) -> Bodies:
        """A Plummer sphere of mass 1."""
        return cls(tessera, "plummer", whole("count", count), whole("seed", seed, 64))

    @classmethod
    def beads(cls, tessera: Tessera, count: int, side: float, radius: float = 1, seed: int = 1) -> Bodies:
        """Beads scattered over a cube around the origin, with no overlap where there is room."""
        sizes = whole("count", count), real("side", side), real("radius", radius)
        return cls(tessera, "beads", *sizes, whole("seed", seed, 64))

    def __len__(self) -> int:
        return int(self._tessera._jvm.call(self._java, "size"))


@dataclass(frozen=True)
class Schedule:
    """How far a simulation goes, and what it records. `steps` counts from the start, also on `resume`."""

    dt: float
    steps: int
    measure_every: int | None = None
    snapshot_every: int | None = None
    checkpoint: str | os.PathLike[str] | None = None
    resume: bool = False

    def _to_java(self, tessera: Tessera) -> Any:
        call = tessera._jvm.call
        schedule = call(_PACKAGE + "Schedule", "of", real("dt", self.dt), whole("steps", self.steps, 64))
        if self.measure_every is not None:
            schedule = call(schedule, "measureEvery", whole("measure_every", self.measure_every, 64))
        if self.snapshot_every is not None:
            schedule = call(schedule, "snapshotEvery", whole("snapshot_every", self.snapshot_every, 64))
        if self.checkpoint is not None:
            return call(schedule, "resume" if self.resume else "checkpoint", os.fspath(self.checkpoint))
        if self.resume:
            raise BadInputError("resume needs a checkpoint folder.")
        return schedule


class Trajectory:
    """A finished simulation. A notebook shows it as a page of plots."""

    def __init__(self, tessera: Tessera, java: Any) -> None:
        self._tessera = tessera
        self._jvm = tessera._jvm
        self._java = java

    def snapshots(self) -> DataFrame:
        """A row for each body in each snapshot."""
        return self._jvm.frame(self._jvm.call(self._java, "snapshots"))

    def final_state(self) -> DataFrame:
        return self._jvm.frame(self._jvm.call(self._java, "finalState"))

    def systems(self) -> DataFrame:
        """A row for each system of an ensemble: its time, outcome, energyError and closestApproach."""
        return self._jvm.frame(self._jvm.call(self._java, "systems"))

    def in_elements(self) -> Trajectory:
        """This run, with a, e, inc, node, peri and f about the heaviest body in its snapshots and files."""
        return Trajectory(self._tessera, self._jvm.call(self._java, "inElements"))

    def history(self) -> DataFrame:
        """A row for each measured step."""
        return self._jvm.frame(self._jvm.call(self._java, "history"))

    def first(self, quantity: str) -> float:
        """A column of the history at step 0, such as "energy"."""
        return float(self._jvm.call(self._java, "first", quantity))

    def last(self, quantity: str) -> float:
        """A column of the history at the last step, such as "diffusion"."""
        return float(self._jvm.call(self._java, "last", quantity))

    def write(self, path: str | os.PathLike[str]) -> None:
        """The final state if the path ends in .csv, and else a Parquet folder of all snapshots."""
        self._jvm.call(self._java, "write", os.fspath(path))

    def write_html(self, path: str | os.PathLike[str]) -> None:
        self._jvm.call(self._java, "writeHtml", os.fspath(path))

    def _repr_html_(self) -> str:
        # In a frame of its own, the page's style leaves the notebook alone.
        page = html.escape(self._jvm.call(self._java, "toHtml"))
        return f'<iframe sandbox srcdoc="{page}" style="width:100%;height:900px;border:0"></iframe>'


def gravity(
    bodies: Bodies,
    schedule: Schedule,
    *,
    g: float = _ONE,
    softening: float = _ZERO,
    integrator: str = "leapfrog",
    G: float | None = None,
    solver: str = "direct",
    tolerance: float | None = None,
    centre: bool = False,
    collision_distance: float | None = None,
    escape_distance: float | None = None,
) -> Trajectory:
    """Runs gravity. The integrator is "leapfrog", "yoshida4", "yoshida6" or "adaptive".

    Unless they are given, `G` (or `g`) and `softening` are the bodies' own, if their table has those columns.
    The solver "tree" keeps 99% of forces within `tolerance`, by default 1e-3. `centre` starts each system at
    rest at the origin. The two distances end a system of an ensemble.
    """
    if G is not None and not isinstance(g, _Default):
        raise BadInputError("G and g are the same constant. Give one of them.")
    numbers = {
        "g": g if G is None else G,
        "softening": softening,
        "tolerance": tolerance,
        "collisionDistance": collision_distance,
        "escapeDistance": escape_distance,
    }
    call = bodies._tessera._jvm.call
    choices = {
        "integrator": call(_PACKAGE + "Integrator", "named", integrator),
        "solver": call(_PACKAGE + "Solver", "named", solver),
    }
    simulation = _set_up("Gravity", bodies, numbers, choices)
    if centre:
        call(simulation, "centre")
    return _run(simulation, bodies._tessera, schedule)


def force_error(
    bodies: Bodies, *, softening: float | None = None, solver: str = "tree", tolerance: float | None = None
) -> float:
    """The relative error that 99% of the bodies' forces keep, on a sample of 2,000 against FP64 sums."""
    call = bodies._tessera._jvm.call
    choice = call(_PACKAGE + "Solver", "named", solver)
    simulation = _set_up(
        "Gravity", bodies, {"softening": softening, "tolerance": tolerance}, {"solver": choice}
    )
    return float(call(simulation, "forceError", bodies._tessera._java))


def brownian(
    beads: Bodies,
    schedule: Schedule,
    *,
    radius: float | None = None,
    box: float | None = None,
    thermal_energy: float | None = None,
    viscosity: float | None = None,
    noise: str = "cholesky",
    noise_tolerance: float | None = None,
    ewald_tolerance: float | None = None,
    ewald_splitting: float | None = None,
    force: Sequence[float] | None = None,
    trap: float | None = None,
    lennard_jones: Sequence[float] | None = None,
    seed: int = 1,
) -> Trajectory:
    """Runs Brownian dynamics. `force` is (x, y, z), and `lennard_jones` is (epsilon, sigma, cutoff).

    By default the box and the radius are the beads' own, or else 0 (open space) and 1; kT is 1, and the
    viscosity 1 / (6 pi).
    """
    for name, triple in (("force", force), ("lennard_jones", lennard_jones)):
        if triple is not None and len(triple) != 3:
            raise BadInputError(f"{name} takes three numbers, not {len(triple)}.")
    numbers = {
        "radius": radius,
        "box": box,
        "kT": thermal_energy,
        "viscosity": viscosity,
        "noiseTolerance": noise_tolerance,
        "ewaldTolerance": ewald_tolerance,
        "ewaldSplitting": ewald_splitting,
        "force": force,
        "trap": trap,
        "lennardJones": lennard_jones,
    }
    choice = beads._tessera._jvm.call(_PACKAGE + "Noise", "named", noise)
    simulation = _set_up("Brownian", beads, numbers, {"noise": choice, "seed": whole("seed", seed, 64)})
    return _run(simulation, beads._tessera, schedule)


def _set_up(kind: str, bodies: Bodies, numbers: dict[str, Any], others: dict[str, object]) -> Any:
    """Sets each value by the Java method of its name."""
    call = bodies._tessera._jvm.call
    simulation = call(_PACKAGE + kind, "of", bodies._java)
    for method, value in numbers.items():
        if value is not None and not isinstance(value, _Default):
            parts = value if method in ("force", "lennardJones") else [value]
            call(simulation, method, *(real(method, part) for part in parts))
    for method, other in others.items():
        call(simulation, method, other)
    return simulation


def _run(simulation: Any, tessera: Tessera, schedule: Schedule) -> Trajectory:
    return Trajectory(
        tessera, tessera._jvm.call(simulation, "run", tessera._java, schedule._to_java(tessera))
    )
