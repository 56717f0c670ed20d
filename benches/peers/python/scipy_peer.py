#!/usr/bin/env python3
"""SciPy's signal processing, with a worker for each core in its transforms."""

from collections.abc import Sequence

import numpy  # type: ignore[import-not-found, unused-ignore]
import scipy  # type: ignore[import-not-found, import-untyped, unused-ignore]
from host import CORES, Host
from serve import Array, Job, Work, serve
from spectra import with_scipy


class SciPy(Host):
    def description(self) -> tuple[str, ...]:
        return "the host", "SciPy", scipy.__version__

    def prepare(self, job: Job, inputs: Sequence[Array]) -> Work:
        return with_scipy((numpy, scipy.fft, scipy.signal), job, inputs[0].reshape(job.shape), inputs[1])


if __name__ == "__main__":
    with scipy.fft.set_workers(CORES):
        serve(SciPy)
