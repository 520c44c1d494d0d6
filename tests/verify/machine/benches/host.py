"""x86-64, on this CPU."""

import struct
import subprocess

from ecgen_verify.machine.image import Image
from ecgen_verify.machine.isa import x86
from ecgen_verify.machine.isa.x86_operands import GENERAL, lanes
from verify.machine.benches.base import Bench, Sample, State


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
