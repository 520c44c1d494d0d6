"""An item of the runtime's read-only data, before it is printed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Constant:
    type: Literal["uint8_t", "limb", "fe", "sc", "affine", "point"]  # its C type, less the prefix
    meaning: str
    # Called only if the build uses the item. A point of type affine is two values, and one of type point three.
    values: Callable[[], Sequence[int]]
    array: bool = False
    is_table: bool = False  # of points, which a scan reads in whole cache lines

    @staticmethod
    def bytes(meaning: str, value: Callable[[], Sequence[int]]) -> "Constant":
        return Constant("uint8_t", meaning, value, array=True)

    @staticmethod
    def element(meaning: str, value: Callable[[], int]) -> "Constant":
        return Constant("fe", meaning, lambda: [value()])

    @staticmethod
    def scalar(meaning: str, value: int) -> "Constant":
        return Constant("sc", meaning, lambda: [value])
