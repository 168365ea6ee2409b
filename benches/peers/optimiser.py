"""SciPy's L-BFGS-B on the extended Rosenbrock function, run until its value is 10⁻¹⁰ per variable."""

from pathlib import Path

import numpy as np
from common import Array, Outcome, best_time
from scipy.optimize import OptimizeResult, minimize


def rosenbrock(x: Array) -> tuple[float, Array]:
    first = x[::2]
    valley, offset = x[1::2] - first * first, 1 - first
    gradient = np.empty_like(x)
    gradient[::2], gradient[1::2] = -400 * first * valley - 2 * offset, 200 * valley
    return float(100 * (valley @ valley) + offset @ offset), gradient


def scipy(_: Path, variables: float) -> Outcome:
    def stop_at_target(intermediate_result: OptimizeResult) -> None:
        if intermediate_result.fun <= 1e-10 * variables:
            raise StopIteration

    def run() -> OptimizeResult:
        start, options = np.tile([-1.2, 1], int(variables) // 2), {"maxcor": 10, "ftol": 0, "gtol": 0}
        return minimize(
            rosenbrock, start, jac=True, method="L-BFGS-B", callback=stop_at_target, options=options
        )

    seconds, found = best_time(run)
    return Outcome(seconds, f"value {found.fun:.1e} after {found.nit} iterations")
