"""A point formula: calls of kernels on the members of one state, which a target may fuse into a single routine."""

from dataclasses import dataclass

from ecgen.ir.routine import Kernel
from ecgen.ir.values import Buffer


@dataclass(frozen=True)
class Member:
    name: str  # as the C names it: p.x, t[0]
    offset: int  # words into the state


@dataclass(frozen=True)
class KernelCall:
    kernel: Kernel
    arguments: tuple[Member, ...]


@dataclass(frozen=True)
class Formula:
    name: str  # of the C function, less the prefix
    state: Buffer
    calls: tuple[KernelCall, ...]

    @property
    def is_twice(self) -> bool:
        """The second half of the calls repeats the first, on a second set of registers."""
        return self.state.type == "pair"


@dataclass(frozen=True)
class Fused:
    """One routine that leaves in the state exactly the words that the formula's calls do."""

    name: str
    formula: Formula
    needs: int  # the CPU features without which its caller must not choose it
    code: object  # whatever the target needs
