"""The 68000, the 8051 and the AVR, under simulators that also count cycles."""

import re
import subprocess

import machine68k

from ecgen.lab.boards.mcs51 import S51
from ecgen.lab.boards.simavr import ATMEGA2560, Simulator, read_image
from ecgen_verify.machine import link_8051
from ecgen_verify.machine.effects import Space
from ecgen_verify.machine.image import Image
from ecgen_verify.machine.isa import avr, m68k
from verify.machine.benches.base import Bench, Sample, State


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
