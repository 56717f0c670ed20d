"""A function with NumPy's name gives NumPy's result."""

import warnings

import numpy as np
import pytest
from samples import FLOATS, REALS, assert_same, rounding, sample

import wavelane as wl

METHODS = ["linear", "lower", "higher", "nearest", "midpoint"]


@pytest.mark.parametrize("dtype", REALS)
@pytest.mark.parametrize("axis", [None, 0, -1])
def test_sorting(rng, device, dtype, axis):
    x = sample(rng, (37, 5, 61), dtype, special=(0.0, -0.0, np.nan, -np.nan, np.inf)).transpose(2, 1, 0)[::-1]
    assert_same(wl.sort(x, axis, device=device), np.sort(x, axis))
    assert_same(wl.argsort(x, axis, device=device), np.argsort(x, axis, kind="stable"))
    assert wl.sort(x, axis, stable=True, device=device).tobytes() == np.sort(x, axis, stable=True).tobytes()


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("zeros", [[], [0.0], [-0.0], [0.0, -0.0]])
@pytest.mark.parametrize("others", [[-1.0, -1.0], [1e-45, np.inf], [np.nan] * 9, [-1e-45, 2.0, -np.nan]])
def test_zeros_tie_in_a_long_line(rng, dtype, zeros, others):
    x = rng.choice(np.array(zeros + others, dtype), 140_001)[::-2]
    assert_same(wl.argsort(x, device="cpu"), np.argsort(x, kind="stable"))
    assert wl.sort(x, stable=True, device="cpu").tobytes() == np.sort(x, stable=True).tobytes()


@pytest.mark.parametrize("dtype", REALS)
@pytest.mark.parametrize("axis", [None, 1])
@pytest.mark.parametrize("keepdims", [False, True])
def test_extrema(rng, device, dtype, axis, keepdims):
    x = sample(rng, (3, 50, 4), dtype)
    for name in ("nanargmin", "nanargmax"):
        found = getattr(wl, name)(x, axis, keepdims=keepdims, device=device)
        assert_same(found, getattr(np, name)(x, axis, keepdims=keepdims))


@pytest.mark.parametrize("x", [[[np.nan, np.nan], [1, 2]], np.zeros((2, 0))])
def test_a_line_with_no_number_has_no_extremum(device, x):
    with pytest.raises(ValueError, match="All-NaN|empty"):
        wl.nanargmax(x, axis=1, device=device)


@pytest.mark.parametrize("dtype", [*(own for own in REALS if own != "float16"), "complex64"])
@pytest.mark.parametrize("axis", [None, 0])
def test_cumulative_sums(rng, device, dtype, axis):
    x = sample(rng, (20, 7), dtype, special=())
    assert_same(wl.cumsum(x, axis, device=device), np.cumsum(x, axis), rounding(dtype))


@pytest.mark.parametrize("dtype", ["int8", "uint8", "int64", "uint64", "bool", "float64"])
def test_a_cumulative_sum_wraps_in_the_type_asked_for(rng, device, dtype):
    x = sample(rng, 100, "int32")
    assert_same(wl.cumsum(x, dtype=dtype, device=device), np.cumsum(x, dtype=dtype))


@pytest.mark.parametrize("dtype", ["uint8", "int32", "int64", "float32", "float64"])
@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("q", "axis", "keepdims"),
    [(0.3, None, False), ([0, 0.37, 1], (0, 2), True), ([[0.5]], 1, False), (1, 1, True)],
)
def test_quantiles(rng, device, dtype, method, q, axis, keepdims):
    x = sample(rng, (9, 30, 4), dtype)
    # NumPy subtracts neighbours in their own type, which could overflow.
    x = x // 2 if x.dtype.kind == "i" else x
    expected = np.nanquantile(x, q, axis, method=method, keepdims=keepdims)
    found = wl.nanquantile(x, q, axis, method=method, keepdims=keepdims, device=device)
    assert_same(found, expected, rounding(dtype if dtype in FLOATS else "float64"))


def test_a_quantile_of_nothing_is_nan_with_numpys_warning(device):
    with pytest.warns(RuntimeWarning, match="All-NaN"):
        assert_same(wl.nanquantile([[np.nan], [2.0]], 0.5, 1, device=device), np.array([np.nan, 2]))


@pytest.mark.parametrize("dtype", ["int8", "uint16", "int64", "float32", "float64"])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"bins": 37},
        {"range": (-0.7, 1.1)},
        {"bins": [-np.inf, 0, 0.1, np.inf]},
        {"bins": [-1, 0, 0, 3]},
        {"density": True},
    ],
)
def test_histograms(rng, device, dtype, options):
    x = sample(
        rng,
        (50, 40),
        dtype,
        special=(0.0, 0.1, 1.1, -0.7, *([np.inf, -np.inf, np.nan] * ("range" in options))),
    )
    assert_same(wl.histogram(x, **options, device=device), np.histogram(x, **options))


@pytest.mark.parametrize("x", [[], [3.0], [np.inf, -np.inf, 1]])
def test_histograms_of_odd_data(device, x):
    bins = [-np.inf, 0, np.inf] if len(x) > 1 else 4
    assert_same(wl.histogram(x, bins, device=device), np.histogram(x, bins))


@pytest.mark.parametrize("axis", [None, 0, (0, -1), ()])
def test_statistics(rng, device, axis):
    x = sample(rng, (40, 3, 9), "float64")
    with warnings.catch_warnings(action="ignore"):
        spread = np.nanstd(x, axis, ddof=1)
        expected = [np.nanmin(x, axis), np.nanmax(x, axis), np.nanmean(x, axis), spread, np.nansum(x, axis)]
        points = [0.25, 0.5, 0.75, 0.1]
        quantiles = np.nanquantile(x, points, axis) if axis != () else [x] * 4
    found = wl.describe(x, axis, [0.1], ddof=1, device=device)
    for own in (found, wl.moments(x, axis, ddof=1, device=device)):
        np.testing.assert_allclose([own.min, own.max, own.mean, own.std, own.sum], expected, rtol=1e-12)
        np.testing.assert_array_equal(
            [own.count, own.missing], [(~np.isnan(x)).sum(axis), np.isnan(x).sum(axis)]
        )
    np.testing.assert_allclose([found.q1, found.median, found.q3, *found.quantiles], quantiles, rtol=1e-14)
    assert_same(wl.nansum(x, axis, keepdims=True, device=device), np.nansum(x, axis, keepdims=True), 1e-14)


@pytest.mark.parametrize("mode", ["largest", "smallest"])
def test_top_k(rng, device, mode):
    x = sample(rng, (300, 6), "float32", special=(1.0, np.nan))
    order = np.argsort(-x if mode == "largest" else x, 0, kind="stable")[:7]
    assert_same(wl.top_k(x, 7, 0, mode=mode, device=device), (np.take_along_axis(x, order, 0), order))


def test_formulas_promote_and_broadcast(rng, device):
    a, b = sample(rng, (4, 1), "float32"), sample(rng, 5, "int8")
    found = wl.evaluate("abs(a - b) * k + c", a=a, b=b, k=0.5, c=np.float64(2), device=device)
    assert_same(found, abs(a - b) * 0.5 + np.float64(2))
    assert_same(wl.evaluate("a * k", a=a, k=0.1, device=device), a * 0.1)
    assert_same(wl.sort(wl.expression("-b * 1.0", b=b), device=device), np.sort(-b * 1.0))


def misaligned(x):
    copy = np.frombuffer(bytearray(x.nbytes + 1), x.dtype, offset=1).reshape(x.shape)
    copy[...] = x
    return copy


def in_a_record(x):
    records = np.zeros(x.shape, [("flag", "u1"), ("value", x.dtype)])
    records["value"] = x
    return records["value"]


@pytest.mark.parametrize("dtype", ["float32", "complex128", "int16"])
@pytest.mark.parametrize(
    "change",
    [
        lambda x: x.astype(x.dtype.newbyteorder()),
        lambda x: x[::-2, 1::3].T,
        lambda x: np.broadcast_to(x[0], x.shape),
        lambda x: np.lib.stride_tricks.sliding_window_view(x[0], 3),
        lambda x: np.frombuffer(x.tobytes(), x.dtype),
        lambda x: x[:0],
        lambda x: x[0, 0],
        lambda x: x.tolist(),
        misaligned,
        in_a_record,
    ],
)
def test_any_layout_goes_in(rng, device, dtype, change):
    x = change(sample(rng, (6, 8), dtype))
    assert_same(wl.evaluate("x + x", x=x, device=device), np.add(x, x))


@pytest.mark.parametrize(
    ("failure", "call"),
    [
        (TypeError, lambda: wl.sort(np.array(["a"]))),
        (TypeError, lambda: wl.sort(np.ones(2, np.longdouble))),
        (TypeError, lambda: wl.sort(np.ones(2, complex))),
        (TypeError, lambda: wl.sort(np.ma.masked_array([1, 2], [0, 1]))),
        (TypeError, lambda: wl.histogram([1.0], weights=[2.0])),
        (NotImplementedError, lambda: wl.histogram([1.0], "auto")),
        (ValueError, lambda: wl.histogram([1.0, np.nan])),
        (ValueError, lambda: wl.histogram([1.0], 10**12)),
        (ValueError, lambda: wl.sort([1], kind="bubble")),
        (np.exceptions.AxisError, lambda: wl.describe([1], axis=1)),
        (ValueError, lambda: wl.describe([1], ddof=-1)),
        (ValueError, lambda: wl.describe([1], method="hazen")),
        (ValueError, lambda: wl.nanquantile([1], np.nan)),
        (ValueError, lambda: wl.top_k([1, 2], 3)),
        (ValueError, lambda: wl.evaluate("a +", a=[1])),
        (ValueError, lambda: wl.evaluate("a + b", a=[1, 2], b=[1, 2, 3])),
        (OverflowError, lambda: wl.evaluate("a + b", a=[1], b=2**70)),
        (ValueError, lambda: wl.sort([1], device="abacus")),
        (MemoryError, lambda: wl.evaluate("x + 1", x=np.broadcast_to(0.0, (2**22, 2**22)))),
    ],
)
def test_a_failure_is_one_of_pythons(failure, call):
    with pytest.raises(failure):
        call()
