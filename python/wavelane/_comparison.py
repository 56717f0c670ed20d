"""How two arrays differ."""

import operator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from . import _core, _tables
from ._call import ArrayLike, Call
from ._core import Value
from ._devices import Selector
from ._numbers import is_complex, is_float

Position = tuple[int, ...]


def _number(value: complex) -> str:
    """With all the digits of a float32, or of a float64 that needs more."""
    with np.errstate(over="ignore"):
        is_short = not isinstance(value, int) and complex(np.complex64(value)) == value
    return f"{value:.9g}" if is_short else str(value)


class Mismatch(NamedTuple):
    """A pair that differs: its `index` in C order, and `at` which index along each axis."""

    index: int  # type: ignore[assignment]  # The JSON's key hides tuple.index.
    at: Position
    a: Any
    b: Any


@dataclass(frozen=True, repr=False)
class Comparison:
    """What `compare` found, with the keys of the command's JSON. It is true if no pair differs."""

    device: str
    dtype: str
    dtype_b: str
    shape: Position
    ulps: int | None
    rtol: float | None
    atol: float | None
    count: int
    mismatches: int
    nans: int
    nan_mismatches: int
    infinity_mismatches: int
    first_mismatch: int | None
    first_mismatch_at: Position | None
    max_abs: float
    max_abs_at: Position | None
    max_rel: float
    max_rel_at: Position | None
    max_ulps: int
    max_ulps_at: Position | None
    max_ulps_index: int | None
    first_mismatches: list[Mismatch]
    histogram: list[dict[str, int]]

    def __bool__(self) -> bool:
        return not self.mismatches

    def _rows(self) -> _tables.Rows:
        def at(error: float, position: Position | None) -> str:
            text = f"{error:.6g}" if isinstance(error, float) else str(error)
            return text if position is None else f"{text}, at {position}"

        limit = f"rtol {self.rtol:g} and atol {self.atol:g}" if self.ulps is None else f"{self.ulps} ULP"
        share = f" ({100 * self.mismatches / self.count:.3g}%)" if self.mismatches else ""
        pairs = [f"at {pair.at}: {_number(pair.a)} and {_number(pair.b)}" for pair in self.first_mismatches]
        not_finite = [("with a NaN", self.nan_mismatches), ("with an infinity", self.infinity_mismatches)]
        return [
            ("mismatches", f"{self.mismatches} of {self.count}{share}, at {limit}"),
            *(row for row in not_finite if row[1]),
            *(("then" if place else "first mismatch", pair) for place, pair in enumerate(pairs)),
            ("max absolute", at(self.max_abs, self.max_abs_at)),
            ("max relative", at(self.max_rel, self.max_rel_at)),
            ("max ULPs", at(self.max_ulps, self.max_ulps_at)),
        ]

    def __repr__(self) -> str:
        return _tables.as_text(self._rows())

    def _repr_html_(self) -> str:
        return _tables.as_html(self._rows())


def compared(
    call: Call, a: Value, b: Value, ulps: int | None, rtol: float | None, atol: float | None, equal_nan: bool
) -> Comparison:
    found = _core.differences(a, b, ulps, rtol or 0.0, atol or 0.0, bool(equal_nan))
    found["first_mismatches"] = [Mismatch(*pair) for pair in found["first_mismatches"]]
    return Comparison(call.device.id, a.dtype, b.dtype, a.shape, ulps, rtol, atol, **found)


def compare(
    a: ArrayLike,
    b: ArrayLike,
    ulps: int | None = None,
    rtol: float | None = None,
    atol: float | None = None,
    *,
    equal_nan: bool = False,
    device: Selector | None = None,
) -> Comparison:
    """Compares `a` with the reference `b`, of one shape and any types, in one read of each.

    A pair is close within `ulps` steps of the coarser type, or if |a − b| ≤ atol + rtol·|b|. With no limit given
    it is 4 ULP, or 0 if neither side is a float.

    >>> found = compare(np.array([1.0, 2.0]), np.array([1.0, 2.5]), rtol=0.1)
    >>> found.mismatches, found.max_abs, found.max_abs_at
    (1, 0.5, (1,))
    """
    is_relative = rtol is not None or atol is not None
    if ulps is not None and (is_relative or operator.index(ulps) < 0):
        raise ValueError("ulps must not be negative, nor come with rtol or atol")
    with Call(device, a, b) as call:
        left, right = call.take(a), call.take(b)
        if left.shape != right.shape:
            raise ValueError(f"the shapes {left.shape} and {right.shape} differ")
        if is_relative:
            rtol, atol = float(rtol or 0), float(atol or 0)
        elif ulps is None:
            ulps = 4 if any(is_float(side.dtype) or is_complex(side.dtype) for side in (left, right)) else 0
        return compared(call, left, right, ulps, rtol, atol, equal_nan)
