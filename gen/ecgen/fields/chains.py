"""Fixed powers as programs: addition chains derived from the exponent."""

import re
from dataclasses import dataclass, replace

from ecgen.fields.arithmetic import Arithmetic
from ecgen.ir.routine import BitLoop, Call, Loop, Program, Step
from ecgen.ir.values import Buffer

_MOST_TEMPORARY_BYTES = 320  # of a 1 KB stack
_LONGEST_SHORT_CHAIN = 14


@dataclass(frozen=True)
class _Link:
    """Makes the exponent base * 2^squarings + times; `times` may be 0."""

    base: int
    squarings: int
    times: int

    @property
    def exponent(self) -> int:
        return (self.base << self.squarings) + self.times


def _cover(exponent: int, links: list[_Link]) -> list[_Link]:
    """Adds links that append the exponent's bits, each time the longest odd stretch already made."""
    known = sorted((f"{made:b}" for made in {1, *(link.exponent for link in links)} if made & 1), key=len, reverse=True)
    bits, position, total = f"{exponent:b}", 0, 0
    chain = list(links)
    while (start := bits.find("1", position)) >= 0:
        stretch = next(stretch for stretch in known if bits.startswith(stretch, start))
        end = start + len(stretch)
        if total:
            chain.append(_Link(total, end - position, int(stretch, 2)))
        position, total = end, int(bits[:end], 2)
    if position < len(bits):
        chain.append(_Link(total, len(bits) - position, 0))
    first_ways: dict[int, _Link] = {}
    for link in chain:
        first_ways.setdefault(link.exponent, link)
    needed, kept = {exponent}, []
    for link in reversed(first_ways.values()):
        if link.exponent in needed:
            needed |= {link.base, link.times}
            kept.append(link)
    return kept[::-1]


def _runs_of_ones(length: int) -> list[_Link]:
    links, made = [], 1
    for bit in f"{length:b}"[1:]:
        links.append(_Link(2**made - 1, made, 2**made - 1))
        made *= 2
        if bit == "1":
            links.append(_Link(2**made - 1, 1, 1))
            made += 1
    return links


def _odd_powers(window: int) -> list[_Link]:
    return [_Link(1, 1, 0), *(_Link(odd, 0, 2) for odd in range(1, 2**window - 1, 2))]


def _chains(exponent: int) -> list[list[_Link]]:
    leading = re.match("1+", f"{exponent:b}")
    assert leading
    run = _runs_of_ones(leading.end())
    windows = [[], *(_odd_powers(window) for window in (2, 3, 4, 5))]
    return [_cover(exponent, window + start) for start in (run, []) for window in windows]


def _describe(exponent: int) -> str:
    ones = exponent.bit_length()
    return f"a^{exponent}" if exponent < 64 else f"a^(2^{ones} - 1)" if exponent.bit_count() == ones else ""


def _program_steps(field: Arithmetic, chain: list[_Link], r: Buffer, a: Buffer) -> tuple[list[Step], list[Buffer]]:
    last_use = {made: i for i, link in enumerate(chain) for made in (link.base, link.times)}
    homes, temporaries = {1: a}, list[Buffer]()
    steps: list[Step] = []
    for i, link in enumerate(chain):
        # Squaring overwrites the home before the multiplier is read.
        busy = {home for made, home in homes.items() if last_use.get(made, 0) > i or made == link.times}
        if last_use.get(1, 0) <= i and i == len(chain) - 1 and not (link.times == 1 and link.squarings):
            home = r
        elif (free := next((t for t in temporaries if t not in busy), None)) is not None:
            home = free
        else:
            temporaries.append(home := field.layout.temporary(f"t{len(temporaries)}"))
        source, squarings = homes[link.base], link.squarings
        if squarings and source != home:
            steps.append(field.call("sqr", home, source))
            source, squarings = home, squarings - 1
        if squarings:
            squaring = field.call("sqr", home, home)
            steps.append(Loop(squarings, (squaring,)) if squarings > 1 else squaring)
        if link.times:
            result = r if i == len(chain) - 1 else home
            steps.append(field.call("mul", result, source, homes[link.times], comment=_describe(link.exponent)))
        homes = {made: other for made, other in homes.items() if other != home} | {link.exponent: home}
    return steps, temporaries


def power(field: Arithmetic, operation: str, exponent: int, meaning: str) -> Program:
    r, a = field.layout.result(), field.layout.element("a")
    steps: list[Step] = [field.call("copy", r, a)]
    temporaries: list[Buffer] = []
    if exponent > 1:
        options = [(chain, *_program_steps(field, chain, r, a)) for chain in _chains(exponent)]
        most = max(2, _MOST_TEMPORARY_BYTES // field.layout.bytes) if field.layout.word_bits < 64 else 20
        chain, steps, temporaries = min(
            options, key=lambda o: (len(o[2]) > most, sum(link.squarings + 1.3 * bool(link.times) for link in o[0]))
        )
        if field.scope.options.looped and (len(chain) > _LONGEST_SHORT_CHAIN or field.layout.field.kind == "prime"):
            temporaries = [base := field.layout.temporary("base")]
            scan = BitLoop(exponent, exponent.bit_length() - 1, field.call("sqr", r, r), field.call("mul", r, r, base))
            steps = [field.call("copy", base, a), field.call("copy", r, a), scan]
    facts = {"exponent": hex(exponent)}
    return Program(field.name_of(operation), (meaning, field.bounds), (r, a), tuple(temporaries), tuple(steps), facts)


def twice(field: Arithmetic, chain: Program) -> Program:
    """The chain on two elements in place, taking turns, so that a processor can overlap their calls."""
    operands = [replace(field.layout.element(name, writes=True), overlap=name) for name in "ab"]
    lanes = [
        dict.fromkeys(chain.parameters, operand)
        | {t: replace(t, name=f"{operand.name}_{t.name}") for t in chain.scratch}
        for operand in operands
    ]

    def in_turn(call: Call) -> list[Call]:
        return [Call(call.routine, tuple(lane[each] for each in call.arguments)) for lane in lanes]

    steps: list[Step] = []
    for step in chain.steps:
        if isinstance(step, Loop):
            steps.append(Loop(step.count, tuple(each for call in step.body for each in in_turn(call))))
        else:
            assert isinstance(step, Call)
            steps += in_turn(step)
    scratch = tuple(lane[t] for lane in lanes for t in chain.scratch)
    return replace(chain, parameters=tuple(operands), scratch=scratch, steps=tuple(steps))
