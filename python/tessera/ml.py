"""Estimators for Spark ML's `Pipeline` and `CrossValidator`, in a classic session.

Each takes its parameters as keywords, and Tessera's settings from the session.
"""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import Any, TypeVar

from pyspark.ml import Estimator, Model
from pyspark.ml.feature import PCAModel
from pyspark.ml.param import Param, Params, TypeConverters
from pyspark.ml.param.shared import (
    HasFeaturesCol,
    HasFitIntercept,
    HasInputCol,
    HasLabelCol,
    HasMaxIter,
    HasOutputCol,
    HasPredictionCol,
    HasVarianceCol,
)
from pyspark.ml.regression import LinearRegressionModel
from pyspark.ml.util import (
    DefaultParamsReadable,
    DefaultParamsReader,
    DefaultParamsWritable,
    DefaultParamsWriter,
)
from pyspark.sql import DataFrame, SparkSession

from tessera.errors import BadInputError
from tessera.gaussian_process import GaussianProcess
from tessera.kernel import Kernel
from tessera.session import Tessera

_Self = TypeVar("_Self", bound="_Stage")
_PACKAGE = "dev.tessera.ml."


def _param(name: str, doc: str, convert: Callable[[Any], Any]) -> Param[Any]:
    return Param(Params._dummy(), name, doc, typeConverter=convert)


def _as_json(kernel: Kernel | str) -> str:
    """Spark saves only parameters that are JSON."""
    if isinstance(kernel, str):
        return kernel
    tessera = _tessera()
    return str(tessera._jvm.call(tessera._java_kernel(kernel), "toJson"))


def _tessera(spark: SparkSession | None = None) -> Tessera:
    tessera = Tessera(spark, precision="fp64")
    tessera._jvm.require_classic("tessera.ml")
    return tessera


class _Saved(DefaultParamsReadable[Any], DefaultParamsWritable):
    """Saves and loads its parameters."""


class _Stage(Params):
    """Has a twin in Java. It is no JavaParams, since Spark reads only its own of those."""

    def __init__(self, **params: object) -> None:
        super().__init__()
        self.setParams(**params)

    def setParams(self: _Self, **params: object) -> _Self:
        for name in params:
            if not self.hasParam(name):
                raise BadInputError(f"There is no parameter {name!r} among {[p.name for p in self.params]}.")
        return self._set(**params)

    def _fitted(self, name: str, frame: DataFrame) -> Any:
        tessera = _tessera(frame.sparkSession)
        twin = tessera._jvm.call(_PACKAGE + "Stages", "named", name, self.uid)
        return tessera._jvm.call(self._configured(tessera, twin), "fit", frame)

    def _configured(self, tessera: Tessera, twin: Any) -> Any:
        for param, value in self.extractParamMap().items():
            text = value if param.name == "kernel" else json.dumps(value)
            tessera._jvm.call(_PACKAGE + "Stages", "set", twin, param.name, text)
        return twin


class GaussianProcessModel(_Stage, Model, HasFeaturesCol, HasPredictionCol, HasVarianceCol, _Saved):
    """A fitted `GaussianProcessRegressor`. Its copies share the factor, which `process.close()` frees."""

    _tessera: Tessera
    _java: Any

    @property
    def process(self) -> GaussianProcess:
        """With the fitted parameters, and all else that a process can do."""
        return GaussianProcess._of(self._tessera, self._tessera._jvm.call(self._java, "process"))

    def write(self) -> DefaultParamsWriter:
        return _ModelWriter(self)

    @classmethod
    def read(cls) -> DefaultParamsReader[GaussianProcessModel]:
        return _ModelReader(cls)

    def _transform(self, dataset: DataFrame) -> DataFrame:
        jvm = self._tessera._jvm
        twin = self._configured(self._tessera, jvm.call(_PACKAGE + "Stages", "copy", self._java))
        return jvm.frame(jvm.call(twin, "transform", dataset))


class _ModelWriter(DefaultParamsWriter):
    def saveImpl(self, path: str) -> None:
        super().saveImpl(path)
        model: Any = self.instance
        model._tessera._jvm.call(model._java, "save", f"{path}/model")


class _ModelReader(DefaultParamsReader[GaussianProcessModel]):
    def load(self, path: str) -> GaussianProcessModel:
        model = super().load(path)
        model._tessera = _tessera(self.sparkSession)
        call = model._tessera._jvm.call
        model._java = call(call(_PACKAGE + "GaussianProcessModel", "read"), "load", f"{path}/model")
        return model


class GaussianProcessRegressor(
    _Stage,
    Estimator[GaussianProcessModel],
    HasFeaturesCol,
    HasLabelCol,
    HasPredictionCol,
    HasVarianceCol,
    HasMaxIter,
    _Saved,
):
    """A `GaussianProcess`. By default it fits a Matern 3/2 kernel, the noise and a constant mean."""

    kernel = _param("kernel", "the covariance function", _as_json)
    noise = _param("noise", "the variance of each value's error", TypeConverters.toFloat)
    mean = _param("mean", "zero, constant or linear", TypeConverters.toString)
    tolerance = _param("tolerance", "of compressed tiles; 0 for dense ones", TypeConverters.toFloat)
    optimize = _param(
        "optimize", "whether the kernel and the noise only start a search", TypeConverters.toBoolean
    )
    reml = _param("reml", "whether a search uses the restricted likelihood", TypeConverters.toBoolean)

    def _fit(self, dataset: DataFrame) -> GaussianProcessModel:
        model = GaussianProcessModel()._resetUid(self.uid)
        model._tessera = _tessera(dataset.sparkSession)
        model._java = self._fitted("GaussianProcessRegressor", dataset)
        return self._copyValues(model)


class PCA(_Stage, Estimator[PCAModel], HasInputCol, HasOutputCol, _Saved):
    """Spark's PCA for any width. It gives Spark's own model, which does not centre what it transforms."""

    k = _param("k", "the number of components", TypeConverters.toInt)

    def _fit(self, dataset: DataFrame) -> PCAModel:
        return _wrapped(PCAModel(self._fitted("PCA", dataset)))


class LeastSquaresRegressor(
    _Stage,
    Estimator[LinearRegressionModel],
    HasFeaturesCol,
    HasLabelCol,
    HasPredictionCol,
    HasFitIntercept,
    _Saved,
):
    """Ordinary least squares by QR, for any width. Of equal fits, it gives the shortest."""

    def _fit(self, dataset: DataFrame) -> LinearRegressionModel:
        return _wrapped(LinearRegressionModel(self._fitted("LeastSquaresRegressor", dataset)))


_SparkModel = TypeVar("_SparkModel", PCAModel, LinearRegressionModel)


def _wrapped(model: _SparkModel) -> _SparkModel:
    model._transfer_params_from_java()
    return model
