"""A small SVG canvas. Text is escaped as it is drawn."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement, tostring

from markupsafe import Markup

INK, FAINT, GRID = "#1d2430", "#636c7a", "#e4e7ec"
NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
GAP = 24


class Drawing(NamedTuple):
    svg: Markup
    width: float
    height: float


class Canvas:
    """Shapes in drawing order. `finish` gives a figure that stands alone or sits in a page."""

    def __init__(self, title: str, width: float) -> None:
        self._width = width
        self._root = Element("svg", xmlns="http://www.w3.org/2000/svg", role="img")
        self._root.attrib |= {"font-family": "Helvetica, Arial, sans-serif", "font-size": "12"}
        self.add("title", title)
        self.add("rect", width="100%", height="100%", fill="#fff")

    def add(self, tag: str, text: str | None = None, **attributes: object) -> None:
        written = {
            name.replace("_", "-"): f"{value:.1f}" if isinstance(value, float) else str(value)
            for name, value in attributes.items()
        }
        SubElement(self._root, tag, written).text = text and NOT_XML.sub(" ", text)

    def text(self, x: float, y: float, text: str, fill: str = INK, **style: object) -> None:
        self.add("text", text, x=x, y=y, fill=fill, **style)

    def line(self, x1: float, y1: float, x2: float, y2: float, stroke: str, width: float) -> None:
        self.add("line", x1=x1, y1=y1, x2=x2, y2=y2, stroke=stroke, stroke_width=width)

    def marker(self, x: float, y: float, colour: str, diamond: bool = False) -> None:
        if diamond:
            self.add("path", d=f"M{x:.1f} {y - 5.5:.1f}l5.5 5.5-5.5 5.5-5.5-5.5z", fill=colour)
        else:
            self.add("circle", cx=x, cy=y, r=4.2, fill=colour)

    def finish(self, height: float) -> Drawing:
        self._root.set("viewBox", f"0 0 {self._width:g} {height:g}")
        return Drawing(Markup(tostring(self._root, encoding="unicode")), self._width, height)


def side_by_side(title: str, panels: Sequence[Drawing]) -> str:
    """Panels as one SVG document, two abreast."""
    width, y, placed = max(panel.width for panel in panels) + GAP, GAP / 2, []
    for start in range(0, len(panels), 2):
        row = panels[start : start + 2]
        for column, (svg, own_width, height) in enumerate(row):
            x = GAP / 2 + column * width
            box = f'x="{x:g}" y="{y:g}" width="{own_width:g}" height="{height:g}"'
            placed.append(str(svg).replace("<svg ", f"<svg {box} ", 1))
        y += max(panel.height for panel in row) + GAP
    frame = str(Canvas(title, width * min(len(panels), 2)).finish(y - GAP / 2).svg)
    return frame.removesuffix("</svg>") + "".join(placed) + "</svg>"


@dataclass(frozen=True)
class Axis:
    """A linear scale from values `low` to `high`, drawn from `start` to `end`."""

    low: float
    high: float
    start: float
    end: float

    @classmethod
    def around(cls, values: Iterable[float], start: float, end: float) -> "Axis":
        """An axis that holds the values and 0, and ends on round numbers."""
        values = [0.0, *values]
        loose = cls(min(values), max(values) if any(values) else 1.0, start, end)
        step = loose.step
        return cls(
            math.floor(loose.low / step) * step, math.ceil(loose.high / step) * step, start, end
        )

    @property
    def step(self) -> float:
        rough = (self.high - self.low) / 6
        power = 10.0 ** math.floor(math.log10(rough))
        return next(power * size for size in (1, 2, 5, 10) if power * size >= rough * 0.999)

    def ticks(self) -> list[tuple[float, str]]:
        """Each tick's position and label."""
        first, last = (
            math.ceil(self.low / self.step - 1e-9),
            math.floor(self.high / self.step + 1e-9),
        )
        values = (round(count * self.step, 10) for count in range(first, last + 1))
        return [(self(value), f"{value:g}".replace("-", "−")) for value in values]

    def __call__(self, value: float) -> float:
        share = (value - self.low) / (self.high - self.low)
        return self.start + min(max(share, 0.0), 1.0) * (self.end - self.start)
