"""Charts, drawn by matplotlib for the screen and for print."""

import io
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby
from threading import Lock
from typing import Any, NamedTuple

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import get_font_names
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, PercentFormatter

from backnumber.site.layout.palette import MARKERS, get_era_colour
from backnumber.site.schemas import Files, Row
from backnumber.site.timeline import Timeline

_CJK_FONTS = {"Noto Sans CJK JP", "Hiragino Sans", "Yu Gothic", "IPAexGothic"}
_MAX_LABELS = 24
_DPI = 300
# The figure's size in inches, and the axes' box. `.points` in site.css must have the same boxes.
_SCREENS = {
    "wide": ((6.6, 4.8), (0.09, 0.1, 0.89, 0.88)),
    "narrow": ((3.8, 3.8), (0.16, 0.13, 0.81, 0.85)),
}
# matplotlib's rcParams and the warning filters are global, and a worker may have several threads.
_style_lock = Lock()


class SpacePlot(NamedTuple):
    files: Files
    # Of each period, as fractions of the axes from their lower left corner.
    coordinates: list[tuple[float, float]]


def plot_space(
    name: str, title: str, periods: Sequence[Row], groups: Sequence[str], variance: Sequence[float]
) -> SpacePlot:
    """Plot a path through each title's `periods`, whose `group` is an index into `groups`."""
    files = {}
    with _apply_style():
        axes = Figure().subplots()
        _draw_space(axes, periods, groups, variance)
        figure = axes.get_figure(root=True)
        assert figure
        for screen, (inches, box) in _SCREENS.items():
            figure.set_size_inches(inches)
            axes.set_position(box)
            files[f"{name}-{screen}.svg"] = _encode_figure(figure, "svg")
        coordinates = axes.transLimits.transform([(row["pc1"], row["pc2"]) for row in periods])
        figure.set_size_inches(8, 5)
        axes.set_position((0.09, 0.1, 0.67, 0.82))
        if len(groups) <= _MAX_LABELS:
            marker_lines = _list_marker_lines(axes)
            labels = [str(line.get_label()) for line in marker_lines]
            axes.legend(
                marker_lines, labels, frameon=False, loc="upper left", bbox_to_anchor=(1.01, 1)
            )
        files |= _export_for_print(name, title, figure)
    return SpacePlot(files, [(round(x, 4), round(y, 4)) for x, y in coordinates.tolist()])


def plot_timeline(title: str, timeline: Timeline, eras: Sequence[str]) -> Files:
    """Plot the page counts below a band for each era, labelled from `eras`."""
    with _apply_style():
        figure = Figure((8, 2.6))
        bands = figure.add_axes((0.08, 0.76, 0.9, 0.1))
        bands.set_axis_off()
        axes = figure.add_axes((0.08, 0.11, 0.9, 0.62), sharex=bands)
        for index, (start, end) in enumerate(timeline.eras):
            bands.axvspan(start, end, facecolor=get_era_colour(index), edgecolor="white")
            # The axes are about 100 characters wide.
            band_width = 100 * (end - start) / (timeline.end - timeline.start)
            if band_width > 1.6:
                label = eras[index] if band_width > len(eras[index]) else str(index + 1)
                bands.text((start + end) / 2, 0.45, label, c="w", ha="center", va="center")
            if index:
                axes.axvline(start, color="0.1", linewidth=0.8, linestyle="--")
        edges = [
            edge for bar in timeline.bars for edge in (bar.start, bar.start + 0.85 * timeline.step)
        ]
        heights = [height for bar in timeline.bars for height in (bar.amount, 0)]
        axes.stairs(heights[:-1], edges, fill=True, color="0.6")
        axes.set_xlim(timeline.start, timeline.end)
        axes.set_ylabel(f"Front pages a {timeline.unit}")
        axes.set_xticks(timeline.ticks)
        axes.yaxis.set_major_locator(MaxNLocator(4, integer=True))
        axes.ticklabel_format(useOffset=False)
        return _export_for_print("timeline", title, figure)


def plot_variance(title: str, shares: Sequence[float]) -> Files:
    with _apply_style():
        figure = Figure((3.5, 2.6))
        axes = figure.add_axes((0.18, 0.17, 0.79, 0.64))
        labels = [str(index + 1) for index in range(len(shares))]
        bars = axes.bar(labels, shares, color=get_era_colour(0))
        axes.bar_label(bars, fmt="{:.0%}")
        axes.set(xlabel="Eigenpage", ylabel="Share of variance")
        axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        return _export_for_print("variance", title, figure)


@contextmanager
def _apply_style() -> Iterator[None]:
    cjk_fonts = sorted(_CJK_FONTS.intersection(get_font_names()))
    style: Any = {
        "font.family": ["DejaVu Sans", *cjk_fonts, "sans-serif"],
        "font.size": 9,
        "text.parse_math": False,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "svg.fonttype": "none",
        "svg.hashsalt": "backnumber",
    }
    with _style_lock, matplotlib.rc_context(style), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def _export_for_print(name: str, title: str, figure: Figure) -> Files:
    figure.suptitle(_sanitize_label(title, 10 * int(figure.get_figwidth())), fontweight="bold")
    return {
        f"{name}.{extension}": _encode_figure(figure, extension) for extension in ("svg", "png")
    }


def _sanitize_label(text: str, max_length: int) -> str:
    text = "".join(filter(str.isprintable, " ".join(text.split())))
    return text[: max_length - 1] + "…" if len(text) > max_length else text


def _encode_figure(figure: Figure, extension: str) -> bytes:
    options: dict[str, Any] = (
        {"metadata": {"Date": None}}
        if extension == "svg"
        else {"dpi": _DPI, "pil_kwargs": {"compress_level": 2}}
    )
    figure.savefig(file := io.BytesIO(), format=extension, **options)
    return file.getvalue()


def _draw_space(
    axes: Axes, periods: Sequence[Row], groups: Sequence[str], variance: Sequence[float]
) -> None:
    def get_coordinates(rows: Sequence[Row]) -> list[list[float]]:
        return [[row[name] for row in rows] for name in ("pc1", "pc2")]

    titles = [list(group_rows) for _, group_rows in groupby(periods, key=lambda row: row["title"])]
    for index, rows in enumerate(titles):
        colour = get_era_colour(index) if len(titles) > 1 else "0.7"
        axes.plot(*get_coordinates(rows), color=colour, linewidth=0.7, zorder=1)
    for index, group_rows in groupby(periods, key=lambda row: row["group"]):
        rows, colour = list(group_rows), get_era_colour(index)
        axes.plot(
            *get_coordinates(rows),
            linestyle="",
            marker=MARKERS[index % len(MARKERS)],
            color=colour,
            markeredgecolor="white",
            markeredgewidth=0.4,
            label=_sanitize_label(groups[index], 26),
        )
    first, second, *_ = [*variance, 0, 0]
    axes.set_xlabel(f"Eigenpage 1 ({first:.0%} of variance)")
    axes.set_ylabel(f"Eigenpage 2 ({second:.0%} of variance)")
    axes.margins(0.08)
    axes.locator_params(nbins=6)
    axes.autoscale_view()
    if 1 < len(groups) <= _MAX_LABELS:
        _label_groups(axes)


def _label_groups(axes: Axes) -> None:
    """Label each group above its highest point or, if labels would overlap, below its lowest."""
    label_positions: list[tuple[float, float]] = []
    for line in _list_marker_lines(axes):
        points = sorted(map(tuple, np.asarray(line.get_xydata())), key=lambda point: point[1])
        for point, side in ((points[-1], 1), (points[0], -1)):
            x, y = axes.transLimits.transform(point) + np.array([0, side * 0.03])
            if all(
                abs(x - other[0]) > 0.2 or abs(y - other[1]) > 0.05 for other in label_positions
            ):
                label_positions.append((x, y))
                axes.text(
                    x,
                    y,
                    str(line.get_label()),
                    transform=axes.transAxes,
                    ha="left" if x < 0.15 else "right" if x > 0.85 else "center",
                    va="center",
                    color=line.get_color(),
                    fontsize=8,
                    fontweight="bold",
                )
                break


def _list_marker_lines(axes: Axes) -> list[Line2D]:
    return [line for line in axes.get_lines() if line.get_linestyle() == "None"]
