"""Minimax polynomials with machine-number coefficients, from Sollya."""

import shutil
import subprocess
from typing import Sequence

from .formats import FP32, Format


def minimax(function: str, low: float, high: float, powers: Sequence[int],
            storage: Sequence[Format] = (), fixed: str = "0", relative: bool = True) -> list[float]:
    """The c for which fixed + sum(c[i] * x^powers[i]) is nearest to function on [low, high].

    function and fixed are Sollya expressions in x. storage gives the formats of the first
    coefficients; the rest are fp32.
    """
    if not shutil.which("sollya"):
        raise ValueError("minimax needs Sollya; on Debian: apt install sollya")
    formats = [*storage, *[FP32] * (len(powers) - len(storage))]
    measure = "relative" if relative else "absolute"
    script = f"""
        roundingwarnings = off!; prec = 256!; display = hexadecimal!;
        f = {function};
        domain = [{float(low).hex()}; {float(high).hex()}];
        p = fpminimax(f, [|{", ".join(map(str, powers))}|],
                      [|{", ".join(str(f.precision) for f in formats)}|],
                      domain, floating, {measure}, {fixed});
        print("error", round(dirtyinfnorm({"p / f - 1" if relative else "p - f"}, domain), D, RN));
        for i in [|{", ".join(map(str, powers))}|] do print("coefficient", coeff(p, i));
        quit;
    """
    output = subprocess.run(["sollya"], input=script, capture_output=True, text=True).stdout

    def numbers(label: str) -> list[float]:
        lines = (line.split() for line in output.splitlines())
        return [float.fromhex(words[1]) for words in lines if words[:1] == [label]]

    try:
        (error,), coefficients = numbers("error"), numbers("coefficient")
    except ValueError:
        raise ValueError(f"Sollya cannot fit {function}:\n{output}") from None
    print(f"  {function}: {measure} error {error:.3g}")
    return coefficients
