"""The ways in which the prover reads a folder's C: as the user's compiler does, and as others would.

Between them they take every branch of the library's own conditionals. `conditionals.py` refuses any other.
"""

from collections.abc import Mapping
from dataclasses import dataclass

from ecgen_verify.folder import HASH_NAMES, Folder
from ecgen_verify.machine.errors import CannotJudge
from ecgen_verify.source.c.types import ILP32, INT16, LP64, DataModel

Settings = Mapping[str, str | None]  # a macro's value, or None where it is not defined


@dataclass(frozen=True)
class Dialect:
    """One way to compile the folder."""

    name: str
    model: DataModel
    settings: tuple[tuple[str, str | None], ...] = ()  # changes to the macros of the user's compiler

    @property
    def macros(self) -> tuple[str, ...]:
        """The settings, as a compiler's flags."""
        undefined = (f"-U{name}" for name, _ in self.settings)
        return (*undefined, *(f"-D{name}={value}" for name, value in self.settings if value is not None))


_STANDARD: Settings = dict.fromkeys(("__GNUC__", "__clang__", "__ELF__", "__SIZEOF_INT128__"))
_GCC: Settings = {**_STANDARD, "__GNUC__": "12", "__ELF__": "1"}
_CLANG: Settings = {**_STANDARD, "__GNUC__": "4", "__clang__": "1"}
_INT128: Settings = {"__SIZEOF_INT128__": "16"}
_ANY_MACHINE: Settings = dict.fromkeys(("__SDCC", "__SDCC_mcs51", "__thumb__", "__m68k__", "__AVR__", "__MSP430__"))


def _product_macros(folder: Folder, defined: bool) -> Settings:
    """Those that the manual lets a product define: all of them, or none."""
    values = {"WATCHDOG": "product_watchdog", "STACK_WIPE_BYTES": "0", "NO_FUSED": "1"}
    values |= {f"{name.upper()}_STATE_BYTES": "256" for name in HASH_NAMES}
    values["DECLASSIFY"] = "(void)"
    return {f"{folder.prefix.upper()}_{name}": value if defined else None for name, value in values.items()}


def _data_model(folder: Folder) -> DataModel:
    compiler = folder.compiler
    if compiler.is_sdcc:
        return INT16
    sizes = tuple(8 * int(compiler.macros.get(f"__SIZEOF_{name}__", 0)) for name in ("INT", "LONG", "SIZE_T"))
    expected = {"c": (LP64, ILP32, INT16), "x86-64": (LP64,), "aarch64": (LP64,), "avr": (INT16,)}
    for model in expected.get(folder.target, (ILP32,)):
        if sizes == (model.int_bits, model.long_bits, model.size_bits):
            return model
    raise CannotJudge(f"the prover cannot judge {folder.target} with an int, long and size_t of {sizes} bits")


def dialects(folder: Folder) -> list[Dialect]:
    """The user's first."""
    own = Dialect("", _data_model(folder))
    with_hooks, without_hooks = _product_macros(folder, True), _product_macros(folder, False)
    others: list[tuple[str, DataModel, Settings]]
    if folder.target == "mcs51":
        others = [("no product macros", INT16, without_hooks), ("product macros", INT16, with_hooks)]
    elif folder.target != "c":
        others = [
            ("gcc", own.model, {**_GCC, **_INT128, **without_hooks}),
            ("clang, product macros", own.model, {**_CLANG, **with_hooks}),
            ("standard C", own.model, {**_STANDARD, **without_hooks}),
        ]
    else:
        int128, halves = (f"{folder.prefix.upper()}_{name}" for name in ("HAVE_INT128", "HALF_PRODUCTS"))
        plain = {**_ANY_MACHINE, **without_hooks, int128: None, halves: None}
        others = [
            ("64-bit", LP64, {**plain, **_GCC, **_INT128}),
            ("32-bit", ILP32, {**plain, **_CLANG, **with_hooks, int128: "0"}),
            ("16-bit int", INT16, {**plain, **_STANDARD, "__SDCC": "4"}),
            ("half products", ILP32, {**plain, **_STANDARD, halves: "1"}),
        ]
    return [own, *(Dialect(name, model, tuple(settings.items())) for name, model, settings in others)]
