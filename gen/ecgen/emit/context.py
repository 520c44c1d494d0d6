"""What passes between the build and the planner of the runtime."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from ecgen.ir.layout import Layout
from ecgen.model.core import Core
from ecgen.model.description import Description
from ecgen.model.option import Options


@dataclass(frozen=True)
class RuntimeContext:
    description: Description
    core: Core
    options: Options
    word_bits: int
    fe: Layout
    sc: Layout | None  # None when `field` is the only part
    costs: Mapping[str, int]  # estimated cycles of fe_mul, fe_sqr, fe_add and fe_inv


@dataclass(frozen=True)
class RuntimePlan:
    files: Mapping[str, str]  # by path in the folder; names and text have the placeholder prefix
    routines: frozenset[str]  # the generated routines that those files call, less the prefix
    powers: Mapping[str, int] = field(default_factory=dict)  # the exponent of each X_power_NAME among them
    choices: Mapping[str, str] = field(default_factory=dict)  # what `auto` chose
    facts: Mapping[str, object] = field(default_factory=dict)  # the manifest's `runtime` entry
