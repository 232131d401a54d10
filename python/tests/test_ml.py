"""In Spark ML's own pipelines and searches."""

import numpy as np
import pytest
from pyspark.ml import Pipeline, PipelineModel
from pyspark.ml.evaluation import RegressionEvaluator
from pyspark.ml.feature import VectorAssembler
from pyspark.ml.linalg import Vectors
from pyspark.ml.tuning import CrossValidator, CrossValidatorModel, ParamGridBuilder

from tessera import BadInputError, Kernel
from tessera.ml import PCA, GaussianProcessRegressor, LeastSquaresRegressor

pytestmark = pytest.mark.classic


@pytest.mark.long
def test_cross_validation_chooses_a_kernel_and_saves_with_it(spark, tmp_path):
    x = np.random.default_rng(1).uniform(size=60)
    y = np.sin(6 * x)
    frame = spark.createDataFrame(np.column_stack([x, y]).tolist(), "x double, label double")
    regressor = GaussianProcessRegressor(optimize=False, noise=0.01, mean="zero", varianceCol="variance")
    pipeline = Pipeline(stages=[VectorAssembler(inputCols=["x"], outputCol="features"), regressor])
    grid = ParamGridBuilder().addGrid(regressor.kernel, [Kernel.rbf(0.001), Kernel.rbf(0.3)]).build()
    search = CrossValidator(
        estimator=pipeline, estimatorParamMaps=grid, evaluator=RegressionEvaluator(), numFolds=2
    )
    search.fit(frame).save(str(tmp_path / "search"))
    best = CrossValidatorModel.load(str(tmp_path / "search")).bestModel
    assert best.stages[1].process.parameters["range"] == 0.3

    sites = spark.createDataFrame([("a", 0.25), ("b", 1.5), ("again", 0.25)], "name string, x double")
    found = {row.name: (row.prediction, row.variance) for row in best.transform(sites).collect()}
    covariance = np.exp(-((x[:, None] - x) ** 2) / 0.18) + 0.01 * np.eye(60)
    for name, site in (("a", 0.25), ("b", 1.5), ("again", 0.25)):
        between = np.exp(-((x - site) ** 2) / 0.18)
        weights = np.linalg.solve(covariance, between)
        assert found[name] == pytest.approx((weights @ y, 1 - weights @ between), abs=1e-9)
    with pytest.raises(BadInputError, match="no parameter 'nugget'"):
        GaussianProcessRegressor(nugget=1)


def test_pca_and_least_squares_take_widths_that_mllib_refuses(spark, tmp_path):
    random = np.random.default_rng(2)
    wide, y = random.normal(size=(8, 66_000)) + 1, random.normal(size=8)
    frame = spark.createDataFrame(
        [(Vectors.dense(row), float(at)) for row, at in zip(wide, y, strict=True)], ["features", "label"]
    )
    stages = [PCA(k=2, inputCol="features", outputCol="scores"), LeastSquaresRegressor()]
    Pipeline(stages=stages).fit(frame).save(str(tmp_path / "model"))
    pca, regression = PipelineModel.load(str(tmp_path / "model")).stages
    centred = wide - wide.mean(0)
    _, values, right = np.linalg.svd(centred, full_matrices=False)
    np.testing.assert_allclose(np.abs(right[:2] @ pca.pc.toArray()), np.eye(2), atol=1e-9)
    np.testing.assert_allclose(pca.explainedVariance, (values**2 / (values**2).sum())[:2])
    slopes = np.linalg.lstsq(centred, y - y.mean(), rcond=1e-10)[0]
    np.testing.assert_allclose(regression.coefficients, slopes, atol=1e-12)
    assert regression.intercept == pytest.approx(y.mean() - wide.mean(0) @ slopes)
    assert pca.transform(frame).columns[-1] == "scores"
