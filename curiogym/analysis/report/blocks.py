"""The pieces that a report is made of. A figure or table has a `name`, which is its file's too."""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import count, product
from string import ascii_lowercase
from typing import Any

import pandas as pd

from curiogym.analysis.figures.canvas import svg_of
from curiogym.analysis.stats.intervals import Estimate


@dataclass
class Figure:
    """`drawing` is a Matplotlib figure, with its own title and labels."""

    name: str
    drawing: Any
    caption: str = ""

    @cached_property
    def svg(self) -> str:
        return svg_of(self.drawing, self.name)


@dataclass
class Table:
    """A cell holds text, a number or an `Estimate`. Each format writes those in its own way."""

    name: str
    title: str
    rows: pd.DataFrame
    caption: str = ""

    @cached_property
    def notes(self) -> dict[str, str]:
        """Why values or intervals are missing, each with the letter by which cells point to it."""
        cells = self.rows.to_numpy().ravel()
        notes = dict.fromkeys(c.note for c in cells if isinstance(c, Estimate) and c.note)
        marks = ("".join(m) for size in count(1) for m in product(ascii_lowercase, repeat=size))
        return dict(zip(notes, marks, strict=False))


@dataclass
class Part:
    """Sentences, figures and tables under one heading. A `folded` part opens on a click."""

    title: str = ""
    text: list[str] = field(default_factory=list)
    figures: list[Figure] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    folded: bool = False


@dataclass
class ReportSection:
    name: str
    title: str
    about: str
    parts: list[Part]
