"""The cores whose timing the prover models. Two cores may run the same instructions, and leak differently."""

import platform
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto

from ecgen_verify.machine.errors import CannotJudge


class Multiplier(Enum):
    """Which of an ARM core's multiplies stop early."""

    FIXED = auto()  # none
    SECOND_FACTOR = auto()  # all, by the length of their second factor
    LONG = auto()  # those with a result of 64 bits, by any operand
    SHORT_FACTORS = auto()  # on AArch64, those of 64 bits, if a factor fits 32


@dataclass(frozen=True)
class Core:
    name: str
    isa: str  # empty for a machine whose code only valgrind can run
    rules: str  # what is assumed of its timing, besides that a branch and an address can leak
    macros: tuple[str, ...] = ()  # a compiler for this core's architecture defines them all
    cpus: tuple[str, ...] = ()  # its names after -mcpu=, where that architecture has other cores too
    multiplier: Multiplier = Multiplier.FIXED
    unstated: str = ""  # why the rules are a belief, where no manual states them


_EARLY = "a multiply stops early when its second factor is short; other instructions take one time for all operands"
_BUT_DIVISION = "all but division takes one time for all operands"
_BUT_SKIPS = "a skip leaks as a branch does; every other instruction takes one time for all operands"
_M33 = Core(
    "Cortex-M33",
    "armv7e-m",
    f"it is assumed that {_BUT_DIVISION}",
    ("__ARM_ARCH_8M_MAIN__", "__ARM_FEATURE_DSP"),
    ("cortex-m33",),
    unstated="Arm publishes no instruction timings for this core, those of its long multiplies included",
)
_LARGE_AARCH64 = (
    "generic",
    *(f"cortex-{name}" for name in ("a57", "a72", "a73", "a75", "a76", "a77", "a78", "x1")),
    *(f"neoverse-{name}" for name in ("n1", "n2", "v1", "v2")),
)
CORES = {
    core.name: core
    for core in (
        Core(
            "x86-64",
            "x86-64",
            f"{_BUT_DIVISION}, as Intel documents for its data-independent timing mode",
            ("__x86_64__",),
        ),
        Core(
            "AArch64",
            "aarch64",
            f"it is assumed that {_BUT_DIVISION}",
            ("__aarch64__",),
            _LARGE_AARCH64,
            unstated="Only ARMv8.4's DIT promises that, and the code does not set it. It is false on the Cortex-A53 "
            "and A55, whose multiply ends early for short factors: give -mcpu=cortex-a53 to see where",
        ),
        Core(
            "Cortex-A53",
            "aarch64",
            "a 64-bit multiply ends early if a factor fits 32 bits; other instructions but division take one time",
            ("__aarch64__",),
            ("cortex-a53", "cortex-a55"),
            Multiplier.SHORT_FACTORS,
        ),
        Core(
            "ARM7TDMI",
            "armv4t",
            _EARLY,
            ("__ARM_ARCH_4T__",),
            ("arm7tdmi", "arm7tdmi-s", "arm710t", "arm720t", "arm740t"),
            Multiplier.SECOND_FACTOR,
        ),
        Core(
            "ARM9TDMI",
            "armv4t",
            _EARLY,
            ("__ARM_ARCH_4T__",),
            ("arm9", "arm9tdmi", "arm920", "arm920t", "arm922t", "arm940t", "ep9312"),
            Multiplier.SECOND_FACTOR,
        ),
        Core(
            "Cortex-M0",
            "armv6-m",
            "every instruction takes one time for all operands, with either multiplier",
            ("__ARM_ARCH_6M__",),
            ("cortex-m0", "cortex-m0plus", "cortex-m0.small-multiply", "cortex-m0plus.small-multiply"),
        ),
        Core(
            "Cortex-M3",
            "armv7-m",
            "UMULL, UMLAL, SMULL, SMLAL and division stop early; other instructions take one time for all operands",
            ("__ARM_ARCH_7M__",),
            ("cortex-m3",),
            Multiplier.LONG,
        ),
        Core("Cortex-M4", "armv7e-m", _BUT_DIVISION, ("__ARM_ARCH_7EM__",), ("cortex-m4",)),
        _M33,
        replace(_M33, name="Cortex-M33 without DSP", isa="armv7-m", macros=("__ARM_ARCH_8M_MAIN__",)),
        Core(
            "RV32",
            "rv32imc",
            f"it is assumed that {_BUT_DIVISION}, as the extension Zkt promises",
            ("__riscv",),
            ("generic-rv32", "sifive-e31"),
            unstated="RV32IM fixes no instruction's time, and some cores' multipliers stop early: "
            "Ibex's slow one, and many of Rocket's. See your core's manual",
        ),
        Core(
            "68000",
            "68000",
            "a multiply's time follows the bits of its source, and only a routine's total is observed; "
            "division, Scc and a shift by a variable count leak",
            ("__mc68000__",),
            ("68000",),
        ),
        Core("8051", "8051", "every instruction takes one time for all operands", ("__SDCC_mcs51",)),
        Core("ATmega256x", "avr", _BUT_SKIPS, ("__AVR_HAVE_MUL__", "__AVR_3_BYTE_PC__")),
        Core("ATmega", "avr", _BUT_SKIPS, ("__AVR_HAVE_MUL__", "__AVR_2_BYTE_PC__")),
    )
}

# A compiler for one of these also defines __mc68000__.
_LATER_68K = ("__mcoldfire__", "__mcpu32__", *(f"__mc680{tens}0__" for tens in "12346"))
# What a compiler defines for a host, by the host's name for itself.
_HOSTS = {"x86_64": "__i386__", "ppc64le": "__powerpc64__", "s390x": "__s390x__"}


def _is_unmodelled_variant(macros: Mapping[str, str]) -> bool:
    """Whether the compiler has the macros of a modelled core, but another byte order, word, ABI or generation."""
    if "__riscv" in macros:
        is_big_endian = macros.get("__BYTE_ORDER__") == "__ORDER_BIG_ENDIAN__"
        return macros.get("__riscv_xlen") != "32" or "__riscv_32e" in macros or is_big_endian
    if "__x86_64__" in macros or "__aarch64__" in macros:
        return "__ILP32__" in macros or "__AARCH64EB__" in macros
    return any(name in macros for name in ("__ARMEB__", "__ARM_FEATURE_MVE", "__AVR_XMEGA__", *_LATER_68K))


def core_of(command: Sequence[str], macros: Mapping[str, str]) -> Core:
    """The core that a compiler's command selects. Where it names only an architecture, the first core of that."""
    named = [word.removeprefix("-mcpu=").partition("+")[0].lower() for word in command if word.startswith("-mcpu=")]
    for core in () if _is_unmodelled_variant(macros) else CORES.values():
        if macros.keys() >= set(core.macros) and (not named or not core.cpus or named[-1] in core.cpus):
            return core
    if _HOSTS.get(platform.machine()) in macros and not named:
        return Core("this host", "", "no instruction's time depends on its operands; the prover has no model of it")
    raise CannotJudge(
        f"`{' '.join(command)}` compiles for a core, byte order or ABI that the prover does not model, "
        f"so it cannot judge that code. It models {', '.join(CORES)}"
    )
