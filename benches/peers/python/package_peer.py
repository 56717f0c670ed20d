#!/usr/bin/env python3
"""Wavelane's Python package on PyTorch's tensors, in PyTorch's place, so that it is raced beside the Rust calls."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import torch  # type: ignore[import-not-found, unused-ignore]
from pytorch_peer import TYPES, PyTorch
from serve import Array, Job, Work, serve
from spectra import is_signal_processing, kind_of

import wavelane as wl  # type: ignore[import-not-found, unused-ignore]


def on_signals(job: Job, samples: Array, taps: Array) -> Work:
    work, detrends = kind_of(job)
    frames: dict[str, Any] = {"window": "hann", "nperseg": job.k, "noverlap": job.k // 2}
    frames["detrend"] = detrends and "constant"
    if work == "circular":
        lines, line = (own.view(torch.complex64).view(-1, job.k) for own in (samples, taps))
        return lambda: [wl.signal.fftconvolve(lines, line, "circular", axes=1)]
    if work == "images":
        images, image = (own.view(-1, job.k, job.k) for own in (samples, taps))
        return lambda: [wl.signal.fftconvolve(images, image, "circular", axes=(1, 2))]
    works: dict[str, Work] = {
        "fir": lambda: [wl.signal.oaconvolve(samples, taps)],
        "spectrogram": lambda: [wl.signal.spectrogram(samples, **frames)[2].T],
        "welch": lambda: [wl.signal.welch(samples, **frames)[1]],
        "dct": lambda: [wl.fft.dct(samples, job.k)],
    }
    return works[work]


def moments(a: Array, axis: int) -> list[Array]:
    found = wl.moments(a, axis)
    return [found.min, found.max, found.mean, found.std]


class Package(PyTorch):
    def description(self) -> tuple[str, str, str]:
        return torch.cuda.get_device_name(), "Wavelane from Python", wl.__version__

    def prepare(self, job: Job, inputs: Sequence[Array]) -> Work:
        torch.cuda.empty_cache()
        wl.release_memory()
        if is_signal_processing(job):
            samples, taps = (data.view(torch.float32) for data in inputs)
            return on_signals(job, samples.view(job.shape), taps)
        arrays = [data.view(TYPES[job.element])[: math.prod(job.shape)].view(job.shape) for data in inputs]
        a, b, axis = arrays[0], arrays[-1], job.axis
        works: dict[str, Work] = {
            "arithmetic": lambda: [wl.evaluate("(a * b + 0.5) * (a - b) + (a * a - b * 0.25) * 3", a=a, b=b)],
            "functions": lambda: [wl.evaluate("exp(a) * tanh(b)", a=a, b=b)],
            "squared-error": lambda: [wl.nansum(wl.expression("(abs(a - b) / 2) ** 2", a=a, b=b))],
            "allclose": lambda: [torch.tensor(bool(wl.compare(a, b, rtol=1.6e-2, atol=1e-5)))],
            "moments": lambda: moments(a, axis),
            "quartiles": lambda: [wl.nanquantile(a, [0.25, 0.5, 0.75], axis)],
            "top-k": lambda: wl.top_k(a, job.k, axis),
            "sort": lambda: wl.top_k(a, a.shape[axis], axis, mode="smallest"),
            "cumsum": lambda: [wl.cumsum(a, axis)],
        }
        return works[job.work.removeprefix("compiled-")]

    def time(self, work: Callable[[], None]) -> float:
        # As with the Rust call, the timed run follows another at once. A process that has just slept on its pipe is slower.
        super().time(work)
        return super().time(work)

    def as_bytes(self, result: Array, axis: int | None) -> Array:
        # PyTorch's statistics are in single precision.
        return super().as_bytes(result.float() if result.dtype is torch.float64 else result, axis)


if __name__ == "__main__":
    serve(Package)
