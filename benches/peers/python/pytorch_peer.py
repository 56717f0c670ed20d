#!/usr/bin/env python3
"""PyTorch, on its first GPU. Work whose name starts with `compiled-` goes through `torch.compile`."""

import math
from collections.abc import Callable, Sequence

import torch  # type: ignore[import-not-found, unused-ignore]
from serve import Array, Job, Peer, Work, arithmetic, serve, squared_error
from spectra import is_signal_processing, with_torch

DEVICE = "cuda"
TYPES = {"f32": torch.float32, "bf16": torch.bfloat16}


def functions(a: Array, b: Array) -> Array:
    return a.exp() * b.tanh()


class PyTorch(Peer):
    def description(self) -> tuple[str, str, str]:
        return torch.cuda.get_device_name(), "PyTorch", torch.__version__

    def upload(self, data: bytearray) -> Array:
        return torch.frombuffer(data, dtype=torch.uint8).to(DEVICE)

    def prepare(self, job: Job, inputs: Sequence[Array]) -> Work:
        torch.cuda.empty_cache()
        if is_signal_processing(job):
            samples, taps = (data.view(torch.float32) for data in inputs)
            return with_torch(torch, job, samples.view(job.shape), taps)
        a, *others = (
            data.view(TYPES[job.element])[: math.prod(job.shape)].view(job.shape) for data in inputs
        )
        expressions = {"arithmetic": arithmetic, "functions": functions, "squared-error": squared_error}
        if expression := expressions.get(job.work.removeprefix("compiled-")):
            is_compiled = job.work.startswith("compiled-")
            call = torch.compile(expression, dynamic=False) if is_compiled else expression
            return lambda: [call(a, *others)]
        axis, quartiles = job.axis, torch.tensor([0.25, 0.5, 0.75], device=DEVICE)
        works: dict[str, Work] = {
            "allclose": lambda: [torch.tensor(torch.allclose(a, others[0], rtol=1.6e-2, atol=1e-5))],
            "moments": lambda: [*torch.aminmax(a, dim=axis), *torch.std_mean(a, axis, correction=0)[::-1]],
            "quartiles": lambda: [torch.quantile(a, quartiles, dim=axis)],
            "top-k": lambda: torch.topk(a, job.k, dim=axis),
            "sort": lambda: torch.sort(a, dim=axis, stable=True),
            "cumsum": lambda: [torch.cumsum(a, dim=axis)],
        }
        return works[job.work]

    def time(self, work: Callable[[], None]) -> float:
        start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
        start.record()
        work()
        end.record()
        end.synchronize()
        return float(start.elapsed_time(end))

    def as_bytes(self, result: Array, axis: int | None) -> Array:
        return (result if axis is None else result.movedim(axis, -1)).contiguous().view(-1).view(torch.uint8)

    def download(self, data: Array) -> bytes:
        return bytes(data.cpu().numpy().tobytes())


if __name__ == "__main__":
    serve(PyTorch)
