"""Real execution of single instructions."""

from verify.machine.benches.base import Bench
from verify.machine.benches.emulated import Aarch64Bench, ArmBench, RiscVBench
from verify.machine.benches.host import HostBench
from verify.machine.benches.simulated import MusashiBench, S51Bench, SimavrBench

BENCHES: dict[str, type[Bench]] = {
    "x86-64": HostBench,
    "aarch64": Aarch64Bench,
    "arm7": ArmBench,
    "cortex-m0": ArmBench,
    "cortex-m4": ArmBench,
    "cortex-m33": ArmBench,
    "cortex-m3": ArmBench,
    "rv32": RiscVBench,
    "m68k": MusashiBench,
    "avr": SimavrBench,
    "mcs51": S51Bench,
}
