"""The plans that were used last, up to a count and a size."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any, TypeVar, cast

Plan = TypeVar("Plan")

MOST_PLANS = 64
# A plan's tables grow with its lengths, by some 16 to 64 bytes a point.
MOST_POINTS = 1 << 24

_lock = threading.Lock()
_recent: OrderedDict[Hashable, tuple[object, int]] = OrderedDict()
_in_graphs: dict[Hashable, object] = {}
# For `_repeats`: a call's repeat, or until there is one, how many times the call has been made.
repeats: dict[Hashable, Any] = {}


def cached(key: Hashable, points: int, make: Callable[[], Plan], *, is_captured: bool) -> Plan:
    """The latest plan stays whatever its size. One that a caller's graph points into stays for good."""
    with _lock:
        plan = _in_graphs.get(key) if _in_graphs else None
        if plan is None and (known := _recent.get(key)):
            _recent.move_to_end(key)
            plan = known[0]
    if plan is None:
        made, evicted = make(), []
        with _lock:
            plan, _ = _recent.setdefault(key, (made, points))
            while len(_recent) > 1 and (
                len(_recent) > MOST_PLANS or sum(size for _, size in _recent.values()) > MOST_POINTS
            ):
                # Freed after the lock, since that may wait for the device.
                evicted.append(_recent.popitem(last=False))
    if is_captured:
        _in_graphs[key] = plan
    return cast(Plan, plan)


def keep_for_a_graph(holder: Hashable) -> None:
    _in_graphs[holder] = holder


def clear() -> None:
    with _lock:
        evicted = [*_recent.values()]
        _recent.clear()
    del evicted
    repeats.clear()
