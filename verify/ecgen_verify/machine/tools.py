"""Running compilers, assemblers and linkers."""

import os
import subprocess
from collections.abc import Collection, Sequence
from pathlib import Path

from ecgen_verify.machine.errors import MissingTool, ToolFailure

_PACKAGES = {
    "aarch64-linux-gnu-gcc": "gcc-aarch64-linux-gnu libc6-dev-arm64-cross",
    "arm-none-eabi-gcc": "gcc-arm-none-eabi",
    "avr-gcc": "gcc-avr avr-libc",
    "m68k-linux-gnu-gcc": "gcc-m68k-linux-gnu",
    "riscv64-unknown-elf-gcc": "gcc-riscv64-unknown-elf",
    "cc": "gcc",
    "cbmc": "cbmc, or without root (and on Debian 12, which has none) `ecgen doctor --install`",
    "sdas8051": "sdcc",
    "sdld": "sdcc",
}
_SECONDS = 1800


def attempt(
    command: Sequence[str | Path], directory: Path, seconds: float = _SECONDS, unset: Collection[str] = ()
) -> subprocess.CompletedProcess[str]:
    """`unset` names variables of the environment that the program must not see."""
    words = [str(word) for word in command]
    try:
        return subprocess.run(
            words,
            cwd=directory,
            env={name: value for name, value in os.environ.items() if name not in unset},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=seconds,
            check=False,
        )
    except FileNotFoundError:
        package = _PACKAGES.get(words[0], Path(words[0]).name)
        raise MissingTool(f"{words[0]} is not installed; on Debian: apt-get install {package}") from None
    except subprocess.TimeoutExpired:
        raise ToolFailure(f"{words[0]} did not finish in {seconds:.0f} s") from None


def run(command: Sequence[str | Path], directory: Path, unset: Collection[str] = ()) -> str:
    done = attempt(command, directory, unset=unset)
    if done.returncode:
        raise ToolFailure(f"{command[0]} failed: {(done.stderr + done.stdout).strip()[-1500:]}")
    return done.stdout
