"""The ATmega, on the back end of load/store machines.

The shared passes see a simpler machine, in which a pointer takes no register and reaches any offset, and a product is
added to a sum in one step. `spell.py` writes each such step as real instructions, and `pointers.py` brings X, Y or Z
to each address.
"""

from ecgen.targets.avr.target import AvrTarget
from ecgen.targets.base import Request, Target


def create(request: Request) -> Target:
    return AvrTarget(request)
