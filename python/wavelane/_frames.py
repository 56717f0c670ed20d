"""The arguments that SciPy's functions on frames share."""

import math
from typing import Any, NamedTuple

import numpy as np

from . import _core
from ._call import Call, on_host
from ._core import Value
from ._ledger import warn
from ._numbers import is_complex

# The periodic windows that Wavelane has, and how many parameters each takes.
_WINDOWS = dict.fromkeys(
    [
        "boxcar",
        "hann",
        "hamming",
        "blackman",
        "blackmanharris",
        "nuttall",
        "flattop",
        "bartlett",
        "triang",
        "cosine",
    ],
    0,
) | dict.fromkeys(["tukey", "kaiser", "gaussian"], 1)


class Frames(NamedTuple):
    length: int
    hop: int
    fft_length: int
    # As "kaiser:8.6", or the weights.
    window: str | tuple[float, ...]
    detrend: str
    scaling: str
    boundary: str
    is_padded: bool
    is_two_sided: bool
    rate: float
    axis: int
    precision: str

    def plan(self, call: Call) -> _core.StftPlan:
        return call.plan(self, self.fft_length, lambda: _core.StftPlan(call.place, self))

    def frequencies(self, call: Call) -> Any:
        count, step = self.fft_length, 1.0 / (self.fft_length * (1 / self.rate))
        if not self.is_two_sided:
            return call.give_ramp(count // 2 + 1, "index * step", step=step)
        text = "where(2 * index < count, index, index - count) * step"
        return call.give_ramp(count, text, count=count, step=step)

    def times(self, call: Call, count: int) -> Any:
        first = self.length / 2 if self.boundary == "none" else 0.0
        return call.give_ramp(
            count, "(first + index * hop) / rate", first=first, hop=self.hop, rate=self.rate
        )


def is_named(window: Any) -> bool:
    return isinstance(window, str | tuple)


def named_window(window: str | tuple[Any, ...], length: int) -> str | tuple[float, ...]:
    name, *parameters = (window,) if isinstance(window, str) else window
    name = str(name).removesuffix("_periodic")
    is_usual = _WINDOWS.get(name) == len(parameters) and (name != "tukey" or 0 <= parameters[0] <= 1)
    if is_usual and all(isinstance(own, int | float) and 0 < own < 700 for own in parameters):
        return ":".join([name, *(repr(float(own)) for own in parameters)])
    try:
        from scipy.signal import get_window
    except ImportError:
        raise ValueError(f"the window {window!r} needs SciPy; Wavelane has {', '.join(_WINDOWS)}") from None
    return tuple(get_window(window, length).tolist())


def weights_of(window: Any) -> tuple[float, ...]:
    with Call(None, window) as call:
        weights = call.take(window)
        if len(weights.shape) != 1:
            raise ValueError("window must be 1-D")
        if is_complex(weights.dtype):
            raise NotImplementedError("a complex window is not supported")
        return tuple(on_host(weights.cast("float64")).tolist())


def window_for(window: Any, nperseg: int | None, samples: int) -> tuple[str | tuple[float, ...], int]:
    """The window and its length. A named one is shortened to the signal."""
    if nperseg is not None and int(nperseg) < 1:
        raise ValueError("nperseg must be a positive integer")
    if is_named(window):
        length = 256 if nperseg is None else int(nperseg)
        if length > samples:
            text = f"nperseg = {length} is greater than input length = {samples}, using nperseg = {samples}"
            warn(text, stacklevel=4)
        return named_window(window, min(length, samples)), min(length, samples)
    weights = weights_of(window)
    if len(weights) > samples:
        raise ValueError("window is longer than input signal")
    if nperseg not in (None, len(weights)):
        raise ValueError("value specified for nperseg is different from length of window")
    return weights, len(weights)


def hop_and_fft_length(length: int, noverlap: int, nfft: int | None) -> tuple[int, int]:
    if nfft is not None and nfft < length:
        raise ValueError("nfft must be greater than or equal to nperseg.")
    if int(noverlap) >= length:
        raise ValueError("noverlap must be less than nperseg.")
    return length - int(noverlap), length if nfft is None else int(nfft)


def detrend_of(detrend: Any) -> str:
    if callable(detrend):
        raise NotImplementedError(
            "detrend must be 'constant', 'linear' or False; a function is not supported"
        )
    if detrend and detrend not in ("constant", "c", "linear", "l"):
        raise ValueError("Trend type must be 'linear' or 'constant'.")
    return "none" if not detrend else "constant" if detrend[0] == "c" else "linear"


def precision_of(x: Value) -> str:
    """That of the type in which the signal meets complex64."""
    is_narrow = x.dtype in ("bfloat16", "complex32") or np.result_type(x.dtype, np.complex64) == np.complex64
    return "float32" if is_narrow else "float64"


def median_bias(count: int) -> float:
    """The median of `count` periodograms of noise, as a share of their mean."""
    return math.fsum((-1) ** term / (term + 1) for term in range(2 * ((count - 1) // 2) + 1))
