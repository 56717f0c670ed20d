"""The short-time transform, spectrograms and Welch's method."""

from typing import Any, Literal, TypeAlias

from numpy.lib.array_utils import normalize_axis_index

from . import _core, _frames
from ._call import ArrayLike, Call, formula
from ._core import Value
from ._devices import Selector
from ._frames import Frames
from ._ledger import warn
from ._numbers import is_complex, moved
from ._repeats import repeatable

Window: TypeAlias = str | tuple[Any, ...] | ArrayLike
Detrend: TypeAlias = Literal["constant", "linear", False]
Scaling: TypeAlias = Literal["density", "spectrum"]


def _frames_of(
    x: Value,
    *,
    fs: float,
    window: Window,
    nperseg: int | None,
    noverlap: int | None,
    usual_overlap: float = 0.5,
    nfft: int | None,
    detrend: Detrend,
    return_onesided: bool,
    scaling: str,
    axis: int,
) -> Frames:
    axis = normalize_axis_index(int(axis), len(x.shape))
    window, length = _frames.window_for(window, nperseg, x.shape[axis])
    overlap = int(length * usual_overlap) if noverlap is None else noverlap
    hop, fft_length = _frames.hop_and_fft_length(length, overlap, nfft)
    is_two_sided, trend = not return_onesided or is_complex(x.dtype), _frames.detrend_of(detrend)
    precision = _frames.precision_of(x)
    return Frames(
        length,
        hop,
        fft_length,
        window,
        trend,
        scaling,
        "none",
        False,
        is_two_sided,
        float(fs),
        axis,
        precision,
    )


def _warn_of_two_sides(x: Value, return_onesided: bool) -> None:
    if return_onesided and is_complex(x.dtype):
        warn("Input data is complex, switching to return_onesided=False", stacklevel=3)


def _empty(call: Call, x: Value) -> Any:
    return call.give(call.place.zeros("float64", x.shape))


def _spectral_scaling(scaling: str) -> str:
    if scaling not in ("spectrum", "psd"):
        raise ValueError(f"Parameter {scaling=} not in ['spectrum', 'psd']!")
    return "density" if scaling == "psd" else scaling


@repeatable
def stft(
    x: ArrayLike,
    fs: float = 1.0,
    window: Window = "hann_periodic",
    nperseg: int | None = 256,
    noverlap: int | None = None,
    nfft: int | None = None,
    detrend: Detrend = False,
    return_onesided: bool = True,
    boundary: Literal["even", "odd", "constant", "zeros"] | None = "zeros",
    padded: bool = True,
    axis: int = -1,
    scaling: Literal["spectrum", "psd"] = "spectrum",
    *,
    device: Selector | None = None,
) -> tuple[Any, Any, Any]:
    """As `scipy.signal.stft`: the frequencies, the times and the transform.

    >>> f, t, bins = stft(np.cos(np.pi / 2 * np.arange(64)), nperseg=16)
    >>> float(f[abs(bins[:, 4]).argmax()])
    0.25
    """
    if boundary not in ("even", "odd", "constant", "zeros", None):
        raise ValueError(f"Unknown boundary option {boundary!r}, must be even, odd, constant, zeros or None")
    scale = _spectral_scaling(scaling)
    with Call(device, x) as call:
        value = call.take(x)
        if 0 in value.shape:
            return _empty(call, value), _empty(call, value), _empty(call, value)
        frames = _frames_of(
            value, fs=fs, window=window, nperseg=nperseg, noverlap=noverlap, nfft=nfft, detrend=detrend,
            return_onesided=return_onesided, scaling=scale, axis=axis,
        )._replace(boundary=boundary or "none", is_padded=bool(padded))  # fmt: skip
        _warn_of_two_sides(value, return_onesided)
        bins = frames.plan(call).forward(value)
        return frames.frequencies(call), frames.times(call, bins.shape[-1]), call.give(bins)


@repeatable
def istft(
    Zxx: ArrayLike,
    fs: float = 1.0,
    window: Window = "hann_periodic",
    nperseg: int | None = None,
    noverlap: int | None = None,
    nfft: int | None = None,
    input_onesided: bool = True,
    boundary: bool = True,
    time_axis: int = -1,
    freq_axis: int = -2,
    scaling: Literal["spectrum", "psd"] = "spectrum",
    *,
    device: Selector | None = None,
) -> tuple[Any, Any]:
    """As `scipy.signal.istft`: the times and the signal.

    Frames that leave a sample in every hop with no weight are refused, where SciPy warns.

    >>> istft(stft(np.arange(8.0), nperseg=4)[2])[1].round(12) + 0.0
    array([0., 1., 2., 3., 4., 5., 6., 7.])
    """
    with Call(device, Zxx) as call:
        bins = call.take(Zxx)
        if (rank := len(bins.shape)) < 2:
            raise ValueError("Input stft must be at least 2d!")
        time, frequency = (normalize_axis_index(int(axis), rank) for axis in (time_axis, freq_axis))
        if time == frequency:
            raise ValueError("Must specify differing time and frequency axes!")
        usual = 2 * (bins.shape[frequency] - 1) if input_onesided else bins.shape[frequency]
        if (length := usual if nperseg is None else int(nperseg)) < 1:
            raise ValueError("nperseg must be a positive integer")
        if nfft is None:
            nfft = length if input_onesided and length == usual + 1 else usual
        hop, nfft = _frames.hop_and_fft_length(length, length // 2 if noverlap is None else noverlap, nfft)
        weights = (
            _frames.named_window(window, length) if _frames.is_named(window) else _frames.weights_of(window)
        )
        if not isinstance(weights, str) and len(weights) != length:
            raise ValueError(f"window must have length of {length}")

        bins = bins.permute(
            [*(axis for axis in range(rank) if axis not in (time, frequency)), frequency, time]
        )
        wanted, given = nfft // 2 + 1 if input_onesided else nfft, bins.shape[-2]
        if wanted > given:
            bins, short = call.place.zeros(bins.dtype, [*bins.shape[:-2], wanted, bins.shape[-1]]), bins
            bins.slice(rank - 2, 0, given).assign(short)
        precision = (
            "float32"
            if bins.dtype.endswith(("float16", "32", "x64")) and "int" not in bins.dtype
            else "float64"
        )
        ends, scale = "zeros" if boundary else "none", _spectral_scaling(scaling)
        frames = Frames(
            length,
            hop,
            nfft,
            weights,
            "none",
            scale,
            ends,
            True,
            not input_onesided,
            float(fs),
            rank - 2,
            precision,
        )
        signal = frames.plan(call).inverse(bins.slice(rank - 2, 0, wanted))
        if time != rank - 1:
            signal = moved(signal, rank - 2, time - (frequency < time))
        return call.give_ramp(signal.shape[0], "index / rate", rate=float(fs)), call.give(signal)


def _unwrapped(phases: Value, axis: int) -> Value:
    steps = phases.shape[axis] - 1
    later, earlier = phases.slice(axis, 1, steps), phases.slice(axis, 0, steps)
    turns = _core.cumsum(formula("i8(x - y < -pi) - i8(x - y > pi)", later, y=earlier), axis)
    later.assign(formula("x + 2 * pi * turns", later, turns=turns.cast(phases.dtype)))
    return phases


@repeatable
def spectrogram(
    x: ArrayLike,
    fs: float = 1.0,
    window: Window = ("tukey_periodic", 0.25),
    nperseg: int | None = None,
    noverlap: int | None = None,
    nfft: int | None = None,
    detrend: Detrend = "constant",
    return_onesided: bool = True,
    scaling: Scaling = "density",
    axis: int = -1,
    mode: Literal["psd", "complex", "magnitude", "angle", "phase"] = "psd",
    *,
    device: Selector | None = None,
) -> tuple[Any, Any, Any]:
    """As `scipy.signal.spectrogram`: the frequencies, the times and the powers, in one pass.

    >>> f, t, powers = spectrogram(np.zeros(48_000, np.float32), fs=48e3, nperseg=1024, noverlap=512)
    >>> powers.shape, powers.dtype
    ((513, 92), dtype('float32'))
    """
    stores = {
        "psd": None,
        "complex": None,
        "magnitude": "abs(value)",
        "angle": "angle(value)",
        "phase": "angle(value)",
    }
    if mode not in stores:
        raise ValueError(f"unknown value for mode {mode}, must be one of {[*stores]}")
    with Call(device, x) as call:
        value = call.take(x)
        if 0 in value.shape:
            return _empty(call, value), _empty(call, value), _empty(call, value)
        frames = _frames_of(
            value, fs=fs, window=window, nperseg=nperseg, noverlap=noverlap, usual_overlap=0.125, nfft=nfft,
            detrend=detrend, return_onesided=return_onesided, scaling=scaling, axis=axis,
        )  # fmt: skip
        _warn_of_two_sides(value, return_onesided)
        plan = frames.plan(call)
        result = plan.spectrogram(value) if mode == "psd" else plan.forward(value, stores[mode])
        if mode == "phase":
            result = _unwrapped(result, frames.axis)
        return frames.frequencies(call), frames.times(call, result.shape[-1]), call.give(result)


@repeatable
def welch(
    x: ArrayLike,
    fs: float = 1.0,
    window: Window = "hann_periodic",
    nperseg: int | None = None,
    noverlap: int | None = None,
    nfft: int | None = None,
    detrend: Detrend = "constant",
    return_onesided: bool = True,
    scaling: Scaling = "density",
    axis: int = -1,
    average: Literal["mean", "median"] = "mean",
    *,
    device: Selector | None = None,
) -> tuple[Any, Any]:
    """As `scipy.signal.welch`: the frequencies and the powers. The mean stores no frame.

    >>> f, powers = welch(2 * np.sin(np.pi / 4 * np.arange(4096)), fs=8000, scaling="spectrum")
    >>> float(f[powers.argmax()]), float(powers.max().round(9))
    (1000.0, 2.0)
    """
    if average not in ("mean", "median"):
        raise ValueError(f"Parameter {average=} must be 'median' or 'mean'!")
    with Call(device, x) as call:
        value = call.take(x)
        if 0 in value.shape:
            return _empty(call, value), _empty(call, value)
        frames = _frames_of(
            value, fs=fs, window=window, nperseg=nperseg, noverlap=noverlap, nfft=nfft, detrend=detrend,
            return_onesided=return_onesided, scaling=scaling, axis=axis,
        )  # fmt: skip
        if average == "mean":
            return frames.frequencies(call), call.give(frames.plan(call).welch(value))
        powers = frames.plan(call).spectrogram(value)
        time, bias = [len(value.shape)], _frames.median_bias(powers.shape[-1])
        median = _core.quantiles_along(powers, time, [0.5], "linear").index(0, 0)
        spoiled = _core.sum_along(formula("isnan(x)", powers), time)
        result = formula("where(spoiled > 0, nan, x / bias)", median, spoiled=spoiled, bias=bias)
        return frames.frequencies(call), call.give(result.cast(frames.precision))
