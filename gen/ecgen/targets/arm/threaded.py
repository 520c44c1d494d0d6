"""Point formulas as lists of steps, for `variant=looped`. A call takes ten bytes or more in C, and a step takes two.

One loop runs any list. A step is four hexadecimal digits: the kernel, counted from 1, and then each argument as the
number of an element in the state. The loop has only instructions that every Cortex-M has.
"""

from collections.abc import Sequence

from ecgen.ir.formula import Formula, KernelCall
from ecgen.targets.arm.finish.conventions import public, stack_bytes
from ecgen.targets.arm.finish.lines import Line, total_size
from ecgen.targets.arm.isa import LR, Isa
from ecgen.targets.loadstore.finish.listing import Listing

RUNNER = "steps_private"
RUNNER_COMMENT = (
    "Private: runs the steps that r1 points to, up to a 0, on the state that r0 points to. A step's hexadecimal digits",
    "are a kernel, counted from 1 in the order of the calls below, and the elements of the state that it takes.",
)
_DIGIT_BITS, _ARGUMENTS = 4, 3
_STEP, _STATE, _NEXT, _SIZE = 3, 4, 5, 6  # registers
_LARGEST_ELEMENT = 255  # bytes, which MOVS can give


def can_thread(formula: Formula, isa: Isa) -> bool:
    if isa.encoding == "arm" or isa.addressing == "execute_only":
        return False
    words = _element_words(formula)
    return 4 * words <= _LARGEST_ELEMENT and all(
        len(call.arguments) <= _ARGUMENTS
        and all(parameter.type == "fe" for parameter in call.kernel.parameters)
        and all(member.offset % words == 0 and member.offset // words < 2**_DIGIT_BITS for member in call.arguments)
        for call in formula.calls
    )


def kernels_of(formulas: Sequence[Formula]) -> list[str]:
    return sorted({call.kernel.name for formula in formulas for call in formula.calls})


def steps(formula: Formula, kernels: Sequence[str], isa: Isa) -> Listing:
    """Hands the formula's list to the loop."""

    def step(call: KernelCall) -> Line:
        digits = [1 + kernels.index(call.kernel.name), *(each.offset // words for each in call.arguments)]
        number = "".join(f"{digit:x}" for digit in digits).ljust(1 + _ARGUMENTS, "0")
        meaning = f"{call.kernel.name}({', '.join(member.name for member in call.arguments)})"
        return Line(".hword", suffix=f"0x{number}", comment=meaning)

    words, find = _element_words(formula), Line("adr", (1,), suffix="1f")
    if isa.narrow:  # only BL is sure to reach another section
        code = public([find, Line("bl", (LR,), suffix=f"ecgen_{RUNNER}")], isa, 0)
    else:
        code = [find, Line("b.w", suffix=f"ecgen_{RUNNER}")]
    table = [*map(step, formula.calls), Line(".hword", suffix="0", comment="the end")]
    return _listing([*code, Line(".balign", suffix="4"), _label(1), *table], isa)


def runner(formulas: Sequence[Formula], isa: Isa) -> Listing:
    size, kernels = 4 * _element_words(formulas[0]), kernels_of(formulas)
    by_shift = size.bit_count() == 1
    lines = [Line("mov", (_STATE,), (0,)), Line("mov", (_NEXT,), (1,))]
    lines += [] if by_shift else [_short("mov", _SIZE, number=size)]
    lines += [_label(1), Line("ldrh", (_STEP,), (_NEXT,), offset=0), _short("add", _NEXT, _NEXT, number=2)]
    for argument in range(_ARGUMENTS):
        # The digit moves to the top of the word, and from there down to where it counts elements.
        above = 32 - _DIGIT_BITS * (_ARGUMENTS - argument)
        lines += [
            _short("lsl", argument, _STEP, number=above),
            _short("lsr", argument, argument, number=32 - _DIGIT_BITS),
            _short("lsl", argument, argument, number=size.bit_length() - 1)
            if by_shift
            else _short("mul", argument, _SIZE, argument),
            _short("add", argument, argument, _STATE),
        ]
    lines += [_short("lsr", _STEP, _STEP, number=_DIGIT_BITS * _ARGUMENTS), _branch("eq", "3f")]
    for number, kernel in enumerate(kernels, 1):
        call = [Line("bl", (LR,), suffix=f"ecgen_{kernel}"), _branch("", "1b")]
        test = [Line("cmp", (), (_STEP,), f"#{number}"), _branch("ne", "2f")]
        lines += call if number == len(kernels) else [*test, *call, _label(2)]
    return _listing(public([*lines, _label(3)], isa, 0), isa)


def _element_words(formula: Formula) -> int:
    return formula.calls[0].kernel.parameters[0].words


def _short(op: str, to: int, *sources: int, number: int | None = None) -> Line:
    """The 16-bit forms set the flags."""
    return Line(op, (to,), sources, "" if number is None else f"#{number}", sets_flags=True)


def _branch(condition: str, label: str) -> Line:
    return Line("b", suffix=label, condition=condition)


def _label(number: int) -> Line:
    return Line("label", suffix=str(number))


def _listing(lines: list[Line], isa: Isa) -> Listing:
    """Nothing is chosen by the cycles of such a routine, so they are not counted."""
    return Listing(lines, 0, 0, total_size(lines, isa), stack_bytes(lines), ())
