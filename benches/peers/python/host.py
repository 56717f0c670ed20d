"""What the peers on the host share: NumPy's arrays of f32, and the host's clock."""

import os
import time
from collections.abc import Callable

import numpy  # type: ignore[import-not-found, unused-ignore]
from serve import Array, Peer

CORES = len(os.sched_getaffinity(0))


class Host(Peer):
    def upload(self, data: bytearray) -> Array:
        # NumPy asks for huge pages for memory of its own.
        return numpy.frombuffer(data, dtype=numpy.float32).copy()

    def time(self, work: Callable[[], None]) -> float:
        start = time.perf_counter()
        work()
        return (time.perf_counter() - start) * 1e3

    def as_bytes(self, result: Array, axis: int | None) -> Array:
        moved = result if axis is None else numpy.moveaxis(result, axis, -1)
        return numpy.ascontiguousarray(moved).reshape(-1).view(numpy.uint8)

    def download(self, data: Array) -> bytes:
        return bytes(data.tobytes())
