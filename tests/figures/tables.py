"""The measured tables of the docs. A table says what it measures, so it is its own record.

Such a table follows a comment like `<!-- measured: target=arm7 clock=80 variant=looped -->`. The columns Curve, Target,
Options and Operation add to that comment, and an empty cell of Curve or Target repeats the one above.
A table of wall-clock times says `raced`, and is no budget. One of whole images says `linked`: their own tests read it.
"""

import re
from dataclasses import dataclass

from support import ROOT

_OWN_KEYS = ("curve", "target", "operation", "clock")


@dataclass(frozen=True)
class Build:
    curve: str
    target: str
    options: tuple[tuple[str, str], ...]

    def __str__(self):
        return " ".join([self.curve, self.target, *map("=".join, self.options)])


@dataclass
class Row:
    line: int  # its index in the page
    cells: dict[str, str]
    build: Build
    operation: str
    megahertz: float | None

    def __str__(self):
        return "|" + "|".join(f" {cell} " if cell else " " for cell in self.cells.values()) + "|"


def number(cell):
    return float(cell.replace(",", ""))


def _cells(line):
    return [cell.strip() for cell in line.strip()[1:-1].split("|")]


def _settings(text):
    return dict(word.split("=") for word in text.replace("`", "").split())


def rows_of(lines, kind="measured"):
    for start, line in enumerate(lines):
        if not (directive := re.fullmatch(f"<!-- {kind}:(.*)-->", line)):
            continue
        heads, standing = _cells(lines[start + 1]), _settings(directive[1])
        for index in range(start + 3, len(lines)):
            if not lines[index].startswith("|"):
                break
            cells = dict(zip(heads, _cells(lines[index]), strict=True))
            named = ("Curve", "Target", "Operation")
            standing |= {head.lower(): cells[head].strip("`") for head in named if cells.get(head)}
            options = {key: value for key, value in standing.items() if key not in _OWN_KEYS}
            options |= _settings(cells.get("Options", ""))
            build = Build(standing["curve"], standing["target"], tuple(sorted(options.items())))
            clock = float(standing["clock"]) if "clock" in standing else None
            yield Row(index, cells, build, standing["operation"], clock)


def by_build(rows):
    groups = {}
    for row in rows:
        groups.setdefault(row.build, []).append(row)
    return groups


def linked_image(target):
    """The recorded flash, RAM and stack of this target's whole image."""
    rows = rows_of((ROOT / "docs/performance.md").read_text().splitlines(), "linked")
    cells = next(row.cells for row in rows if row.build.target == target)
    return [number(cells[head]) for head in ("Flash", "RAM", "Stack")]
