"""What every bench does: it assembles the samples, and draws states to run them from."""

import random
from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path

from ecgen_verify.machine.assembly import ELF_LINK
from ecgen_verify.machine.effects import Space
from ecgen_verify.machine.image import Image, read_elf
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
