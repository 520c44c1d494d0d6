"""Decides which words are in registers at each instruction: the one needed last gives way (Belady's rule).

Each stay of a word in a register becomes a word of its own, so that afterwards no more are live than there are
registers, and any order of handing registers out succeeds.
"""

from collections import defaultdict
from collections.abc import Collection
from itertools import islice

from ecgen.targets.loadstore.machine import Machine
from ecgen.targets.loadstore.words import STACK, Instruction, Word

_NEVER = 1 << 40
_POINTER_LOOKAHEAD = 24


def with_spills(instructions: list[Instruction], machine: Machine) -> list[Instruction]:
    return _Planner(instructions, machine).run()


class _Planner:
    def __init__(self, instructions: list[Instruction], machine: Machine) -> None:
        self.instructions, self.machine = instructions, machine
        self.position = 0
        self.uses: dict[Word, list[int]] = defaultdict(list)  # the next one last
        self.uses_through: dict[Word, list[tuple[int, Word]]] = defaultdict(list)  # of words behind a pointer
        for position in reversed(range(len(instructions))):
            for word in dict.fromkeys(instructions[position].sources):
                self.uses[word].append(position)
                if word.home:
                    self.uses_through[word.home.base].append((position, word))
        self.stays: dict[Word, Word] = {}
        self.origin: dict[Word, tuple[Instruction, Word]] = {}  # where a word can be spilled from
        self.spills: dict[Instruction, list[Instruction]] = defaultdict(list)
        self.spilled: set[Word] = set()
        self.clobbered: set[Word] = set()  # a store has overwritten its home, so it cannot be loaded from there
        self.planned: list[Instruction] = []

    def run(self) -> list[Instruction]:
        for position, instruction in enumerate(self.instructions):
            self.position = position
            self.plan(instruction)
        return [each for instruction in self.planned for each in (instruction, *self.spills.get(instruction, ()))]

    def plan(self, instruction: Instruction) -> None:
        for word in instruction.overwrites or ():
            if self.uses[word] and self.uses[word][0] > self.position:
                self.fetch(word, ())
                self.clobbered.add(word)
        sources, tied = list(instruction.sources), instruction.tied
        if instruction.commutes and tied:
            sources.sort(key=self.cost_of_overwriting)
        locked: list[Word] = []
        operands = list(sources)
        for i in range(tied, len(sources)):
            operands[i] = self.fetch(sources[i], locked)
            locked.append(sources[i])
        for i in range(tied):
            shared = sources[i] is instruction.apart or sources[i] in sources[i + 1 : tied]
            key = self.expendable(sources[i], locked, must_copy=shared)
            operands[i] = self.stays[key]
            locked.append(key)

        for word in dict.fromkeys(sources):
            self.uses[word].pop()
            if word.home:
                self.uses_through[word.home.base].pop()
        apart = self.stays.get(instruction.apart) if instruction.apart else None
        for key in locked[len(sources) - tied :]:
            del self.stays[key]
        if instruction.op in ("loop", "again", "call"):
            self.stays.clear()
        planned = instruction.using(tuple(operands), apart)
        kept = [*instruction.results, *([instruction.apart] if instruction.apart else [])]
        for word in (word for word in instruction.results if word.anchor is None):
            self.make_room(kept)
            self.stays[word] = word
            self.origin[word] = (planned, word)
        self.planned.append(planned)
        for word in (*sources, *instruction.results):
            if not self.uses[word] and not self.uses_through.get(word):
                self.stays.pop(word, None)

    def outlives(self, word: Word) -> bool:
        return len(self.uses[word]) > 1 or bool(self.uses_through.get(word))

    def cost_of_overwriting(self, word: Word) -> int:
        if not self.outlives(word):
            return 0
        return 2 if word in self.stays else 3 if word.home else 1

    def fetch(self, word: Word, locked: Collection[Word]) -> Word:
        if word is STACK or word.anchor is not None:
            return word
        if word not in self.stays:
            self.stays[word] = self.load(word, locked)
            if word.home and word not in self.clobbered:
                self.origin[word] = (self.planned[-1], self.stays[word])
        return self.stays[word]

    def expendable(self, word: Word, locked: Collection[Word], *, must_copy: bool) -> Word:
        """The key of a stay of the word that the instruction may overwrite."""
        key = Word(word.bound)
        if word not in self.stays:
            self.stays[key] = self.load(word, locked)
            return key
        if not must_copy and not self.outlives(word):
            return word
        full = len(self.stays) >= len(self.machine.registers)
        if not must_copy and word not in locked and full and self.victim(locked) is word:
            return word
        original = self.stays[word]
        if word.constant is not None and self.machine.is_cheap(word.constant):
            self.stays[key] = self.load(word, locked)
            return key
        self.make_room([*locked, word] if len(locked) + 1 < len(self.machine.registers) else locked)
        self.stays[key] = Word(word.bound)
        self.planned.append(Instruction("copy", (self.stays[key],), (original,)))
        return key

    def load(self, word: Word, locked: Collection[Word]) -> Word:
        stay = Word(word.bound, word.name)
        if word.home and word not in self.clobbered:
            op, base = word.home.load, self.fetch(word.home.base, locked)
            # A far word's address is formed in the word's own register, so its pointer needs another.
            far = not self.machine.reaches(word.home.offset, from_stack=base is STACK, half=word.home.half)
            apart = far and base is not STACK and len(locked) + 2 <= len(self.machine.registers)
            instruction = Instruction(op, (stay,), (base,), offset=word.home.offset, apart=base if apart else None)
            self.stays[word] = stay  # so that its pointer is not kept for its sake
            self.make_room([*locked, word, *[word.home.base] * apart], adding=0)
            del self.stays[word]
        else:
            self.make_room(locked)
            if word.constant is not None:
                instruction = Instruction("constant", (stay,), value=word.constant)
            elif word.symbol:
                instruction = Instruction("address", (stay,), suffix=word.symbol)
            else:
                instruction = Instruction("reload", (stay,), spilled=word)
                if word not in self.spilled:
                    self.spilled.add(word)
                    source, first_stay = self.origin[word]
                    self.spills[source].append(Instruction("spill", (), (first_stay,), spilled=word))
        self.planned.append(instruction)
        return stay

    def make_room(self, locked: Collection[Word], adding: int = 1) -> None:
        if len(self.stays) + adding > len(self.machine.registers):
            del self.stays[self.victim(locked)]

    def victim(self, locked: Collection[Word]) -> Word:
        return max([word for word in self.stays if word not in locked], key=self.dispensability)

    def dispensability(self, word: Word) -> float:
        """The distance to its next use, stretched for a word that needs no store to give way."""
        uses = self.uses[word]
        upcoming = uses[-1] if uses else _NEVER
        if through := self.uses_through.get(word):
            nearest = islice(reversed(through), _POINTER_LOOKAHEAD)
            beyond = through[-_POINTER_LOOKAHEAD][0] if len(through) > _POINTER_LOOKAHEAD else _NEVER // 2
            upcoming = min(upcoming, next((at for at, behind in nearest if behind not in self.stays), beyond))
        if word.constant is not None and not word.home and self.machine.is_cheap(word.constant):
            weight = 2.0
        else:
            weight = 1.3 if word in self.spilled or (word.home and word not in self.clobbered) else 1.0
        return (upcoming - self.position) * weight
