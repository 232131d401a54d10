"""Against NumPy's own algebra, and scikit-learn."""

import pickle
import warnings

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize
from scipy.spatial.distance import cdist

from tessera import BadInputError, Formula, GaussianProcess, Kernel, NotPositiveDefiniteError

RANDOM = np.random.default_rng(20)
POINTS = RANDOM.uniform(size=(700, 2))
SITES = RANDOM.uniform(size=(150, 2))
KERNEL = Kernel.matern(1.5, 0.3, 2.0)
NOISE = 0.05


def matern(left, right, scale=0.3, variance=2.0):
    x = np.sqrt(3) * cdist(left, right) / scale
    return variance * (1 + x) * np.exp(-x)


COVARIANCE = matern(POINTS, POINTS) + NOISE * np.eye(len(POINTS))
VALUES = np.linalg.cholesky(COVARIANCE) @ RANDOM.normal(size=len(POINTS)) + 5 + 3 * POINTS[:, 0]


def terms_at(points):
    return np.column_stack([np.ones(len(points)), points])


def kriged(covariance, between, prior, terms, terms_of_sites, values):
    """Universal kriging by its bordered system, which has no coefficients in it."""
    count = terms.shape[1]
    system = np.block([[covariance, terms], [terms.T, np.zeros((count, count))]])
    right = np.vstack([between, terms_of_sites.T])
    weights = np.linalg.solve(system, right)
    return weights[: len(values)].T @ values, prior - weights.T @ right


def deviance(covariance, terms, values, reml=False):
    inverse = np.linalg.inv(covariance)
    gram = terms.T @ inverse @ terms
    rest = values - terms @ np.linalg.solve(gram, terms.T @ inverse @ values)
    total = np.linalg.slogdet(covariance)[1] + rest @ inverse @ rest + len(values) * np.log(2 * np.pi)
    if reml:
        total += np.linalg.slogdet(gram)[1] - np.linalg.slogdet(2 * np.pi * terms.T @ terms)[1]
    return total


def close(actual, expected, tolerance):
    np.testing.assert_allclose(np.asarray(actual), expected, rtol=0, atol=tolerance)


@pytest.fixture(scope="module", params=[None, 1e-10], ids=["dense", "compressed"])
def linear(request, tessera):
    tiled = tessera.using(tile=96, ranks=2)
    with GaussianProcess(
        tiled, POINTS, VALUES, KERNEL, NOISE, mean="linear", tolerance=request.param
    ) as made:
        yield made


def test_a_mean_is_fitted_by_generalized_least_squares(linear):
    terms = terms_at(POINTS)
    of_coefficients = np.linalg.inv(terms.T @ np.linalg.solve(COVARIANCE, terms))
    close(linear.coefficients, of_coefficients @ terms.T @ np.linalg.solve(COVARIANCE, VALUES), 1e-7)
    close(linear.standard_errors, np.sqrt(np.diag(of_coefficients)), 1e-7)
    close(linear.log_likelihood(), -deviance(COVARIANCE, terms, VALUES) / 2, 1e-7)
    close(linear.factor.solve(VALUES).to_numpy().ravel(), np.linalg.solve(COVARIANCE, VALUES), 1e-6)


def test_predictions_and_draws_have_the_uncertainty_of_the_mean(linear):
    sites = 3 * SITES[:110] - 1
    between, prior = matern(POINTS, sites), matern(sites, sites)
    mean, covariance = kriged(COVARIANCE, between, prior, terms_at(POINTS), terms_at(sites), VALUES)
    close(linear.predict(sites), np.column_stack([mean, np.diag(covariance)]), 1e-7)
    close(linear.covariance(sites), covariance, 1e-7)
    with linear.sample(sites, 900, seed=3) as draws:
        white = np.linalg.solve(np.linalg.cholesky(covariance), draws.to_numpy() - mean[:, None])
    # Marchenko and Pastur's edges, for 110 x 900, are 0.65 and 1.35.
    values = np.linalg.svd(white / 30, compute_uv=False)
    assert 0.6 < values.min() < values.max() < 1.4


@pytest.mark.classic
def test_leaving_one_out_equals_fitting_without_it(linear):
    found, terms = linear.leave_one_out().to_numpy(), terms_at(POINTS)
    for left in (0, 333, 699):
        rest = np.arange(len(POINTS)) != left
        others, between = COVARIANCE[rest][:, rest], COVARIANCE[rest][:, [left]]
        mean, variance = kriged(
            others, between, COVARIANCE[left, left], terms[rest], terms[[left]], VALUES[rest]
        )
        close(found[left], [VALUES[left] - mean[0], variance[0, 0]], 1e-7)


@pytest.mark.classic
@pytest.mark.parametrize(
    ("settings", "tolerance", "error"),
    [({"tile": 4}, 1e-12, 1e-9), ({"tile": 4, "precision": "fp32"}, None, 1e-3), ({"tile": 16}, 1e-12, 1e-9)],
    ids=["tiny tiles", "fp32", "gpu"],
)
def test_several_columns_each_have_their_own_mean(tessera, on_the_double, settings, tolerance, error):
    on = (on_the_double if settings["tile"] == 16 else tessera).using(**settings)
    points, sites, values = POINTS[:37], SITES[:5], VALUES[:74].reshape(37, 2) + np.array([0, 100])
    terms = terms_at(points), terms_at(sites)
    mean, covariance = kriged(
        COVARIANCE[:37, :37], matern(points, sites), matern(sites, sites), *terms, values
    )
    with GaussianProcess(on, points, values, KERNEL, NOISE, mean="linear", tolerance=tolerance) as process:
        close(process.predict(sites), np.column_stack([mean, np.diag(covariance)]), error)
        each = [deviance(COVARIANCE[:37, :37], terms[0], column) for column in values.T]
        assert process.log_likelihood() == pytest.approx(-sum(each) / 2, rel=error)
        assert process.coefficients.shape == (3, 2)
        assert process.leave_one_out().shape == (37, 3)
        assert process.predict(sites[:0]).to_numpy().shape == (0, 3)
        with process.sample(sites, 3, seed=1) as draws:
            close((draws.to_numpy() - mean.repeat(3, 1)) / np.sqrt(np.diag(covariance))[:, None], 0, 5)


def test_a_saved_process_keeps_its_covariates_names_and_factor(tessera, tmp_path):
    points = pd.DataFrame(POINTS, columns=["east", "north"])
    both = pd.DataFrame({"day": VALUES, "night": -2 * VALUES})
    options = {"mean": "constant", "covariates": POINTS[:, 0] ** 2, "tolerance": 1e-6}
    with GaussianProcess(tessera.using(tile=96), points, both, KERNEL, NOISE, **options) as process:
        process.save(tmp_path / "process")
        forms = process.factor.forms()
    terms = [np.column_stack([np.ones(len(at)), at[:, 0] ** 2]) for at in (POINTS, SITES)]
    mean, _ = kriged(COVARIANCE, matern(POINTS, SITES), 0, *terms, VALUES)
    with GaussianProcess.load(tessera.using(ranks=2), tmp_path / "process") as loaded:
        sites = pd.DataFrame({"north": SITES[:, 1], "east": SITES[:, 0]})
        predicted = loaded.predict(sites, variance=False, covariates=SITES[:, 0] ** 2)
        close(predicted, np.column_stack([mean, -2 * mean]), 1e-4)
        assert predicted.to_dataframe().columns == ["id", "mean_day", "mean_night"]
        assert loaded.factor.forms() == forms
        assert forms["low_rank"] == len(loaded.factor.ranks()) > 10
        assert 1e-9 < loaded.factor.error() < 1e-6
        assert loaded.factor.bytes() < COVARIANCE.nbytes / 2
        close(loaded.factor.multiply(VALUES).to_numpy().ravel(), COVARIANCE @ VALUES, 1e-4)
        with pytest.raises(BadInputError, match="then the 1 covariates"):
            loaded.predict(sites)


def test_kernels_scale_multiply_turn_and_pickle(tessera):
    cauchy = Formula("r", "k", "k = 1 / (1 + r * r);")
    kernel = (
        3 * Kernel.periodic(0.4, [0.7, np.inf]) * (Kernel.rbf([0.5, 0.1]).rotated(30) + Kernel.of(cauchy) * 2)
    )
    cos, sin = np.cos(np.pi / 6), np.sin(np.pi / 6)
    turned = SITES @ np.array([[cos, -sin], [sin, cos]]) / [0.5, 0.1]
    periodic = np.exp(-2 * (np.sin(np.pi * (SITES[:, :1] - SITES[:, 0]) / 0.4) / 0.7) ** 2)
    expected = 3 * periodic * (np.exp(-(cdist(turned, turned) ** 2) / 2) + 2 / (1 + cdist(SITES, SITES) ** 2))
    with GaussianProcess(tessera, SITES, VALUES[:150], pickle.loads(pickle.dumps(kernel)), 0.1) as process:
        close(tessera.kernel(pickle.loads(pickle.dumps(process.kernel)), SITES), expected, 1e-13)
        close(process.predict(SITES + 1000).to_numpy()[:, 1], 9, 1e-8)
        assert list(process.parameters)[:4] == ["variance1", "range1[0]", "period1", "angle2"]


@pytest.mark.classic
def test_it_has_the_values_of_scikit_learn_and_as_good_an_optimum(tessera):
    from sklearn.gaussian_process import GaussianProcessRegressor, kernels

    points, values = POINTS[:300], VALUES[:300] - 6
    start = 2 * kernels.Matern([0.3, 0.5], nu=2.5) + kernels.WhiteKernel(NOISE)
    ours = Kernel.matern(2.5, [0.3, 0.5], 2)
    fixed = GaussianProcessRegressor(start, alpha=0, optimizer=None).fit(points, values)
    mean, deviation = fixed.predict(SITES, return_std=True)
    with GaussianProcess(tessera, points, values, ours, NOISE) as process:
        close(process.log_likelihood(), fixed.log_marginal_likelihood(), 1e-8)
        close(process.predict(SITES), np.column_stack([mean, deviation**2 - NOISE]), 1e-8)
    best = GaussianProcessRegressor(start, alpha=0).fit(points, values)
    with GaussianProcess.optimize(tessera, points, values, ours, NOISE) as process:
        assert process.log_likelihood() >= best.log_marginal_likelihood() - 1e-8
        fitted = [value for name, value in process.parameters.items() if name != "smoothness"]
        np.testing.assert_allclose(fitted, np.exp(best.kernel_.theta), rtol=1e-3)
        assert process.report.converged
        close(process.report.log_likelihood, process.log_likelihood(), 1e-8)


def test_bounds_and_fixed_parameters_hold_and_are_reported(tessera):
    options = {"mean": "linear", "fixed": "noise", "bounds": {"range": (0.01, 0.1)}}
    with pytest.warns(UserWarning, match="bound of range"):
        process = GaussianProcess.optimize(tessera, POINTS[:200], VALUES[:200], KERNEL, NOISE, **options)
    with process:
        assert process.report.at_bounds == ["range"]
        assert process.parameters == pytest.approx({**process.parameters, "range": 0.1, "noise": NOISE})
    with pytest.warns(UserWarning, match="without converging"):
        GaussianProcess.optimize(tessera, SITES, VALUES[:150], KERNEL, max_evaluations=5).close()
    with pytest.raises(BadInputError, match="no parameter 'nugget'"):
        GaussianProcess.optimize(tessera, SITES, VALUES[:150], KERNEL, fixed="nugget")


@pytest.mark.classic
@pytest.mark.long
def test_a_genomic_relationship_gives_reml_and_gblup(tessera, spark, tmp_path):
    markers = RANDOM.normal(size=(90, 40))
    relation = markers @ markers.T / 40
    trait = 10 + markers @ RANDOM.normal(size=40) / 6 + RANDOM.normal(size=90) / 2
    known = np.arange(90) % 3 > 0
    inner, ones = relation[known][:, known], np.ones((90, 1))

    def cost(logs):
        return deviance(
            np.exp(logs[0]) * inner + np.exp(logs[1]) * np.eye(60), ones[known], trait[known], reml=True
        )

    best = minimize(cost, [0, 0], method="Nelder-Mead", options={"xatol": 1e-8, "fatol": 1e-12})
    genetic, noise = np.exp(best.x)
    rows = [(f"cow{at:02}", markers[at].tolist(), float(trait[at]), bool(known[at])) for at in range(90)]
    frame = spark.createDataFrame(rows, "cow string, markers array<double>, milk double, known boolean")
    with (
        tessera.from_rows(frame, "cow", "markers") as genotypes,
        tessera.from_rows(frame.filter("known"), "cow", "milk") as milk,
        (genotypes @ genotypes.T / 40).cache() as given,
        GaussianProcess.optimize(
            tessera, milk, milk, Kernel.precomputed(given), mean="constant", reml=True
        ) as process,
    ):
        assert process.parameters == pytest.approx({"variance": genetic, "noise": noise}, rel=1e-3)
        close(process.report.log_likelihood, -best.fun / 2, 1e-6)
        with pytest.raises(BadInputError, match="cannot be pickled"):
            pickle.dumps(process.kernel)
        process.save(tmp_path / "herd")
        with GaussianProcess.load(tessera, tmp_path / "herd") as loaded:
            predicted = loaded.predict(genotypes)
            scaled = genetic * relation
            fitted = genetic * inner + noise * np.eye(60)
            mean, covariance = kriged(fitted, scaled[known], scaled, ones[known], ones, trait[known])
            close(predicted, np.column_stack([mean, np.diag(covariance)]), 1e-3)
            assert predicted.row_ids()[:2] == ["cow00", "cow01"]


@pytest.mark.classic
def test_hard_cases_get_an_answer_or_their_cause(tessera):
    twice = np.vstack([SITES, SITES[7]])
    with pytest.raises(NotPositiveDefiniteError, match=r"pivot 151 .* repeated point"):
        GaussianProcess(tessera, twice, VALUES[:151], KERNEL, 0, tolerance=1e-7)
    with pytest.raises(BadInputError, match="Column 2 of the points is constant"):
        GaussianProcess(tessera, SITES * [1, 0] + 4, VALUES[:150], KERNEL, NOISE, mean="linear")
    with pytest.raises(BadInputError, match="mean alone gives every value"):
        GaussianProcess.optimize(tessera, SITES, np.full(150, 3.3), KERNEL, mean="constant")
    with pytest.raises(BadInputError, match="tolerance lies between"):
        GaussianProcess(tessera, SITES, VALUES[:150], KERNEL, NOISE, tolerance=0)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        with GaussianProcess.optimize(tessera, [[0.5, 1]], [3.0], KERNEL, tolerance=1e-7) as one:
            close(one.parameters["variance"] + one.noise, 9, 1e-9)
        flat = Kernel.rbf([1, 1])
        with GaussianProcess.optimize(tessera, twice * [1, 0], VALUES[:151], flat) as process:
            assert process.noise > 0.01
            assert process.parameters["range[1]"] == 1
