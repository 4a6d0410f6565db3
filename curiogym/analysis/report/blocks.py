"""The pieces that a report is made of. A figure or table has a `name`, which is its file's too."""

from dataclasses import dataclass, field

import pandas as pd

from curiogym.analysis.report.svg import Drawing
from curiogym.analysis.stats.intervals import Estimate


@dataclass
class Figure:
    """Several `panels` stand two abreast, and fold into one column on a narrow screen."""

    name: str
    title: str
    panels: list[Drawing]
    caption: str = ""


@dataclass
class Table:
    """A cell holds text, a number or an `Estimate`. Each format writes those in its own way."""

    name: str
    title: str
    rows: pd.DataFrame
    caption: str = ""

    @property
    def notes(self) -> list[str]:
        """Why values or intervals are missing. A cell points to its note by number."""
        cells = self.rows.to_numpy().ravel()
        return list(dict.fromkeys(c.note for c in cells if isinstance(c, Estimate) and c.note))


@dataclass
class Part:
    """Sentences, figures and tables under one heading. A `folded` part opens on a click."""

    title: str = ""
    text: list[str] = field(default_factory=list)
    figures: list[Figure] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    folded: bool = False


@dataclass
class Section:
    name: str
    title: str
    about: str
    parts: list[Part]
