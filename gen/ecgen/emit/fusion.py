"""Has the target fuse the runtime's busiest formulas."""

from ecgen.csource.calls import CallReader
from ecgen.emit.context import RuntimePlan
from ecgen.fields.library import Library
from ecgen.fields.prime.arithmetic import PrimeArithmetic
from ecgen.ir.formula import Formula, Fused, KernelCall, Member
from ecgen.ir.routine import Call, Kernel, Program, Routine
from ecgen.ir.values import Buffer
from ecgen.targets.base import Target
from ecgen.targets.shared.fusing import Fusing


def cycles_in_formulas(name: str, target: Target, library: Library) -> int:
    """What a routine costs where the point formulas call it, for the runtime's choice of methods."""
    routine, product = library.find(name), library.find("fe_mul")
    if isinstance(target, Fusing) and isinstance(routine, Kernel) and isinstance(product, Kernel):
        return target.fused_cycles(routine, product) or library.cycles(name)
    return library.cycles(name)


def pairs_formulas(target: Target, library: Library) -> bool:
    product = library.find("fe_mul")
    return isinstance(target, Fusing) and isinstance(product, Kernel) and target.pairs_formulas(product)


def joins_products(target: Target, library: Library) -> bool:
    """Whether the formulas should reduce a difference of two products once."""
    field = library.fields["fe"]
    return target.joins_products and isinstance(field, PrimeArithmetic) and field.gains_by_joining


def fused_formulas(runtime: RuntimePlan, target: Target, library: Library) -> list[Fused]:
    if not isinstance(target, Fusing) or "fuse" not in target.options.values:
        return []
    reader, element_words = runtime.code.calls, library.fields["fe"].layout.words
    routines = {routine.name: routine for routine in library.closure(runtime.routines)}
    if not target.options.looped:  # where a square is a program, its calls cost too little to matter
        routines = {name: routine for name, routine in routines.items() if isinstance(routine, Kernel)}
    # Where a fused formula is the shorter, a seldom used one gains too.
    wanted = (*runtime.busiest, "compare_x") if target.options.looped else runtime.busiest
    names = [name for name in wanted if reader.defines(f"ecgen_{name}")]  # those that the parts reach
    formulas = [_formula(reader, name, routines, element_words) for name in names]
    return [routine for formula in formulas if formula for routine in target.fuse(formula)]


def _formula(reader: CallReader, name: str, routines: dict[str, Routine], element_words: int) -> Formula | None:
    """None if it reads a constant, or calls a program that does more than pass its arguments to one kernel: a fused
    routine holds only kernels, and sees only the state."""
    members, words = {}, 0
    state = "pair" if name.endswith("_twice") else "group"
    for path, size in reader.members(f"ecgen_{state}", "s", {"ecgen_fe": element_words, "ecgen_word": 1}):
        members[path] = Member(path.removeprefix("s."), words)
        words += size
    calls = []
    for call in list(reader.calls(f"ecgen_{name}", ["s"])):
        routine, paths = routines.get(call.function.removeprefix("ecgen_")), call.arguments
        match routine:
            case Program(parameters=parameters, scratch=(), steps=(Call() as only,)):
                routine = routines[only.routine]
                paths = tuple(paths[parameters.index(argument)] for argument in only.arguments)
        if not isinstance(routine, Kernel) or not members.keys() >= set(paths):
            return None
        calls.append(KernelCall(routine, tuple(members[path] for path in paths)))
    return Formula(name, Buffer("s", state, words, writes=True), tuple(calls))
