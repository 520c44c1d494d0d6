"""The AVR as a target."""

from collections.abc import Iterator, Mapping, Sequence

from ecgen.targets.avr.code import AvrCode
from ecgen.targets.avr.finish import finish
from ecgen.targets.avr.isa import Atmega
from ecgen.targets.avr.methods import AvrMethods
from ecgen.targets.avr.small import SmallMethods
from ecgen.targets.base import Compiled, Guard, Request, Room, Toolchain
from ecgen.targets.loadstore.code import Code
from ecgen.targets.loadstore.finish.listing import Listing
from ecgen.targets.loadstore.plan import Plan
from ecgen.targets.loadstore.search import Change, Traits
from ecgen.targets.loadstore.target import LoadStoreTarget

KEEP_SPACES_APART = "-Werror=addr-space-convert"  # or a pointer into flash would silently become one into RAM
TOOLCHAIN = Toolchain(
    "avr-gcc",
    "avr-ar",
    ("-mmcu=atmega2560",),
    standard="gnu99",  # strict C99 has no pointers into flash
    warnings=f"-Wall -Wextra -Wpedantic {KEEP_SPACES_APART}",  # GCC 5 finds conversions in `?:` where there are none
)
_WIDEST_STRIP = 9  # with as many bytes of the other factor and the sum's three, it fills the registers
_LARGEST_OBJECT = (1 << 15) - 1


class AvrTarget(LoadStoreTarget):
    toolchain = TOOLCHAIN
    family = "defined(__AVR__)"
    template = "targets/avr/functions.S.j2"
    most_alignment = 1
    splits_products = True
    unroll_limit = 48**2
    runtime_stack_bytes = 160
    frame_stack_bytes = 32
    wrapper_stack_bytes = 0

    def __init__(self, request: Request) -> None:
        super().__init__(request, Atmega(), Plan(request.options.looped, width=_WIDEST_STRIP, early_stores=True))

    def begin(self, private: bool) -> AvrMethods:
        return (SmallMethods if self.options.looped else AvrMethods)(AvrCode(self.machine))

    def finish(self, code: Code, plan: Plan) -> Listing:
        return finish(code, plan)

    def changes(self, traits: Traits) -> Iterator[Change]:
        yield {"early_stores": False}

    def guards(self, kernels: Sequence[Compiled]) -> list[Guard]:
        return [
            Guard("!defined(__AVR_HAVE_MUL__) || defined(__AVR_XMEGA__)", "this folder is for an ATmega that has MUL"),
            Guard("__SIZEOF_INT__ != 2", "this folder needs an int of 16 bits: leave out -mint8"),
            Guard("defined(__AVR_HAVE_8BIT_SP__)", "this folder needs a stack pointer of 16 bits"),
        ]

    def rooms(self, kernels: Sequence[Compiled]) -> Mapping[str, Room]:
        room = Room(_LARGEST_OBJECT, f"avr-gcc makes no object of over {_LARGEST_OBJECT} bytes")
        return {} if self.options.parts == {"field"} else {"tables": room, "key_tables": room}
