"""Finds a kernel's parameters and meaning from its name and the field's layout."""

from ecgen_verify.claims import Claim, Fault
from ecgen_verify.curves import a24_of
from ecgen_verify.folder import Folder
from ecgen_verify.specs import divsteps, operations
from ecgen_verify.specs.records import Contract


def contract(folder: Folder, routine: str) -> Contract:
    """Raises a `Fault` if the name has no specification."""
    field, _, operation = routine.partition("_")
    stem, _, suffix = operation.rpartition("_")
    number = 0
    if stem in ("sqr", "frobenius") and suffix.isascii() and suffix.isdigit():
        operation, number = f"{stem}_N", int(suffix)
    layout = folder.layouts.get(field)
    if layout is not None and operation in divsteps.MEANINGS and layout.field.kind == "prime":
        parameters = divsteps.parameters(layout, operation, folder.routines[routine].facts)
        return Contract(layout, parameters, divsteps.MEANINGS[operation])
    if routine == "fe_add_times_a24":
        number = a24_of(folder.curve)
    if layout is None or (found := operations.find(layout, operation)) is None:
        raise Fault(Claim.VALUE, f"there is no specification of {routine}")
    return Contract(layout, *found, number)
