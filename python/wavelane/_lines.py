"""Sorting, searching and summing along an axis."""

import math
import operator
from bisect import bisect_left
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.lib.array_utils import normalize_axis_index
from numpy.typing import NDArray

from . import _core
from ._call import ArrayLike, Call, formula, on_host
from ._core import Value
from ._devices import Selector
from ._numbers import axes_of, converted, is_float, is_integer, kept, name_of
from ._repeats import repeatable

Kind: TypeAlias = Literal["quicksort", "mergesort", "heapsort", "stable"] | None

# From this many floats on the host, merging the two zeros' indices costs less than a copy without −0.
MERGED_FROM = 1 << 16


def _along(x: Value, axis: int | None) -> tuple[Value, int]:
    if axis is None:
        return x.reshape([math.prod(x.shape)]), 0
    return x, normalize_axis_index(axis, len(x.shape))


def _is_stable(kind: Kind, stable: bool | None) -> bool:
    if kind not in (None, "quicksort", "mergesort", "heapsort", "stable"):
        raise ValueError(f"sort kind must be 'quicksort', 'mergesort', 'heapsort' or 'stable', not {kind!r}")
    if kind is not None and stable is not None:
        raise ValueError("`kind` and `stable` cannot both be given")
    return bool(stable) or kind in ("mergesort", "stable")


def _indices(call: Call, x: Value, axis: int) -> Value:
    """In NumPy's order, where the zeros tie. Wavelane's own has −0 before +0."""
    if not is_float(x.dtype):
        return _core.argsort(x, axis)
    is_long_line = len(x.shape) == 1 and x.shape[0] >= MERGED_FROM
    if not (is_long_line and call.device._place and x.dtype in ("float32", "float64")):
        return _core.argsort(formula("where(x == 0, 0, x)", x), axis)
    x = x.computed()
    indices = _core.argsort(x, axis)
    _merge_zeros(np.asarray(x), np.asarray(indices))
    return indices


def _merge_zeros(keys: NDArray[Any], order: NDArray[np.int64]) -> None:
    # Negated, the comparisons also hold of the NaNs at the end.
    start = bisect_left(order, True, key=lambda index: not keys.item(index) < 0)
    end = bisect_left(order, True, start, key=lambda index: not keys.item(index) <= 0)
    if start < end and np.signbit(keys[order[start]]) != np.signbit(keys[order[end - 1]]):
        order[start:end].sort(kind="stable")


@repeatable
def sort(
    a: ArrayLike,
    axis: int | None = -1,
    kind: Kind = None,
    *,
    stable: bool | None = None,
    device: Selector | None = None,
) -> Any:
    """As `numpy.sort`, of real numbers. A stable sort of floats keeps the order of −0 and +0, and so waits.

    >>> sort(np.array([3.0, np.nan, -1.0]))
    array([-1.,  3., nan])
    """
    keeps_zeros = _is_stable(kind, stable)
    with Call(device, a) as call:
        x, axis = _along(call.take(a), axis)
        if keeps_zeros and is_float(x.dtype):
            x = x.computed()
            return call.give(_core.gather(x, axis, _indices(call, x, axis)))
        return call.give(_core.sort(x, axis))


@repeatable
def argsort(
    a: ArrayLike,
    axis: int | None = -1,
    kind: Kind = None,
    *,
    stable: bool | None = None,
    device: Selector | None = None,
) -> Any:
    """As `numpy.argsort`, of real numbers. Every kind is stable.

    >>> argsort(np.array([0.0, -0.0, -1.0]))
    array([2, 0, 1])
    """
    _is_stable(kind, stable)
    with Call(device, a) as call:
        x = call.take(a)
        return call.give(_indices(call, *_along(x if x.shape else x.reshape([1]), axis)))


@repeatable
def top_k(
    a: ArrayLike,
    k: int,
    axis: int | None = -1,
    *,
    mode: Literal["largest", "smallest"] = "largest",
    device: Selector | None = None,
) -> tuple[Any, Any]:
    """The `k` largest or smallest of each line, the most extreme first, and their indices.

    A tie goes to the first index. A NaN is taken only from a line with fewer than `k` numbers.

    >>> top_k(np.array([0.1, 0.7, 0.2]), 2)
    (array([0.7, 0.2]), array([1, 2]))
    """
    if mode not in ("largest", "smallest"):
        raise ValueError(f"mode must be 'largest' or 'smallest', not {mode!r}")
    with Call(device, a) as call:
        x, axis = _along(call.take(a), axis)
        if not 0 <= operator.index(k) <= x.shape[axis]:
            raise ValueError(f"k must be from 0 to the axis's length, {x.shape[axis]}, not {k}")
        values, indices = _core.top_k(x, axis, k, mode == "largest")
        return call.give(values), call.give(indices)


@repeatable
def cumsum(
    a: ArrayLike, axis: int | None = None, dtype: Any = None, *, device: Selector | None = None
) -> Any:
    """As `numpy.cumsum`. Floats are added pairwise, which rounds less and gives the same bits on every device.

    >>> cumsum(np.array([[1, 2], [3, 4]], np.uint8), axis=1)
    array([[1, 3],
           [3, 7]], dtype=uint64)
    """
    with Call(device, a) as call:
        x = call.take(a)
        x, axis = _along(x if x.shape else x.reshape([1]), axis)
        if dtype is None:
            return call.give(_core.cumsum(x, axis))
        name = name_of(dtype)
        return call.give(converted(_core.cumsum(converted(x, name), axis), name))


def _extremum(which: int, a: ArrayLike, axis: int | None, keepdims: bool, device: Selector | None) -> Any:
    with Call(device, a) as call:
        x = call.take(a)
        axes = axes_of(x, axis if axis is None else operator.index(axis))
        if any(x.shape[own] == 0 for own in axes):
            raise ValueError("an empty sequence has no extremum")
        indices = _core.extrema_indices(x, axes)[which]
        if not is_integer(x.dtype) and x.dtype != "bool":
            lacking = _core.sum_along(formula("x < 0", indices), axes_of(indices, None))
            if on_host(lacking):
                raise ValueError("All-NaN slice encountered")
        return call.give_reduced(kept(indices, x, axes, keepdims))


def nanargmin(
    a: ArrayLike, axis: int | None = None, *, keepdims: bool = False, device: Selector | None = None
) -> Any:
    """As `numpy.nanargmin`. For floats it waits, to refuse a line that is all NaN.

    >>> nanargmin(np.array([np.nan, 4.0, 2.0]))
    np.int64(2)
    """
    return _extremum(0, a, axis, keepdims, device)


def nanargmax(
    a: ArrayLike, axis: int | None = None, *, keepdims: bool = False, device: Selector | None = None
) -> Any:
    """As `numpy.nanargmax`. For floats it waits, to refuse a line that is all NaN.

    >>> nanargmax(np.array([[np.nan, 4.0], [2.0, 3.0]]), axis=0)
    array([1, 0])
    """
    return _extremum(1, a, axis, keepdims, device)
