"""Reorders straight integer code, so that one computation's carry chains run while another's wait.

A core looks ahead by itself, but only as far as its queues reach, and a reduction's dependent steps fill those.
The dataflow stays as it is.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

from ecgen.targets.x86_64 import forms
from ecgen.targets.x86_64.code import Fetch, Instruction, Put, Step, Virtual, inputs_of
from ecgen.targets.x86_64.forms import Flags

# In cycles, as measured on Zen 3. A product's two results keep sums from the pipes.
_PRODUCT_CYCLES, _SUM_CYCLES = 1.25, 0.28
_HARMLESS_WAIT = 3  # the queues hide this, and to keep the order spares registers
_LONGEST_WAIT = 12  # with more than this ahead of them, the queues take nothing new


@dataclass(eq=False)
class _Chain:
    """Steps that stay together. No flag is live at either end."""

    position: int  # of its first step, in the original order
    note: str
    steps: list[Instruction | Put] = field(default_factory=list)
    needs: dict[Virtual, int] = field(default_factory=dict)  # other chains' results, and how many carries in


def interleave(steps: Sequence[Step], reach: int) -> list[Step]:
    """No fetch may follow a store, and no word be stored twice. A chain passes at most `reach` steps."""
    ordered: list[Step] = [step for step in steps if isinstance(step, Fetch)]
    waiting, core, notes = _chains(steps), _Core(), [""]
    while waiting:
        near = (chain for chain in waiting if chain.position - waiting[0].position <= reach)
        possible = (chain for chain in near if chain.needs.keys() <= core.ready.keys())
        chain = min(possible, key=lambda chain: max(core.wait(chain), _HARMLESS_WAIT))
        waiting.remove(chain)
        core.issue(chain)
        if chain.note != notes[-1]:
            ordered.append(chain.note)
            notes.append(chain.note)
        ordered += chain.steps
    return ordered


class _Core:
    """When each result is there, if instructions start in order but need not wait for each other."""

    def __init__(self) -> None:
        self.clock = 0.0
        self.ready: dict[Virtual, float] = {}

    def wait(self, chain: _Chain) -> float:
        return max((self.ready[value] - self.clock - carries for value, carries in chain.needs.items()), default=0)

    def issue(self, chain: _Chain) -> None:
        self.clock += max(0, self.wait(chain) - _LONGEST_WAIT)
        flags = {Flags.CARRY: 0.0, Flags.OVERFLOW: 0.0}
        for step in chain.steps:
            if isinstance(step, Instruction):
                inputs = (self.ready.get(value, 0) for value in step.inputs)
                end = max(self.clock, flags.get(step.form.reads, 0), *inputs) + step.form.latency
                self.ready |= dict.fromkeys(step.results, end)
                flags |= {flag: end for flag in flags if flag in step.form.writes}
                self.clock += _PRODUCT_CYCLES if step.form is forms.MULX else _SUM_CYCLES


def _chains(steps: Sequence[Step]) -> list[_Chain]:
    """Steps that read no flag join the chain after them. But a low product, which the next row waits for, may lead."""
    chains: list[_Chain] = []
    maker: dict[Virtual, _Chain] = {}
    note, is_open, may_end, carries = "", False, False, 0
    for position, (step, holds_flags) in enumerate(zip(steps, _flags_live_after(steps), strict=True)):
        if isinstance(step, str):
            note, is_open = step, holds_flags
        if not isinstance(step, Instruction | Put):
            continue
        if not is_open:
            chains.append(_Chain(position, note))
            may_end, carries = False, 0
        chain = chains[-1]
        chain.steps.append(step)
        for value in inputs_of(step):
            if maker.get(value, chain) is not chain:
                chain.needs.setdefault(value, carries)
        if isinstance(step, Instruction):
            maker |= dict.fromkeys(step.results, chain)
            carries += step.form in (forms.ADC, forms.SBB, forms.ADCX)
        may_end |= isinstance(step, Put) or bool(step.form.reads) or step.form is forms.IMUL
        is_open = holds_flags or not may_end
    return chains


def _flags_live_after(steps: Sequence[Step]) -> list[bool]:
    live, after = Flags.NONE, []
    for step in reversed(steps):
        after.append(bool(live))
        if isinstance(step, Instruction):
            live = live & ~step.form.writes | step.form.reads
    return after[::-1]
