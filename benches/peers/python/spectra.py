"""Signal processing, for the peers that have SciPy's functions and for PyTorch.

The input is f32 scalars, and so is the filter. A job's `k` is its length, its number of taps, or a cosine
transform's type. A spectrogram's result has time first.
"""

import math
from typing import Any

from serve import Array, Job, Work

WORKS = ("circular", "images", "fir", "spectrogram", "welch", "dct")
# A library's module, which is not installed where the types are checked.
Module = Any


def kind_of(job: Job) -> tuple[str, bool]:
    """The work, and whether each frame has its mean taken out."""
    return job.work.removeprefix("detrended-"), job.work.startswith("detrended-")


def is_signal_processing(job: Job) -> bool:
    return kind_of(job)[0] in WORKS


def convolution(fft: Module, job: Job, samples: Array, taps: Array, complex_type: object) -> Work:
    """The filter's spectrum is scaled beforehand, which spares the inverse transform a pass."""
    if job.work == "circular":
        lines, spectrum = samples.view(complex_type), fft.fft(taps.view(complex_type), norm="forward")
        forward, inverse = fft.fft, fft.ifft
    else:
        lines, spectrum = (
            samples.reshape(-1, job.k, job.k),
            fft.rfft2(taps.reshape(job.k, -1), norm="forward"),
        )
        forward, inverse = fft.rfft2, fft.irfft2

    def work() -> list[Array]:
        product = forward(lines)
        product *= spectrum
        return [inverse(product, norm="forward")]

    return work


def with_scipy(modules: tuple[Module, Module, Module], job: Job, samples: Array, taps: Array) -> Work:
    """`modules` are NumPy, `scipy.fft` and `scipy.signal`, or CuPy's three."""
    (arrays, fft, signal), (work, detrends) = modules, kind_of(job)
    frames = {"window": "hann", "nperseg": job.k, "noverlap": job.k // 2, "detrend": detrends and "constant"}
    if work in ("circular", "images"):
        return convolution(fft, job, samples, taps, arrays.complex64)
    works: dict[str, Work] = {
        "fir": lambda: [signal.oaconvolve(samples, taps)],
        "spectrogram": lambda: [signal.spectrogram(samples, **frames)[2].T.astype(samples.dtype, copy=False)],
        "welch": lambda: [signal.welch(samples, **frames)[1].astype(samples.dtype, copy=False)],
        "dct": lambda: [fft.dct(samples, job.k)],
    }
    return works[work]


def with_torch(torch: Module, job: Job, samples: Array, taps: Array) -> Work:
    work, detrends = kind_of(job)
    if work in ("circular", "images"):
        return convolution(torch.fft, job, samples, taps, torch.complex64)
    if work == "fir":
        return overlap_save(torch, samples, taps)
    if work == "dct":
        return cosines(torch, samples, job.k)
    window = torch.hann_window(job.k, device=samples.device)
    sides = torch.full([job.k // 2 + 1], 2 / float(window.square().sum()), device=samples.device)
    sides[[0, -1]] /= 2

    def powers() -> Array:
        frames = samples.unfold(0, job.k, job.k // 2)
        frames = frames - frames.mean(1, keepdim=True) if detrends else frames
        return torch.fft.rfft(frames * window).abs().square_()

    return lambda: [powers().mean(0).mul_(sides) if work == "welch" else powers().mul_(sides)]


def overlap_save(torch: Module, samples: Array, taps: Array) -> Work:
    overlap = len(taps) - 1
    length = max(1024, 8 << overlap.bit_length())
    step, count, spectrum = (
        length - overlap,
        len(samples) + overlap,
        torch.fft.rfft(taps, length, norm="forward"),
    )

    def work() -> list[Array]:
        blocks = torch.nn.functional.pad(samples, (overlap, overlap + step)).unfold(0, length, step)
        filtered = torch.fft.irfft(torch.fft.rfft(blocks).mul_(spectrum), norm="forward")
        return [filtered[:, overlap:].reshape(-1)[:count]]

    return work


def cosines(torch: Module, lines: Array, number: int) -> Work:
    """Types 2 and 3 in Makhoul's order, since PyTorch has none."""
    length = lines.shape[-1]
    places = torch.arange(length, device=lines.device)
    order = torch.cat([places[::2], places[1::2].flip(0)])
    turns = torch.exp(places.double() * (-0.5j * math.pi / length)).to(torch.complex64)
    if number == 2:
        doubled = 2 * turns
        return lambda: [torch.fft.fft(lines[..., order]).mul_(doubled).real.contiguous()]
    weights, undone = turns.conj() * torch.where(places == 0, 1, 2), order.argsort()
    return lambda: [torch.fft.ifft(lines * weights, norm="forward").real[..., undone]]
