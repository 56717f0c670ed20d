"""What Wavelane uses of PyTorch and of CuPy, over the HIP emulator.

The emulator runs queued work only when something waits for it, so a missing order shows as a wrong result.
"""

import contextlib
import ctypes as c
import os
from types import SimpleNamespace

import numpy as np

ROCM = 10


class Managed(c.Structure):
    _fields_ = [
        ("data", c.c_void_p),
        ("device", c.c_int32 * 2),
        ("ndim", c.c_int32),
        ("code", c.c_uint8),
        ("bits", c.c_uint8),
        ("lanes", c.c_uint16),
        ("shape", c.POINTER(c.c_int64)),
        ("strides", c.POINTER(c.c_int64)),
        ("byte_offset", c.c_uint64),
        ("context", c.c_void_p),
        ("deleter", c.CFUNCTYPE(None, c.c_void_p)),
    ]


new_capsule = c.PYFUNCTYPE(c.py_object, c.c_void_p, c.c_char_p, c.c_void_p)(("PyCapsule_New", c.pythonapi))
capsule_pointer = c.PYFUNCTYPE(c.c_void_p, c.py_object, c.c_char_p)(("PyCapsule_GetPointer", c.pythonapi))
lent = {}
deleter = c.CFUNCTYPE(None, c.c_void_p)(lambda address: lent.pop(address) and None)


def hip(name, *arguments):
    runtime = c.CDLL(os.environ["WAVELANE_HIP_LIBRARY"])
    assert (
        getattr(runtime, name)(*(c.c_size_t(own) if type(own) is int else own for own in arguments)) == 0
    ), name


def made(name, *before, after=()):
    handle = c.c_void_p()
    hip(name, *before, c.byref(handle), *after)
    return handle.value


class Card:
    """Card 0, with two streams and an arena that is never reused."""

    def __init__(self):
        self.streams = [made("hipStreamCreateWithFlags", after=[1]) for _ in range(2)]
        self.stream, self.free = self.streams[0], made("hipMalloc", after=[1 << 24])

    def empty(self, kind, shape, dtype):
        array = kind(np.ndarray(shape, dtype, (c.c_char * (1 << 20)).from_address(self.free)), self)
        self.free += (array.host.nbytes // 256 + 1) * 256
        return array

    def queued(self, kind, values):
        """An array that has these values only once the current stream has run."""
        array = self.empty(kind, values.shape, values.dtype)
        array.queue_write(values)
        return array

    def wait(self):
        hip("hipStreamSynchronize", self.stream)

    @contextlib.contextmanager
    def capture(self):
        hip("hipDeviceSynchronize")
        self.stream, graph = self.streams[1], SimpleNamespace()
        hip("hipStreamBeginCapture", self.stream, 0)
        try:
            yield graph
        finally:
            captured = made("hipStreamEndCapture", self.stream)
        executable = made("hipGraphInstantiateWithFlags", after=[captured, 0])
        graph.replay = lambda: hip("hipGraphLaunch", executable, self.stream)


class Foreign:
    """An array that only speaks DLPack, from before version 1."""

    def __init__(self, host, card):
        self.host, self.card = host, card

    def queue_write(self, values):
        source = self.card.empty(Foreign, values.shape, values.dtype)
        source.host[...] = values
        hip(
            "hipMemcpyDtoDAsync",
            self.host.ctypes.data,
            source.host.ctypes.data,
            values.nbytes,
            self.card.stream,
        )

    def elements_in(self, stride):
        return stride // self.host.itemsize

    def __dlpack_device__(self):
        return ROCM, 0

    def __dlpack__(self, stream=None):
        if stream not in (None, -1):
            event = made("hipEventCreateWithFlags", after=[2])
            hip("hipEventRecord", event, self.card.stream)
            hip("hipStreamWaitEvent", stream, event, 0)
        host, axes = self.host, c.c_int64 * self.host.ndim
        shape, strides = axes(*host.shape), axes(*map(self.elements_in, host.strides))
        code = {"i": 0, "u": 1, "f": 2, "c": 5, "b": 6}[host.dtype.kind]
        managed = Managed(
            host.ctypes.data,
            (ROCM, 0),
            host.ndim,
            code,
            8 * host.itemsize,
            1,
            shape,
            strides,
            0,
            None,
            deleter,
        )
        lent[c.addressof(managed)] = managed, self
        return new_capsule(c.addressof(managed), b"dltensor", None)


class Tensor(Foreign):
    __module__ = "torch"
    is_cpu, is_cuda, requires_grad, layout = False, True, False, "strided"
    is_conj = is_neg = staticmethod(lambda: False)
    get_device = staticmethod(lambda: 0)
    device = 0
    dtype = property(lambda self: self.host.dtype)
    shape = property(lambda self: self.host.shape)
    nbytes = property(lambda self: self.host.nbytes)

    def stride(self):
        return tuple(stride // self.host.itemsize for stride in self.host.strides)

    def data_ptr(self):
        return self.host.ctypes.data

    def record_stream(self, stream):
        self.recorded = stream.cuda_stream

    def view(self, dtype):
        return Tensor(self.host.view(dtype), self.card)

    def as_strided(self, shape, strides, first):
        assert min(strides, default=0) >= 0
        steps = [stride * self.host.itemsize for stride in strides]
        return Tensor(np.lib.stride_tricks.as_strided(self.host[first:], shape, steps), self.card)


def torch_on(card):
    def empty_strided(shape, strides, dtype, device):
        span = 1 + sum((length - 1) * stride for length, stride in zip(shape, strides, strict=True))
        return card.empty(Tensor, span, dtype).as_strided(shape, strides, 0)

    return SimpleNamespace(
        Tensor=Tensor,
        _C=SimpleNamespace(_cuda_getCurrentRawStream=lambda ordinal: card.stream),
        empty_strided=empty_strided,
        version=SimpleNamespace(hip="7"),
        strided=Tensor.layout,
        cuda=SimpleNamespace(current_stream=lambda ordinal: SimpleNamespace(cuda_stream=card.stream)),
        utils=SimpleNamespace(dlpack=SimpleNamespace(to_dlpack=Tensor.__dlpack__)),
        empty=lambda length, dtype, device: card.empty(Tensor, length, dtype),
        **{
            name: np.dtype(name)
            for name in ["uint8", "uint32", "uint64", "int64", "float32", "float64", "complex64"]
        },
    )


class Pointer(int):
    ptr = property(int)


class CuPyArray(Foreign):
    __module__ = "cupy"
    device = contextlib.nullcontext()
    data = property(lambda self: Pointer(self.host.ctypes.data))

    def elements_in(self, stride):
        return stride % 2**64 // self.host.itemsize


def cupy_on(card):
    def view(shape, dtype, address, strides):
        return CuPyArray(
            np.ndarray(shape, dtype, (c.c_char * (1 << 20)).from_address(address), 0, strides), card
        )

    return SimpleNamespace(
        cuda=SimpleNamespace(get_current_stream=lambda: Pointer(card.stream)),
        empty=lambda length, dtype: card.empty(CuPyArray, length, dtype),
        ndarray=view,
    )
