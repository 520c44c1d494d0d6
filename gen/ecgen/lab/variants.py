"""Builds, tests and measures one description under different settings."""

import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from ecgen.emit import writer
from ecgen.emit.files import Build, generate
from ecgen.errors import CheckError, InputError, MissingToolError
from ecgen.lab.bench import Size, Timing, operations_of, size_of, time_operation
from ecgen.lab.checks import SECTIONS, default_rounds, run_checks
from ecgen.lab.rig import Rig, open_rig
from ecgen.model.description import Description
from ecgen.model.option import Setting
from ecgen.model.resolve import resolve

_SECTION_OF = {
    "keygen": "keys",
    "sign_raw": "presign",
    "sign_presigned": "presign",
    "verify_prepared": "prepared",
    "sha256": "hash",
}


@dataclass
class Variant:
    settings: Mapping[str, str]
    refusal: str = ""  # why it could not be built or linked
    failure: str = ""  # the first wrong result
    size: Size | None = None
    timings: dict[str, Timing] = field(default_factory=dict)
    choices: Mapping[str, str] = field(default_factory=dict)

    @property
    def label(self) -> str:
        return " ".join(f"{key}={value}" for key, value in self.settings.items()) or "defaults"

    @property
    def stack(self) -> int:
        return max(timing.stack for timing in self.timings.values())


@dataclass(frozen=True)
class Study:
    description: Description
    target: str
    fixed: Sequence[Setting]
    timed: Sequence[str]
    linked: Sequence[str]  # the operations of the image whose size counts

    def build(self, settings: Mapping[str, str]) -> Build:
        varied = [Setting(key, value, "--vary") for key, value in settings.items()]
        return generate(self.description, self.target, resolve(self.description, self.target, [*self.fixed, *varied]))

    def examine(self, settings: Mapping[str, str], *, test: bool, most_flash: int | None = None) -> Variant:
        """A variant above `most_flash` is only sized."""
        variant = Variant(settings)
        try:
            build = self.build(settings)
            with tempfile.TemporaryDirectory(prefix="ecgen-") as scratch:
                writer.write(build, folder := Path(scratch) / "build")
                with open_rig(folder) as rig:
                    variant.choices = rig.folder.manifest["choices"]
                    operations = partial(operations_of, self.description.form, rig.folder.options)
                    variant.size = size_of(rig, operations(self.linked))
                    variant.failure = self._test(rig) if test else ""
                    if not variant.failure and (most_flash is None or variant.size.flash <= most_flash):
                        variant.timings = {name: time_operation(rig, name) for name in operations(self.timed)}
        except MissingToolError:
            raise
        except InputError as refusal:
            variant.refusal = str(refusal).removeprefix("--vary: ")
        except CheckError as failure:
            variant.failure = str(failure)
        return variant

    def _test(self, rig: Rig) -> str:
        wanted = {"field", *(_SECTION_OF.get(operation, operation) for operation in (*self.timed, *self.linked))}
        sections = tuple(section for section in SECTIONS if section in wanted)
        outcomes = run_checks(rig, sections, 1 if rig.simulated else default_rounds(rig))
        return next((str(failure) for outcome in outcomes for failure in outcome.failures), "")
