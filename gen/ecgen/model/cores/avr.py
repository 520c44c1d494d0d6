"""The 8-bit AVR."""

from ecgen.model.core import Core

CORES = (
    Core(
        "avr",
        "ATmega with MUL, avr-gcc",
        "Every AVR instruction but a branch or a skip takes a fixed number of cycles, MUL included, and no branch or "
        "skip depends on a secret. With `cache=no`, secrets index tables in flash and in the chip's own RAM, where "
        "every access takes equal time.",
        {"cache": "no"},
        back_end="avr",
        board="avr",
        flash_is_apart=True,
    ),
)
