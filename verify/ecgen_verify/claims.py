"""What the prover reports, and what it asks of a front end."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Protocol

from ecgen_verify.graph import Graph, Value


class Status(StrEnum):
    """From the strongest to the weakest."""

    PROVED = "proved"
    TESTED = "tested"
    ASSUMED = "assumed"
    UNCHECKED = "unchecked"
    FAILED = "failed"

    @property
    def weakness(self) -> int:
        return list(Status).index(self)


class Claim(StrEnum):
    VALUE = "value"  # computes its specification
    BOUND = "bound"  # keeps its output bound
    ALIASING = "aliasing"  # does both when arguments are the same object
    MEMORY = "memory"  # touches only its operands, its frame and its tables
    CONVENTION = "convention"  # keeps the calling convention
    TIMING = "timing"  # no secret decides a branch, an address or a cycle count
    DEFINED = "defined"  # no undefined behaviour, and no instruction or construct of unknown meaning


@dataclass(frozen=True)
class Result:
    routine: str
    path: str  # the dispatch path; empty where there is only one
    claim: str
    status: Status
    detail: str = ""
    location: str = ""
    counterexample: Mapping[str, str] | None = None  # parameter -> its words as one hex number
    rests_on: Sequence[str] = ()  # of a contract: the other claims that its proof has taken for granted
    covers: Sequence[str] = ()  # the functions with no claim of their own that its proof has run


class Fault(Exception):
    """A front end met something that breaks a claim, or that it cannot model."""

    def __init__(self, claim: Claim, detail: str, location: str = "") -> None:
        super().__init__(f"{location}: {detail}" if location else detail)
        self.claim = claim
        self.detail = detail
        self.location = location


@dataclass(frozen=True, eq=False)
class Buffer:
    """An object that an argument points to. Words that the routine must not rely on are free inputs."""

    name: str
    words: tuple[Value, ...]
    writable: bool


class FrontEnd(Protocol):
    """Runs the routines of one folder symbolically, on one dispatch path."""

    @property
    def path(self) -> str: ...

    @property
    def claims(self) -> Sequence[Claim]:
        """What a run that raises no fault has proved, beside the words that it returns."""

    def execute(self, graph: Graph, routine: str, arguments: Sequence[Buffer]) -> Sequence[Sequence[Value]]:
        """The final words of each argument, or a `Fault`.

        `routine` has no prefix. Arguments that alias are the same `Buffer`.
        """
