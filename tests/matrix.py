"""Builds, tests and verifies a covering set of shipped curves, targets, point methods and variants."""

import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cache
from itertools import dropwhile
from pathlib import Path

import click

from covering import VARIANTS, covering
from ecgen.description import shipped_names
from ecgen.model.cores import CORES
from ecgen.resources import data_folder

ROOT = data_folder("templates").parent
# What judges a build: a change here makes every cell run again.
_JUDGES = ("verify", "gen/ecgen/lab", "gen/ecgen/model", "templates/boards", "templates/lab", ".ci/constraints.txt")
_ONLY_TESTED = "inversion=montgomery"  # the one method that has no proof
_CHIP_TOOLS = {tool for core in CORES.values() if core.chip for tool in (core.chip.gcc, core.chip.family.qemu)}
_TOOLS = ("cc", "aarch64-linux-gnu-gcc", "avr-gcc", "m68k-linux-gnu-gcc", "sdcc", "valgrind", "cbmc")
_TOOLS += tuple(sorted(_CHIP_TOOLS))


@dataclass(frozen=True)
class Cell:
    curve: str
    target: str
    settings: tuple[str, ...]
    verify_limit: int | None = None  # in CPU seconds
    notes: tuple[str, ...] = ()  # printed below the verdict

    def __str__(self):
        return " ".join([Path(self.curve).stem, self.target, *self.settings])


@dataclass(frozen=True)
class Step:
    """One finished run of ecgen."""

    returncode: int
    stdout: str
    stderr: str
    cpu_seconds: float  # with those of the programs that it ran


@dataclass(frozen=True)
class Verdict:
    state: str  # passed, cached or FAILED
    cpu_seconds: float
    detail: str = ""
    verify: Step | None = None


def digest(root, names):
    paths = sorted(path for name in names for path in [root / name, *(root / name).rglob("*")])
    files = [path for path in paths if path.is_file() and "__pycache__" not in path.parts]
    listing = {path.relative_to(root).as_posix(): hashlib.sha256(path.read_bytes()).hexdigest() for path in files}
    return hashlib.sha256(json.dumps(listing).encode()).hexdigest()


@cache
def _judges():
    versions = [subprocess.run([tool, "--version"], capture_output=True, check=True).stdout for tool in _TOOLS]
    return digest(ROOT, _JUDGES).encode() + b"".join(versions)


def _ecgen(*arguments):
    command = [sys.executable, "-m", "ecgen", *map(str, arguments)]
    with tempfile.TemporaryFile("w+") as stdout, tempfile.TemporaryFile("w+") as stderr:
        process = subprocess.Popen(command, stdout=stdout, stderr=stderr)
        # Only wait4 tells this child's time from that of the other threads' children.
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        stdout.seek(0)
        stderr.seek(0)
        return Step(process.returncode, stdout.read(), stderr.read(), usage.ru_utime + usage.ru_stime)


def _complaint(done):
    lines = list(dropwhile(lambda line: not re.search("^FAILED|: FAILED$", line), done.stdout.splitlines()))
    return "\n".join(f"    {line[:300]}" for line in [*lines[:12], *done.stderr.splitlines()[-1:]])


def examine(cell, passed_before):
    """`passed_before` is a folder with an empty file for each build that has passed, named by its content."""
    with tempfile.TemporaryDirectory(prefix="ecgen-matrix-") as scratch:
        settings = [word for setting in cell.settings for word in ("--set", setting)]
        built = _ecgen("build", cell.curve, "--target", cell.target, "--out", scratch, *settings)
        if built.returncode:
            return Verdict("FAILED", built.cpu_seconds, _complaint(built))
        folder = Path(built.stdout.strip())
        mark = passed_before / hashlib.sha256(_judges() + digest(folder, ["."]).encode()).hexdigest()
        if mark.exists():
            return Verdict("cached", built.cpu_seconds)
        strict = [] if _ONLY_TESTED in cell.settings else ["--strict"]
        test, verify = _ecgen("test", folder), _ecgen("verify", folder, *strict, "--jobs", 1)
    spent = sum(step.cpu_seconds for step in (built, test, verify))
    complaints = [_complaint(step) for step in (test, verify) if step.returncode]
    if cell.verify_limit is not None and verify.cpu_seconds > cell.verify_limit:
        complaints.append(f"    verify took more than {cell.verify_limit} CPU seconds")
    if complaints:
        return Verdict("FAILED", spent, "\n".join(complaints), verify)
    mark.touch()
    return Verdict("passed", spent, verify=verify)


def shipped_cells(wanted, full):
    every = ((curve, target, (variant,)) for curve in shipped_names() for target in CORES for variant in VARIANTS)
    return list(filter(wanted, (Cell(*build) for build in (every if full else covering()))))


def share(cells, shard):
    """Cells are dealt by a hash, so that no shard gets all of one slow target."""
    number, count = shard
    return sorted(cells, key=lambda cell: hashlib.sha256(str(cell).encode()).digest())[number - 1 :: count]


def _shard(ctx, param, text):
    number, _, count = text.partition("/")
    if not (number.isdigit() and count.isdigit() and 1 <= int(number) <= int(count)):
        raise click.BadParameter("write I/N, with I from 1 to N")
    return int(number), int(count)


def _report(cell, verdict):
    line = f"{cell}: {verdict.state}, {verdict.cpu_seconds:.0f} s of CPU"
    if verdict.verify:
        line += f", {verdict.verify.cpu_seconds:.0f} of them in verify"
    return "\n".join([line, *(f"    {note}" for note in cell.notes), verdict.detail]).rstrip()


def command(all_cells, summary):
    """`all_cells` takes a filter of cells, and the value of any option that the caller adds to the command."""

    @click.command(help=summary)
    @click.argument("patterns", metavar="['CURVE TARGET SETTING' PATTERN]...", nargs=-1)
    @click.option("--shard", metavar="I/N", default="1/1", callback=_shard)
    @click.option("--jobs", type=click.IntRange(1), default=os.cpu_count())
    @click.option("--cache", "passed_before", type=click.Path(path_type=Path), default=ROOT / ".matrix_cache")
    def main(patterns, shard, jobs, passed_before, **options):
        if missing := [tool for tool in _TOOLS if not shutil.which(tool)]:
            raise click.UsageError(f"{missing[0]} is not installed; run `make test-tools`")
        cells = all_cells(lambda cell: any(fnmatchcase(str(cell), each) for each in patterns or ["*"]), **options)
        if not (cells := share(cells, shard)):
            raise click.UsageError("no cell matches")
        passed_before.mkdir(parents=True, exist_ok=True)

        def run(cell):
            verdict = examine(cell, passed_before)
            click.echo(_report(cell, verdict))
            return verdict

        with ThreadPoolExecutor(jobs) as pool:
            verdicts = list(pool.map(run, cells))
        states = [verdict.state for verdict in verdicts]
        counts = ", ".join(f"{states.count(state)} {state.lower()}" for state in ("passed", "cached", "FAILED"))
        minutes = sum(verdict.cpu_seconds for verdict in verdicts) / 60
        click.echo(f"{len(cells)} builds: {counts}; {minutes:.1f} minutes of one core")
        timed = [(v.verify.cpu_seconds, str(cell)) for cell, v in zip(cells, verdicts, strict=True) if v.verify]
        if timed:
            seconds, slowest = max(timed)
            click.echo(f"The slowest verify took {seconds:.1f} s of CPU: {slowest}")
        sys.exit("FAILED" in states)

    return main


if __name__ == "__main__":
    main = command(shipped_cells, __doc__)
    main.params.append(click.Option(["--full"], is_flag=True, help="Every curve on every target, in both variants."))
    main()
