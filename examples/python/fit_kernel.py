"""Fits a Gaussian process's range and noise by maximum likelihood, and maps its prediction."""

from pyspark.sql import SparkSession

from tessera import GaussianProcess, Kernel, Tessera

spark = SparkSession.builder.getOrCreate()
tessera = Tessera(spark)

# A draw from a process of range 0.3, with noise of variance 0.05.
points = tessera.uniform(600, 2, seed=1)
with tessera.kernel(Kernel.matern(1.5, 0.3), points).add_diagonal(0.05).cholesky() as truth:
    values = (truth.lower @ tessera.normal(600, 1, seed=2)).cache()

grid = spark.range(10_000).selectExpr("id as cell", "array(id % 100 / 99, id div 100 / 99) as place")
with (
    values,
    GaussianProcess.optimize(tessera, points, values, Kernel.matern(1.5, 1), fixed="variance") as process,
    tessera.from_rows(grid, "cell", "place") as sites,
):
    fitted_range, fitted_noise = process.parameters["range"], process.noise
    print(process.parameters, process.report)
    predicted = process.predict(sites).to_dataframe()
predicted.show(3)
