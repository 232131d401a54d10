import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import rebound

from tessera import BadInputError, NumericalError
from tessera.nbody import Bodies, Schedule, brownian, force_error, gravity

COLUMNS = ["mass", "x", "y", "z", "vx", "vy", "vz"]


def table(frame, columns):
    return np.array(frame.orderBy("id").select(*columns).collect())


def test_leapfrog_follows_rebound(spark, tessera):
    rows = np.random.default_rng(1).normal(size=(300, 7))
    rows[:, 0] = np.abs(rows[:, 0]) / 300
    frame = spark.createDataFrame([[i, *row] for i, row in enumerate(rows.tolist())], ["id", *COLUMNS])
    run = gravity(Bodies.of(tessera.using(ranks=2), frame), Schedule(0.01, 20), g=2, softening=0.05)

    peer = rebound.Simulation()
    peer.integrator, peer.dt, peer.G, peer.softening = "leapfrog", 0.01, 2, 0.05
    for row in rows:
        peer.add(**dict(zip(["m", *COLUMNS[1:]], row, strict=True)))
    peer.steps(20)
    expected = [body.xyz + body.vxyz for body in peer.particles]
    np.testing.assert_allclose(table(run.final_state(), COLUMNS[1:]), expected, rtol=0, atol=1e-12)
    assert "Energy" in run._repr_html_()


def test_adaptive_steps_from_elements_follow_rebound(tessera):
    orbits = {
        "a": [1, 2.5],
        "e": [0.6, 0.2],
        "inc": [0.3, 2],
        "Omega": [1, 4],
        "omega": [2, 5],
        "M": [3, 0.5],
    }
    planets = pd.DataFrame(
        {"m": [1, 1e-3, 2e-3]} | {name: [np.nan, *values] for name, values in orbits.items()}
    )
    run = gravity(Bodies.of(tessera, planets), Schedule(10, 3), G=2, integrator="adaptive", centre=True)

    peer = rebound.Simulation()
    peer.G = 2
    peer.add(m=1)
    for planet in planets[1:].to_dict("records"):
        peer.add(primary=peer.particles[0], **planet)
    peer.move_to_com()
    peer.integrate(30)
    expected = [body.xyz + body.vxyz for body in peer.particles]
    np.testing.assert_allclose(table(run.final_state(), COLUMNS[1:]), expected, rtol=0, atol=1e-10)
    last = peer.particles[2].orbit(primary=peer.particles[0])
    found = run.in_elements().final_state().select("a", "e", "inc", "node", "peri", "f").collect()[2]
    angles = np.mod([last.Omega, last.omega, last.f], 2 * np.pi)
    np.testing.assert_allclose(found, [last.a, last.e, last.inc, *angles], rtol=0, atol=1e-10)


def test_arrays_make_a_cluster_or_an_ensemble(tessera):
    cloud = Bodies.from_numpy(tessera, 1e-3, np.random.default_rng(1).normal(size=(1000, 3)), 0)
    assert 1e-5 < force_error(cloud, tolerance=1e-2) < 1e-2
    pairs = np.array([[[0, 0, 0], [distance, 0, 0]] for distance in (1, 4)])
    bodies = Bodies.from_numpy(tessera, [1, 0], pairs, 0)
    fates = gravity(bodies, Schedule(2, 1), integrator="adaptive", collision_distance=0.5).systems().collect()
    assert [(row.system, row.outcome) for row in fates] == [(0, "collision"), (1, "intact")]
    assert fates[0].time == pytest.approx((np.pi / 4 + 0.5) / np.sqrt(2), abs=1e-10)
    with pytest.raises(BadInputError, match="shape"):
        Bodies.from_numpy(tessera, 1, np.zeros((3, 5)), 0)
    with pytest.raises(BadInputError, match="same constant"):
        gravity(cloud, Schedule(1, 0), g=1, G=1)


def test_a_bead_in_a_box_sinks_at_hasimotos_rate(tessera):
    bead = Bodies.beads(tessera, 1, side=2)
    run = brownian(bead, Schedule(1, 2), box=10, thermal_energy=0, force=(0, 0, -1), ewald_tolerance=1e-10)
    np.testing.assert_allclose(table(run.final_state(), "xyz"), [[0, 0, -2 * 0.720459042257]], atol=1e-9)


def test_a_final_state_keeps_its_constants_unless_others_are_given(spark, tessera):
    pair = spark.createDataFrame([[1, 0, 0, 0, 0, 0, 0], [1, 3, 0, 0, 0, 0, 0]], COLUMNS)
    still = Schedule(1, 0)
    state = Bodies.of(tessera, gravity(Bodies.of(tessera, pair), still, g=2, softening=4).final_state())
    assert gravity(state, still).first("energy") == pytest.approx(-2 / 5)
    assert gravity(state, still, g=1).first("energy") == pytest.approx(-1 / 5)
    assert gravity(state, still, softening=0).first("energy") == pytest.approx(-2 / 3)


def test_no_count_is_truncated(tessera):
    bodies = Bodies.plummer(tessera, 0.3 / 0.1)
    assert len(bodies) == 3
    history = gravity(bodies, Schedule(0.1, 0.7 / 0.1, measure_every=0.3 / 0.1)).history()
    assert [row.step for row in history.collect()] == [0, 3, 6, 7]
    for attempt in (
        lambda: gravity(bodies, Schedule(0.1, 2.5)),
        lambda: gravity(bodies, Schedule(0.1, 3, snapshot_every=1.5)),
        lambda: brownian(bodies, Schedule(0.1, 3), seed=0.5),
        lambda: Bodies.beads(tessera, 2.5, side=10),
    ):
        with pytest.raises(BadInputError, match="whole number"):
            attempt()


def test_errors_are_pythons(spark, tessera):
    twins = spark.createDataFrame([[name, 1, 0, 0, 0, 0, 0, 0] for name in "ab"], ["name", *COLUMNS])
    bodies = Bodies.of(tessera, twins)
    with pytest.raises(NumericalError, match="'a' and 'b'") as caught:
        gravity(bodies, Schedule(1, 1))
    assert list(caught.value.facts["ids"]) == ["a", "b"]
    with pytest.raises(BadInputError, match="Did you mean leapfrog"):
        gravity(bodies, Schedule(1, 1), integrator="leapfrg")


def test_the_manuals_example_runs(spark):
    manual = (Path(__file__).parents[2] / "docs/simulations.md").read_text()
    names = {"spark": spark}
    exec(re.findall(r"```python\n(.*?)```", manual, re.DOTALL)[0], names)
    assert names["cluster"].last("energy") == pytest.approx(names["cluster"].first("energy"), rel=1e-3)
    assert 0.3 < names["walk"].last("diffusion") < 1


def test_the_manuals_ensemble_runs(spark):
    manual = (Path(__file__).parents[2] / "docs/gravity.md").read_text()
    names = {"spark": spark}
    exec(re.findall(r"```python\n(.*?)```", manual, re.DOTALL)[0], names)
    assert names["run"].last("systems") == 100
    assert names["run"].last("collided") > 0
    assert names["run"].last("drifted") == 0
