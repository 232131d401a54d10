"""Runs the manual's Python, a page at a time, and checks what each page says of the result."""

import re
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

ROOT = Path(__file__).resolve().parents[2]
pytestmark = pytest.mark.classic


@pytest.fixture
def run(spark, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "agg")

    def page(name):
        names = {"spark": spark}
        for block in re.findall(r"```python\n(.*?)```", (ROOT / name).read_text(), re.DOTALL):
            exec(block, names)
        return names

    return page


def test_the_tutorial(run):
    found = run("docs/tutorial.md")
    assert_allclose(found["weights"].ravel(), [3, -2, 0.5], atol=0.01)
    assert found["loss"] == pytest.approx(0.01 / 2, rel=0.05)
    assert "normal equations" in found["page"].read_text()


def test_the_readme(run):
    found = run("README.md")
    x, y = found["sites"].T
    assert np.std(found["mean"] - np.sin(9 * x) * np.cos(6 * y * y)) < 0.08
    assert found["process"].noise == pytest.approx(0.04, rel=0.25)


def test_matrices_and_algebra(run):
    assert_allclose(run("docs/matrices.md")["correlation"], [[1, -1], [-1, 1]])
    assert run("docs/algebra.md")["error"] < 1e-9
    found = run("docs/from-numpy.md")
    assert_allclose(found["values"], np.linalg.eigvalsh(np.cov(found["local"].T)))


@pytest.mark.long
def test_the_reference_pages(run):
    assert run("docs/processes.md")["process"].parameters["range"] > 0.1
    assert run("docs/clusters.md")["x"].norm() == pytest.approx(1)
    assert "rank" in run("docs/glossary.md")["plan"]
    assert run("docs/settings.md")["single"].uniform(2, 2, seed=1).dtype == np.float32
    assert run("docs/formats.md")["back"].trace() == 3
    assert "tile" in run("docs/limits.md")["message"]
    assert run("docs/collectives.md")["totals"].tolist() == [4, 6, 4, 6]
