"""How each library's arrays come in and go out. None is imported here: an array's own type names it."""

import sys
from functools import lru_cache
from typing import Any

import numpy as np

from . import _devices, _ledger
from ._core import Place, Value
from ._devices import Device

VERSION = (1, 0)


def numpy_dtype(name: str) -> np.dtype[Any]:
    if name == "complex32":
        raise TypeError("NumPy has no complex32; cast to complex64 first")
    if name != "bfloat16":
        return np.dtype(name)
    try:
        import ml_dtypes
    except ImportError:
        raise TypeError("NumPy has bfloat16 only from ml_dtypes; install that, or cast to float32") from None
    bfloat16: np.dtype[Any] = np.dtype(ml_dtypes.bfloat16)
    return bfloat16


def _capsule(array: Any, stream: int | None) -> Any:
    try:
        return array.__dlpack__(stream=stream, max_version=VERSION)
    except TypeError:
        # The protocol's way to find a producer from before version 1.
        return array.__dlpack__(stream=stream)


class Library:
    """Any that speaks DLPack."""

    def device_of(self, array: Any) -> Device:
        kind, ordinal = array.__dlpack_device__()
        return _devices.at((int(kind), ordinal))

    def enter(self, array: Any, device: Device) -> Place:
        return device._place or Place(device._native)

    def take(self, array: Any, device: Device, place: Place, lasts: bool) -> Value:
        """The array with no copy. If it `lasts`, work after this call may use it too."""
        return place.borrow(_capsule(array, device._native.stream))

    def give(self, value: Value, device: Device, place: Place) -> Any:
        from ._array import Array

        return NUMPY.give(value, device, place) if device._place else Array(value, device)


class NumPy(Library):
    """And all that `numpy.asarray` takes."""

    def device_of(self, array: Any) -> Device:
        return _devices.at(_devices.HOST)

    def take(self, array: Any, device: Device, place: Place, lasts: bool) -> Value:
        if type(array) is not np.ndarray:
            if "numpy.ma" in sys.modules and np.ma.isMaskedArray(array):
                raise TypeError("a masked array would lose its mask; pass its .filled(nan)")
            array = np.asarray(array)
        try:
            return place.borrow(array.__dlpack__(max_version=VERSION))
        except BufferError:
            dtype = array.dtype
        if dtype.name == "bfloat16":
            return self.take(array.view(np.uint16), device, place, lasts).reinterpret("bfloat16")
        if dtype.kind not in "biufc" or dtype.itemsize > (16 if dtype.kind == "c" else 8):
            raise TypeError(f"Wavelane does not compute in {dtype}")
        # What is left has another byte order, or is not aligned.
        native = array.astype(dtype.newbyteorder("="))
        return place.borrow(native.__dlpack__(max_version=VERSION))

    def give(self, value: Value, device: Device, place: Place) -> Any:
        if (dtype := value.dtype) in ("bfloat16", "complex32"):
            return np.asarray(value).view(numpy_dtype(dtype))
        return np.asarray(value)


class PyTorch(Library):
    def __init__(self) -> None:
        self._streams: dict[tuple[int, int], Any] = {}

    def current_stream(self, ordinal: int) -> tuple[int, Any]:
        """Its handle, and PyTorch's object for it, which takes longer to make than a launch does."""
        torch = sys.modules["torch"]
        handle = torch._C._cuda_getCurrentRawStream(ordinal)
        if (stream := self._streams.get((ordinal, handle))) is None:
            stream = self._streams[ordinal, handle] = torch.cuda.current_stream(ordinal)
        return handle, stream

    def device_of(self, array: Any) -> Device:
        if array.is_cpu:
            return _devices.at(_devices.HOST)
        if not array.is_cuda:
            raise BufferError(f"Wavelane does not work on PyTorch's device {array.device}")
        kind = _devices.ROCM if sys.modules["torch"].version.hip else _devices.CUDA
        return _devices.at((kind, array.get_device()))

    def enter(self, array: Any, device: Device) -> Place:
        if device._place:
            return device._place
        torch, ordinal = sys.modules["torch"], array.get_device()

        def allocate(dtype: str, length: int) -> tuple[Any, int]:
            memory = torch.empty(length, dtype=getattr(torch, dtype), device=ordinal)
            if ledger := _ledger.current.get():
                ledger.wrapped.append((memory, True))
            return memory, memory.data_ptr()

        return Place(device._native, (self.current_stream(ordinal)[0], allocate))

    def take(self, array: Any, device: Device, place: Place, lasts: bool) -> Value:
        torch = sys.modules["torch"]
        if array.requires_grad:
            raise BufferError("the tensor requires gradients, which Wavelane would lose; pass its .detach()")
        if array.layout is not torch.strided:
            raise BufferError(f"a tensor of {array.layout} cannot be shared; pass its .to_dense()")
        if array.is_conj() or array.is_neg():
            # These are flags on memory that holds other numbers. The copy is new work on the caller's stream.
            array = array.resolve_conj().resolve_neg()
            self.enter(array, device).close()
        if not device._place:
            # Its allocator then keeps the memory until this stream, which will wait for the call, gets so far.
            array.record_stream(self.current_stream(array.get_device())[1])
            if ledger := _ledger.current.get():
                ledger.wrapped.append((array, False))
        return place.borrow(torch.utils.dlpack.to_dlpack(array), is_ordered=not lasts)

    def give(self, value: Value, device: Device, place: Place) -> Any:
        if owned := place.owner_of(value):
            memory, first = owned
            view = _ledger.View(getattr(sys.modules["torch"], value.dtype), value.shape, value.strides, first)
            result = view.of(memory)
            if ledger := _ledger.current.get():
                ledger.given.append((result, memory, view))
            return result
        return sys.modules["torch"].from_dlpack(value.export(None, is_versioned=False))


class CuPy(Library):
    def enter(self, array: Any, device: Device) -> Place:
        cupy, card = sys.modules["cupy"], array.device

        def allocate(dtype: str, length: int) -> tuple[Any, int]:
            with card:
                memory = cupy.empty(length, numpy_dtype(dtype))
            return memory, memory.data.ptr

        with card:
            return Place(device._native, (cupy.cuda.get_current_stream().ptr, allocate))

    def take(self, array: Any, device: Device, place: Place, lasts: bool) -> Value:
        # The place already waits for the current stream.
        return place.borrow(_capsule(array, -1))

    def give(self, value: Value, device: Device, place: Place) -> Any:
        cupy, dtype, size = sys.modules["cupy"], numpy_dtype(value.dtype), value.itemsize
        if owned := place.owner_of(value):
            memory, first = owned
            strides = tuple(stride * size for stride in value.strides)
            return cupy.ndarray(value.shape, dtype, memory.data + first * size, strides)
        if 0 not in value.shape:
            return self.give(value.copy(), device, place)
        with cupy.cuda.Device(device.info.dlpack_device[1]):
            return cupy.empty(value.shape, dtype)


class Jax(Library):
    def device_of(self, array: Any) -> Device:
        if isinstance(array, sys.modules["jax"].core.Tracer):
            raise TypeError("Wavelane cannot be traced by jit, grad or vmap; call it on concrete arrays")
        return super().device_of(array)

    def take(self, array: Any, device: Device, place: Place, lasts: bool) -> Value:
        return place.borrow(_capsule(array, device._native.stream), is_writable=False)

    def give(self, value: Value, device: Device, place: Place) -> Any:
        from ._array import Array

        # JAX takes axes in any order, but no gaps between elements.
        reach = sum((length - 1) * stride for length, stride in zip(value.shape, value.strides, strict=True))
        is_dense = reach + 1 == int(np.prod(value.shape))
        return sys.modules["jax"].dlpack.from_dlpack(Array(value if is_dense else value.copy(), device))


class Wavelane(Library):
    def device_of(self, array: Any) -> Device:
        device: Device = array.device
        return device

    def take(self, array: Any, device: Device, place: Place, lasts: bool) -> Value:
        return place.bring(array._value)

    def give(self, value: Value, device: Device, place: Place) -> Any:
        from ._array import Array

        return Array(value, device)


NUMPY, TORCH, WAVELANE, OTHER = NumPy(), PyTorch(), Wavelane(), Library()
_BY_PACKAGE: dict[str, Library] = {
    "numpy": NUMPY,
    "torch": TORCH,
    "cupy": CuPy(),
    "jax": Jax(),
    "jaxlib": Jax(),
    "wavelane": WAVELANE,
}


@lru_cache(maxsize=256)
def _library_of(kind: Any) -> Library:
    packages = [base.__module__.partition(".")[0] for base in kind.__mro__]
    known = [_BY_PACKAGE[package] for package in packages if package in _BY_PACKAGE]
    return known[0] if known else OTHER if hasattr(kind, "__dlpack__") else NUMPY


def library_of(array: Any) -> Library:
    kind: Any = type(array)
    return _library_of(kind)
