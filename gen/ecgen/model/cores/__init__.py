"""The core profiles, by target name. The smallest machines come last."""

from ecgen.model.core import Core
from ecgen.model.cores import aarch64, arm, avr, c, m68k, mcs51, riscv, x86_64

_MODULES = (c, x86_64, aarch64, arm, riscv, avr, mcs51, m68k)
CORES: dict[str, Core] = {core.name: core for module in _MODULES for core in module.CORES}
