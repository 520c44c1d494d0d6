"""Units of work, and the forked processes that run them. Whatever stops a task is a failure of its claim."""

import gc
import resource
import signal
import time
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait

from ecgen_verify.claims import Fault, Result, Status
from ecgen_verify.machine.errors import CannotJudge, ToolFailure
from ecgen_verify.workers import Workers

PREMISES = "premises"  # the group of tasks on which every proof rests
_RETIRE_KILOBYTES = 400_000  # a worker keeps caches; once it has grown by this, it makes way for a fresh one
_LONG_SECONDS = 3  # a shorter task leaves too little garbage to repay a walk through those caches
_PATHS = 4  # a task may spend its allowance on each of several paths


@dataclass(frozen=True)
class Task:
    name: str
    group: str
    claims: tuple[str, ...]  # the first is the one that fails if the task cannot finish
    run: Callable[[], list[Result]]
    covers: tuple[str, ...] = ()  # functions, without the prefix; its name is always one
    weight: int = 0  # heavy tasks start first

    def failure(self, detail: str, location: str = "") -> list[Result]:
        return [Result(self.name, "", self.claims[0], Status.FAILED, detail, location)]


Finder = Callable[[str, str], Task]  # by its group and its name


@dataclass(frozen=True)
class Outcome:
    task: Task
    results: Sequence[Result]
    seconds: float  # of CPU time
    cached: bool = False

    @property
    def failed(self) -> bool:
        return any(result.status is Status.FAILED for result in self.results)


def _cpu_seconds() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def attempt(task: Task) -> list[Result]:
    try:
        return task.run() or task.failure("the check gave no result")
    except Fault as fault:
        return [Result(task.name, "", fault.claim, Status.FAILED, fault.detail, fault.location)]
    except ToolFailure as error:
        return task.failure(str(error))
    except CannotJudge:
        raise
    except Exception as error:
        frame = traceback.extract_tb(error.__traceback__)[-1]
        return task.failure(f"not proved: the prover stopped in {frame.name} with {error!r}")


def _serve(tasks: Sequence[Task], named: Finder | None, pipe: Connection, seconds: float) -> None:
    # Graphs are large and hold no cycles.
    gc.freeze()
    gc.set_threshold(200_000, 20, 20)
    inherited = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss  # a fresh worker would start as large
    while True:
        try:
            index, group, name = pipe.recv()
        except EOFError:
            return
        task = tasks[index] if index < len(tasks) or named is None else named(group, name)
        signal.setitimer(signal.ITIMER_PROF, _PATHS * seconds + 5)  # ends the process, even inside a solver
        start = _cpu_seconds()
        try:
            answer: list[Result] | CannotJudge = attempt(task)
        except CannotJudge as error:
            answer = error
        if _cpu_seconds() - start > _LONG_SECONDS:
            gc.collect()
        large = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - inherited > _RETIRE_KILOBYTES
        pipe.send((answer, _cpu_seconds() - start, large))


def run_tasks(tasks: Sequence[Task], jobs: int, seconds: float, named: Finder | None = None) -> Iterator[Outcome]:
    """In the order in which they finish. Meanwhile `tasks` may gain any that a worker can find with `named`."""
    pending, seen = list[int](), 0
    busy: dict[Connection, Task] = {}
    with closing(Workers(lambda pipe: _serve(tasks, named, pipe, seconds))) as workers:
        while pending or busy or seen < len(tasks):
            pending = sorted([*pending, *range(seen, len(tasks))], key=lambda index: (tasks[index].weight, -index))
            seen = len(tasks)
            while pending and len(busy) < jobs:
                pipe = next((each for each in workers.pipes if each not in busy), None) or workers.start()
                busy[pipe] = tasks[pending[-1]]
                pipe.send((pending.pop(), busy[pipe].group, busy[pipe].name))
            ready = wait(list(busy))
            for pipe in [each for each in busy if each in ready]:
                task = busy.pop(pipe)
                try:
                    answer, spent, large = pipe.recv()
                except (EOFError, OSError):
                    code = workers.dismiss(pipe)
                    cause = "out of time" if code == -signal.SIGPROF else f"the prover's process died ({code})"
                    yield Outcome(task, task.failure(f"not proved: {cause}"), 0.0)
                    continue
                if isinstance(answer, CannotJudge):
                    raise answer
                if large:
                    workers.dismiss(pipe)
                yield Outcome(task, answer, spent)
