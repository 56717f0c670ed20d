"""Moments, quantiles and histograms."""

import math
import operator
import sys
import warnings
from functools import lru_cache
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike as Numbers

from . import _core
from ._call import ArrayLike, Call, on_host
from ._core import Value
from ._devices import Selector
from ._libraries import NUMPY, library_of
from ._numbers import Axis, axes_of, is_complex, is_float, kept
from ._repeats import repeatable
from ._summary import Moments, Summary

Method: TypeAlias = Literal["linear", "lower", "higher", "nearest", "midpoint"]


def _host_numbers(numbers: Any) -> Any:
    if library_of(numbers) is NUMPY:
        return np.asarray(numbers)
    with Call(None, numbers) as call:
        return on_host(call.take(numbers))


def points_of(quantiles: Numbers | None) -> tuple[float, ...]:
    points = () if quantiles is None else tuple(map(float, _host_numbers(quantiles).flat))
    if not all(0 <= point <= 1 for point in points):
        raise ValueError("Quantiles must be in the range [0, 1]")
    return points


def checked_ddof(ddof: int) -> int:
    if operator.index(ddof) < 0:
        raise ValueError(f"ddof must not be negative, as {ddof} is")
    return ddof


@repeatable
def describe(
    x: ArrayLike,
    axis: Axis = None,
    quantiles: Numbers | None = None,
    ddof: int = 0,
    *,
    method: Method = "linear",
    device: Selector | None = None,
) -> Summary:
    """The count, extrema, mean, deviation and exact quartiles of the values that are not NaN.

    They have the same bits on every device. Along an axis they are arrays, for which nothing waits.

    >>> describe(np.array([6.0, 10.0, 17.0, np.nan, 20.0, 9.0]), quantiles=[0.9])
    count    5
    missing  1
    min      6
    max      20
    mean     12.4
    std      5.23832
    q1       9
    median   10
    q3       17
    p90      18.8
    >>> describe(np.array([[1, 2], [3, 8]]), axis=0).median
    array([2., 5.])
    """
    points, ddof = points_of(quantiles), checked_ddof(ddof)
    figures: list[Any]
    with Call(device, x) as call:
        value = call.take(x)
        if axis is None:
            count, missing, usual, others = _core.describe(value, points, method, ddof)
            figures = [count, missing, *usual, *others]
        else:
            found = _core.describe_along(value, axes_of(value, axis), points, method, ddof)
            figures = [call.give_reduced(figure) for figure in found]
    return Summary(*[*figures[:11], tuple(figures[11:]), points])


@repeatable
def moments(x: ArrayLike, axis: Axis = None, ddof: int = 0, *, device: Selector | None = None) -> Moments:
    """`describe` without the quantiles, which takes one read.

    >>> moments(np.array([[1, 2], [3, 8]]), axis=1).mean
    array([1.5, 5.5])
    """
    with Call(device, x) as call:
        value = call.take(x)
        if axis is None:
            return Moments(*_core.Moments.of(value).figures(checked_ddof(ddof)))
        found = _core.moments_along(value, axes_of(value, axis), checked_ddof(ddof))
        return Moments(*map(call.give_reduced, found))


@repeatable
def nansum(a: ArrayLike, axis: Axis = None, *, keepdims: bool = False, device: Selector | None = None) -> Any:
    """As `numpy.nansum`, of floats. They are added in float64, and the sum is rounded once.

    >>> nansum(np.array([1e8, 1.0, np.nan, -1e8], np.float32))
    np.float32(1.0)
    """
    with Call(device, a) as call:
        x = call.take(a)
        if not is_float(x.dtype):
            raise TypeError(f"nansum takes floats, not {x.dtype}; moments(a).sum takes any real numbers")
        axes = axes_of(x, axis)
        total = _core.sum_along(x, axes)
        return call.give_reduced(
            kept(total if x.dtype == "float64" else total.cast(x.dtype), x, axes, keepdims)
        )


@lru_cache(maxsize=256)
def _quantile_type(dtype: str, point: type, is_one: bool, method: Method) -> str:
    """NumPy's, which has changed between its releases."""
    if dtype == "bfloat16":
        return dtype
    return str(
        np.nanquantile(np.zeros(2, dtype), point(0) if is_one else np.zeros(1, point), method=method).dtype
    )


def _whole_quantiles(x: Value, axes: tuple[int, ...], points: tuple[float, ...], method: Method) -> Value:
    """Those that are elements, of integers that float64 may not hold."""
    others = [axis for axis in range(len(x.shape)) if axis not in axes]
    length, shape = math.prod(x.shape[axis] for axis in axes), [x.shape[axis] for axis in others]
    ordered = _core.sort(x.permute([*others, *axes]).reshape([*shape, length]), len(shape))
    result = x.place.zeros(x.dtype, [len(points), *shape])
    rounded = math.floor if method == "lower" else math.ceil if method == "higher" else np.rint
    for place, point in enumerate(points):
        result.index(0, place).assign(ordered.index(len(shape), int(rounded((length - 1) * point))))
    return result


@repeatable
def nanquantile(
    a: ArrayLike,
    q: Numbers,
    axis: Axis = None,
    *,
    method: Method = "linear",
    keepdims: bool = False,
    device: Selector | None = None,
) -> Any:
    """As `numpy.nanquantile`, by selection and with no sort.

    Between a number and an infinity it gives that infinity, where NumPy's arithmetic may give NaN.

    >>> nanquantile(np.array([[1.0, 2.0, np.nan], [3.0, 5.0, 9.0]]), [0.5, 1.0], axis=1)
    array([[1.5, 5. ],
           [2. , 9. ]])
    """
    given = _host_numbers(q)
    points = points_of(given)
    with Call(device, a) as call:
        x = call.take(a)
        if is_complex(x.dtype):
            raise TypeError("a must be an array of real numbers")
        if method not in ("linear", "lower", "higher", "nearest", "midpoint"):
            raise ValueError(f"method must be linear, lower, higher, nearest or midpoint, not {method!r}")
        point: Any = type(q) if type(q) in (int, float) else given.dtype.type
        axes, dtype = axes_of(x, axis), _quantile_type(x.dtype, point, not given.ndim, method)
        if any(x.shape[own] == 0 for own in axes) and not is_float(dtype):
            dtype = "float64"
        if dtype in ("int64", "uint64"):
            found = _whole_quantiles(x, axes, points, "lower" if method in ("linear", "midpoint") else method)
        else:
            found = _core.quantiles_along(x, axes, points, method)
        found = (found if found.dtype == dtype else found.cast(dtype)).reshape(given.shape + found.shape[1:])
        result = call.give_reduced(kept(found, x, axes, keepdims))
    if call.library is NUMPY and np.isnan(result).any():
        warnings.warn("All-NaN slice encountered", RuntimeWarning, stacklevel=3)
    return result


def _edges(x: Value, bins: Any, limits: tuple[float, float] | None) -> Any:
    """NumPy's own, for data of this type that have these extrema."""
    if isinstance(bins, str):
        raise NotImplementedError(f"bins={bins!r} is not supported; give a count or the edges")
    bins = _host_numbers(bins)
    if bins.ndim == 0 and bins > 1_000_000:
        raise ValueError(f"a histogram has at most a million bins, not {bins}")
    extrema: list[float] = []
    if bins.ndim == 0 and limits is None:
        whole = _core.Moments.of(x)
        extrema = [math.nan] if whole.count < math.prod(x.shape) else whole.extrema(x)
    dtype = {"bfloat16": "float32", "bool": "uint8"}.get(x.dtype, x.dtype)
    return np.histogram_bin_edges(np.array(extrema, dtype), bins, limits)


def histogram(
    a: ArrayLike,
    bins: int | Numbers = 10,
    range: tuple[float, float] | None = None,
    density: bool | None = None,
    *,
    device: Selector | None = None,
) -> tuple[Any, Any]:
    """As `numpy.histogram`, with a count of bins or their edges. It waits for the device.

    >>> histogram(np.array([1.0, 2.0, 2.0, 5.0]), bins=2)
    (array([3, 1]), array([1., 3., 5.]))
    """
    with Call(device, a) as call:
        x = call.take(a)
        edges = _edges(x, bins, range)
        # NumPy compares in the edges' type, so an extremum that was rounded to an edge still counts.
        x = x.cast("float64") if x.dtype.endswith("int64") and edges.dtype.kind == "f" else x
        greatest = sys.float_info.max
        bins_found, below, above = _core.histogram(x, edges.astype(float).clip(-greatest, greatest).tolist())
        counts = on_host(bins_found).copy()
        # Only an infinity is outside the greatest finite edges.
        counts[0] += on_host(below) if edges[0] == -math.inf else 0
        counts[-1] += on_host(above) if edges[-1] == math.inf else 0
        if density:
            counts = counts / np.diff(edges).astype(float) / counts.sum()
        return call.give_numpy(counts), call.give_numpy(edges)
