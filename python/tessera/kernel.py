"""Covariance functions."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, NoReturn

from numpy.typing import ArrayLike

from tessera._arguments import array, expect, real
from tessera._holder import Holder
from tessera._jvm import Jvm
from tessera._operands import Operand
from tessera.errors import BadInputError
from tessera.formula import Formula

_KERNEL = "dev.tessera.dense.Kernel"


class Kernel:
    """A covariance function of r, the distance with each axis divided by its range.

    A range is one number, or one for each axis. `+` and `*` combine two, and a number scales one.
    It can be pickled, unless it holds a `Matrix`.
    """

    def __init__(self, build: Callable[[Jvm], Any], text: str) -> None:
        self._build = build
        self._text = text

    @staticmethod
    def rbf(range: ArrayLike, variance: float = 1.0) -> Kernel:
        """variance * exp(-r^2 / 2)."""
        return _term("rbf", (1, variance), range, f"rbf({range!r}, {variance})")

    @staticmethod
    def matern(smoothness: float, range: ArrayLike, variance: float = 1.0) -> Kernel:
        """Matern's, of any smoothness nu, with the argument sqrt(2 nu) r."""
        return _term(
            "matern", (smoothness, 1, variance), range, f"matern({smoothness}, {range!r}, {variance})"
        )

    @staticmethod
    def linear(variance: float = 1.0, range: ArrayLike = 1.0) -> Kernel:
        """The variance times the dot product."""
        return _term("linear", (variance,), range, f"linear({variance}, {range!r})")

    @staticmethod
    def periodic(period: float, range: ArrayLike = 1.0, variance: float = 1.0) -> Kernel:
        """variance * exp(-2 s), where s sums (sin(pi * difference / period) / range)^2 over the axes."""
        return _term("periodic", (period, 1, variance), range, f"periodic({period}, {range!r}, {variance})")

    @staticmethod
    def of(formula: Formula, /, range: ArrayLike = 1.0, **parameters: float) -> Kernel:
        """A formula with one output: of r, or of two points as arrays. It must be positive definite."""
        expect("formula", formula, Formula)
        changes = "".join(f", {name}={value!r}" for name, value in parameters.items())
        made = partial(formula._build, changes=parameters)
        return _ranged(_Call(_KERNEL, "of", (made,)), range, f"of({formula}, {range!r}{changes})")

    @staticmethod
    def precomputed(matrix: Operand, variance: float = 1.0) -> Kernel:
        """The variance times a symmetric matrix, such as a genomic relationship.

        If it and the points both have ids, a point stands for the row of its id. Otherwise a point's first
        column is its row's position, from 0.
        """
        given = _Held(matrix._java) if isinstance(matrix, Holder) else partial(_load, array("matrix", matrix))
        scale = real("A kernel's parameter", variance)
        return Kernel(_Call(_KERNEL, "precomputed", (given, scale)), f"Kernel.precomputed(..., {variance})")

    def rotated(self, degrees: float) -> Kernel:
        """With its first two axes turned anticlockwise, so that the first range lies along this angle."""
        angle = real("An angle", degrees)
        return Kernel(_Call(self._build, "rotated", (angle,)), f"({self}).rotated({degrees})")

    def on_sphere(self) -> Kernel:
        """For points that start with longitude and latitude in degrees: one axis, in kilometres."""
        return Kernel(_Call(self._build, "onSphere"), f"({self}).on_sphere()")

    def __add__(self, other: Kernel) -> Kernel:
        if not isinstance(other, Kernel):
            raise BadInputError(
                f"A kernel adds only to another kernel, not to {type(other).__name__}. For a nugget, give "
                "GaussianProcess its noise=, or call add_diagonal on tessera.kernel(kernel, points)."
            )
        return Kernel(_Call(self._build, "plus", (other._build,)), f"{self} + {other}")

    def __mul__(self, other: Kernel | float) -> Kernel:
        factor = other._build if isinstance(other, Kernel) else real("A kernel's factor", other)
        return Kernel(_Call(self._build, "times", (factor,)), f"({self}) * ({other})")

    __radd__ = __add__
    __rmul__ = __mul__

    def __repr__(self) -> str:
        return self._text


@dataclass(frozen=True)
class _Call:
    """A call of Java's, for whichever JVM it meets. What is callable in it is another such."""

    target: Any
    method: str
    arguments: tuple[Any, ...] = ()

    def __call__(self, jvm: Jvm) -> Any:
        target, *arguments = (
            each(jvm) if callable(each) else each for each in (self.target, *self.arguments)
        )
        return jvm.call(target, self.method, *arguments)


@dataclass(frozen=True)
class _Held:
    """A Java object that holds a matrix."""

    java: Any

    def __call__(self, _: Jvm) -> Any:
        return self.java

    def __reduce__(self) -> NoReturn:
        raise BadInputError("A kernel that holds a Matrix cannot be pickled. Save its GaussianProcess.")


def _from_json(definition: str, text: str) -> Kernel:
    return Kernel(_Call(_KERNEL, "fromJson", (definition,)), text)


def _load(matrix: ArrayLike, jvm: Jvm) -> Any:
    from tessera.session import Tessera

    return Tessera(jvm.spark)._points(matrix)._java


def _doubles(values: list[float], jvm: Jvm) -> Any:
    return jvm.doubles(values)


def _term(name: str, arguments: tuple[float, ...], ranges: ArrayLike, text: str) -> Kernel:
    numbers = tuple(real("A kernel's parameter", each) for each in arguments)
    return _ranged(_Call(_KERNEL, name, numbers), ranges, text)


def _ranged(term: Callable[[Jvm], Any], ranges: ArrayLike, text: str) -> Kernel:
    given = array("The range", ranges)
    if given.squeeze().ndim > 1:
        raise BadInputError(f"A range is one number, or one for each axis, and not of shape {given.shape}.")
    per_axis = [real("A range", each) for each in given.ravel().tolist()]
    return Kernel(_Call(term, "withRanges", (partial(_doubles, per_axis),)), f"Kernel.{text}")
