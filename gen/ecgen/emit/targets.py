"""Descriptions built for several targets, where a setting or the field may suit only some of them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from ecgen.emit.files import Build, generate
from ecgen.emit.parallel import run_all
from ecgen.errors import UnfitError
from ecgen.model.cores import CORES
from ecgen.model.description import Description
from ecgen.model.option import Setting
from ecgen.model.resolve import check_settings_apply, resolve

_SLOWEST_TO_BUILD = ("avr", "mcs51")  # so they start first and the others share the remaining cores


@dataclass
class _Order:
    """One folder that is asked for, and what has come of it so far."""

    description: Description
    target: str
    overrides: Sequence[Setting]
    required: bool
    outcome: Build | UnfitError | None = None  # None while there is something to try
    dropped: tuple[UnfitError, ...] = ()  # the refusals that were met by dropping a setting


def generate_all(
    descriptions: Sequence[Description],
    named: Sequence[str],
    overrides: Sequence[Setting],
    note: Callable[[str], None],
    progress: Callable[[str], None],
    jobs: int,
) -> list[Build]:
    """For the named targets, else each description's, else every one that its field fits."""
    groups = [_orders_for(description, named, overrides) for description in descriptions]
    orders = [order for group in groups for order in group]
    _attempt_all(orders, progress, jobs)
    for group in groups:
        refusals = [order.outcome for order in group if isinstance(order.outcome, UnfitError)]
        if len(refusals) == len(group):
            raise refusals[0]
    while second_tries := [order for order in orders if _drop_unsuited(order)]:
        _attempt_all(second_tries, progress, jobs)

    builds = []
    for order in orders:
        if isinstance(order.outcome, Build):
            builds.append(order.outcome)
            for refusal in reversed(order.dropped):
                note(f"{order.target} is built without {refusal.key}: {refusal}")
            for text in order.outcome.notes:
                note(f"{order.outcome.prefix}/{order.target}: {text}")
        elif order.required and order.outcome is not None:
            raise order.outcome
        else:
            note(f"{order.target} is left out: {order.outcome}")
    return builds


def _orders_for(description: Description, named: Sequence[str], overrides: Sequence[Setting]) -> list[_Order]:
    required = list(dict.fromkeys(named or description.targets))
    targets = required or list(CORES)
    # The description's own options may serve targets that are not being built this time.
    check_settings_apply(overrides, targets)
    check_settings_apply(description.options, [*targets, *(description.targets or CORES)])
    return [_Order(description, target, overrides, bool(required)) for target in targets]


def _attempt_all(orders: Sequence[_Order], progress: Callable[[str], None], jobs: int) -> None:
    orders = sorted(orders, key=lambda order: order.target not in _SLOWEST_TO_BUILD)

    def show(unfinished: list[int]) -> None:
        running = ", ".join(f"{orders[index].description.name}/{orders[index].target}" for index in unfinished[:jobs])
        progress(f"[{len(orders) - len(unfinished)}/{len(orders)}] building {running}")

    calls = [partial(_attempt, order.description, order.target, order.overrides) for order in orders]
    for order, outcome in zip(orders, run_all(calls, jobs, show), strict=True):
        order.outcome = outcome


def _attempt(description: Description, target: str, overrides: Sequence[Setting]) -> Build | UnfitError:
    try:
        return generate(description, target, resolve(description, target, overrides))
    except UnfitError as refusal:
        return refusal


def _drop_unsuited(order: _Order) -> bool:
    """Drops the shared setting that this target refused, since another target took it. A budget is never dropped."""
    refusal, description = order.outcome, order.description
    if not isinstance(refusal, UnfitError):
        return False
    key = refusal.key
    is_shared = any(setting.key == key for setting in (*description.options, *order.overrides))
    if not is_shared or (key or "").endswith("tables"):
        return False
    order.description = replace(description, options=tuple(s for s in description.options if s.key != key))
    order.overrides = [setting for setting in order.overrides if setting.key != key]
    order.outcome, order.dropped = None, (*order.dropped, refusal)
    return True
