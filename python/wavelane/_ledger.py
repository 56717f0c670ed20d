"""What a call takes from PyTorch and gives back to it, for `_repeats`."""

import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple


class View(NamedTuple):
    """Where a tensor lies in a flat one."""

    dtype: Any
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    first: int

    def of(self, memory: Any) -> Any:
        # Counts and indices are made unsigned, and given as signed.
        memory = memory if memory.dtype is self.dtype else memory.view(self.dtype)
        return memory.as_strided(self.shape, self.strides, self.first)

    def fills(self, memory: Any) -> bool:
        """Whether a new tensor of this layout has as many bytes as `memory`, and starts as it does."""
        span = 1 + sum((length - 1) * stride for length, stride in zip(self.shape, self.strides, strict=True))
        return self.first == 0 and 0 not in self.shape and span * self.dtype.itemsize == memory.nbytes

    def allocator(self, device: Any) -> Callable[[], Any]:
        return partial(
            sys.modules["torch"].empty_strided, self.shape, self.strides, dtype=self.dtype, device=device
        )


@dataclass
class Ledger:
    # Each tensor whose memory was wrapped, in order, and whether it was allocated for the call.
    wrapped: list[tuple[Any, bool]] = field(default_factory=list)
    # Each result, the memory that it lies in, and where.
    given: list[tuple[Any, Any, View]] = field(default_factory=list)
    has_warned: bool = False


current: ContextVar[Ledger | None] = ContextVar("ledger", default=None)


@contextmanager
def watched() -> Iterator[Ledger]:
    ledger = Ledger()
    token = current.set(ledger)
    try:
        yield ledger
    finally:
        current.reset(token)


def warn(text: str, stacklevel: int) -> None:
    """From inside a repeatable function, which is then not repeated. The level does not count its wrapper."""
    if ledger := current.get():
        ledger.has_warned = True
    warnings.warn(text, stacklevel=stacklevel + 2)
