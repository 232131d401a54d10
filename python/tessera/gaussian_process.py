"""Gaussian process regression."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pyspark.sql import DataFrame

from tessera._arguments import expect, names, real, whole
from tessera._combining import hstack
from tessera._operands import Operand, _is_number, _number, _Origin, _Source
from tessera.errors import BadInputError
from tessera.kernel import Kernel, _from_json, _Held
from tessera.matrix import Cholesky, Matrix
from tessera.session import Tessera

_BRIDGE = "dev.tessera.dense.ProcessBridge"
_PROCESS = "dev.tessera.dense.GaussianProcess"


@dataclass(frozen=True)
class FitReport:
    """How a search ended. `exact` is false if that was on Vecchia's likelihood.

    `log_likelihood` is the best value of that likelihood, which is the restricted one under REML.
    """

    converged: bool
    exact: bool
    log_likelihood: float
    evaluations: int
    at_bounds: list[str]


class CompressedCholesky:
    """The factorization A = L L' within a tolerance. It belongs to its process."""

    def __init__(self, tessera: Tessera, java: Any) -> None:
        self._source = _Source(tessera, java)

    @property
    def tolerance(self) -> float:
        """The one that was asked for or, if that cost definiteness, a smaller one."""
        return float(self._source._call("tolerance"))

    def log_det(self) -> float:
        return float(self._source._call("logDet"))

    def solve(self, b: Operand) -> Matrix:
        return self._apply("solve", b)

    def multiply(self, b: Operand) -> Matrix:
        """A @ b."""
        return self._apply("multiply", b)

    def bytes(self) -> int:
        return int(self._source._call("bytes"))

    def forms(self) -> dict[str, int]:
        """How many tiles are dense, fp32, low_rank and zero."""
        return dict(_ask(self._source, "forms"))

    def ranks(self) -> NDArray[np.int64]:
        """Of the low-rank tiles, rising."""
        return np.array(_ask(self._source, "ranks"), dtype=np.int64)

    def error(self) -> float:
        """The root mean square of (L L' - A) z for normal z, over the smallest entry of A's diagonal."""
        return float(self._source._call("error"))

    def __repr__(self) -> str:
        return repr(self._source)

    def _apply(self, method: str, b: Operand) -> Matrix:
        right = self._source._tessera._operand(b, fp64=True)._lying(along=0)
        return self._source._matrix(method, right)._of(right._origin)


class GaussianProcess(_Source):
    """Regression with these parameters, which is fitted as it is made.

    `noise` is the variance of the values' errors: a number, or a column with each value's own. `mean` is
    "zero", "constant" or "linear", and `covariates` are further terms of it. A `tolerance`, such as 1e-7,
    compresses the factor. Several columns of values share the kernel, and each has a mean of its own.
    """

    def __init__(
        self,
        tessera: Tessera,
        points: Operand,
        values: Operand,
        kernel: Kernel,
        noise: Operand,
        *,
        mean: str = "zero",
        covariates: Operand | None = None,
        tolerance: float | None = None,
    ) -> None:
        given = _number(noise) if _is_number(noise) else noise
        options = _Options(tessera, given, mean, covariates, tolerance)
        self._make("fit", tessera, points, values, kernel, options)

    @classmethod
    def optimize(
        cls,
        tessera: Tessera,
        points: Operand,
        values: Operand,
        kernel: Kernel,
        noise: Operand | None = None,
        *,
        mean: str = "zero",
        covariates: Operand | None = None,
        tolerance: float | None = None,
        reml: bool = False,
        exact: bool | None = None,
        free: str | Sequence[str] = (),
        fixed: str | Sequence[str] = (),
        bounds: Mapping[str, tuple[float, float]] | None = None,
        max_evaluations: int = 2000,
    ) -> GaussianProcess:
        """Fits variances, ranges and the noise by maximum likelihood, starting from those given.

        `free` adds "smoothness", "period" or "angle". It, `fixed` and `bounds` take those kinds, or the
        names in `parameters`. Past 10,000 points the search ends on Vecchia's likelihood, unless `exact`.
        """
        options = _Options(tessera, noise, mean, covariates, tolerance)
        options.set("maxEvaluations", whole("max_evaluations", max_evaluations))
        if reml:
            options.set("reml")
        if exact is not None:
            options.set("exact", bool(exact))
        for name in names("free", free):
            options.set("free", name)
        for name, pair in (bounds or {}).items():
            if np.shape(pair) != (2,):
                raise BadInputError(f"The bounds of {name!r} must be (lower, upper), not {pair!r}.")
            options.set("bounds", name, *(real("A bound", each) for each in pair))
        for name in names("fixed", fixed):
            options.set("fix", name)
        process = cls.__new__(cls)
        process._make("optimize", tessera, points, values, kernel, options)
        return process

    @classmethod
    def load(cls, tessera: Tessera, path: str | os.PathLike[str]) -> GaussianProcess:
        """Caches what `save` wrote, without factoring again."""
        call = expect("tessera", tessera, Tessera)._jvm.call
        return cls._of(tessera, call(_PROCESS, "load", tessera._java, os.fspath(path)))

    @property
    def kernel(self) -> Kernel:
        if self._facts["kernel"] is None:
            return Kernel(_Held(self._call("kernel")), self._facts["text"])
        return _from_json(self._facts["kernel"], self._facts["text"])

    @property
    def noise(self) -> float | None:
        """None if each value has its own."""
        return self.parameters.get("noise")

    @property
    def parameters(self) -> dict[str, float]:
        """The kernel's and the noise. `range2[0]` would be the second term's range along the first axis."""
        return dict(self._facts["parameters"])

    @property
    def report(self) -> FitReport | None:
        """None unless `optimize` made it."""
        said = self._facts["report"]
        fields = ("converged", "exact", "logLikelihood", "evaluations", "atBounds")
        return None if said is None else FitReport(*(said[field] for field in fields))

    @property
    def coefficients(self) -> NDArray[np.float64]:
        """The constant, the slopes and then the covariates'; with a column for each of several of values."""
        numbers = self._tessera._jvm.numbers
        columns = [numbers(self._call("coefficients", column)) for column in range(self._facts["series"])]
        return columns[0] if len(columns) == 1 else np.column_stack(columns)

    @property
    def standard_errors(self) -> NDArray[np.float64]:
        """Of the coefficients, with the kernel and the noise taken as known."""
        return self._numbers("standardErrors")

    @property
    def factor(self) -> Cholesky | CompressedCholesky:
        """Of the kernel matrix with the noise."""
        if self._facts["compressed"]:
            return CompressedCholesky(self._tessera, self._call("compressedFactor"))
        return Cholesky(self._tessera, self._call("factor"))

    def log_likelihood(self) -> float:
        """The logarithm of the marginal likelihood, with the mean as fitted."""
        return float(self._call("logLikelihood"))

    def predict(
        self, sites: Operand | DataFrame, variance: bool = True, *, covariates: Operand | None = None
    ) -> Matrix:
        """The columns `mean` and, without the noise, `variance`. The sites stream past the factor.

        A frame gives its columns by the names that the points had.
        """
        rows = self._sites(sites, covariates)
        if variance:
            return self._matrix("predict", rows)
        return self._matrix("predictMean", rows)._of(self._origin_of_values)

    def covariance(self, sites: Operand | DataFrame, *, covariates: Operand | None = None) -> Matrix:
        """The sites' joint covariance, without the noise."""
        return self._matrix("covariance", self._sites(sites, covariates))

    def sample(
        self, sites: Operand | DataFrame, count: int, seed: int, *, covariates: Operand | None = None
    ) -> Matrix:
        """Caches joint draws at the sites, given the values and without the noise, a column each."""
        rows = self._sites(sites, covariates)
        return self._matrix("sample", rows, whole("count", count), whole("seed", seed, bits=64))

    def leave_one_out(self) -> Matrix:
        """Each value's `residual` against the prediction from all the others, and its `variance`."""
        return self._matrix("leaveOneOut")

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a folder with the data, the parameters and the factor."""
        self._call("save", os.fspath(path))

    @classmethod
    def _of(cls, tessera: Tessera, java: Any) -> GaussianProcess:
        process = cls.__new__(cls)
        _Source.__init__(process, tessera, java)
        process._points = tessera._wrap(tessera._jvm.call(_BRIDGE, "points", java))
        process._origin_of_values = _Origin.FLAT if process._facts["series"] == 1 else None
        return process

    def _make(
        self,
        method: str,
        tessera: Tessera,
        points: Operand,
        values: Operand,
        kernel: Kernel,
        options: _Options,
    ) -> None:
        java_kernel = tessera._java_kernel(kernel)
        self._points = tessera._points(points)
        given = tessera._operand(values)
        self._origin_of_values = given._origin
        arguments = (tessera._java, self._points._java, given._java, java_kernel, options.java)
        super().__init__(tessera, tessera._jvm.call(_PROCESS, method, *arguments))

    @cached_property
    def _facts(self) -> Any:
        return _ask(self, "describe")

    def _sites(self, sites: Operand | DataFrame, covariates: Operand | None) -> Matrix:
        # A precomputed kernel may know the sites by their ids alone.
        if isinstance(sites, Matrix) and self._facts["kernel"] is None:
            rows = sites
        else:
            rows = self._tessera._sites(sites, self._points)
        return rows if covariates is None else hstack([rows, self._tessera._points(covariates)])


class _Options:
    """Builds Java's ProcessOptions."""

    def __init__(
        self,
        tessera: Tessera,
        noise: Operand | None,
        mean: str,
        covariates: Operand | None,
        tolerance: float | None,
    ) -> None:
        self._call = expect("tessera", tessera, Tessera)._jvm.call
        self.java = self._call("dev.tessera.dense.ProcessOptions", "defaults")
        self.set("mean", expect("mean", mean, str, "For terms of your own, give covariates=."))
        if noise is not None:
            self.set("noise", _number(noise) if _is_number(noise) else tessera._operand(noise)._java)
        if covariates is not None:
            self.set("covariates", tessera._points(covariates)._java)
        if tolerance is not None:
            self.set("tolerance", real("tolerance", tolerance))

    def set(self, method: str, *arguments: object) -> None:
        self.java = self._call(self.java, method, *arguments)


def _ask(holder: _Source, question: str) -> Any:
    return json.loads(holder._tessera._jvm.call(_BRIDGE, question, holder._java))
