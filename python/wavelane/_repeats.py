"""Repeats a call on PyTorch's GPU tensors without its checks and its planning.

What a call queues depends on its tensors' layouts and its other arguments, and not on where the tensors lie. So a call
that comes again is traced, and from then on only its results are allocated, and its launches queued with new addresses.
"""

import dataclasses
import itertools
import sys
from collections.abc import Callable
from functools import partial, wraps
from operator import itemgetter
from typing import Any, ParamSpec, TypeAlias, TypeVar

from . import _core
from ._call import Expression
from ._ledger import Ledger, View, watched
from ._libraries import TORCH
from ._plans import keep_for_a_graph, repeats

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
# Makes a result from the call's memories.
Builder: TypeAlias = Callable[[list[Any]], Any]

MOST_CALLS = 512
# Of plans' tables and the like, which a trace keeps alive.
MOST_KEPT_BYTES = 64 << 20
# The first call may compile and upload, and the second may meet other work that waits.
LAST_TRACED_CALL = 3

_numbers = itertools.count()


def _builder(result: Any, views: dict[int, Builder]) -> Builder:
    """Raises KeyError for a result that is not made of those views."""
    kind = type(result)
    if kind is float:
        return lambda _: result
    if kind is tuple:
        parts = [_builder(own, views) for own in result]
        return lambda memories: tuple([part(memories) for part in parts])
    if dataclasses.is_dataclass(kind):
        whole = _builder(tuple(getattr(result, field.name) for field in dataclasses.fields(kind)), views)
        return lambda memories: kind(*whole(memories))
    return views[id(result)]


def _view(place: int, view: View, memories: list[Any]) -> Any:
    return view.of(memories[place])


class Repeat:
    """A traced call. Each memory that it wrapped is one of its tensors, or is allocated anew."""

    __slots__ = ("build", "sources", "trace")

    def __init__(self, trace: _core.Trace, ledger: Ledger, tensors: list[Any], result: Any) -> None:
        arguments = {id(tensor): index for index, tensor in enumerate(tensors)}
        # The number of a tensor or how to allocate, and the address that it had.
        self.sources: list[tuple[int | Callable[[], Any], int]] = []
        self.trace, views = trace, dict[int, Builder]()
        for place, (memory, is_new) in enumerate(ledger.wrapped):
            own = [(tensor, view) for tensor, whole, view in ledger.given if whole is memory]
            source: int | Callable[[], Any]
            if not is_new:
                source = arguments[id(memory)]
            elif len(own) == 1 and own[0][1].fills(memory):
                source = own[0][1].allocator(memory.device)
                views[id(own[0][0])] = itemgetter(place)
            else:
                source = View(memory.dtype, memory.shape, (1,), 0).allocator(memory.device)
                views |= {id(tensor): partial(_view, place, view) for tensor, view in own}
            self.sources.append((source, memory.data_ptr()))
        self.build = _builder(result, views)

    def run(self, tensors: list[Any]) -> Any:
        """None if the call itself must be made."""
        queued = self.trace.queue(self.sources, tensors, TORCH.current_stream(tensors[0].get_device()))
        if queued is None:
            return None
        memories, is_captured = queued
        if is_captured:
            keep_for_a_graph(self.trace)
        return self.build(memories)


def _repeat_of(trace: _core.Trace | None, ledger: Ledger, tensors: list[Any], result: Any) -> Repeat | None:
    if trace is None or trace.wrapped != len(ledger.wrapped) or trace.kept_bytes > MOST_KEPT_BYTES:
        return None
    # Of one tensor in two places, a later call could have two.
    if ledger.has_warned or len(set(map(id, tensors))) < len(tensors):
        return None
    try:
        return Repeat(trace, ledger, tensors, result)
    except KeyError:
        return None


def _remember(key: bytes, known: Repeat | int) -> None:
    if len(repeats) >= MOST_CALLS or (
        isinstance(known, Repeat)
        and sum(own.trace.kept_bytes for own in [known, *repeats.values()] if isinstance(own, Repeat))
        > MOST_KEPT_BYTES
    ):
        repeats.clear()
    repeats[key] = known


def repeatable(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """For a function that does nothing but queue work, and give what that work writes."""
    number = next(_numbers)

    @wraps(function)
    def call(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result:
        torch = sys.modules.get("torch")
        if not (signature := torch and _core.signature(number, arguments, keywords, torch, Expression)):
            return function(*arguments, **keywords)
        key, tensors = signature
        known = repeats.get(key, 0)
        if isinstance(known, Repeat):
            result: Result | None = known.run(tensors)
            return function(*arguments, **keywords) if result is None else result
        if not 0 < known < LAST_TRACED_CALL:
            _remember(key, known + 1)
            return function(*arguments, **keywords)
        with watched() as ledger:
            device = TORCH.device_of(tensors[0])._native
            found: tuple[Result, Any] = _core.traced(device, partial(function, *arguments, **keywords))
        _remember(key, _repeat_of(found[1], ledger, tensors, found[0]) or known + 1)
        return found[0]

    return call
