"""REBOUND's IAS15 on each system of a table in turn. Prints its seconds, less set-up, and rms energy error.

Usage: ensemble_peer.py FILE TIME
"""

import sys
import time

import numpy as np
import rebound


def main() -> None:
    table = np.genfromtxt(sys.argv[1], delimiter=",", names=True)
    seconds, errors = 0.0, []
    for system in np.unique(table["system"]):
        simulation = rebound.Simulation()
        for body in table[table["system"] == system]:
            orbit = {name: body[name] for name in ("a", "e", "inc", "f")}
            simulation.add(
                m=body["mass"], **(orbit | {"primary": simulation.particles[0]} if body["a"] else {})
            )
        simulation.move_to_com()
        energy, start = simulation.energy(), time.perf_counter()
        simulation.integrate(float(sys.argv[2]))
        seconds += time.perf_counter() - start
        errors.append(simulation.energy() / energy - 1)
    print(seconds, np.sqrt(np.mean(np.square(errors))))


if __name__ == "__main__":
    main()
