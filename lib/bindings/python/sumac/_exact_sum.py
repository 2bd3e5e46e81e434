"""An exact sum as a value, which can be added to, sent and stored."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from . import _core
from ._arrays import contiguous, take
from ._axes import total
from ._core import DIGIT_BITS, DIGITS, Array
from ._libraries import CPU
from ._results import EXACT
from ._types import COMPLEX, KINDS, REAL

# A pickle holds this version, whether there was a term of +inf and of -inf, and the finite part in units of 2^-1074.
_FORMAT = 1
_UNIT_BITS = 1074


def _from_units(plus: bool, minus: bool, units: int) -> _core.ExactSum:
    if units.bit_length() >= DIGITS * DIGIT_BITS - 1:
        raise OverflowError("sumac.ExactSum: the number is beyond the range of an exact sum")
    sign, size = -1 if units < 0 else 1, abs(units)
    digits = [sign * ((size >> (k * DIGIT_BITS)) % (1 << DIGIT_BITS)) for k in range(DIGITS)]
    return _core.ExactSum.from_digits((plus, minus, digits))


def _dense_pieces(array: Array) -> Iterator[Array]:
    """The array itself if it is dense, and otherwise copies of pieces of bounded size."""
    if array.is_dense and array.is_native:
        yield array
    elif array.size <= (1 << 17 if array.device == CPU else 1 << 23):
        yield contiguous(array)
    else:
        shape, strides = array.shape, array.strides
        axis = max(range(array.ndim), key=lambda k: (shape[k] > 1, abs(strides[k])))
        for half in (slice(shape[axis] // 2), slice(shape[axis] // 2, None)):
            yield from _dense_pieces(take(array.source[(slice(None),) * axis + (half,)]))


def _integer_total(array: Array) -> int:
    # The total has at most 117 bits. A double has its top ones, and an unsigned sum its lowest 64.
    near, low = int(total(array, "float64")), total(array, "uint64")
    return int(near + (low - near + 2**63) % 2**64 - 2**63)


class ExactSum:
    """The true sum of any number of real terms, however they are split up, ordered or stored.

    >>> part = sumac.ExactSum([1e100, 1.0])
    >>> float(part + sumac.ExactSum().add([-1e100]))
    1.0
    >>> import pickle
    >>> pickle.loads(pickle.dumps(part)) == part
    True
    """

    __slots__ = ("_sum",)
    __module__ = "sumac"
    __array_ufunc__ = None  # so that a NumPy number on the left leaves the sum to this class

    def __init__(self, array: Any = None) -> None:
        self._sum = _core.ExactSum()
        if array is not None:
            self.add(array)

    def add(self, array: Any) -> ExactSum:
        """Adds all the elements of an array, a number or another sum, and returns this one."""
        if isinstance(array, ExactSum):
            terms = array._sum
        elif isinstance(array, int):
            terms = _from_units(False, False, array << _UNIT_BITS)
        elif KINDS[(view := take(array)).dtype] == COMPLEX:
            raise TypeError("sumac.ExactSum.add: the terms are complex; keep a sum of .real and one of .imag")
        elif KINDS[view.dtype] < REAL:
            terms = _from_units(False, False, _integer_total(view) << _UNIT_BITS)
        else:
            terms = _core.ExactSum()
            for piece in _dense_pieces(view):
                terms.merge(_core.ExactSum.from_future(EXACT.caller.unrounded_sum(piece)))
        self._sum.merge(terms)
        return self

    def __add__(self, other: Any) -> ExactSum:
        """A new sum, with another or a number."""
        if not isinstance(other, ExactSum | int | float) and getattr(other, "ndim", None) != 0:
            return NotImplemented
        return ExactSum(self).add(other)

    __radd__ = __add__

    def __neg__(self) -> ExactSum:
        opposite = ExactSum()
        opposite._sum = self._sum.negated()
        return opposite

    def __sub__(self, other: Any) -> ExactSum:
        return -self.__rsub__(other)

    def __rsub__(self, other: Any) -> ExactSum:
        difference: ExactSum = -self + other
        return difference

    def __float__(self) -> float:
        """The nearest double, with ties to even."""
        return self._sum.rounded()

    def as_integer_ratio(self) -> tuple[int, int]:
        """The true value in lowest terms. As for a float, it must be finite.

        >>> sumac.ExactSum([0.5, 0.25]).as_integer_ratio()
        (3, 4)
        """
        _, plus, minus, units = self.__getstate__()
        if plus or minus:
            return float(self).as_integer_ratio()
        zeros = min((units & -units).bit_length() - 1, _UNIT_BITS) if units != 0 else _UNIT_BITS
        return units >> zeros, 1 << (_UNIT_BITS - zeros)

    def __eq__(self, other: object) -> bool:
        """Whether both are the same number, the same infinity, or NaN."""
        if not isinstance(other, ExactSum | int | float):
            return NotImplemented
        return self.__getstate__() == ExactSum(other).__getstate__()

    def __bool__(self) -> bool:
        # No sum but zero is nearer to it than the least double.
        return float(self) != 0

    def __repr__(self) -> str:
        return f"<sumac.ExactSum of about {float(self)!r}>"

    def __getstate__(self) -> tuple[int, bool, bool, int]:
        plus, minus, digits = self._sum.digits()
        units = 0 if plus or minus else sum(digit << (k * DIGIT_BITS) for k, digit in enumerate(digits) if digit)
        return _FORMAT, plus, minus, units

    def __setstate__(self, state: tuple[int, bool, bool, int]) -> None:
        if state[0] != _FORMAT:
            raise ValueError(f"sumac.ExactSum: the pickle has format {state[0]}, and this release reads {_FORMAT}")
        self._sum = _from_units(*state[1:])
