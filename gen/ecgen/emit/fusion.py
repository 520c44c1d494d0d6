"""Has the target fuse the runtime's busiest formulas."""

from ecgen.csource.calls import CallReader
from ecgen.emit.context import RuntimePlan
from ecgen.fields.library import Library
from ecgen.ir.formula import Formula, Fused, KernelCall, Member
from ecgen.ir.routine import Kernel
from ecgen.ir.values import Buffer
from ecgen.targets.base import Target
from ecgen.targets.shared.fusing import Fusing


def cycles_in_formulas(name: str, target: Target, library: Library) -> int:
    """What a routine costs where the point formulas call it, for the runtime's choice of methods."""
    routine, product = library.find(name), library.find("fe_mul")
    if isinstance(target, Fusing) and isinstance(routine, Kernel) and isinstance(product, Kernel):
        return target.fused_cycles(routine, product) or library.cycles(name)
    return library.cycles(name)


def fused_formulas(runtime: RuntimePlan, target: Target, library: Library) -> list[Fused]:
    if not isinstance(target, Fusing) or "fuse" not in target.options.values:
        return []
    reader, element_words = runtime.code.calls, library.fields["fe"].layout.words
    kernels = {routine.name: routine for routine in library.closure(runtime.routines) if isinstance(routine, Kernel)}
    names = [name for name in runtime.busiest if reader.defines(f"ecgen_{name}")]  # those that the parts reach
    formulas = [_formula(reader, name, kernels, element_words) for name in names]
    return [routine for formula in formulas if formula for routine in target.fuse(formula)]


def _formula(reader: CallReader, name: str, kernels: dict[str, Kernel], element_words: int) -> Formula | None:
    """None if it calls a program or reads a constant: a fused routine holds only kernels, and sees only the state."""
    members, words = {}, 0
    for path, size in reader.members("ecgen_group", "s", {"ecgen_fe": element_words, "ecgen_word": 1}):
        members[path] = Member(path.removeprefix("s."), words)
        words += size
    calls = []
    for call in list(reader.calls(f"ecgen_{name}", ["s"])):
        kernel = kernels.get(call.function.removeprefix("ecgen_"))
        if kernel is None or not members.keys() >= set(call.arguments):
            return None
        calls.append(KernelCall(kernel, tuple(members[path] for path in call.arguments)))
    return Formula(name, Buffer("s", "group", words, writes=True), tuple(calls))
