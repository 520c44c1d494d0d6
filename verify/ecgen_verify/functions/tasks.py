"""The proof of each contract as a task. Its result says what it rests on; `grounds.py` follows that up."""

from collections.abc import Iterable, Iterator
from functools import cache, cached_property, partial

from ecgen_verify.claims import Claim, Fault, Result, Status
from ecgen_verify.folder import HASH_NAMES
from ecgen_verify.functions.build import Build
from ecgen_verify.functions.executor.machine import Instance
from ecgen_verify.functions.prove import prove
from ecgen_verify.group.constants import SIZES
from ecgen_verify.revisions import FIRST_PROVED_REVISION
from ecgen_verify.source.dialects import dialects
from ecgen_verify.source.library import Library
from ecgen_verify.tasks import Task

FUNCTIONS, CONTRACTS = "functions", "contracts"  # the groups: public functions, and those that they call
LEMMA, ASSUMPTION = "lemma", "assumption"  # as claims
_FIRST = 3  # as a weight: a contract's proof reveals further tasks, so it comes before all others


def label(instance: Instance) -> str:
    name, fixed = instance
    return f"{name}({', '.join(map(str, fixed))})"


def instance_of(text: str) -> Instance:
    name, _, fixed = text.removesuffix(")").partition("(")
    return name, tuple(int(each) for each in fixed.split(",") if each)


def is_contract(text: str) -> bool:
    """Among the things that a result rests on. Any other is the name of a kernel, a formula or a constant."""
    return text.endswith(")")


class Contracts:
    def __init__(self, library: Library, every_dialect: bool) -> None:
        self.library, self._every_dialect = library, every_dialect
        self.task = cache(self._task)
        self._beneath = cache(self._find_beneath)

    @cached_property
    def builds(self) -> list[Build]:
        chosen = dialects(self.library.folder)[: None if self._every_dialect else 1]
        return [Build(self.library, dialect) for dialect in chosen]

    @property
    def public_functions(self) -> list[str]:
        """Less those that the header only asks the product for."""
        external = (name for name in HASH_NAMES if self.library.folder.options[name] == "external")
        supplied = {f"{name}_{step}" for name in external for step in ("init", "update", "final")}
        return [name for name in self.library.public_functions if name not in supplied]

    def public_tasks(self) -> Iterator[Task]:
        for name in self.library.public_functions:
            if name not in self.library.folder.routines:
                yield self.task(label((name, ())))

    def inner_tasks(self, names: Iterable[str]) -> list[Task]:
        """Of those among these names that are private functions with a contract to prove."""
        if self.library.broken or self.library.folder.revision < FIRST_PROVED_REVISION:
            return []
        build = self.builds[0]
        private = (name for name in names if name not in self.library.public_functions and build.find(name))
        found = {name: contract for name in private if (contract := build.contract(name))}
        return [self.task(label((name, ()))) for name, contract in found.items() if contract.is_proved_here]

    def _task(self, text: str) -> Task:
        name, fixed = instance = instance_of(text)
        is_public = name in self.library.public_functions
        contract = None if is_public else self.builds[0].contract(name)
        weight = _FIRST + (contract.weight if contract else 0)
        run = partial(self.results, instance)
        return Task(text if fixed else name, FUNCTIONS if is_public else CONTRACTS, (Claim.VALUE,), run, (), weight)

    def _find_beneath(self, name: str) -> set[str]:
        """A kernel, formula or constant, and the others that its own proof takes for granted."""
        library, build = self.library, self.builds[0]
        reached = library.reached(library.folder.symbol(name))
        names = {build.short(symbol) for symbol, _ in reached if symbol != build.short(symbol)}
        objects = {
            each for each in names if (found := library.find(library.folder.symbol(each))) and found[1].kind == "object"
        }
        routines = names & library.folder.routines.keys()
        # A kernel's proof reads its tables as they are.
        return {name, *routines, *(() if name in library.folder.routines else objects)}

    def results(self, instance: Instance) -> list[Result]:
        name, fixed = instance
        result = partial(Result, name, ", ".join(map(str, fixed)), Claim.VALUE)
        if self.library.folder.revision < FIRST_PROVED_REVISION:
            return [result(Status.UNCHECKED, "proved only in a folder of this release; `ecgen test` tries it")]
        proofs = []
        for build in [each for each in self.builds if each.find(name)] or self.builds[:1]:
            contract = build.contract(name)
            if contract is None or contract.unproved:
                return [
                    result(Status.UNCHECKED, contract.unproved if contract else "not proved; `ecgen test` tries it")
                ]
            if contract.assumed is not None:
                return [result(Status.ASSUMED, contract.assumed.text)]
            try:
                proofs.append(prove(build, instance))
            except Fault as fault:
                detail = f"{fault.detail}, with {build.dialect.name}" if build.dialect.name else fault.detail
                return [result(Status.FAILED, detail, fault.location, getattr(fault, "inputs", None))]
        grounds = {SIZES} | {label(each) for proof in proofs for each in proof.contracts}
        grounds |= {each for proof in proofs for foundation in proof.foundations for each in self._beneath(foundation)}
        executed = sorted({each for proof in proofs for each in proof.executed} - {name})
        cited = {(LEMMA, each.name, f"{each.statement} ({each.source})") for proof in proofs for each in proof.lemmas}
        cited |= {(ASSUMPTION, each.name, each.text) for proof in proofs for each in proof.assumptions}
        trusted = [Result(title, "", kind, Status.ASSUMED, text) for kind, title, text in sorted(cited)]
        return [result(Status.PROVED, rests_on=sorted(grounds), covers=executed), *trusted]
