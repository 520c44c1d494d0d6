"""Verifies folders."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from itertools import count
from pathlib import Path

from ecgen_verify.assumptions import Assumptions, assumptions_of
from ecgen_verify.cache import Cache
from ecgen_verify.claims import Claim, Result, Status
from ecgen_verify.folder import read_folder
from ecgen_verify.functions.grounds import Grounds
from ecgen_verify.functions.tasks import CONTRACTS, FUNCTIONS, Contracts
from ecgen_verify.inventory import Inventory, take_inventory
from ecgen_verify.plan import Settings, plan
from ecgen_verify.tasks import PREMISES, Outcome, Task, run_tasks


class SelectionError(Exception):
    """A pattern that names nothing."""


@dataclass(frozen=True)
class Selection:
    only: Sequence[str] = ()  # patterns of routines, claims or groups
    shard: tuple[int, int] = (1, 1)
    strict: bool = False  # a shard then proves again the kernels of other shards on which its functions rest

    def matches(self, task: Task) -> set[str]:
        labels = (task.name, task.group, *task.claims, *task.covers)
        return {pattern for pattern in self.only if any(fnmatchcase(label, pattern) for label in labels)}


@dataclass(frozen=True)
class Report:
    path: Path
    outcomes: Sequence[Outcome]
    left_out: int  # tasks that the selection did not take
    uncovered: Sequence[str]  # functions whose value nothing has established
    public: Sequence[str]  # functions
    assumptions: Assumptions

    @property
    def results(self) -> list[Result]:
        return [result for outcome in self.outcomes for result in outcome.results]

    @property
    def failures(self) -> list[Result]:
        return [result for result in self.results if result.status is Status.FAILED]

    @property
    def unproved(self) -> list[str]:
        """The public functions whose value is less than proved."""
        weaker = (each for each in self.results if each.claim == Claim.VALUE and each.status is not Status.PROVED)
        return list(dict.fromkeys(each.routine for each in weaker if each.routine in self.public))

    def passed(self, strict: bool) -> bool:
        return not self.failures and not (strict and self.unproved)

    @property
    def seconds(self) -> float:
        return sum(outcome.seconds for outcome in self.outcomes)


Progress = Callable[[Path, int, int, Outcome], None]


def _outcomes(tasks: list[Task], jobs: int, seconds: float, cache: Cache | None, grounds: Grounds) -> Iterator[Outcome]:
    """Of these tasks, and of those that their proofs turn out to rest on. The list gains them."""
    fresh: list[Task] = []
    started = 0

    def from_cache() -> Iterator[Outcome]:
        nonlocal started
        while started < len(tasks):
            task, started = tasks[started], started + 1
            if cache and (results := cache.get(f"{task.group} {task.name}")):
                tasks.extend(grounds.needed(results, tasks))
                yield Outcome(task, results, 0.0, cached=True)
            else:
                fresh.append(task)

    yield from from_cache()
    for outcome in run_tasks(fresh, jobs, seconds, grounds.task):
        if cache:
            cache.put(f"{outcome.task.group} {outcome.task.name}", outcome.results)
        tasks.extend(grounds.needed(outcome.results, tasks))
        yield outcome
        yield from from_cache()


def _uncovered(inventory: Inventory, everything: Sequence[Task], outcomes: Sequence[Outcome]) -> list[str]:
    valued = [task for task in everything if Claim.VALUE in task.claims and task.group != FUNCTIONS]
    covered = {name for task in valued for name in (task.name, *task.covers)}
    for outcome in outcomes:
        for result in outcome.results:
            if result.claim == Claim.VALUE and result.status is Status.PROVED:
                covered.update((result.routine, *result.covers))
    return sorted(inventory.functions - covered)


def _share(wanted: Sequence[Task], serial: Iterator[int], shard: tuple[int, int]) -> list[Task]:
    """The public functions stay together, as they rest on the same contracts."""
    positions = {task: next(serial) for task in wanted if task.group != FUNCTIONS}
    together = next(serial) if len(positions) < len(wanted) else 0
    return [task for task in wanted if positions.get(task, together) % shard[1] == shard[0] - 1]


def _is_shown(outcome: Outcome, asked: Sequence[Task]) -> bool:
    return outcome.task in asked or outcome.task.group == CONTRACTS or outcome.failed


def verify(
    paths: Sequence[Path],
    settings: Settings,
    selection: Selection,
    jobs: int = 1,
    cache: Path | None = None,
    progress: Progress = lambda *_: None,
) -> Iterator[Report]:
    """Raises `FolderError`, `SelectionError` or `CannotJudge`; wrong code only gives failed results."""
    folders = [read_folder(path, settings.cc, settings.cflags) for path in paths]
    assumed = [assumptions_of(folder) for folder in folders]
    serial = count()
    matched: set[str] = set()
    for folder, assumptions in zip(folders, assumed, strict=True):
        inventory = take_inventory(folder)
        contracts = Contracts(inventory.library, settings.full)
        everything = plan(inventory, settings, contracts)
        everything += contracts.inner_tasks(selection.only)
        matched.update(*map(selection.matches, everything))
        unreadable = bool(inventory.library.broken)
        idle = [pattern for pattern in selection.only if pattern not in matched]
        if folder is folders[-1] and idle and not unreadable:
            groups = ", ".join(dict.fromkeys(task.group for task in everything))
            raise SelectionError(f"{idle[0]!r} matches no routine, claim or group; the groups are {groups}")
        wanted = [task for task in everything if not selection.only or selection.matches(task)]
        tasks = _share(wanted, serial, selection.shard)
        # No selection passes on false premises or grounds. Those that it did not ask for are shown only if they fail.
        running = [*tasks, *(task for task in everything if task.group == PREMISES and task not in wanted)]
        grounds = Grounds(contracts, everything, selection.shard[1] == 1 or selection.strict)
        outcomes, done = [], 0
        kept = Cache(cache, inventory.library, (settings, assumptions)) if cache else None
        for outcome in _outcomes(running, jobs, settings.seconds, kept, grounds):
            outcomes.append(outcome)
            if _is_shown(outcome, tasks):
                done += 1
                progress(folder.path, done, sum(task in tasks or task.group == CONTRACTS for task in running), outcome)
        order = {task: position for position, task in enumerate(everything)}
        outcomes.sort(key=lambda outcome: (order.get(outcome.task, len(order)), outcome.task.name))
        outcomes = [outcome for outcome in grounds.settled(outcomes) if _is_shown(outcome, tasks)]
        public = () if unreadable else contracts.public_functions
        uncovered = _uncovered(inventory, everything, outcomes)
        left_out = len(order.keys() - {outcome.task for outcome in outcomes})
        yield Report(folder.path, outcomes, left_out, uncovered, public, assumptions)
