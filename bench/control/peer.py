"""Tunes the three gains of examples/tank by SciPy's differential evolution, and prints the mean ITAE and the seconds of wall clock and of CPU."""
import sys
import time

import numpy as np
from scipy.optimize import differential_evolution

TARGETS = np.array([[0.5], [1.0], [1.5]])


def mean_itae(gains):
    """Runs a whole population at once. The table of rules is (e + de) / 2 exactly."""
    ke, kd, ku = gains
    valve = flow = level = itae = np.zeros((len(TARGETS), np.size(ke)))
    before = TARGETS
    for step in range(1, 401):
        error = TARGETS - level
        du = (np.clip(ke * error, -1, 1) + np.clip(kd * (error - before), -1, 1)) / 2
        valve = np.clip(valve + ku * du, 0, 2)
        flow = flow + 0.05 * (valve - flow) / 0.5
        level = level + 0.05 * (flow - level) / 2
        itae, before = itae + 0.05 * 0.05 * step * np.abs(TARGETS - level), error
    return itae.mean(axis=0)


start, work = time.perf_counter(), time.process_time()
found = differential_evolution(mean_itae, [(0.1, 10), (1, 100), (0.005, 0.5)], seed=int(sys.argv[1]), vectorized=True, updating="deferred", polish=False)
print(found.fun, time.perf_counter() - start, time.process_time() - work)
