"""ARM's own passes, in order."""

from ecgen.targets.arm.finish import addressing, conventions, polish, pushes
from ecgen.targets.arm.finish.lines import total_cycles, total_size
from ecgen.targets.arm.finish.select import ArmSelector
from ecgen.targets.arm.isa import Isa
from ecgen.targets.loadstore.code import Code
from ecgen.targets.loadstore.finish.listing import Listing
from ecgen.targets.loadstore.finish.passes import body_of
from ecgen.targets.loadstore.plan import Plan

_FEW_BYTES = 32  # of spills, which are not worth a deeper stack


def finish(code: Code, plan: Plan, isa: Isa) -> Listing:
    body = body_of(code, plan, ArmSelector(isa))
    lines, frame_bytes, pushed_bytes = body.lines, body.frame_bytes, 0
    only_spills = not code.frame_bytes and not any(line.op == "label" for line in lines)
    if isa.narrow and only_spills and frame_bytes > _FEW_BYTES and (pushing := pushes.with_pushes(lines)):
        (lines, pushed_bytes), frame_bytes = pushing, 0
    lines = polish.with_multiple_transfers(lines, isa, small=plan.small)
    spilling_cycles = total_cycles([line for line in lines if line.op == "push"], isa)
    if isa.encoding == "thumb2":
        lines = polish.with_it_blocks(polish.with_short_encodings(lines))
    if isa.timing.load_delay:
        lines = polish.without_conditional_stalls(lines)
    lines = addressing.with_addressing(lines, isa)
    if isa.narrow:
        lines = polish.with_far_branches(lines, isa)
    convention = conventions.private if code.private else conventions.public
    lines = polish.with_literal_pools(convention(lines, isa, frame_bytes, pushed_bytes), isa)
    cycles, size = total_cycles(lines, isa), total_size(lines, isa)
    saving_cycles = total_cycles([line for line in lines if line.op in ("push", "pop")], isa) - spilling_cycles
    if isa.addressing == "pic":
        lines = addressing.with_distances_in_pools(lines)
    return Listing(lines, cycles, saving_cycles, size, conventions.stack_bytes(lines), body.results)
