"""The core profiles, by target name. The smallest machines come last."""

import os

from ecgen.model.core import Core
from ecgen.model.cores import aarch64, arm, avr, c, m68k, mcs51, riscv, x86_64

CORES: dict[str, Core] = {
    core.name: core
    for module in (c, x86_64, aarch64, arm, riscv, avr, mcs51, m68k)
    for core in module.CORES
    if core.ready or os.environ.get("ECGEN_DRAFTS")
}
