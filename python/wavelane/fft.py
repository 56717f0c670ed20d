"""The transforms of `scipy.fft`, with its arguments and results, and a backend for it.

Halves and single precision are transformed in single precision, and all else in double. On the CPU, `workers` is
the number of threads, and the default is every core. The input is never overwritten, though `overwrite_x` allows it.

>>> import scipy.fft
>>> with scipy.fft.set_backend(wl.fft):
...     scipy.fft.rfft([1.0, 0.0, -1.0, 0.0]).real
array([0., 2., 0.])
"""

import operator
from typing import Any

import numpy as np

from . import _core
from ._array import asarray
from ._call import ArrayLike, Call
from ._devices import Selector
from ._numbers import Axis, axes_of
from ._repeats import repeatable
from ._scipy_backend import Backend
from ._transforms import Integers, Kind, Norm, along_axes, along_axis

__all__ = [
    "backend",
    "dct",
    "dctn",
    "dst",
    "dstn",
    "fft",
    "fft2",
    "fftfreq",
    "fftn",
    "fftshift",
    "hfft",
    "hfft2",
    "hfftn",
    "idct",
    "idctn",
    "idst",
    "idstn",
    "ifft",
    "ifft2",
    "ifftn",
    "ifftshift",
    "ihfft",
    "ihfft2",
    "ihfftn",
    "irfft",
    "irfft2",
    "irfftn",
    "next_fast_len",
    "rfft",
    "rfft2",
    "rfftfreq",
    "rfftn",
]

__ua_domain__ = Backend.__ua_domain__
__ua_function__ = Backend(None).__ua_function__


def backend(device: Selector) -> Backend:
    """A backend for `scipy.fft.set_backend` that works on `device`. The module itself works where the input is.

    >>> import scipy.fft
    >>> with scipy.fft.set_backend(backend("cpu")):
    ...     scipy.fft.dct([1.0, 1.0])
    array([4., 0.])
    """
    return Backend(device)


@repeatable
def fft(
    x: ArrayLike,
    n: int | None = None,
    axis: int = -1,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
    device: Selector | None = None,
) -> Any:
    """The Fourier transform, along one axis.

    >>> fft([1.0, 1.0])
    array([2.+0.j, 0.+0.j])
    """
    return along_axis(Kind("fft"), x, n, axis, norm, workers, plan, device)


@repeatable
def fft2(
    x: ArrayLike,
    s: Integers = None,
    axes: Integers = (-2, -1),
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
    device: Selector | None = None,
) -> Any:
    """The Fourier transform, along two axes.

    >>> fft2(np.ones((2, 2), np.float32)).real
    array([[4., 0.],
           [0., 0.]], dtype=float32)
    """
    return along_axes(Kind("fft"), x, s, axes, norm, workers, plan, device)


@repeatable
def fftn(
    x: ArrayLike,
    s: Integers = None,
    axes: Integers = None,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
    device: Selector | None = None,
) -> Any:
    """The Fourier transform, along any axes."""
    return along_axes(Kind("fft"), x, s, axes, norm, workers, plan, device)


@repeatable
def ifft(
    x: ArrayLike,
    n: int | None = None,
    axis: int = -1,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
    device: Selector | None = None,
) -> Any:
    """The inverse Fourier transform, along one axis."""
    return along_axis(Kind("fft", True), x, n, axis, norm, workers, plan, device)


@repeatable
def ifft2(
    x: ArrayLike,
    s: Integers = None,
    axes: Integers = (-2, -1),
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
    device: Selector | None = None,
) -> Any:
    """The inverse Fourier transform, along two axes."""
    return along_axes(Kind("fft", True), x, s, axes, norm, workers, plan, device)


@repeatable
def ifftn(
    x: ArrayLike,
    s: Integers = None,
    axes: Integers = None,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
    device: Selector | None = None,
) -> Any:
    """The inverse Fourier transform, along any axes."""
    return along_axes(Kind("fft", True), x, s, axes, norm, workers, plan, device)


@repeatable
def rfft(
    x: ArrayLike,
    n: int | None = None,
    axis: int = -1,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
    device: Selector | None = None,
) -> Any:
    """The Fourier transform of real numbers, along one axis."""
    return along_axis(Kind("rfft"), x, n, axis, norm, workers, plan, device)


@repeatable
def rfft2(
    x: ArrayLike,
    s: Integers = None,
    axes: Integers = (-2, -1),
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
    device: Selector | None = None,
) -> Any:
    """The Fourier transform of real numbers, along two axes."""
    return along_axes(Kind("rfft"), x, s, axes, norm, workers, plan, device)


@repeatable
def rfftn(
    x: ArrayLike,
    s: Integers = None,
    axes: Integers = None,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
    device: Selector | None = None,
) -> Any:
    """The Fourier transform of real numbers, along any axes."""
    return along_axes(Kind("rfft"), x, s, axes, norm, workers, plan, device)


@repeatable
def irfft(
    x: ArrayLike,
    n: int | None = None,
    axis: int = -1,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
    device: Selector | None = None,
) -> Any:
    """The inverse of the real transform, along one axis.

    >>> irfft(rfft([1.0, 2.0, 3.0]), n=3).round(12)
    array([1., 2., 3.])
    """
    return along_axis(Kind("rfft", True), x, n, axis, norm, workers, plan, device)


@repeatable
def irfft2(
    x: ArrayLike,
    s: Integers = None,
    axes: Integers = (-2, -1),
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
    device: Selector | None = None,
) -> Any:
    """The inverse of the real transform, along two axes."""
    return along_axes(Kind("rfft", True), x, s, axes, norm, workers, plan, device)


@repeatable
def irfftn(
    x: ArrayLike,
    s: Integers = None,
    axes: Integers = None,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
    device: Selector | None = None,
) -> Any:
    """The inverse of the real transform, along any axes."""
    return along_axes(Kind("rfft", True), x, s, axes, norm, workers, plan, device)


@repeatable
def hfft(
    x: ArrayLike,
    n: int | None = None,
    axis: int = -1,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
    device: Selector | None = None,
) -> Any:
    """The real spectrum of a Hermitian signal, along one axis."""
    return along_axis(Kind("hfft"), x, n, axis, norm, workers, plan, device)


@repeatable
def hfft2(
    x: ArrayLike,
    s: Integers = None,
    axes: Integers = (-2, -1),
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
    device: Selector | None = None,
) -> Any:
    """The real spectrum of a Hermitian signal, along two axes."""
    return along_axes(Kind("hfft"), x, s, axes, norm, workers, plan, device)


@repeatable
def hfftn(
    x: ArrayLike,
    s: Integers = None,
    axes: Integers = None,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
    device: Selector | None = None,
) -> Any:
    """The real spectrum of a Hermitian signal, along any axes."""
    return along_axes(Kind("hfft"), x, s, axes, norm, workers, plan, device)


@repeatable
def ihfft(
    x: ArrayLike,
    n: int | None = None,
    axis: int = -1,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
    device: Selector | None = None,
) -> Any:
    """The Hermitian signal of a real spectrum, along one axis."""
    return along_axis(Kind("hfft", True), x, n, axis, norm, workers, plan, device)


@repeatable
def ihfft2(
    x: ArrayLike,
    s: Integers = None,
    axes: Integers = (-2, -1),
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
    device: Selector | None = None,
) -> Any:
    """The Hermitian signal of a real spectrum, along two axes."""
    return along_axes(Kind("hfft", True), x, s, axes, norm, workers, plan, device)


@repeatable
def ihfftn(
    x: ArrayLike,
    s: Integers = None,
    axes: Integers = None,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
    device: Selector | None = None,
) -> Any:
    """The Hermitian signal of a real spectrum, along any axes."""
    return along_axes(Kind("hfft", True), x, s, axes, norm, workers, plan, device)


@repeatable
def dct(
    x: ArrayLike,
    type: int = 2,
    n: int | None = None,
    axis: int = -1,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    orthogonalize: bool | None = None,
    *,
    device: Selector | None = None,
) -> Any:
    """The cosine transform, along one axis.

    >>> dct([3.0, 3.0, 3.0, 3.0], norm="ortho").round(12) + 0.0
    array([6., 0., 0., 0.])
    """
    return along_axis(Kind("dct", False, type, orthogonalize), x, n, axis, norm, workers, None, device)


@repeatable
def dctn(
    x: ArrayLike,
    type: int = 2,
    s: Integers = None,
    axes: Integers = None,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    orthogonalize: bool | None = None,
    *,
    device: Selector | None = None,
) -> Any:
    """The cosine transform, along any axes."""
    return along_axes(Kind("dct", False, type, orthogonalize), x, s, axes, norm, workers, None, device)


@repeatable
def idct(
    x: ArrayLike,
    type: int = 2,
    n: int | None = None,
    axis: int = -1,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    orthogonalize: bool | None = None,
    *,
    device: Selector | None = None,
) -> Any:
    """The inverse cosine transform, along one axis."""
    return along_axis(Kind("dct", True, type, orthogonalize), x, n, axis, norm, workers, None, device)


@repeatable
def idctn(
    x: ArrayLike,
    type: int = 2,
    s: Integers = None,
    axes: Integers = None,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    orthogonalize: bool | None = None,
    *,
    device: Selector | None = None,
) -> Any:
    """The inverse cosine transform, along any axes."""
    return along_axes(Kind("dct", True, type, orthogonalize), x, s, axes, norm, workers, None, device)


@repeatable
def dst(
    x: ArrayLike,
    type: int = 2,
    n: int | None = None,
    axis: int = -1,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    orthogonalize: bool | None = None,
    *,
    device: Selector | None = None,
) -> Any:
    """The sine transform, along one axis."""
    return along_axis(Kind("dst", False, type, orthogonalize), x, n, axis, norm, workers, None, device)


@repeatable
def dstn(
    x: ArrayLike,
    type: int = 2,
    s: Integers = None,
    axes: Integers = None,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    orthogonalize: bool | None = None,
    *,
    device: Selector | None = None,
) -> Any:
    """The sine transform, along any axes."""
    return along_axes(Kind("dst", False, type, orthogonalize), x, s, axes, norm, workers, None, device)


@repeatable
def idst(
    x: ArrayLike,
    type: int = 2,
    n: int | None = None,
    axis: int = -1,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    orthogonalize: bool | None = None,
    *,
    device: Selector | None = None,
) -> Any:
    """The inverse sine transform, along one axis."""
    return along_axis(Kind("dst", True, type, orthogonalize), x, n, axis, norm, workers, None, device)


@repeatable
def idstn(
    x: ArrayLike,
    type: int = 2,
    s: Integers = None,
    axes: Integers = None,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    orthogonalize: bool | None = None,
    *,
    device: Selector | None = None,
) -> Any:
    """The inverse sine transform, along any axes."""
    return along_axes(Kind("dst", True, type, orthogonalize), x, s, axes, norm, workers, None, device)


def _shifted(x: ArrayLike, axes: Axis, is_inverse: bool, device: Selector | None) -> Any:
    with Call(device, x) as call:
        value = call.take(x)
        return call.give(_core.shift(value, axes_of(value, axes), is_inverse))


@repeatable
def fftshift(x: ArrayLike, axes: Axis = None, *, device: Selector | None = None) -> Any:
    """Moves the zero frequency to the middle.

    >>> fftshift(fftfreq(5, 0.2))
    array([-2., -1.,  0.,  1.,  2.])
    """
    return _shifted(x, axes, False, device)


@repeatable
def ifftshift(x: ArrayLike, axes: Axis = None, *, device: Selector | None = None) -> Any:
    """Moves it back to the start."""
    return _shifted(x, axes, True, device)


def fftfreq(n: int, d: float = 1.0, *, device: Selector | None = None) -> Any:
    """The frequency of each bin: a NumPy array, or with a `device` an `Array` there."""
    return _placed(np.fft.fftfreq(n, d), device)


def rfftfreq(n: int, d: float = 1.0, *, device: Selector | None = None) -> Any:
    """The same for the real transform."""
    return _placed(np.fft.rfftfreq(n, d), device)


def _placed(frequencies: Any, device: Selector | None) -> Any:
    return frequencies if device is None else asarray(frequencies, device=device)


def next_fast_len(target: int, real: bool = False, *, device: Selector | None = None) -> int:
    """The length from `target` on that Wavelane transforms soonest on the device, by default the CPU.

    >>> next_fast_len(1021)
    1024
    """
    if operator.index(target) < 0:
        raise ValueError("Target length must be positive")
    with Call(device) as call:
        return _core.next_fast_len(call.place, target, bool(real)) if target else 0
