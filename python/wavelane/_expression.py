"""Formulas over arrays, computed in one pass."""

from typing import Any

from ._call import ArrayLike, Call, Expression
from ._devices import Selector
from ._repeats import repeatable


@repeatable
def evaluate(text: str, /, *, device: Selector | None = None, **operands: ArrayLike) -> Any:
    """Computes a formula over the named arrays and numbers, in one pass.

    Shapes broadcast and types are promoted as in NumPy. The operators have Python's precedence.

    >>> evaluate("abs(a - b) * 0.5", a=np.array([1.0, 5.0]), b=2)
    array([0.5, 1.5])
    """
    whole = Expression(text, operands)
    with Call(device, whole) as call:
        return call.give_reduced(call.take(whole))


def expression(text: str, /, **operands: ArrayLike) -> Expression:
    """Such a formula, to pass in place of an array.

    Reductions, transforms and convolutions compute it as they read, and never store it.

    >>> a, b = np.array([1.0, 5.0]), np.array([3.0, 1.0])
    >>> wl.nansum(expression("(abs(a - b) / 2) ** 2", a=a, b=b))
    np.float64(5.0)
    """
    return Expression(text, operands)
