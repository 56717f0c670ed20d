#!/usr/bin/env python3
"""CuPy, on its first GPU. It has no top-k, and no bf16 without another package."""

import math
from collections.abc import Callable, Sequence

import cupy  # type: ignore[import-not-found, unused-ignore]
from cupyx.scipy import fft, signal  # type: ignore[import-not-found, unused-ignore]
from serve import Array, Job, Peer, Work, arithmetic, serve, squared_error
from spectra import is_signal_processing, with_scipy

TYPES = {"f32": cupy.float32}


def sort(array: Array, axis: int) -> list[Array]:
    indices = cupy.argsort(array, axis=axis)
    return [cupy.take_along_axis(array, indices, axis), indices]


class CuPy(Peer):
    def description(self) -> tuple[str, str, str]:
        return cupy.cuda.runtime.getDeviceProperties(0)["name"].decode(), "CuPy", cupy.__version__

    def upload(self, data: bytearray) -> Array:
        return cupy.frombuffer(data, dtype=cupy.uint8)

    def prepare(self, job: Job, inputs: Sequence[Array]) -> Work:
        cupy.get_default_memory_pool().free_all_blocks()
        if is_signal_processing(job):
            cupy.fft.config.get_plan_cache().clear()
            samples, taps = (data.view(cupy.float32) for data in inputs)
            return with_scipy((cupy, fft, signal), job, samples.reshape(job.shape), taps)
        count, axis = math.prod(job.shape), job.axis
        a, *others = (data.view(TYPES[job.element])[:count].reshape(job.shape) for data in inputs)
        quartiles = cupy.asarray([0.25, 0.5, 0.75], dtype=a.dtype)
        works: dict[str, Work] = {
            "arithmetic": lambda: [arithmetic(a, others[0])],
            "functions": lambda: [cupy.exp(a) * cupy.tanh(others[0])],
            "squared-error": lambda: [squared_error(a, others[0])],
            "moments": lambda: [a.min(axis), a.max(axis), a.mean(axis), a.std(axis)],
            "quartiles": lambda: [cupy.quantile(a, quartiles, axis=axis).astype(a.dtype, copy=False)],
            "sort": lambda: sort(a, axis),
            "cumsum": lambda: [cupy.cumsum(a, axis=axis if a.ndim > 1 else None)],
        }
        return works[job.work]

    def time(self, work: Callable[[], None]) -> float:
        start, end = cupy.cuda.Event(), cupy.cuda.Event()
        start.record()
        work()
        end.record()
        end.synchronize()
        return float(cupy.cuda.get_elapsed_time(start, end))

    def as_bytes(self, result: Array, axis: int | None) -> Array:
        moved = result if axis is None else cupy.moveaxis(result, axis, -1)
        return cupy.ascontiguousarray(moved).reshape(-1).view(cupy.uint8)

    def download(self, data: Array) -> bytes:
        return bytes(data.tobytes())


if __name__ == "__main__":
    serve(CuPy)
