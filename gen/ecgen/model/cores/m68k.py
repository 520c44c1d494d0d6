"""The plain 68000."""

from ecgen.model.core import Core
from ecgen.model.option import Option, parse_size

_COMB_STACK = Option(
    "comb_stack",
    "most bytes of stack for a binary multiply's table of multiples; a longer operand is taken in strips",
    "384",
    parse=parse_size,
)

CORES = (
    Core(
        "m68k",
        "plain 68000, such as the Dragonball",
        "MULU takes 2 cycles more for each set bit of its source. Each secret source serves as often as its "
        "complement, so every routine takes the same total cycles for all secrets, by Motorola's timing tables. "
        "Single instructions still vary: an observer of the bus or of power sees that. With cache=no, secrets index "
        "tables, which assumes that all of a table's memory has the same wait states. Later cores (68010 and up, "
        "ColdFire) time MULU differently and may have caches: nothing is claimed for them.",
        {"cache": "no"},
        (_COMB_STACK,),
        back_end="m68k",
        board="m68k",
        multiplies_words=False,
    ),
)
