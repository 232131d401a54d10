import os
import runpy
import subprocess
import sys
from pathlib import Path

import nbformat
import numpy as np
import pyspark
import pytest
from nbclient import NotebookClient
from numpy.testing import assert_allclose

from tessera import jar_path

ROOT = Path(__file__).resolve().parents[2]
QUICK_START = {"JAVA_TOOL_OPTIONS": "-XX:TieredStopAtLevel=1"}


def run(name):
    return runpy.run_path(str(ROOT / f"examples/python/{name}.py"))


@pytest.fixture
def co2(shared_data):
    return str(shared_data / "regression/co2-mm-mlo.csv")


@pytest.fixture(autouse=True)
def on_two_ranks(spark):
    spark.conf.set("spark.tessera.ranks", "2")
    yield
    spark.conf.unset("spark.tessera.ranks")


def test_co2_gives_the_reference_figures(co2, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["co2.py", co2])
    run("co2")
    assert capsys.readouterr().out == (
        "ln det 1200.5937597, ln likelihood -1831.9329284; in 2000: 369.000681, variance 0.0294705\n"
    )


@pytest.mark.classic
def test_the_fit_finds_the_true_parameters_and_leaves_nothing_cached(spark):
    def cached():
        return {info.id() for info in spark.sparkContext._jsc.sc().getRDDStorageInfo()}

    before = cached()
    found = run("fit_kernel")
    assert found["fitted_range"] == pytest.approx(0.3, rel=0.25)
    assert found["fitted_noise"] == pytest.approx(0.05, rel=0.25)
    assert found["predicted"].filter("variance between 0 and 0.2").count() == 10_000
    assert cached() <= before


def test_option_prices_are_the_textbooks():
    at_the_money = run("option_pricing")["prices"].where("strike = 100").first()
    assert (at_the_money.call, at_the_money.put) == pytest.approx((10.450583572185565, 5.573526022256971))


def test_breeding_values_are_numpys():
    found = run("genomic_relationship")
    p = found["counts"].mean(axis=0) / 2
    z = found["counts"] - 2 * p
    g = z @ z.T / (2 * p * (1 - p)).sum()
    expected = g @ np.linalg.solve(g + np.eye(200), found["traits"] - found["traits"].mean())
    assert_allclose(found["breeding_values"].orderBy("animal").toPandas()["milk"], expected, atol=1e-12)


def test_ridge_and_components_are_numpys():
    found = run("wide_covariance")
    x, y = found["centred"].to_numpy(), found["y"].to_numpy()
    covariance = np.cov(x.T)
    assert_allclose(
        found["weights"], np.linalg.solve(covariance + 0.1 * np.eye(1200), x.T @ y / 299), atol=1e-12
    )
    assert_allclose(found["explained"], np.linalg.eigvalsh(covariance)[:-4:-1] / covariance.trace())


def test_neighbours_are_numpys():
    found = run("top_k_similarity")
    unit = found["embeddings"] / np.linalg.norm(found["embeddings"], axis=1, keepdims=True)
    expected = np.sort(unit @ unit.T, axis=1)[:, -4:-1]
    assert_allclose(
        found["neighbours"].orderBy("i", "value").toPandas()["value"], expected.ravel(), atol=1e-6
    )
    assert found["duplicates"].select("i", "j").collect() == [("item0007", "item1999")]


def test_value_at_risk_is_the_closed_form():
    found = run("monte_carlo")
    deviation = np.sqrt(found["holdings"] @ found["covariance"] @ found["holdings"])
    assert found["value_at_risk"] == pytest.approx(2.3263 * deviation, rel=0.04)


@pytest.mark.long
def test_the_notebook_draws_its_plot(co2, monkeypatch):
    for name, value in (QUICK_START | {"CO2": co2, "PYTHONPATH": str(ROOT / "python")}).items():
        monkeypatch.setenv(name, value)
    notebook = nbformat.read(ROOT / "examples/python/co2.ipynb", as_version=4)
    NotebookClient(notebook, timeout=240).execute()
    outputs = [output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", [])]
    assert any("image/png" in data for data in outputs)
    assert any("-1831.93292" in data.get("text/plain", "") for data in outputs)


@pytest.mark.long
@pytest.mark.classic
def test_the_satellite_notebook_meets_its_scores(shared_data, monkeypatch):
    monkeypatch.setenv("SATELLITE", str(shared_data / "regression/satellite-temperatures.csv.gz"))
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "python"))
    notebook = nbformat.read(ROOT / "examples/python/satellite.ipynb", as_version=4)
    notebook.cells.append(nbformat.v4.new_code_cell("assert rmse <= 1.70 and 0.92 <= covered <= 0.98"))
    NotebookClient(notebook, timeout=1800).execute()
    assert any("image/png" in output.get("data", {}) for output in notebook.cells[-2].outputs)


@pytest.mark.long
@pytest.mark.classic
def test_spark_shell_runs_the_scala_example(co2, tmp_path):
    shell = Path(pyspark.__file__).parent / "bin/spark-shell"
    done = subprocess.run(
        [
            shell,
            "--conf",
            "spark.ui.enabled=false",
            "--jars",
            jar_path(),
            "-I",
            ROOT / "examples/scala/co2.scala",
        ],
        input=":quit\n",
        env=os.environ | QUICK_START | {"CO2": co2},
        cwd=tmp_path,
        capture_output=True,
        text=True,
        timeout=240,
    )
    assert "ln likelihood -1831.9329284" in done.stdout, done.stdout + done.stderr
    assert "|millennium|7.80362" in done.stdout
