"""Each target's core, calling convention and usual tools."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache

from ecgen_verify.machine.conventions import Aapcs, Aapcs64, AvrGcc, Convention, Gcc68000, Ilp32, SdccLarge, SystemV
from ecgen_verify.machine.cores import CORES, Core
from ecgen_verify.machine.isa.aarch64 import Aarch64
from ecgen_verify.machine.isa.arm import Arm
from ecgen_verify.machine.isa.avr import Avr
from ecgen_verify.machine.isa.base import InstructionSet
from ecgen_verify.machine.isa.m68k import M68k
from ecgen_verify.machine.isa.mcs51 import Mcs51
from ecgen_verify.machine.isa.riscv import RiscV
from ecgen_verify.machine.isa.x86 import X86
from ecgen_verify.machine.program import Translator

# But for ARM's, which depend on the core and on options.
_INSTRUCTION_SETS: dict[str, Callable[[], InstructionSet]] = {
    "x86-64": X86,
    "rv32imc": RiscV,
    "68000": M68k,
    "8051": Mcs51,
}
_CONVENTIONS: dict[str, Callable[[], Convention]] = {
    "x86-64": SystemV,
    "aarch64": Aapcs64,
    "rv32imc": Ilp32,
    "68000": Gcc68000,
    "8051": SdccLarge,
    "avr": AvrGcc,
}
# The other instruction sets that hold all of this one.
_SUPERSETS = {"armv6-m": ("armv7-m", "armv7e-m"), "armv7-m": ("armv7e-m",)}


@cache
def translator(core: Core) -> Translator:
    if core.isa.startswith("arm"):
        return Translator(Arm(core.isa, core.multiplier))
    if core.isa == "aarch64":
        return Translator(Aarch64(core.multiplier))
    if core.isa == "avr":
        return Translator(Avr(return_bytes=3 if "__AVR_3_BYTE_PC__" in core.macros else 2))
    return Translator(_INSTRUCTION_SETS[core.isa]())


@dataclass(frozen=True)
class Target:
    core: Core
    compiler: str
    flags: tuple[str, ...]  # those that code for the core needs
    cache: str = "yes"  # the option's default
    clang_flags: tuple[str, ...] = ()  # that make clang a compiler for it
    link_flags: tuple[str, ...] = ()

    @property
    def isa(self) -> str:
        return self.core.isa

    @property
    def assembly(self) -> str:
        return "*.asm" if self.isa == "8051" else "*.S"

    def runs_on(self, core: Core) -> bool:
        return core.isa in (self.isa, *_SUPERSETS.get(self.isa, ()))

    def convention(self, options: Mapping[str, str]) -> Convention:
        if self.isa.startswith("arm"):
            return Aapcs(has_arm_state=self.isa == "armv4t", reserves_r9=options.get("reserve_r9") == "yes")
        return _CONVENTIONS[self.isa]()


def _arm(core: str, *flags: str, cache: str = "yes") -> Target:
    return Target(CORES[core], "arm-none-eabi-gcc", flags, cache, ("--target=arm-none-eabi",))


_ALIGNED_68000 = ("-m68000", "-fno-store-merging", "-fno-expensive-optimizations")
TARGETS = {
    "x86-64": Target(CORES["x86-64"], "cc", ()),
    "aarch64": Target(
        CORES["AArch64"],
        "aarch64-linux-gnu-gcc",
        (),
        clang_flags=("--target=aarch64-linux-gnu",),
        # Or the linker would move some instructions into stubs, to get round two errata of the Cortex-A53.
        link_flags=("-mno-fix-cortex-a53-835769", "-mno-fix-cortex-a53-843419"),
    ),
    "arm7": _arm("ARM7TDMI", "-mcpu=arm7tdmi", "-marm", cache="no"),
    "arm9": _arm("ARM9TDMI", "-mcpu=arm9tdmi", "-marm"),
    "cortex-m4": _arm("Cortex-M4", "-mcpu=cortex-m4", "-mthumb"),
    "cortex-m0": _arm("Cortex-M0", "-mcpu=cortex-m0", "-mthumb"),
    "cortex-m33": _arm("Cortex-M33", "-mcpu=cortex-m33", "-mthumb"),
    "cortex-m3": _arm("Cortex-M3", "-mcpu=cortex-m3", "-mthumb"),
    "rv32": Target(
        CORES["RV32"],
        "riscv64-unknown-elf-gcc",
        ("-march=rv32imc", "-mabi=ilp32"),
        clang_flags=("--target=riscv32-unknown-elf",),
        link_flags=("-Wl,--no-relax",),  # or the linker would shorten instructions, and address data through gp
    ),
    "m68k": Target(CORES["68000"], "m68k-linux-gnu-gcc", _ALIGNED_68000, cache="no"),
    "avr": Target(CORES["ATmega256x"], "avr-gcc", ("-mmcu=atmega2560",), cache="no"),
    "mcs51": Target(CORES["8051"], "sdcc", ("-mmcs51", "--model-large"), cache="no"),
}


def usual_tools(core: Core, command: Sequence[str] = ()) -> Target:
    """Those of the core's own target, or else of one with its instructions. `command` is the user's."""
    if core.isa == "avr":  # each chip has its own helpers, and most reach only the first 64 KB of flash
        chip = [word for word in command if word.startswith("-mmcu=")][-1:]
        low = ("-Wl,-Ttext=0x100",) if core is CORES["ATmega"] else ()
        return replace(TARGETS["avr"], flags=tuple(chip), link_flags=low)
    alike = [target for target in TARGETS.values() if target.isa == core.isa]
    return next((target for target in alike if target.core is core), alike[0])
