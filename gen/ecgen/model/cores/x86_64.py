"""x86-64."""

from ecgen.model.core import FUSE, Core
from ecgen.model.option import Choice, Option

_CPU = Option(
    "cpu",
    "which x86-64 instructions the arithmetic may use",
    "auto",
    (
        Choice("auto", "the best that the CPU has, chosen at run time"),
        Choice("baseline", "SSE2 and plain MUL only; the CPU is never asked"),
        Choice("broadwell", "BMI2, ADX, PCLMULQDQ and AVX2 without a check: Broadwell, Zen or later"),
    ),
)

CORES = (
    Core(
        "x86-64",
        "baseline, BMI2 with ADX, PCLMULQDQ or AVX2; chosen at run time unless `cpu` fixes it",
        "No secret decides a branch or an address. That MUL, MULX, PCLMULQDQ, CMOV and the simple integer and vector "
        "instructions take the same time for all operands is assumed, as Intel documents for its data-independent "
        "timing mode. Speculation, frequency scaling and power are not covered.",
        {"tables": "98304", "field_tables": "24576", "key_tables": "163840"},
        (_CPU, FUSE),
        back_end="x86_64",
        board="host",
        is_host=True,
        fixed_wide_product=True,
        x86_vectors=True,
    ),
)
