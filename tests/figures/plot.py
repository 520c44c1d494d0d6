"""Draws a page's "Times faster" columns as bars on a logarithmic scale."""

import math
from html import escape

from figures.tables import number, rows_of

_ROW, _TOP, _WIDTH = 16, 44, 840
_LABELS_END, _EVEN, _DOUBLING = 320, 430, 48  # x of the labels' end and of a ratio of 1; the length of a factor of 2
_WIN, _LOSS = "#0a7d55", "#b3402e"


def _x(ratio):
    return round(_EVEN + _DOUBLING * math.log2(ratio), 1)


def _bars(lines):
    for row in (*rows_of(lines, "raced"), *rows_of(lines)):
        if row.cells.get("Times faster"):
            other = row.cells.get("Fastest other") or row.cells["By"].split(", k·G")[0].split(", as")[0]
            sizes = [f"{key}={value}" for key, value in row.build.options if key.endswith("tables")]
            label = " ".join([row.build.target, row.build.curve, row.operation, *sizes])
            yield label, other, number(row.cells["Times faster"])


def draw(lines):
    bars = list(_bars(lines))
    bottom = _TOP + _ROW * len(bars)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_WIDTH} {bottom + 10}" font-family="sans-serif" '
        'font-size="11" role="img">',
        '<rect width="100%" height="100%" fill="white"/>',
        f'<text x="{_EVEN}" y="16" text-anchor="middle" font-size="13">Times faster than the code named</text>',
    ]
    for tick in (0.25, 0.5, 1, 2, 4, 8, 16, 32, 64):
        colour = "#444" if tick == 1 else "#ddd"
        parts.append(f'<path d="M{_x(tick)} {_TOP - 4}V{bottom}" stroke="{colour}"/>')
        parts.append(f'<text x="{_x(tick)}" y="{_TOP - 9}" text-anchor="middle">{tick}</text>')
    for index, (label, other, ratio) in enumerate(bars):
        y, (left, right) = _TOP + _ROW * index, sorted((_EVEN, _x(ratio)))
        colour = _WIN if ratio >= 1 else _LOSS
        parts.append(f'<text x="{_LABELS_END}" y="{y + 11}" text-anchor="end">{escape(label)}</text>')
        parts.append(f'<rect x="{left}" y="{y + 2}" width="{right - left:.1f}" height="11" fill="{colour}"/>')
        parts.append(f'<text x="{right + 5:.1f}" y="{y + 11}">{ratio:.2f}, {escape(other)}</text>')
    return "\n".join([*parts, "</svg>", ""])
