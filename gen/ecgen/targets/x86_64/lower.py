"""Walks a kernel's operations for one set of CPU features."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from ecgen.ir import ops
from ecgen.ir.routine import Kernel
from ecgen.ir.values import Operand, Place, Value
from ecgen.targets.x86_64 import forms, matrices, vectors
from ecgen.targets.x86_64.allocate import allocate
from ecgen.targets.x86_64.code import Address, Code, Instruction, Step, Virtual
from ecgen.targets.x86_64.general import GeneralLowering
from ecgen.targets.x86_64.interleave import interleave
from ecgen.targets.x86_64.listing import Listing

ADX, PCLMUL, AVX2, VPCLMUL = 2, 4, 16, 32  # bits of ecgen_cpu_features
_MOST_CARRIED = 6
_OVERLAP = 60  # cycles


class Lowering(Protocol):
    words_per_register: int

    def forget(self) -> None:
        """Called at the edges of a loop, which no value crosses."""

    def fetch(self, place: Place, value: Value) -> list[Virtual]: ...

    def define(self, value: Value, registers: Sequence[Virtual]) -> None: ...

    def registers(self, source: Operand, words: int) -> list[Virtual]: ...

    def compute(self, op: ops.Computation) -> None: ...


@dataclass(frozen=True)
class Path:
    needs: int  # the features that its instructions use
    listing: Listing
    steps: Sequence[Step]
    latency: int

    @property
    def cycles(self) -> int:
        """Successive calls overlap in part, so the time lies between the two bounds; but only their ends overlap."""
        throughput = self.listing.throughput
        return round(max(throughput, (2 * throughput + self.latency) / 3, self.latency - _OVERLAP))


def lower(kernel: Kernel, features: int, polynomial: bool) -> Path:
    """A `polynomial` kernel stays in vector registers if all its operations can."""
    code, flat = Code(), list(ops.flatten(kernel.ops))
    if features & AVX2 and matrices.in_wide_registers(code, kernel.ops):
        listing = allocate(kernel.parameters, kernel.scratch, code.live_steps(), vex=True)
        listing.add("vzeroupper", "", "vector")
        return Path(AVX2, listing, code.live_steps(), code.latency)
    pclmul = bool(features & PCLMUL) and any(isinstance(op, ops.Carryless | ops.Spread) for op in flat)
    in_vectors = polynomial and all(vectors.suits(op, pclmul) for op in flat)
    # Division steps leave pipes idle, for whatever sums the kernel has besides.
    mixed = bool(features & ADX) and {ops.Divsteps, ops.Montgomery} <= set(map(type, flat))
    general = GeneralLowering(code, bool(features & ADX), pclmul, kernel.looped, straight=mixed)
    _Walk(code, vectors.VectorLowering(code) if in_vectors else general).block(kernel.ops)

    steps = code.live_steps()
    if mixed:
        steps = interleave(steps, reach=len(steps))
    used = {step.form.mnemonic for step in steps if isinstance(step, Instruction)}
    needs = ADX if used & {form.mnemonic for form in (forms.MULX, forms.ADCX, forms.ADOX)} else 0
    if forms.PCLMULQDQ.mnemonic in used:
        needs |= features & (PCLMUL | AVX2)
    listing = allocate(kernel.parameters, kernel.scratch, steps, vex=bool(needs & AVX2))
    return Path(needs, listing, steps, code.latency)


class _Walk:
    def __init__(self, code: Code, lowering: Lowering) -> None:
        self.code, self.lowering = code, lowering

    def block(self, block: Sequence[ops.Op]) -> None:
        for op in block:
            match op:
                case ops.Note(text):
                    self.code.note(text)
                case ops.Load(result, place):
                    self.lowering.define(result, self.lowering.fetch(place, result))
                case ops.Store(place, source, words):
                    self._store(place, self.lowering.registers(source, words), words)
                case ops.Repeat():
                    self._repeat(op)
                case _:
                    self.code.note(f"{op.result.name}: {op.result.bound.bit_length()} bits")
                    self.lowering.compute(op)

    def _store(self, place: Place, registers: Sequence[Virtual], words: int) -> None:
        size = self.lowering.words_per_register
        for i, register in zip(range(0, words, size), registers, strict=True):
            self.code.put(Address(place.buffer, place.offset + i, place.stride, min(size, words - i)), register)

    def _repeat(self, repeat: ops.Repeat) -> None:
        """A value that each pass loads, updates and stores again stays in registers, if it is small."""
        lowering = self.lowering
        load, store = _recurrence(repeat.body, _MOST_CARRIED * lowering.words_per_register) or (None, None)

        def body(carried: list[Virtual]) -> list[Virtual]:
            lowering.forget()
            if load:
                lowering.define(load.result, carried)
            self.block([op for op in repeat.body if op is not load and op is not store])
            return lowering.registers(store.source, store.words) if store else []

        last = self.code.loop(repeat.count, lowering.fetch(load.place, load.result) if load else [], body)
        lowering.forget()
        if store:
            self._store(store.place, last, store.words)


def _recurrence(body: Sequence[ops.Op], most_words: int) -> tuple[ops.Load, ops.Store] | None:
    stores = [op for op in body if isinstance(op, ops.Store)]
    if len(stores) != 1 or stores[0].place.stride or stores[0].words > most_words:
        return None
    store = stores[0]
    loads = [op for op in body if isinstance(op, ops.Load) and op.place.buffer.may_alias(store.place.buffer)]
    if len(loads) != 1 or loads[0].place != store.place or loads[0].result.words != store.words:
        return None
    return loads[0], store
