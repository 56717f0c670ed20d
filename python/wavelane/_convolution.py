"""Convolution and correlation."""

import math
from typing import Any, Literal, TypeAlias

from . import _core
from ._call import ArrayLike, Call, formula, on_host
from ._core import Value
from ._devices import Selector
from ._numbers import axes_of, converted, is_complex, is_float
from ._repeats import repeatable
from ._transforms import Integers, resolved_axes

Mode: TypeAlias = Literal["full", "same", "valid", "circular"]


def _axes(a: Value, b: Value, mode: Mode, given: Integers) -> list[int]:
    if (rank := len(a.shape)) != len(b.shape):
        raise ValueError("in1 and in2 should have the same dimensionality")
    if mode not in ("full", "same", "valid", "circular"):
        raise ValueError("acceptable mode flags are 'valid', 'same', or 'full', and here 'circular'")
    axes = [*range(rank)] if given is None or not rank else resolved_axes(given, rank)
    if rank and not axes:
        raise ValueError("when provided, axes cannot be empty")
    return axes


def _convolved(
    call: Call, a: Value, b: Value, mode: Mode, axes: list[int], correlates: bool = False
) -> Value:
    """Along the other axes the two broadcast."""
    if 0 in a.shape or 0 in b.shape:
        return call.place.zeros("float64", [0])
    lengths = [(a.shape[axis], b.shape[axis]) for axis in axes]
    if (
        mode == "valid"
        and any(own < taps for own, taps in lengths)
        and any(own > taps for own, taps in lengths)
    ):
        raise ValueError("For 'valid' mode, one must be at least as large as the other in every dimension")
    for axis, (own, taps) in enumerate(zip(a.shape, b.shape, strict=True)):
        if axis not in axes and own != taps:
            if 1 not in (own, taps):
                raise ValueError(f"incompatible shapes for in1 and in2: {a.shape} and {b.shape}")
            if mode == "same" and own == 1:
                # SciPy keeps the shape of `in1` even here.
                b = b.slice(axis, (taps - 1) // 2, 1)
    # With one tap, each result is one product.
    if not (axes := [axis for axis in axes if b.shape[axis] > 1]):
        return formula("x * conj(y)" if correlates and is_complex(b.dtype) else "x * y", a, y=b)
    key = (mode, *axes, *lengths, correlates, a.dtype, b.dtype)
    plan = call.plan(key, sum(map(sum, lengths)), lambda: _core.Convolver(call.place, mode, axes, correlates))
    return plan.run(a, b)


def _convolve(in1: ArrayLike, in2: ArrayLike, mode: Mode, given: Integers, device: Selector | None) -> Any:
    with Call(device, in1, in2) as call:
        a, b = call.take(in1), call.take(in2)
        # SciPy broadcasts along an axis where either has one element.
        axes = [
            axis
            for axis in _axes(a, b, mode, given)
            if b.shape[axis] > 1 and (a.shape[axis] > 1 or mode == "circular")
        ]
        if axes:
            # It transforms each side apart, so integers on either make the results double.
            a, b = (
                own if is_float(own.dtype) or is_complex(own.dtype) else own.cast("float64") for own in (a, b)
            )
        return call.give_reduced(_convolved(call, a, b, mode, axes))


@repeatable
def fftconvolve(
    in1: ArrayLike,
    in2: ArrayLike,
    mode: Mode = "full",
    axes: Integers = None,
    *,
    device: Selector | None = None,
) -> Any:
    """As `scipy.signal.fftconvolve`, by the method that is quickest on the device. It also has a "circular" mode.

    >>> fftconvolve([1.0, 2.0, 3.0], [1.0, 1.0]).round(12)
    array([1., 3., 5., 3.])
    """
    return _convolve(in1, in2, mode, axes, device)


@repeatable
def oaconvolve(
    in1: ArrayLike,
    in2: ArrayLike,
    mode: Mode = "full",
    axes: Integers = None,
    *,
    device: Selector | None = None,
) -> Any:
    """As `scipy.signal.oaconvolve`. It is `fftconvolve`, which works in blocks wherever that is quicker."""
    return _convolve(in1, in2, mode, axes, device)


def _whole(result: Value, a: Value, b: Value, dtype: str) -> Value:
    """Rounds a correlation of integers, which waits, to refuse one whose error bound reaches a half."""
    squares = _core.sum_along(formula("f64(x) ** 2", a), axes_of(a, None))
    taps = _core.sum_along(formula("abs(f64(x))", b), axes_of(b, None))
    growth = 2 * math.sqrt(max(1, math.log2(math.prod(map(sum, zip(a.shape, b.shape, strict=True)))))) + 4
    if 2**-52 * growth * math.sqrt(on_host(squares)) * on_host(taps) >= 0.5:
        raise OverflowError("these integers are too large to be correlated exactly; cast them to float64")
    rounded = formula("i64(round(x))", result)
    return converted(rounded, dtype)


@repeatable
def correlate(
    in1: ArrayLike,
    in2: ArrayLike,
    mode: Mode = "full",
    method: Literal["auto", "fft"] = "auto",
    *,
    device: Selector | None = None,
) -> Any:
    """As `scipy.signal.correlate`, whose results have the inputs' type.

    >>> correlate([1, 2, 3], [1, 0, 2], mode="same")
    array([4, 7, 2])
    """
    if method not in ("auto", "fft"):
        failure = NotImplementedError if method == "direct" else ValueError
        raise failure(
            f"method must be 'auto' or 'fft', not {method!r}; short filters are summed directly anyway"
        )
    with Call(device, in1, in2) as call:
        a, b = call.take(in1), call.take(in2)
        result = _convolved(call, a, b, mode, _axes(a, b, mode, None), correlates=True)
        nothing = [call.place.zeros(side.dtype, [0]) for side in (a, b)]
        dtype = formula("where(true, x, y)", nothing[0], y=nothing[1]).dtype
        if result.dtype != dtype and 0 not in result.shape:
            result = (
                result.cast(dtype) if is_float(dtype) or is_complex(dtype) else _whole(result, a, b, dtype)
            )
        return call.give_reduced(result)
