"""ARM, AArch64 and RISC-V, under Unicorn."""

import re

import unicorn
from unicorn import arm64_const, arm_const, riscv_const

from ecgen.model.cores import CORES
from ecgen_verify.machine.image import Image
from ecgen_verify.machine.isa import aarch64, arm, riscv
from verify.machine.benches.base import Bench, Sample, State


def _loaded(bench: Bench, core: unicorn.Uc) -> unicorn.Uc:
    """It stops at the end of any sample."""
    core.mem_map(0, 1 << 20)
    for section in bench.image.sections:
        core.mem_write(section.address, section.data)
    core.ctl_exits_enabled(True)
    core.ctl_set_exits([address & ~1 for sample in bench.samples for address in (sample.end, sample.target)])
    return core


class ArmBench(Bench):
    def build(self, listed: list[tuple[str, bool]]) -> Image:
        lines = [".syntax unified; .bss; .balign 8; window: .space 192; .text; .globl _start; _start:"]
        for number, (text, thumb) in enumerate(listed):
            lines.append(f"{'.thumb' if thumb else '.arm'}; .balign 4; {'nop;' * (number % 2)} start_{number}: {text}")
            lines.append(f"end_{number}: nop; nop; 1: target_{number}: nop; .balign 4; 2: .word 0x89abcdef, {number}")
        floating = ["-mfpu=fpv4-sp-d16", "-mfloat-abi=softfp"] if self.isa.name == "armv7e-m" else []
        return self.link("\n".join(lines) + "\n", *floating)

    def varied(self, sample: Sample) -> list[str]:
        return [*arm.GENERAL, *arm.FLAGS, *(arm.FLOATING if sample.text[0] == "v" else ())]

    def pointers(self, sample: Sample) -> tuple[dict[str, int], dict[int, bytes]]:
        window = self.windows[0][1]
        fixed = {"r5": 8, "r6": window + 48, "sp": window + 128, "r7": sample.target}
        return fixed, {128: sample.target.to_bytes(4, "little")}

    def execute(self, trials: list[tuple[Sample, State]]) -> list[State]:
        model = getattr(arm_const, f"UC_CPU_ARM_{CORES[self.name].chip.unicorn_cpu}")
        core = _loaded(self, unicorn.Uc(unicorn.UC_ARCH_ARM, unicorn.UC_MODE_ARM, model))
        numbers = {name: getattr(arm_const, f"UC_ARM_REG_{name.upper()}") for name in (*arm.GENERAL, *arm.FLOATING)}
        _, window, size = self.windows[0]
        results = []
        for _, state in trials:
            names = [name for name in state.registers if name in numbers]
            core.reg_write(
                arm_const.UC_ARM_REG_APSR_NZCV,
                sum(state.registers[flag] << 31 - place for place, flag in enumerate(arm.FLAGS)),
            )
            for name in names:
                core.reg_write(numbers[name], state.registers[name])
            core.mem_write(window, state.memory[0])
            core.emu_start(state.pc, 0)
            status = core.reg_read(arm_const.UC_ARM_REG_CPSR)
            registers = {name: core.reg_read(numbers[name]) for name in names}
            registers |= {flag: status >> 31 - place & 1 for place, flag in enumerate(arm.FLAGS)}
            pc = core.reg_read(arm_const.UC_ARM_REG_PC) | status >> 5 & 1
            results.append(State(registers, [bytes(core.mem_read(window, size))], pc))
        return results


class RiscVBench(Bench):
    def build(self, listed: list[tuple[str, bool]]) -> Image:
        lines = [".option norelax; .bss; .balign 8; window: .space 192; .text; .globl _start; _start:"]
        for number, (text, _) in enumerate(listed):
            lines += [f"start_{number}: {text}", f"end_{number}: nop; nop; 1: target_{number}: nop"]
        return self.link("\n".join(lines) + "\n")

    def pointers(self, sample: Sample) -> tuple[dict[str, int], dict[int, bytes]]:
        window = self.windows[0][1]
        return {"s0": window + 48, "sp": window + 128, "t1": sample.target, "ra": sample.target}, {}

    def execute(self, trials: list[tuple[Sample, State]]) -> list[State]:
        model = riscv_const.UC_CPU_RISCV32_SIFIVE_E31
        core = _loaded(self, unicorn.Uc(unicorn.UC_ARCH_RISCV, unicorn.UC_MODE_RISCV32, model))
        numbers = [getattr(riscv_const, f"UC_RISCV_REG_{name.upper()}") for name in riscv.GENERAL]
        _, window, size = self.windows[0]
        results = []
        for _, state in trials:
            core.reg_write_batch(list(zip(numbers, map(state.registers.get, riscv.GENERAL), strict=True)))
            core.mem_write(window, state.memory[0])
            core.emu_start(state.pc, 0)
            registers = dict(zip(riscv.GENERAL, core.reg_read_batch(numbers), strict=True))
            pc = core.reg_read(riscv_const.UC_RISCV_REG_PC)
            results.append(State(registers, [bytes(core.mem_read(window, size))], pc))
        return results


class Aarch64Bench(Bench):
    word_bytes = 8

    def build(self, listed: list[tuple[str, bool]]) -> Image:
        lines = [".arch_extension aes; .bss; .balign 16; window: .space 192; .text; .globl _start; _start:"]
        for number, (text, _) in enumerate(listed):
            lines.append(f"start_{number}: {text}")
            lines.append(f"end_{number}: nop; 1: target_{number}: nop; 2: .quad 0x89abcdef00000000 + {number}")
        return self.link("\n".join(lines) + "\n", *self.target.link_flags)

    def varied(self, sample: Sample) -> list[str]:
        has_vectors = re.search(r"\b[vqds]\d", sample.text)
        return [*aarch64.GENERAL, *aarch64.FLAGS, *(aarch64.LANES if has_vectors else ())]

    def pointers(self, sample: Sample) -> tuple[dict[str, int], dict[int, bytes]]:
        window = self.windows[0][1]
        return {"x5": 8, "x6": window + 48, "sp": window + 128, "x7": sample.target, "x30": sample.target}, {}

    def execute(self, trials: list[tuple[Sample, State]]) -> list[State]:
        core = _loaded(self, unicorn.Uc(unicorn.UC_ARCH_ARM64, unicorn.UC_MODE_ARM))
        general = [getattr(arm64_const, f"UC_ARM64_REG_{name.upper()}") for name in aarch64.GENERAL]
        lanes_of = {arm64_const.UC_ARM64_REG_Q0 + n: aarch64.LANES[2 * n : 2 * n + 2] for n in range(32)}
        _, window, size = self.windows[0]
        results = []
        for _, state in trials:
            given, vectors = state.registers, lanes_of if aarch64.LANES[0] in state.registers else {}
            core.reg_write_batch(list(zip(general, map(given.get, aarch64.GENERAL), strict=True)))
            status = sum(given[flag] << (31 - place) for place, flag in enumerate(aarch64.FLAGS))
            core.reg_write(arm64_const.UC_ARM64_REG_NZCV, status)
            for vector, (low, high) in vectors.items():
                core.reg_write(vector, given[low] | (given[high] << 64))
            core.mem_write(window, state.memory[0])
            core.emu_start(state.pc, 0)
            registers = dict(zip(aarch64.GENERAL, core.reg_read_batch(general), strict=True))
            status = core.reg_read(arm64_const.UC_ARM64_REG_NZCV)
            registers |= {flag: (status >> (31 - place)) & 1 for place, flag in enumerate(aarch64.FLAGS)}
            for vector, (low, high) in vectors.items():
                registers[high], registers[low] = divmod(core.reg_read(vector), 1 << 64)
            pc = core.reg_read(arm64_const.UC_ARM64_REG_PC)
            results.append(State(registers, [bytes(core.mem_read(window, size))], pc))
        return results
