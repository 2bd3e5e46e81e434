"""The expressions that describe a fusion, and the call that runs one."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ._arrays import contiguous, take
from ._core import Array, Caller
from ._results import Context, Pending
from ._types import COMPLEX, KINDS, REAL

Operator = Caller.Operator
SumKind = Caller.SumKind

# Numbers, arrays and operators, in postfix order.
Coefficient = tuple[Any, ...]


class Combination:
    """A sum of symbols with coefficients, as `+`, `-`, `*` and `/` make one.

    A coefficient is a number, or an array with one element or one for each member of a batch. An array on the GPU is
    read there, so the host does not wait for it.
    """

    __slots__ = ("_terms",)
    __array_ufunc__ = None  # so that an array on the left leaves the product to this class

    def __init__(self, terms: Iterable[tuple[Coefficient, Symbol]] = ()) -> None:
        self._terms = tuple(terms)

    def _each(self) -> tuple[tuple[Coefficient, Symbol], ...]:
        return self._terms

    def _then(self, *steps: Any) -> Combination:
        return Combination((coefficient + steps, symbol) for coefficient, symbol in self._each())

    def __add__(self, other: Combination) -> Combination:
        return Combination(self._each() + other._each()) if isinstance(other, Combination) else NotImplemented

    def __sub__(self, other: Combination) -> Combination:
        return self + -other if isinstance(other, Combination) else NotImplemented

    def __neg__(self) -> Combination:
        return self._then(Operator.negate)

    def __mul__(self, factor: Any) -> Combination:
        return self._then(factor, Operator.multiply)

    def __rmul__(self, factor: Any) -> Combination:
        return self.__mul__(factor)

    def __truediv__(self, divisor: Any) -> Combination:
        return self._then(divisor, Operator.divide)


class Symbol(Combination):
    """An array as it stands in a fusion, which reads and writes it in place.

    It holds floating-point numbers, and is contiguous or has one axis with a positive stride.
    """

    __slots__ = ("_array", "_is_batch")

    def __init__(self, array: Any) -> None:
        self._array = array
        self._is_batch = False

    def _each(self) -> tuple[tuple[Coefficient, Symbol], ...]:
        return (((1,), self),)

    def __mul__(self, factor: Any) -> Combination:
        return Combination([((factor,), self)])


def batch_of(matrix: Any) -> Symbol:
    """A symbol for the rows of `matrix`, each of which gets its own coefficients and sums."""
    symbol = Symbol(matrix)
    symbol._is_batch = True
    return symbol


@dataclass(frozen=True, eq=False)
class Assignment:
    """One update of a fusion, as `assign` makes it."""

    _target: Symbol
    _value: Any


@dataclass(frozen=True, eq=False)
class Summation:
    """One sum of a fusion, as `dot_of` and its like make it."""

    _kind: SumKind
    _x: Symbol
    _y: Symbol


def assign(target: Symbol, value: Any) -> Assignment:
    """`target[:] = value`, for a combination of symbols, or a coefficient that fills it."""
    return Assignment(target, value)


def sum_of(x: Symbol) -> Summation:
    """The sum of `x`."""
    return Summation(SumKind.sum, x, x)


def norm_squared_of(x: Symbol) -> Summation:
    """The sum of `abs(x)**2`."""
    return Summation(SumKind.norm_squared, x, x)


def dot_of(x: Symbol, y: Symbol) -> Summation:
    """The sum of `conj(x) * y`."""
    return Summation(SumKind.dot, x, y)


def unconjugated_dot_of(x: Symbol, y: Symbol) -> Summation:
    """The sum of `x * y`."""
    return Summation(SumKind.unconjugated_dot, x, y)


def real_dot_of(x: Symbol, y: Symbol) -> Summation:
    """The real part of `dot_of`."""
    return Summation(SumKind.real_dot, x, y)


def _view(symbol: Symbol) -> tuple[Array, bool]:
    if not isinstance(symbol, Symbol):
        raise TypeError(f"sumac.fuse: a target or a sum needs a Symbol, and not a {type(symbol).__name__}")
    array = take(symbol._array)
    if KINDS[array.dtype] < REAL:
        raise TypeError(f"sumac.fuse: a symbol holds {array.dtype}; it must be floating-point")
    if not array.is_native:
        raise ValueError("sumac.fuse: a symbol is unaligned or byte-swapped")
    if symbol._is_batch and array.ndim != 2:
        raise ValueError(f"sumac.fuse: a batch has {array.ndim} axes; it must have 2")
    if not array.is_contiguous:
        ascends = all(stride > 0 or n == 1 for n, stride in zip(array.shape, array.strides, strict=True))
        if not ascends or (array.ndim != 1 and not symbol._is_batch):
            raise ValueError("sumac.fuse: a symbol must be contiguous, or a vector or a batch with positive strides")
    return array, symbol._is_batch


def _step(step: Any) -> Operator | Array | complex:
    if isinstance(step, Operator):
        return step
    if isinstance(step, Combination):
        raise TypeError("sumac.fuse: an update is linear, so it cannot multiply or divide two vectors")
    if isinstance(step, int | float | complex | np.number):
        return complex(step)
    numbers = take(step)
    if numbers.ndim > 1:
        raise ValueError(f"sumac.fuse: a coefficient has {numbers.ndim} axes; it must have 0 or 1")
    return contiguous(numbers, "complex128" if KINDS[numbers.dtype] == COMPLEX else "float64")


def start_fuse(context: Context, updates: Iterable[Assignment], sums: Iterable[Summation]) -> Pending:
    updates, sums = list(updates), list(sums)
    if not all(isinstance(each, Assignment) for each in updates) or not all(isinstance(s, Summation) for s in sums):
        raise TypeError("sumac.fuse: it takes a list of assignments, and then a list of sums")
    if not updates and not sums:
        raise ValueError("sumac.fuse: there are no updates and no sums")
    views: dict[int, tuple[Array, bool]] = {}

    def vector(symbol: Symbol) -> tuple[Array, bool]:
        if id(symbol) not in views:
            views[id(symbol)] = _view(symbol)
        return views[id(symbol)]

    erased_updates = []
    for update in updates:
        target, value = vector(update._target), update._value
        target[0].library.prepare_write("fuse", update._target._array)
        is_linear = isinstance(value, Combination)
        terms = [([_step(each) for each in steps], vector(x)) for steps, x in (value._each() if is_linear else ())]
        erased_updates.append((target, terms, [_step(0 if is_linear else value)]))
    erased_sums = [(each._kind, vector(each._x), vector(each._y)) for each in sums]

    first = next(iter(views.values()))[0]
    members = next(((array.shape[0],) for array, is_batch in views.values() if is_batch), ())
    computed = "complex128" if any(KINDS[array.dtype] == COMPLEX for array, _ in views.values()) else "float64"
    dtype = first.library.representable(computed)
    pending = Pending(context, "fuse", first, (*members, len(sums)), dtype, computed)
    if not sums:
        pending.into, pending.values = None, np.empty(pending.shape, computed)
    pending.call = context.caller.fuse(erased_updates, erased_sums, pending.into)
    return pending
