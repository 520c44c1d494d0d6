"""The choices that are made by trying them: each kernel is compiled under a few plans, and the cheapest wins."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Plan:
    small: bool  # bytes matter more than cycles
    width: int = 4  # words of one factor that stay in registers while the other streams past
    interleave: bool = False  # whether a column is reduced as soon as it is complete, or after all products
    early_stores: bool = False
    extra_registers: int = 0  # saved and restored only so that loads can be gathered
    subtract_early: bool = False  # Montgomery's last subtraction is done within its sum, and then perhaps taken back
    select: bool = False  # a conditional subtraction keeps both values and picks one, and does not add back
