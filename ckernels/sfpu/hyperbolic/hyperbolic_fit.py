"""The constants of hyperbolic.h."""

import numpy as np
from exponential_fit import LN2, REST
from fit import BF16, FP16, FP32, Array, Constants, Intervals, fit_model, mad, minimax, polynomial


def correctly_rounded() -> list[float]:
    """EVEN and then ODD, for both functions at the r that the SFPU computes for each bf16."""
    a = BF16.values(2**-6, 89)
    n = np.rint(a / LN2)
    r = mad(-n, LN2, a).astype(float)

    def model(c: Array) -> Array:
        even, odd = 1 + r**2 * polynomial(r**2, c[:2]), r + r**3 * polynomial(r**2, c[2:])
        rising, falling = 2**(n - 1) * (even + odd), 2**(-n - 1) * (even - odd)
        return np.append(rising + falling, rising - falling)

    wanted = Intervals.rounding(np.append(np.cosh(a), np.sinh(a)), BF16)
    return fit_model(model, [1 / 2, 1 / 24, 1 / 6, 1 / 120], wanted, [FP16] * 4)


def constants() -> Constants:
    both = correctly_rounded()
    return {
        "EVEN_16": both[:2],
        "ODD_16": both[2:],
        "EVEN_FP32": minimax("cosh(x)", 2**-20, REST, [2, 4, 6], [FP16, FP32, FP16], fixed="1"),
        "ODD_FP32": minimax("sinh(x)", 2**-20, REST, [3, 5, 7], [FP32, FP16, FP16], fixed="x"),
    }
