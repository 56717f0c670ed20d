#!/usr/bin/env python3
"""NumPy on the host, and numexpr on all its cores for expressions."""

import math
import os
import time
from collections.abc import Callable, Sequence

import numexpr  # type: ignore[import-not-found, import-untyped, unused-ignore]
import numpy  # type: ignore[import-not-found, unused-ignore]
from serve import Array, Job, Peer, Work, serve

# A literal would make numexpr compute in f64, so the constants are passed as f32.
CONSTANTS = {"half": 0.5, "quarter": 0.25, "three": 3}
FORMULAS = {
    "arithmetic": "(a * b + half) * (a - b) + (a * a - b * quarter) * three",
    "functions": "exp(a) * tanh(b)",
}


class NumPy(Peer):
    def description(self) -> tuple[str, ...]:
        return "the host", "NumPy", numpy.__version__, "numexpr", numexpr.__version__

    def upload(self, data: bytearray) -> Array:
        # NumPy asks for huge pages for memory of its own.
        return numpy.frombuffer(data, dtype=numpy.float32).copy()

    def prepare(self, job: Job, inputs: Sequence[Array]) -> Work:
        a, *others = (data[: math.prod(job.shape)].reshape(job.shape) for data in inputs)
        if job.work == "quartiles":
            quartiles = numpy.float32([0.25, 0.5, 0.75])
            return lambda: [numpy.quantile(a, quartiles, axis=job.axis)]
        numexpr.set_num_threads(min(len(os.sched_getaffinity(0)), numexpr.MAX_THREADS))
        names = {"a": a, "b": others[0]} | {name: numpy.float32(value) for name, value in CONSTANTS.items()}
        output = numpy.empty_like(a)
        return lambda: [numexpr.evaluate(FORMULAS[job.work], names, out=output)]

    def time(self, work: Callable[[], None]) -> float:
        start = time.perf_counter()
        work()
        return (time.perf_counter() - start) * 1e3

    def as_bytes(self, result: Array, axis: int | None) -> Array:
        moved = result if axis is None else numpy.moveaxis(result, axis, -1)
        return numpy.ascontiguousarray(moved).reshape(-1).view(numpy.uint8)

    def download(self, data: Array) -> bytes:
        return bytes(data.tobytes())


if __name__ == "__main__":
    serve(NumPy)
