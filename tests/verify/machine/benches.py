"""Real execution of single instructions: on this CPU, Unicorn, Musashi and s51."""

import random
import re
import struct
import subprocess
from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path

import machine68k
import unicorn
from unicorn import arm64_const, arm_const, riscv_const

from ecgen.lab.boards.mcs51 import S51
from ecgen.lab.boards.simavr import ATMEGA2560, Simulator, read_image
from ecgen.model.cores import CORES
from ecgen_verify.machine import link_8051
from ecgen_verify.machine.assembly import ELF_LINK
from ecgen_verify.machine.effects import Space
from ecgen_verify.machine.image import Image, read_elf
from ecgen_verify.machine.isa import aarch64, arm, avr, m68k, riscv, x86
from ecgen_verify.machine.isa.x86_operands import GENERAL, lanes
from ecgen_verify.machine.targets import TARGETS, translator
from ecgen_verify.machine.tools import run
from verify.machine.instruction_samples import samples


@dataclass(frozen=True)
class Sample:
    text: str
    start: int
    end: int
    target: int  # of `1f`


@dataclass
class State:
    registers: dict[str, int]
    memory: list[bytes]  # of each window
    pc: int
    cycles: int = 0


def edge_value(generator: random.Random, width: int) -> int:
    top = 1 << width - 1
    edges = (0, 1, -1, -1, -2, top, top - 1, top + 1, (1 << width // 2) - 1, -1 << width // 2, generator.randrange(70))
    return (generator.choice(edges) if width > 1 and generator.random() < 0.7 else generator.getrandbits(width)) % (
        2 * top
    )


class Bench(ABC):
    windows: list[tuple[Space, int, int]]  # the memory that samples use
    word_bytes = 4

    def __init__(self, target: str, directory: Path) -> None:
        self.name, self.target, self.directory = target, TARGETS[target], directory
        self.translator = translator(self.target.core)
        self.isa = self.translator.isa
        listed = samples(self.target.isa)
        self.image = self.build(listed)
        self.samples = [
            Sample(text, *(self.image.addresses[f"{label}_{number}"] | thumb for label in ("start", "end", "target")))
            for number, (text, thumb) in enumerate(listed)
        ]

    @abstractmethod
    def build(self, listed: list[tuple[str, bool]]) -> Image: ...

    @abstractmethod
    def pointers(self, sample: Sample) -> tuple[dict[str, int], dict[int, bytes]]:
        """The registers that are the same in every trial, and likewise bytes of the first window."""

    @abstractmethod
    def execute(self, trials: list[tuple[Sample, State]]) -> list[State]: ...

    def varied(self, sample: Sample) -> list[str]:
        return list(self.isa.registers.widths)

    def trial(self, sample: Sample, generator: random.Random, pool: dict[int, list[int]]) -> State:
        """`pool` holds edge values by width. Few are drawn for a trial, so that operands are often equal."""
        widths, (fixed, stored) = self.isa.registers.widths, self.pointers(sample)
        drawn = {width: generator.choices(values, k=6) for width, values in pool.items()}
        registers = {name: generator.choice(drawn[widths[name]]) for name in self.varied(sample)} | fixed
        words = [
            word.to_bytes(self.word_bytes, "big" if self.isa.big_endian else "little")
            for word in drawn[8 * self.word_bytes]
        ]
        memory = [bytearray(b"".join(generator.choices(words, k=size // self.word_bytes))) for *_, size in self.windows]
        for offset, data in stored.items():
            memory[0][offset : offset + len(data)] = data
        return State(registers, [bytes(window) for window in memory], sample.start)

    def link(self, text: str, *flags: str, link: tuple[str, ...] = ELF_LINK) -> Image:
        (self.directory / "samples.s").write_text(text)
        run([self.target.compiler, *self.target.flags, *flags, *link, "samples.s", "-o", "samples"], self.directory)
        image = read_elf(self.directory / "samples")
        self.windows = [(Space.MAIN, image.addresses["window"], 192)]
        return image


class HostBench(Bench):
    """A process reads a state, jumps to the sample, and writes the state back."""

    word_bytes = 8
    _FLAG_BITS = dict(zip(x86.FLAGS, (0, 6, 7, 11), strict=True))
    _NAMES = (*GENERAL, *(lane for number in range(16) for lane in lanes(number)))
    _LAYOUT = struct.Struct("<192s80Q2Q")

    def build(self, listed: list[tuple[str, bool]]) -> Image:
        def transfer(call: int) -> str:
            return f"mov eax,{call}; mov edi,{call}; lea rsi,[rip+window]; mov edx,{self._LAYOUT.size}; syscall"

        places = [("mov", name, f"[rip+window+{192 + 8 * number}]") for number, name in enumerate(GENERAL)]
        places += [("vmovdqu", f"ymm{number}", f"[rip+window+{320 + 32 * number}]") for number in range(16)]
        lines = [
            ".intel_syntax noprefix; .bss; .balign 64; window: .space 832; flags: .space 8; pc: .space 8; .text",
            f".globl _start; _start: {transfer(0)}; test eax,eax; jnz 1f; mov eax,60; xor edi,edi; syscall",
            "1: lea rsp,[rip+flags]; popfq",
            *(f"{move} {name},{place}" for move, name, place in places),
            "jmp [rip+pc]; done:",
            *(f"{move} {place},{name}" for move, name, place in places),
            f"lea rsp,[rip+pc]; pushfq; {transfer(1)}; jmp _start",
        ]
        for number, (text, _) in enumerate(listed):
            lines.append(f"start_{number}: {text}")
            lines += [
                f"{label}_{number}: mov qword ptr [rip+pc],offset {label}_{number}; jmp done; 1:"
                for label in ("end", "target")
            ]
        return self.link("\n".join(lines) + "\n")

    def varied(self, sample: Sample) -> list[str]:
        return [*(self._NAMES if "mm" in sample.text or "vzero" in sample.text else GENERAL), *x86.FLAGS]

    def pointers(self, sample: Sample) -> tuple[dict[str, int], dict[int, bytes]]:
        window = self.windows[0][1]
        fixed = {"rsi": window + 64, "rdi": window, "r9": 4, "rsp": window + 128, "r10": sample.target, "df": 0}
        return fixed, {128: sample.target.to_bytes(8, "little")}

    def execute(self, trials: list[tuple[Sample, State]]) -> list[State]:
        given = self.directory / "states"
        given.write_bytes(
            b"".join(
                self._LAYOUT.pack(
                    state.memory[0],
                    *(state.registers.get(name, 0) for name in self._NAMES),
                    sum(state.registers[flag] << bit for flag, bit in self._FLAG_BITS.items()),
                    state.pc,
                )
                for _, state in trials
            )
        )
        with given.open("rb") as stream:
            output = subprocess.run([self.directory / "samples"], stdin=stream, capture_output=True, check=True).stdout
        return [
            State(
                dict(zip(self._NAMES, words, strict=True))
                | {flag: flags >> bit & 1 for flag, bit in self._FLAG_BITS.items()}
                | {"df": flags >> 10 & 1},
                [memory],
                pc,
            )
            for memory, *words, flags, pc in self._LAYOUT.iter_unpack(output)
        ]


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


class MusashiBench(Bench):
    def build(self, listed: list[tuple[str, bool]]) -> Image:
        lines = [".bss; .balign 4; window: .space 192; .text; .globl _start; _start:"]
        for number, (text, _) in enumerate(listed):
            lines.append(f"start_{number}: {text}")
            lines.append(f"end_{number}: nop; 1: target_{number}: nop; 2: .long 0x89abcdef, {number}")
        return self.link("\n".join(lines) + "\n", "-Wa,--register-prefix-optional")

    def pointers(self, sample: Sample) -> tuple[dict[str, int], dict[int, bytes]]:
        window = self.windows[0][1]
        fixed = {"a0": window + 32, "a1": window + 64, "sp": window + 128, "a5": sample.target}
        # Word indices have rubbish above them.
        fixed |= {"d6": 0x1234FFFA if "d6.l" not in sample.text else 0xFFFFFFFA, "d7": 0x43210002}
        return fixed, {128: sample.target.to_bytes(4)}

    def execute(self, trials: list[tuple[Sample, State]]) -> list[State]:
        machine = machine68k.Machine(machine68k.CPUType.M68000, 1024)
        cpu, memory = machine.cpu, machine.mem
        for section in self.image.sections:
            memory.w_block(section.address, section.data)
        cpu.pulse_reset()
        machine.execute(1)
        _, window, size = self.windows[0]
        results = []
        for sample, state in trials:
            cpu.w_sr(0x2700 | sum(state.registers[flag] << bit for bit, flag in enumerate(m68k.FLAGS)))
            for number, name in enumerate(m68k.GENERAL):
                cpu.w_reg(number, state.registers[name])
            memory.w_block(window, state.memory[0])
            cpu.w_pc(state.pc)
            cycles = sum(machine.execute(1).cycles for _ in sample.text.split(";"))
            registers = {name: cpu.r_reg(number) for number, name in enumerate(m68k.GENERAL)}
            registers |= {flag: cpu.r_sr() >> bit & 1 for bit, flag in enumerate(m68k.FLAGS)}
            results.append(State(registers, [bytes(memory.r_block(window, size))], cpu.r_pc(), cycles))
        machine.cleanup()
        return results


# Internal RAM from 0 to 0x4f is exchanged with the outside: the window, then PSW, A, B, DPTR, SP, P2 and the PC.
_MCS51_LOOP = """
    .area HOME (CODE)
next:
    mov sp,#0x60
    mov dptr,#0xffff
    lcall get
    jnz more
    mov a,#'s
    movx @dptr,a
more:
    mov r0,#0x57
1$: lcall get
    mov @r0,a
    djnz r0,1$
    lcall get
    push acc
    lcall exchange
    pop 0
    mov psw,0x40
    mov a,0x41
    mov b,0x42
    mov dpl,0x43
    mov dph,0x44
    mov sp,0x45
    mov p2,0x46
    ret
done:
    mov 0x40,psw
    mov 0x41,a
    mov 0x42,b
    mov 0x43,dpl
    mov 0x44,dph
    mov 0x45,sp
    mov 0x46,p2
    mov sp,#0x60
    push 0
    lcall exchange
    mov dptr,#0xffff
    mov r0,#0x57
2$: mov a,@r0
    lcall put
    djnz r0,2$
    pop acc
    lcall put
    ljmp next
exchange:
    mov dptr,#0x7000
    mov r0,#0x50
3$: movx a,@dptr
    xch a,@r0
    movx @dptr,a
    inc dptr
    inc r0
    cjne r0,#0x58,3$
    ret
get:
    mov a,#'r
    movx @dptr,a
    movx a,@dptr
    ret
put:
    push acc
    mov a,#'w
    movx @dptr,a
    pop acc
    movx @dptr,a
    ret
    .area CSEG (CODE)
"""


class S51Bench(Bench):
    word_bytes = 1
    _SPECIAL = ("a", "b", "dpl", "dph", "sp", "p2")
    _STATUS = (("f1", 1), ("ov", 2), ("f0", 5), ("ac", 6), ("c", 7))

    def build(self, listed: list[tuple[str, bool]]) -> Image:
        self.windows = [(Space.INTERNAL, 8, 0x38), (Space.EXTERNAL, 0x7000, 8)]
        lines = [_MCS51_LOOP, "    .ds 0x7ff"]
        for number, (text, _) in enumerate(listed):
            text = re.sub(r"\b1f", f"target_{number}", re.sub(r"\b2f", f"end_{number}", text)).replace("; ", "\n")
            lines += [f"start_{number}:: {text}", f"end_{number}:: mov 0x47,#0", "ljmp done"]
            lines += [f"target_{number}:: mov 0x47,#1", "ljmp done"]
        (self.directory / "samples.asm").write_text("\n".join(lines) + "\n")
        return link_8051.link([link_8051.assemble(self.directory / "samples.asm", self.directory)], self.directory)

    def pointers(self, sample: Sample) -> tuple[dict[str, int], dict[int, bytes]]:
        # The loop enters a sample by returning to it, from above the sample's own stack.
        stack = sample.target.to_bytes(2, "little") + sample.start.to_bytes(2, "little")
        return {"r0": 0x10, "r1": 0x21, "sp": 0x38}, {0x37 - 8: stack}

    def execute(self, trials: list[tuple[Sample, State]]) -> list[State]:
        given = bytearray()
        for _, state in trials:
            registers = state.registers | {"sp": state.registers["sp"] + 2}
            block = bytes(registers[f"r{number}"] for number in range(8)) + state.memory[0]
            block += bytes([sum(registers[flag] << bit for flag, bit in self._STATUS)])
            block += bytes(registers[name] for name in self._SPECIAL) + bytes(9) + state.memory[1]
            given += b"\1" + block[::-1]
        (self.directory / "in.bin").write_bytes(given + b"\0")
        (self.directory / "commands").write_text(f"pc {self.image.addresses['s_HOME'] + 0x23}\nrun\nquit\n")
        interface = "if=xram[0xffff],in=in.bin,out=out.bin"
        command = [S51.command, "-t", "8052", "-b", "-I", interface, "-c", "-", "image.ihx"]
        subprocess.run(
            command, cwd=self.directory, input=b'exec "commands"\n', capture_output=True, check=True, timeout=600
        )
        output, results = (self.directory / "out.bin").read_bytes(), []
        for number, (sample, _) in enumerate(trials):
            block = output[0x58 * number : 0x58 * (number + 1)][::-1]
            registers = {f"r{number}": block[number] for number in range(8)}
            registers |= dict(zip(self._SPECIAL, block[0x41:], strict=False))
            registers |= {flag: block[0x40] >> bit & 1 for flag, bit in self._STATUS}
            results.append(
                State(registers, [block[8:0x40], block[0x50:]], sample.target if block[0x47] else sample.end)
            )
        return results


class SimavrBench(Bench):
    word_bytes = 1
    _TOP, _RAMPZ = 0x2F8, 0x5B

    def build(self, listed: list[tuple[str, bool]]) -> Image:
        lines = ["near: .byte 0x81, 0x7e"]
        for number, (text, _) in enumerate(listed):
            text = re.sub(r"\b1f", f"target_{number}", text).replace("; ", "\n")
            lines += [f"start_{number}: {text}", f"end_{number}: rjmp end_{number}"]
            lines += [f"target_{number}: rjmp target_{number}"]
        lines += [".org 0xffff", ".byte 0x12, 0x34", ".org 0x1ffff", ".byte 0x56, 0x78, 0", "window:"]
        image = self.link("\n".join([*lines, ""]), link=("-nostdlib",))
        self.windows = [(Space.EXTERNAL, 0x2F0, 0x60)]  # the pointers cross a page
        return image

    def varied(self, sample: Sample) -> list[str]:
        return [name for name in self.isa.registers.widths if name not in ("top", "rampz")]

    def pointers(self, sample: Sample) -> tuple[dict[str, int], dict[int, bytes]]:
        pointers = {"r26": 0xFF, "r27": 2, "r28": 0x00, "r29": 3, "r30": 0xFF, "r31": 2, "top": self._TOP}
        if "adiw" in sample.text or "sbiw" in sample.text:
            pointers = {"top": self._TOP}
        return pointers | {"rampz": 1}, {self._TOP - 0x2F0: (sample.target // 2).to_bytes(3)}

    def execute(self, trials: list[tuple[Sample, State]]) -> list[State]:
        results, (_, start, size) = [], self.windows[0]
        with Simulator(ATMEGA2560, read_image(self.directory / "samples")[0]) as chip:
            for sample, state in trials:
                chip.write(0, bytes(state.registers[name] for name in avr.GENERAL))
                chip.write(start, state.memory[0])
                for bit, flag in enumerate(avr.FLAGS):
                    chip.flags[bit] = state.registers[flag]
                chip.data[self._RAMPZ], chip.stack_pointer = state.registers["rampz"], state.registers["top"] - 1
                chip.pc, started = sample.start, chip.cycles
                chip.run(sample.end, sample.target)
                registers = dict(zip(avr.GENERAL, chip.read(0, 32), strict=True))
                registers |= {flag: int(chip.flags[bit] != 0) for bit, flag in enumerate(avr.FLAGS)}
                registers |= {"rampz": chip.data[self._RAMPZ], "top": chip.stack_pointer + 1}
                results.append(State(registers, [chip.read(start, size)], chip.pc, chip.cycles - started))
        return results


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
