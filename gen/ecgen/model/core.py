"""What the generator knows about a machine, apart from its instructions."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from ecgen.model.option import Option


@dataclass(frozen=True)
class Core:
    name: str
    summary: str
    timing: str  # what leaks on this core and what the code assumes, for the folder's README
    defaults: Mapping[str, str] = field(default_factory=dict)  # where they differ from an option's own
    options: tuple[Option, ...] = ()  # those that only this core has
    is_host: bool = False  # its code may run under an operating system
    x86_vectors: bool = False  # the runtime's C may use SSE2 and AVX2
    compilers: tuple[str, ...] = ("__GNUC__",)  # the macros of those that may compile the runtime
