"""Order, lifetimes and graphs on a GPU, as far as the HIP emulator and stand-ins for the libraries show them."""

import os
import sys

import numpy as np
import pytest
import scipy.signal
import stand_ins
from stand_ins import CuPyArray, Foreign, Tensor

import wavelane as wl

pytestmark = pytest.mark.skipif(
    "emulator" not in os.environ.get("WAVELANE_HIP_LIBRARY", ""), reason="needs the emulator"
)

VALUES = np.random.default_rng(0).random((4, 64), np.float32)
TAPS = VALUES[:1, :40].copy()


@pytest.fixture
def card(monkeypatch):
    wl.open("hip:0")
    card = stand_ins.Card()
    monkeypatch.setitem(sys.modules, "torch", stand_ins.torch_on(card))
    monkeypatch.setitem(sys.modules, "cupy", stand_ins.cupy_on(card))
    yield card
    wl.release_memory()
    assert not stand_ins.lent


def jobs(module, x, taps):
    """Those that never wait."""
    if module is wl:
        return [
            wl.argsort(x),
            wl.top_k(x, 2)[1],
            wl.describe(x, 1).median,
            wl.fft.rfft(x),
            wl.signal.fftconvolve(x, taps),
            *wl.signal.welch(x, nperseg=16),
        ]
    return [
        x.argsort(),
        (-x).argsort()[:, :2],
        np.median(x, 1),
        np.fft.rfft(x),
        scipy.signal.fftconvolve(x, taps),
        *scipy.signal.welch(x, nperseg=16),
    ]


def assert_done(results, values):
    for found, expected in zip(results, jobs(np, values, TAPS), strict=True):
        np.testing.assert_allclose(found.host, expected, rtol=1e-4, atol=1e-5)


@pytest.mark.parametrize("kind", [Tensor, CuPyArray])
def test_warm_calls_keep_the_callers_order_and_do_not_wait(card, kind):
    taps = card.queued(kind, TAPS)
    jobs(wl, card.queued(kind, VALUES), taps)
    wl.open("hip:0").synchronize()
    card.stream = card.streams[1]
    x = card.queued(kind, VALUES)
    results = jobs(wl, x, taps)
    # Asking whether CuPy's inputs can go makes the emulator run its queue.
    assert kind is CuPyArray or not (x.host == VALUES).any()
    x.queue_write(0 * VALUES)
    card.wait()
    assert {type(own) for own in results} == {kind}
    assert_done(results, VALUES)


@pytest.mark.parametrize(("kind", "earlier_calls"), [(Tensor, 1), (Tensor, 3), (CuPyArray, 1)])
def test_calls_that_were_warmed_on_one_stream_are_captured_on_another(card, kind, earlier_calls):
    x, taps = card.queued(kind, VALUES), card.queued(kind, TAPS)
    for _ in range(earlier_calls):
        jobs(wl, x, taps)
    with card.capture() as graph:
        results = jobs(wl, x, taps)
        with pytest.raises(ValueError, match="captur"):
            wl.describe(x)
    wl.release_memory()
    for values in (VALUES[::-1].copy(), VALUES * 2):
        x.queue_write(values)
        graph.replay()
        card.wait()
        assert_done(results, values)


def test_repeated_calls_work_on_their_own_tensors_and_streams_and_are_not_planned(card, monkeypatch):
    rounds = []
    for number in range(5):
        card.stream, values = card.streams[number % 2], np.roll(VALUES, number, 1)
        if number == 3:
            monkeypatch.delattr(wl._call.Call, "take")
        rounds.append((jobs(wl, card.queued(Tensor, values), card.queued(Tensor, TAPS)), values))
    for stream in card.streams:
        card.stream = stream
        card.wait()
    for results, values in rounds:
        assert_done(results, values)


def test_calls_that_differ_in_any_way_are_not_taken_for_repeats(card):
    whole = card.queued(Tensor, VALUES.ravel())
    a, b, odd, wide = (whole.as_strided((32,), (step,), at) for step, at in [(1, 0), (1, 64), (1, 1), (2, 0)])
    cases = [(a, a, 0.0), (a, b, 0.0), (b, a, 0.0), (a, b, -0.0), (odd, b, 0.0), (wide, b, 0.0), (a, b, 2)]
    found = [(wl.evaluate("(x + 2 * y) * c", x=x, y=y, c=c), x, y, c) for x, y, c in cases for _ in range(4)]
    card.wait()
    for result, x, y, c in found:
        assert result.host.tobytes() == ((x.host + 2 * y.host) * c).tobytes()


def test_a_call_that_waits_or_warns_does_so_every_time(card):
    for number in range(5):
        x = card.queued(Tensor, VALUES + number)
        assert wl.moments(x).max == VALUES.max() + np.float32(number)
        with pytest.warns(UserWarning, match="nperseg") as caught:
            wl.signal.welch(x)
        assert caught[0].filename == __file__


def test_a_tensor_is_kept_by_its_own_allocator(card):
    for _ in range(4):
        x = card.queued(Tensor, VALUES)
        wl.cumsum(x)
        assert x.recorded == card.stream and not stand_ins.lent


def test_a_stride_that_cupy_has_divided_as_unsigned_goes_backwards(card):
    x = card.queued(CuPyArray, VALUES)
    result = wl.cumsum(CuPyArray(x.host[::-1], card), 0)
    card.wait()
    np.testing.assert_allclose(result.host, VALUES[::-1].cumsum(0), rtol=1e-5)


def test_the_allocators_own_failure_comes_through(card):
    def empty(*_, **__):
        raise ZeroDivisionError

    sys.modules["torch"].empty = empty
    with pytest.raises(ZeroDivisionError):
        wl.cumsum(card.queued(Tensor, VALUES))


def test_any_other_array_is_kept_until_its_work_is_done(card):
    result = wl.cumsum(card.queued(Foreign, VALUES))
    assert type(result) is wl.Array and len(stand_ins.lent) == 1
    result.device.synchronize()
    assert not stand_ins.lent
    np.testing.assert_allclose(np.asarray(result), VALUES.cumsum(), rtol=1e-5)


def test_a_consumer_waits_for_the_result_and_its_memory_is_not_reused_under_it(card):
    x = wl.asarray(VALUES, device="cuda")
    capsule = (x + 1).__dlpack__(stream=card.stream)
    managed = stand_ins.Managed.from_address(stand_ins.capsule_pointer(capsule, b"dltensor"))
    assert [*managed.device] == [stand_ins.ROCM, 0]
    copy = card.empty(Foreign, VALUES.shape, VALUES.dtype)
    stand_ins.hip("hipMemcpyDtoDAsync", copy.host.ctypes.data, managed.data, VALUES.nbytes, card.stream)
    del capsule
    np.asarray(x + 2)
    card.wait()
    np.testing.assert_array_equal(copy.host, VALUES + 1)


def test_results_go_home_from_another_device(card):
    for device in ("cpu", "hip:1"):
        result = wl.cumsum(card.queued(Tensor, VALUES), 1, device=device)
        card.wait()
        np.testing.assert_allclose(result.host, VALUES.cumsum(1), rtol=1e-5)
