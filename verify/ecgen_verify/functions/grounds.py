"""A function is proved only as far as all that its proof rests on is."""

from collections.abc import Sequence
from dataclasses import replace

from ecgen_verify.claims import Claim, Result, Status
from ecgen_verify.functions.tasks import ASSUMPTION, CONTRACTS, FUNCTIONS, LEMMA, Contracts, instance_of, is_contract
from ecgen_verify.tasks import PREMISES, Outcome, Task

_FOUNDATIONS = ("kernels", "programs", "formulas", "fused", "constants")


def _weakest(results: Sequence[Result]) -> Result:
    return max(results, key=lambda result: result.status.weakness)


def _verdict(outcome: Outcome) -> Result:
    """Any failure, or else the weakest of the values."""
    counted = [each for each in outcome.results if each.claim == Claim.VALUE or each.status is Status.FAILED]
    return _weakest(
        counted or [Result(outcome.task.name, "", Claim.VALUE, Status.UNCHECKED, "it has no claim of a value")]
    )


class Grounds:
    def __init__(self, contracts: Contracts, planned: Sequence[Task], proves_foundations: bool) -> None:
        self._contracts, self._proves_foundations = contracts, proves_foundations
        self._foundations = {task.name: task for task in planned if task.group in _FOUNDATIONS}

    def _find(self, ground: str) -> Task | None:
        return self._contracts.task(ground) if is_contract(ground) else self._foundations.get(ground)

    def task(self, group: str, name: str) -> Task:
        if group in _FOUNDATIONS:
            return self._foundations[name]
        return self._contracts.task(name if is_contract(name) else f"{name}()")

    def needed(self, results: Sequence[Result], begun: Sequence[Task]) -> list[Task]:
        grounds = (
            each for result in results for each in result.rests_on if self._proves_foundations or is_contract(each)
        )
        return [task for task in map(self._find, grounds) if task is not None and task not in begun]

    def settled(self, outcomes: Sequence[Outcome]) -> list[Outcome]:
        """With each contract's result weakened to that of its weakest ground, and each lemma listed once."""
        verdicts = {outcome.task: _verdict(outcome) for outcome in outcomes}
        doubts = [
            replace(each, status=Status.UNCHECKED)
            for task, each in verdicts.items()
            if task.group == PREMISES and each.status is Status.FAILED
        ]
        causes: dict[Task, Result] = {}

        def cause(ground: str, callers: tuple[Task, ...]) -> Result:
            """The weakest result that the ground is, or rests on."""
            task, unsettled = self._find(ground), Result(instance_of(ground)[0], "", Claim.VALUE, Status.UNCHECKED)
            if task is None or task not in verdicts:
                return replace(
                    unsettled, detail="this run has not proved it" if task else "the prover has no proof of it"
                )
            if task in callers:
                return replace(unsettled, status=Status.FAILED, detail="not proved: it calls itself")
            if task not in causes:
                own = verdicts[task]
                causes[task] = _weakest([own, *(cause(each, (*callers, task)) for each in own.rests_on), *doubts])
            return causes[task]

        listed: set[Result] = set()
        settled = []
        for outcome in outcomes:
            results = list(outcome.results)
            if outcome.task.group in (FUNCTIONS, CONTRACTS) and (own := results[0]).status is Status.PROVED:
                weakest = _weakest([own, *(cause(each, (outcome.task,)) for each in own.rests_on), *doubts])
                results = [
                    _because_of(own, weakest, outcome.task),
                    *(each for each in results[1:] if each not in listed),
                ]
                listed.update(each for each in results if each.claim in (LEMMA, ASSUMPTION))
            settled.append(replace(outcome, results=results))
        return settled


def _because_of(own: Result, cause: Result, task: Task) -> Result:
    if cause.status is Status.PROVED:
        return own
    # A failure is reported where it is, and for each public function that it reaches.
    status = Status.UNCHECKED if cause.status is Status.FAILED and task.group == CONTRACTS else cause.status
    detail = f"it rests on {cause.routine}: {cause.detail}" if cause.detail else f"it rests on {cause.routine}"
    if status is Status.UNCHECKED and cause.status is Status.FAILED:
        detail = f"it rests on {cause.routine}, which failed"
    return replace(own, status=status, detail=detail, location=cause.location if status is Status.FAILED else "")
