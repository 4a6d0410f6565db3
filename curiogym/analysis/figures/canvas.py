"""What all figures share: their size and style, their titles, and text that stays text.

Matplotlib is imported only when something is drawn, since most commands draw nothing.
"""

import io
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# In points. At this ratio, text has 11 pixels on a phone that is 360 wide.
WIDTH, FONT, LINE = 270, 9, 11
BOLD = 1.15  # how much wider it is
INK, FAINT, GRID = "#1d2430", "#5b6472", "#e4e7ec"
SIZES = ("font.size", "axes.titlesize", "axes.labelsize", "xtick.labelsize", "ytick.labelsize")
STYLE: dict[Any, Any] = {
    **dict.fromkeys((*SIZES, "legend.fontsize"), FONT),
    **dict.fromkeys(("text.color", "axes.labelcolor", "xtick.color", "ytick.color"), INK),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": FAINT,
    "axes.titleweight": "bold",
    "axes.axisbelow": True,
    "grid.color": GRID,
    "legend.frameon": False,
    "legend.borderaxespad": 0.2,
    "svg.fonttype": "none",
}
NOT_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")


@contextmanager
def house_style(from_defaults: bool = False) -> Iterator[None]:
    """`from_defaults` sets the user's own Matplotlib settings aside, as a report must."""
    from matplotlib import style

    with style.context(["default", STYLE] if from_defaults else STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # a browser has its own fonts
        yield


class Labels(NamedTuple):
    title: str
    x: str
    y: str


class TickRoom(NamedTuple):
    """The room, in points, that the text of the ticks takes on each side of some axes."""

    left: float = 28
    right: float = 0
    below: float = LINE


def new_figure(width: float, height: float, layout: Any = "none") -> "Figure":
    from curiogym.analysis.figures.displayed import DisplayedFigure

    return DisplayedFigure(figsize=(width / 72, height / 72), layout=layout)


def lone_axes(
    labels: Labels, height: float, margins: TickRoom, width: float = WIDTH
) -> tuple["Figure", "Axes"]:
    """Axes that are `height` high, in a figure that has room for their labels.

    The text is measured here anyway, to wrap it. Constrained layout would take twice as long.
    """
    from matplotlib.transforms import blended_transform_factory as blended

    title = wrapped(labels.title, (width - 12) / BOLD)
    x, y = wrapped(labels.x, width - 12, 5), wrapped(labels.y, height := max(height, 60))
    left = LINE * lines_in(y) + margins.left + 16
    below, above = LINE * lines_in(x) + margins.below + 17, LINE * lines_in(title) + 11
    figure = new_figure(width, whole := above + height + below)
    axes = figure.add_subplot(title=title, xlabel=x, ylabel=y)
    right = 1 - (margins.right + 12) / width
    figure.subplots_adjust(left / width, below / whole, right, 1 - above / whole)
    # These two are centred on the figure, since long names can push the axes far to the right.
    for text in (axes.title, axes.xaxis.label):
        text.set_transform(blended(figure.transFigure, text.get_transform()))
    return figure, axes


def add_legend(figure: "Figure", entries: list[tuple[str, Any]], columns: int = 1) -> None:
    """A legend below everything else, for which the figure grows."""
    width, height = figure.get_size_inches() * 72
    labels = [wrapped(label, width / columns - 44) for label, _ in entries]
    grown = height + -(-sum(map(lines_in, labels)) // columns) * (LINE + 4) + 6
    figure.set_figheight(grown / 72)
    if not figure.get_constrained_layout():
        edges = figure.subplotpars.bottom, figure.subplotpars.top
        bottom, top = (1 - (1 - edge) * height / grown for edge in edges)
        figure.subplots_adjust(bottom=bottom, top=top)
    handles = [handle for _, handle in entries]
    figure.legend(handles, labels, loc="outside lower center", ncols=columns)


def wrapped(text: object, width: float, most_lines: int = 3) -> str:
    """Text in lines of at most `width` points. Matplotlib takes none of it for mathematics."""
    lines = [""]
    for word in NOT_XML.sub(" ", str(text)[:1_000]).split():
        if lines[-1] and text_width(f"{lines[-1]} {word}") > width:
            lines.append("")
        lines[-1] += " " * bool(lines[-1])
        for piece in re.split(r"(?<=[-_/:])", word):
            for part in piece if text_width(piece) > width else [piece]:
                if lines[-1] and text_width(lines[-1] + part) > width:
                    lines.append("")
                lines[-1] += part
    if len(lines) > most_lines:  # the end of a name is often what tells it from the next
        lines[most_lines - 2 :] = [lines[most_lines - 2][:-2] + "…", lines[-1]]
    return "\n".join(lines).replace("$", r"\$")


def lines_in(text: str) -> int:
    return text.count("\n") + 1


def text_width(text: str) -> float:
    """Of its longest line, in points."""
    return max(sum(map(_advance, line)) for line in text.split("\n"))


def svg_of(figure: "Figure", name: str) -> str:
    """The same text for the same figure. `name` keeps its ids apart from others' in one page."""
    from matplotlib import rc_context

    with rc_context({"svg.hashsalt": name}):
        unsigned = dict.fromkeys(("Date", "Creator", "Format", "Type"))
        figure.savefig(written := io.StringIO(), format="svg", metadata=unsigned)
    svg = written.getvalue()
    return re.sub(r'(?<=<g) id="[^"]*"|(?<=>)\n *', "", svg[svg.index("<svg") :])


@cache
def _advance(character: str) -> float:
    from matplotlib.font_manager import findfont, get_font

    font = get_font(findfont("DejaVu Sans"))
    font.set_size(FONT, 72)
    if not font.get_char_index(ord(character)):
        return 1.3 * FONT  # ideographs and emoji, in whatever font the reader has
    return float(font.load_char(ord(character)).linearHoriAdvance / 65536)
