#!/usr/bin/env python3
"""NumPy on the host, and numexpr on all its cores for expressions."""

import math
from collections.abc import Sequence

import numexpr  # type: ignore[import-not-found, import-untyped, unused-ignore]
import numpy  # type: ignore[import-not-found, unused-ignore]
from host import CORES, Host
from serve import Array, Job, Work, serve

# A literal would make numexpr compute in f64, so the constants are passed as f32.
CONSTANTS = {"half": 0.5, "quarter": 0.25, "three": 3}
FORMULAS = {
    "arithmetic": "(a * b + half) * (a - b) + (a * a - b * quarter) * three",
    "functions": "exp(a) * tanh(b)",
}


class NumPy(Host):
    def description(self) -> tuple[str, ...]:
        return "the host", "NumPy", numpy.__version__, "numexpr", numexpr.__version__

    def prepare(self, job: Job, inputs: Sequence[Array]) -> Work:
        a, *others = (data[: math.prod(job.shape)].reshape(job.shape) for data in inputs)
        if job.work == "quartiles":
            quartiles = numpy.float32([0.25, 0.5, 0.75])
            return lambda: [numpy.quantile(a, quartiles, axis=job.axis)]
        numexpr.set_num_threads(min(CORES, numexpr.MAX_THREADS))
        names = {"a": a, "b": others[0]} | {name: numpy.float32(value) for name, value in CONSTANTS.items()}
        output = numpy.empty_like(a)
        return lambda: [numexpr.evaluate(FORMULAS[job.work], names, out=output)]


if __name__ == "__main__":
    serve(NumPy)
