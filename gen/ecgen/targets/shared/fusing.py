"""What a target supplies if it can compile a whole point formula into one routine."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from ecgen.ir.formula import Formula, Fused
from ecgen.ir.routine import Kernel
from ecgen.targets.base import Compiled, SourceFile

FUSED_HEADER = "ecgen_fused.h"


class Fusing(ABC):
    @abstractmethod
    def fuse(self, formula: Formula) -> list[Fused]:
        """Best first; none where fusing would not pay."""

    @abstractmethod
    def fused_cycles(self, kernel: Kernel, product: Kernel) -> int | None:
        """A kernel's share of a fused formula; None if formulas over this field's `product` are not fused."""

    def pairs_formulas(self, product: Kernel) -> bool:
        """Whether, over this field, a formula that runs twice takes little longer than one."""
        return False

    @abstractmethod
    def package_fused(self, kernels: Sequence[Compiled], routines: Sequence[Fused]) -> list[SourceFile]:
        """In place of `package`: all the code, and FUSED_HEADER, whose macros send a formula's callers to the best
        routine that the CPU can run."""
