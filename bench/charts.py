"""Draws measurements as SVG."""

from pathlib import Path

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from measure import OURS, Row

TITLES = {"time_ms": "Time, ms", "peak_mib": "Peak memory, MiB", "end_mib": "Final memory, MiB",
          "max_stall_ms": "Longest stall, ms", "child_kib": "Memory of a small program, KiB"}
COLOURS = {OURS: "#0b62d6", "glibc": "#6b7280", "jemalloc": "#7fb685", "mimalloc": "#b8a1d9",
           "tcmalloc": "#d9c27a"}
BOEHM_COLOUR = "#e08e45"

matplotlib.rcParams.update({"font.size": 9, "svg.fonttype": "none", "svg.hashsalt": OURS,
                            "axes.spines.top": False, "axes.spines.right": False})


def save(figure: Figure, path: Path) -> None:
    figure.savefig(path, metadata={"Date": None})


def draw_bars(axes: Axes, rows: dict[str, Row], key: str, contenders: list[str]) -> None:
    """Each row is scaled to its own longest bar, and each bar carries its value."""
    height = 0.8 / len(contenders)
    for index, row in enumerate(rows.values()):
        longest = max((figures.get(key, 0) for figures in row.values() if figures), default=0)
        for rank, (name, figures) in enumerate(row.items()):
            if figures and key not in figures:
                continue
            value = figures[key] if figures else 0
            bar = axes.barh(index + (rank - (len(row) - 1) / 2) * height, value / (longest or 1),
                            height, color=COLOURS.get(name, BOEHM_COLOUR))
            shown = f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
            axes.bar_label(bar, [f"{shown if figures else 'failed'}  {name}"], padding=3, size=8)
    axes.set(title=TITLES[key], xlim=(0, 1.6), xticks=[])
    axes.spines["bottom"].set_visible(False)


def draw_group(rows: dict[str, Row], keys: list[str], path: Path) -> None:
    contenders = list(dict.fromkeys(name for row in rows.values() for name in row))
    figure = Figure((2 + 3 * len(keys), 0.5 + 0.22 * len(contenders) * len(rows)),
                    constrained_layout=True)
    panels = figure.subplots(1, len(keys), sharey=True, squeeze=False)[0]
    for axes, key in zip(panels, keys):
        draw_bars(axes, rows, key, contenders)
    panels[0].set_yticks(range(len(rows)), [label.replace(", ", "\n") for label in rows])
    panels[0].set_ylim(len(rows) - 0.5, -0.5)
    save(figure, path)


def draw_growth(curves: dict[str, list[tuple[float, float]]], title: str, path: Path) -> None:
    figure = Figure((7, 2.8), constrained_layout=True)
    axes = figure.subplots()
    for name, points in curves.items():
        axes.plot(*zip(*points), color=COLOURS[name], linewidth=2.5,
                  label=f"{name}: at most {max(mib for _, mib in points):.0f} MiB")
    axes.set(title=title, xlabel="Seconds", ylabel="Resident memory, MiB", xlim=0, ylim=0)
    axes.legend(frameon=False, loc="upper left")
    save(figure, path)
