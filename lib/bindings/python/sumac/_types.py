"""Element types, which go by NumPy's names whatever the library, and NumPy's rules for them."""

from functools import cache
from typing import Any

import numpy as np

BOOLEAN, INTEGER, REAL, COMPLEX = range(4)

KINDS = {
    "bool": BOOLEAN,
    **{f"{sign}int{bits}": INTEGER for sign in ("", "u") for bits in (8, 16, 32, 64)},
    **dict.fromkeys(("bfloat16", "float16", "float32", "float64"), REAL),
    **dict.fromkeys(("complex64", "complex128"), COMPLEX),
}

PARTS = {"complex64": "float32", "complex128": "float64"}

# The types of a sum and of a mean.
SUMS = {name: name if kind >= REAL else "uint64" if name[0] == "u" else "int64" for name, kind in KINDS.items()}
MEANS = {name: name if kind >= REAL else "float64" for name, kind in KINDS.items()}

# NumPy has no bfloat16 of its own, so the host holds its bits.
ON_HOST = {name: np.dtype("uint16" if name == "bfloat16" else name) for name in KINDS}


def type_name(call: str, dtype: Any) -> str:
    """The name of a type that a caller gave, as NumPy or PyTorch spells it."""
    name = str(dtype).removeprefix("torch.")
    if name not in KINDS:
        name = np.dtype(dtype).name
    if name not in KINDS:
        raise TypeError(f"sumac.{call}: the type {name} is not supported")
    return name


@cache
def promoted(a: str, b: str) -> str:
    """The type of a product."""
    if a == b or (a == "bfloat16" and b in ("bool", "int8", "uint8")):
        return a
    if b == "bfloat16":
        return promoted(b, a)
    return np.result_type(*("float32" if name == "bfloat16" else name for name in (a, b))).name


@cache
def computed_type(call: str, terms: str, result: str) -> str:
    """The type that the library gives a sum of `terms`, from which the host makes a `result` if the two differ."""
    if KINDS[result] < KINDS[terms]:
        raise TypeError(f"sumac.{call}: terms of {terms} cannot give a result of {result}; convert them first")
    if KINDS[result] < REAL:
        return SUMS[result]
    return result if KINDS[terms] == COMPLEX else PARTS.get(result, result)
