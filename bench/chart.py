"""Draws the last column of a table from `alsike-bench --markdown` as an SVG bar chart.

usage: chart.py <TABLE >CHART
"""

import math
import sys

ROW_HEIGHT = 15
TOP = 46
ZERO_X = 200
PIXELS_PER_DOUBLING = 62
WIDTH = 680


def read_ratios(lines: list[str]) -> list[tuple[str, float]]:
    rows = [[cell.strip(" `*\n") for cell in line.split("|")[1:-1]] for line in lines if line.startswith("|")]
    cases = [(row[0], float(row[-1])) for row in rows[2:] if " " not in row[0]]
    return sorted(cases, key=lambda case: -case[1])


def place(ratio: float) -> float:
    return ZERO_X + PIXELS_PER_DOUBLING * math.log2(ratio)


def text(x: float, y: float, words: str, anchor: str = "start") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{words}</text>'


def draw(ratios: list[tuple[str, float]]) -> str:
    bottom = TOP + ROW_HEIGHT * len(ratios)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{bottom + 8}" '
        'font-family="sans-serif" font-size="11">',
        '<rect width="100%" height="100%" fill="white"/>',
        text(WIDTH / 2, 16, "Alsike's speed over that of the faster peer, by kernel", "middle"),
    ]
    for mark in (1, 2, 4, 8, 16, 32, 64):
        parts.append(f'<path d="M{place(mark):.0f} {TOP - 4}V{bottom}" stroke="#bbb"/>')
        parts.append(text(place(mark), TOP - 9, f"{mark}x", "middle"))
    for row, (name, ratio) in enumerate(ratios):
        y = TOP + ROW_HEIGHT * row
        left, right = sorted((ZERO_X, place(ratio)))
        colour = "#2a7f62" if ratio >= 1 else "#c0504d"
        parts.append(
            f'<rect x="{left:.0f}" y="{y + 2}" width="{right - left:.0f}" height="11" fill="{colour}"/>'
        )
        parts.append(text(ZERO_X - 70, y + 11, name, "end"))
        parts.append(text(right + 4, y + 11, f"{ratio:.2f}"))
    return "\n".join([*parts, "</svg>"])


if __name__ == "__main__":
    print(draw(read_ratios(sys.stdin.readlines())))
