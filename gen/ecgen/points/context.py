"""What the planner of points knows of a build."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from ecgen.ir.layout import Layout
from ecgen.model.core import Core
from ecgen.model.description import Description
from ecgen.model.option import Options

# Given the stems of source files, macros and a formula's name: how often it calls each field routine.
CountCalls = Callable[[tuple[str, ...], Mapping[str, int], str], Mapping[str, int]]


@dataclass(frozen=True)
class RuntimeContext:
    description: Description
    core: Core
    options: Options
    word_bits: int
    fe: Layout
    sc: Layout | None  # None when `field` is the only part
    costs: Mapping[str, int]  # estimated cycles of fe_mul, fe_sqr, fe_add and fe_inv
    count_calls: CountCalls
    pairs_formulas: bool = False  # the target runs a formula on two sets of registers at once
    joins_products: bool = False  # a difference of two products is quicker with one reduction
