"""PyTorch and JAX on the CPU, and they and CuPy on a GPU where there is one."""

import numpy as np
import pytest

import wavelane as wl


@pytest.fixture(params=["cpu", "cuda"])
def torch(request):
    torch = pytest.importorskip("torch")
    if request.param == "cuda" and not torch.cuda.is_available():
        pytest.skip("PyTorch has no GPU")
    with torch.device(request.param):
        yield torch


@pytest.mark.parametrize("dtype", ["bfloat16", "float16", "float32", "int64", "bool"])
def test_a_tensor_gives_tensors(torch, dtype):
    x = (torch.randn(40, 50) * 9).to(getattr(torch, dtype))[::2].T
    values, indices = torch.sort(x, dim=0, stable=True)
    torch.testing.assert_close((wl.sort(x, 0), wl.argsort(x, 0)), (values, indices), rtol=0, atol=0)
    torch.testing.assert_close(wl.top_k(x, 3, 0, mode="smallest")[0], values[:3], rtol=0, atol=0)
    torch.testing.assert_close(wl.describe(x, 1).mean, x.double().mean(1))
    assert wl.histogram(x, 5)[0].sum() == x.numel()


def test_a_tensors_memory_is_shared_both_ways(torch):
    x = torch.arange(6.0).reshape(2, 3)
    assert torch.from_dlpack(wl.asarray(x).T).data_ptr() == x.data_ptr()
    assert torch.from_dlpack(wl.from_dlpack(x)[::-1]).tolist() == [[3, 4, 5], [0, 1, 2]]


def test_signals_with_numpys_taps(torch):
    x = torch.randn(3, 500)
    torch.testing.assert_close(wl.signal.fftconvolve(x, np.float32([[0, 2]]), "valid"), 2 * x[:, :-1])
    torch.testing.assert_close(wl.fft.rfft(x, device="cpu"), torch.fft.rfft(x), rtol=0, atol=1e-4)
    assert all(type(own) is torch.Tensor and own.device == x.device for own in wl.signal.stft(x))


@pytest.mark.filterwarnings("ignore:ComplexHalf")
def test_lazy_conjugates_and_complex_halves(torch):
    z = torch.randn(16, dtype=torch.complex64)
    torch.testing.assert_close(wl.evaluate("z", z=z.conj()), z.conj().resolve_conj())
    torch.testing.assert_close(wl.evaluate("y", y=z.conj().imag), -z.imag)
    halves = wl.fft.fft(z.chalf())
    assert halves.dtype is torch.complex32
    torch.testing.assert_close(halves.cfloat(), torch.fft.fft(z), rtol=0, atol=0.02)


def test_what_would_be_lost_is_refused(torch):
    for take in (wl.sort, wl.asarray, wl.from_dlpack):
        with pytest.raises(BufferError, match="detach"):
            take(torch.nn.Parameter(torch.ones(2)))
    for odd in (torch.ones(2).to_sparse(), torch.ones(2, device="meta")):
        with pytest.raises(BufferError):
            wl.sort(odd)
    with pytest.raises(TypeError):
        wl.sort(torch.ones(2).to(torch.float8_e5m2))


def test_streams_and_a_graph(torch):
    x = torch.randn(64, 1024)
    if not x.is_cuda:
        pytest.skip("only a GPU has streams")
    side, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
    side.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(side):
        torch.cuda._sleep(10**8)
        late = wl.sort(wl.fft.rfft(x + 1).abs())
    side.synchronize()
    torch.testing.assert_close(late, torch.fft.rfft(x + 1).abs().sort().values, rtol=1e-4, atol=1e-3)
    with torch.cuda.graph(graph):
        y = wl.sort(wl.fft.rfft(x + 1).abs())
    x.normal_()
    graph.replay()
    torch.testing.assert_close(y, torch.fft.rfft(x + 1).abs().sort().values, rtol=1e-4, atol=1e-3)


def test_calls_that_come_again_on_other_tensors(torch):
    def jobs(x):
        found, signal = wl.describe(x, 1, [0.1]), wl.signal
        lines = wl.argsort(x), wl.top_k(x, 3), wl.cumsum(x, 0), found.std, found.quantiles, wl.nansum(x)
        return lines, wl.fft.rfft(x.T), signal.fftconvolve(x, x[1:2, :40]), signal.stft(x, nperseg=32)

    inputs = [torch.randn(8, 300) for _ in range(6)]
    for x, results in zip(inputs, [jobs(x) for x in inputs], strict=True):
        wl.release_memory()
        torch.testing.assert_close(results, jobs(x), rtol=0, atol=0)


@pytest.mark.parametrize("dtype", ["bfloat16", "float32", "int32"])
def test_jax(rng, dtype):
    jax = pytest.importorskip("jax")
    x = jax.numpy.asarray(rng.standard_normal((20, 30)) * 9).astype(dtype)
    found = wl.sort(x, 0)
    assert isinstance(found, jax.Array) and found.dtype == x.dtype and (found == x.sort(0)).all()
    assert (wl.describe(x, 0).max == x.max(0)).all()
    assert (wl.top_k(x, 2)[0] == jax.lax.top_k(x, 2)[0]).all()
    with pytest.raises(ValueError, match="read-only"):
        wl.asarray(x)[0] = 1
    with pytest.raises(TypeError, match="traced"):
        jax.jit(wl.sort)(x)


def test_cupy():
    cupy = pytest.importorskip("cupy")
    with cupy.cuda.Stream(non_blocking=True):
        x = cupy.random.standard_normal((200, 300))[::-1]
        assert (wl.sort(x, 0) == cupy.sort(x, 0)).all()
        assert (wl.nanargmax(x, 1) == x.argmax(1)).all()
