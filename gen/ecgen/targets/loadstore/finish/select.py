"""Spells out each instruction with its registers."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Generic

from ecgen.targets.loadstore.finish.listing import LineT
from ecgen.targets.loadstore.machine import Machine
from ecgen.targets.loadstore.words import Callee, Instruction, Word


class OutOfReachError(Exception):
    """A store lies too far from its base, and no register is set aside to form the address."""


@dataclass(frozen=True)
class Places:
    registers: Mapping[Word, int]
    offsets: Mapping[Word, int]  # of spilled words in the frame
    parked: Mapping[Word, int]
    spare: int | None  # the register for far addresses


class Selector(ABC, Generic[LineT]):
    """What the abstract methods give must leave a carry flag alone, except at a call or at a loop's end."""

    def __init__(self, machine: Machine, line: type[LineT]) -> None:
        self.machine, self._line = machine, line

    @abstractmethod
    def operation(self, each: Instruction, writes: tuple[int, ...], reads: tuple[int, ...], comment: str) -> LineT:
        """For an instruction with the machine's own mnemonic."""

    @abstractmethod
    def copy(self, to: int, source: int, comment: str = "") -> LineT: ...

    @abstractmethod
    def exchange(self, first: int, second: int) -> list[LineT]:
        """With no third register."""

    @abstractmethod
    def constant(self, to: int, number: int) -> list[LineT]: ...

    @abstractmethod
    def transfer(self, op: str, data: int, base: int, offset: int, comment: str) -> LineT:
        """A `load`, `load_half` or `store` whose offset reaches."""

    @abstractmethod
    def count_down(self, counter: int, label: str) -> list[LineT]:
        """Decrements, and branches to the label unless that leaves zero."""

    # Only a machine whose pointers are ordinary words is asked for these four.

    def address(self, to: int, symbol: str) -> list[LineT]:
        raise NotImplementedError

    def add_base(self, to: int, base: int) -> LineT:
        """to += base."""
        raise NotImplementedError

    def point(self, to: int, base: int, offset: int) -> list[LineT]:
        """to = base + offset, with no third register."""
        raise NotImplementedError

    def call(self, symbol: str, callee: Callee) -> LineT:
        raise NotImplementedError

    def lines(self, instructions: list[Instruction], places: Places) -> list[LineT]:
        lines: list[LineT] = []
        loops: list[int] = []  # the labels of those that are open
        labels, register_of = 0, places.registers.__getitem__
        for each in instructions:
            writes, reads = tuple(map(register_of, each.results)), tuple(map(register_of, each.sources))
            if each.op == "loop":
                labels += 1
                loops.append(labels)
                lines.append(self._line("label", suffix=str(labels), passes=each.passes))
            elif each.op == "again":
                taken = {r for word, r in places.registers.items() if word.anchor is None}
                idle = min(taken.intersection(self.machine.registers).difference(writes), default=None)
                lines += self._shuffle(dict(zip(writes, reads, strict=True)), idle)
                lines += self.count_down(writes[0], f"{loops.pop()}b")
            else:
                lines += self._spell(each, writes, reads, places)
        return lines

    def _spell(self, each: Instruction, writes: tuple[int, ...], reads: tuple[int, ...], places: Places) -> list[LineT]:
        comment = each.comment or ", ".join(word.name for word in each.results if word.name)
        if each.spilled and each.spilled in places.parked:
            parking = places.parked[each.spilled]
            return [self.copy(writes[0], parking, comment) if writes else self.copy(parking, reads[0], comment)]
        if each.spilled:
            op, stack, offset = "load" if writes else "store", self.machine.stack_pointer, places.offsets[each.spilled]
            return self._any_transfer(op, (writes or reads)[0], stack, offset, comment, places.spare)
        match each.op:
            case "entry" | "want":
                return []
            case "note" | "exit":
                return [self._line(each.op, reads=reads, comment=comment)]
            case "call" if callee := each.callee:
                return [*self._arguments(callee, reads), self.call(f"ecgen_{callee.symbol}", callee)]
            case "load" | "load_half" | "store":
                return self._any_transfer(each.op, (writes or reads)[0], reads[-1], each.offset, comment, places.spare)
            case "constant":
                return self.constant(writes[0], each.value)
            case "address":
                return self.address(writes[0], f"ecgen_{each.suffix}")
            case "copy":
                return [] if writes == reads else [self.copy(writes[0], reads[0], comment)]
        return [self.operation(each, writes, reads, comment)]

    def _any_transfer(self, op: str, data: int, base: int, offset: int, comment: str, spare: int | None) -> list[LineT]:
        if self.machine.reaches(offset, from_stack=base == self.machine.stack_pointer, half=op == "load_half"):
            return [self.transfer(op, data, base, offset, comment)]
        address = data if op != "store" and data != base else spare
        if address is None:
            raise OutOfReachError
        far = [*self.constant(address, offset), self.add_base(address, base)]
        return [*far, self.transfer(op, data, address, 0, comment)]

    def _arguments(self, callee: Callee, reads: tuple[int, ...]) -> list[LineT]:
        if not callee.offsets:
            return self._shuffle(dict(zip(callee.arguments, reads, strict=True)))
        base_last = sorted(zip(callee.arguments, callee.offsets, strict=True), key=lambda pair: pair[0] in reads)
        return [line for to, offset in base_last for line in self.point(to, reads[0], offset)]

    def _shuffle(self, moves: dict[int, int], idle: int | None = None) -> list[LineT]:
        """Gives each register the value of the one that it maps to, all at once. `idle` is needed by nothing after."""
        lines = []
        while moves := {to: source for to, source in moves.items() if to != source}:
            to = next((to for to in moves if to not in moves.values()), None)
            if to is not None:
                lines.append(self.copy(to, moves.pop(to)))
                continue
            if idle is not None:  # only cycles are left, and a copy opens one
                first = next(iter(moves))
                lines.append(self.copy(idle, moves[first]))
                moves[first] = idle
                continue
            to, source = moves.popitem()
            lines += self.exchange(to, source)
            moves = {other: source if old == to else old for other, old in moves.items()}
        return lines
